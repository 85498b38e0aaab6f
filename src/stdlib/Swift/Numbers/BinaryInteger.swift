// What all integers share, of any width. The sized integers answer the underscored requirements directly, and a
// program's own integer answers them through its words.

protocol BinaryInteger: Hashable, Numeric, CustomStringConvertible, Strideable
where Magnitude: BinaryInteger, Magnitude.Magnitude == Magnitude {
    associatedtype Words: RandomAccessCollection where Words.Element == UInt, Words.Index == Int

    /// The low 64 bits, extended by the sign if there is one.
    var _bits: Int { get }
    /// Keeps the low bits.
    init(_bits: Int)
    var _isNegative: Bool { get }
    /// Whether neither an `Int` nor a `UInt` can hold the value.
    var _isWide: Bool { get }
    /// The magnitude is about `bits` times two to the `exponent`, and rounds as that does.
    var _leadingBits: (bits: UInt64, exponent: Int) { get }
    func _text(radix: Int, uppercase: Bool) -> String

    var words: Words { get }
    static var isSigned: Bool { get }
    init<T: BinaryInteger>(_ source: T)
    init<T: BinaryInteger>(truncatingIfNeeded source: T)
    init<T: BinaryInteger>(clamping source: T)
    init<T: BinaryFloatingPoint>(_ source: T)
    init?<T: BinaryFloatingPoint>(exactly source: T)
    var bitWidth: Int { get }
    var trailingZeroBitCount: Int { get }
%for op in / % & | ^
    static func ${op} (lhs: Self, rhs: Self) -> Self
    static func ${op}= (lhs: inout Self, rhs: Self)
%end
%for op in << >>
    static func ${op} <RHS: BinaryInteger>(lhs: Self, rhs: RHS) -> Self
%end
    static prefix func ~ (x: Self) -> Self
    func signum() -> Self
    func quotientAndRemainder(dividingBy rhs: Self) -> (quotient: Self, remainder: Self)
    func isMultiple(of other: Self) -> Bool
    static func <<= <RHS: BinaryInteger>(lhs: inout Self, rhs: RHS)
    static func >>= <RHS: BinaryInteger>(lhs: inout Self, rhs: RHS)
}

extension BinaryInteger {
    init() { self.init(_bits: 0) }
    init(_bits: Int) { self.init(truncatingIfNeeded: _bits) }

    var _bits: Int { _word(0)._bits }
    var _isNegative: Bool { Self.isSigned && (words.last ?? 0)._bits < 0 }
    var _signWord: UInt { _isNegative ? UInt.max : 0 }
    var _isWide: Bool { (_isNegative && _bits >= 0) || words.dropFirst().contains { $0 != _signWord } }

    /// Whether a value that is not wide is at least 2^63, so that `_bits` reads as negative.
    @_transparent var _exceedsInt: Bool { (!_isNegative)._and(_bits < 0) }
    @_transparent var _clampedToInt: Int { _isWide._or(_exceedsInt) ? (_isNegative ? Int.min : Int.max) : _bits }

    /// Counts from the lowest, and goes on past the last.
    func _word(_ index: Int) -> UInt {
        let all = words
        return index < all.count ? all[all.startIndex + index] : _signWord
    }

    var _leadingBits: (bits: UInt64, exponent: Int) {
        let size = magnitude
        var top: Int = size.words.count - 1
        while top > 0 && size._word(top) == 0 { top -= 1 }
        if top <= 0 { return (UInt64(size._word(0)), 0) }
        let shift: Int = size._word(top).leadingZeroBitCount
        let bits: UInt = size._word(top) << shift | size._word(top - 1) >> (64 - shift)
        let isInexact: Bool = size._word(top - 1) << shift != 0 || (0..<top - 1).contains { size._word($0) != 0 }
        return (UInt64(isInexact ? bits | 1 : bits), 64 * top - shift)
    }

    func _text(radix: Int, uppercase: Bool) -> String {
        var rest = magnitude
        var digits: [String] = []
        repeat {
            let (quotient, digit) = rest.quotientAndRemainder(dividingBy: Magnitude(radix))
            digits.append(_integerText(digit._bits, isNegative: false, radix: radix, uppercase: uppercase))
            rest = quotient
        } while rest != Magnitude.zero
        return (_isNegative ? "-" : "") + digits.reversed().joined()
    }

    var description: String { _text(radix: 10, uppercase: false) }
    func signum() -> Self { Self(_bits: _isNegative ? -1 : (self == Self.zero ? 0 : 1)) }
    func quotientAndRemainder(dividingBy rhs: Self) -> (quotient: Self, remainder: Self) { (self / rhs, self % rhs) }

    func isMultiple(of other: Self) -> Bool {
        other == Self.zero ? self == Self.zero : magnitude % other.magnitude == Magnitude.zero
    }

    func distance(to other: Self) -> Int {
        if !_isWide._or(_exceedsInt)._or(other._isWide)._or(other._exceedsInt) { return other._bits - _bits }
        return other >= self ? Int(other - self) : 0 - Int(self - other)
    }

    func advanced(by n: Int) -> Self {
        if Self.isSigned && !_isWide._or(_exceedsInt) {
            let sum = _bits.addingReportingOverflow(n)
            if !sum.overflow { return Self(sum.partialValue) }
        }
        return n >= 0 ? self + Self(n) : self - Self(n.magnitude)
    }

    /// Negative, zero or positive, as this is less than, equal to or greater than `other`.
    func _compare<Other: BinaryInteger>(_ other: Other) -> Int {
        if _isNegative != other._isNegative { return _isNegative ? -1 : 1 }
        var (left, right) = (UInt(_bits: _bits), UInt(_bits: other._bits))
        if _isWide._or(other._isWide) {
            var index: Int = Swift.max(words.count, other.words.count) - 1
            while index > 0 && _word(index) == other._word(index) { index -= 1 }
            (left, right) = (_word(index), other._word(index))
        }
        return left < right ? -1 : (left == right ? 0 : 1)
    }

%for op in == != < <= > >=
    @_disfavoredOverload
    static func ${op} <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Bool { lhs._compare(rhs) ${op} 0 }
%end

%for op in &:Self |:Self ^:Self <<:RHS >>:RHS
%if ${op.1} == RHS
    static func ${op} <RHS: BinaryInteger>(lhs: Self, rhs: RHS) -> Self {
%else
    static func ${op} (lhs: Self, rhs: Self) -> Self {
%end
        var result = lhs
        result ${op}= rhs
        return result
    }

%end
}

protocol SignedInteger: BinaryInteger, SignedNumeric {}

extension SignedInteger {
    static var isSigned: Bool { true }
}

protocol UnsignedInteger: BinaryInteger {}

extension UnsignedInteger {
    static var isSigned: Bool { false }
    var magnitude: Self { self }
}
