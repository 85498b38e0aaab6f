// What Float and Double share.

enum FloatingPointSign: Int {
    case plus
    case minus

    static func == (lhs: FloatingPointSign, rhs: FloatingPointSign) -> Bool { lhs.rawValue == rhs.rawValue }
}

enum FloatingPointRoundingRule {
    case toNearestOrAwayFromZero
    case toNearestOrEven
    case up
    case down
    case towardZero
    case awayFromZero
}

enum FloatingPointClassification {
    case signalingNaN, quietNaN, negativeInfinity, negativeNormal, negativeSubnormal, negativeZero
    case positiveZero, positiveSubnormal, positiveNormal, positiveInfinity
}

protocol FloatingPoint: SignedNumeric, Strideable, Hashable where Magnitude == Self {
    associatedtype Exponent: SignedInteger

    init(_ value: Int)
    init<Source: BinaryInteger>(_ value: Source)
    init(sign: FloatingPointSign, exponent: Exponent, significand: Self)
    init(signOf: Self, magnitudeOf: Self)

    static var radix: Int { get }
%for name in nan signalingNaN infinity greatestFiniteMagnitude pi ulpOfOne leastNormalMagnitude leastNonzeroMagnitude
    static var ${name}: Self { get }
%end
    var sign: FloatingPointSign { get }
    var exponent: Exponent { get }
%for name in significand ulp nextUp nextDown
    var ${name}: Self { get }
%end
%for name in isNormal isFinite isZero isSubnormal isInfinite isNaN isSignalingNaN
    var ${name}: Bool { get }
%end

    static func / (lhs: Self, rhs: Self) -> Self
    static func /= (lhs: inout Self, rhs: Self)
    func squareRoot() -> Self
    func addingProduct(_ lhs: Self, _ rhs: Self) -> Self
    func remainder(dividingBy other: Self) -> Self
    func truncatingRemainder(dividingBy other: Self) -> Self
    func rounded(_ rule: FloatingPointRoundingRule) -> Self
    mutating func formSquareRoot()
    mutating func addProduct(_ lhs: Self, _ rhs: Self)
    mutating func formRemainder(dividingBy other: Self)
    mutating func formTruncatingRemainder(dividingBy other: Self)
    mutating func round(_ rule: FloatingPointRoundingRule)
    static func minimum(_ x: Self, _ y: Self) -> Self
    static func maximum(_ x: Self, _ y: Self) -> Self
    func isEqual(to other: Self) -> Bool
    func isLess(than other: Self) -> Bool
    func isLessThanOrEqualTo(_ other: Self) -> Bool
}

extension FloatingPoint {
    @_disfavoredOverload static func == (lhs: Self, rhs: Self) -> Bool { lhs.isEqual(to: rhs) }
    @_disfavoredOverload static func < (lhs: Self, rhs: Self) -> Bool { lhs.isLess(than: rhs) }
    @_disfavoredOverload static func <= (lhs: Self, rhs: Self) -> Bool { lhs.isLessThanOrEqualTo(rhs) }
    @_disfavoredOverload static func > (lhs: Self, rhs: Self) -> Bool { rhs.isLess(than: lhs) }
    @_disfavoredOverload static func >= (lhs: Self, rhs: Self) -> Bool { rhs.isLessThanOrEqualTo(lhs) }

    var nextDown: Self { -(-self).nextUp }
    func rounded() -> Self { rounded(FloatingPointRoundingRule.toNearestOrAwayFromZero) }
    mutating func round() { self = rounded() }

    func squareRoot() -> Self {
        var result = self
        result.formSquareRoot()
        return result
    }

    func addingProduct(_ lhs: Self, _ rhs: Self) -> Self {
        var result = self
        result.addProduct(lhs, rhs)
        return result
    }

    func remainder(dividingBy other: Self) -> Self {
        var result = self
        result.formRemainder(dividingBy: other)
        return result
    }

    func truncatingRemainder(dividingBy other: Self) -> Self {
        var result = self
        result.formTruncatingRemainder(dividingBy: other)
        return result
    }

    func rounded(_ rule: FloatingPointRoundingRule) -> Self {
        var result = self
        result.round(rule)
        return result
    }

    var floatingPointClass: FloatingPointClassification {
        if isNaN { return isSignalingNaN ? .signalingNaN : .quietNaN }
        let isNegative: Bool = sign == FloatingPointSign.minus
        if isInfinite { return isNegative ? .negativeInfinity : .positiveInfinity }
        if isNormal { return isNegative ? .negativeNormal : .positiveNormal }
        if isZero { return isNegative ? .negativeZero : .positiveZero }
        return isNegative ? .negativeSubnormal : .positiveSubnormal
    }

    // Each of these prefers a number to NaN.
    static func minimum(_ x: Self, _ y: Self) -> Self { x <= y || y.isNaN ? x : y }
    static func maximum(_ x: Self, _ y: Self) -> Self { x > y || y.isNaN ? x : y }
    static func minimumMagnitude(_ x: Self, _ y: Self) -> Self { x.magnitude <= y.magnitude || y.isNaN ? x : y }
    static func maximumMagnitude(_ x: Self, _ y: Self) -> Self { x.magnitude > y.magnitude || y.isNaN ? x : y }
}

protocol BinaryFloatingPoint: FloatingPoint, ExpressibleByFloatLiteral {
    associatedtype RawSignificand: UnsignedInteger
    associatedtype RawExponent: UnsignedInteger

    /// The same value, exactly: no type is wider than Double.
    var _double: Double { get }

    init(_ value: Float)
    init(_ value: Double)
    init<Source: BinaryFloatingPoint>(_ value: Source)
    init(sign: FloatingPointSign, exponentBitPattern: RawExponent, significandBitPattern: RawSignificand)
    static var exponentBitCount: Int { get }
    static var significandBitCount: Int { get }
    var exponentBitPattern: RawExponent { get }
    var significandBitPattern: RawSignificand { get }
    var binade: Self { get }
}

extension BinaryFloatingPoint {
    init<Source: BinaryFloatingPoint>(_ value: Source) { self.init(value._double) }

    /// How many bits after the point the significand needs; -1 for zero, infinity and NaN.
    var significandWidth: Int {
        if !isFinite || isZero { return -1 }
        return Swift.max(0, Self.significandBitCount - significand.significandBitPattern.trailingZeroBitCount)
    }

    func isTotallyOrdered(belowOrEqualTo other: Self) -> Bool {
        let left: Int = _double.bitPattern._bits
        let right: Int = other._double.bitPattern._bits
        return left < 0 && right < 0 ? left >= right : left <= right
    }

    init?<Source: BinaryFloatingPoint>(exactly value: Source) {
        self.init(value._double)
        if _double != value._double { return nil }
    }
}
