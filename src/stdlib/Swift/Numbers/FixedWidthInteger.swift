// What the sized integers share. None is wider than 64 bits, so their arithmetic passes through `Int`.

protocol FixedWidthInteger: BinaryInteger, LosslessStringConvertible
where Magnitude: FixedWidthInteger & UnsignedInteger, Stride: FixedWidthInteger & SignedInteger {
    /// Has no default, so that no type conforms which the code below would cut to 64 bits.
    static var _isSizedInteger: Bool { get }
    static var bitWidth: Int { get }
    static var max: Self { get }
    static var min: Self { get }
    func addingReportingOverflow(_ rhs: Self) -> (partialValue: Self, overflow: Bool)
    func subtractingReportingOverflow(_ rhs: Self) -> (partialValue: Self, overflow: Bool)
    func multipliedReportingOverflow(by rhs: Self) -> (partialValue: Self, overflow: Bool)
    func dividedReportingOverflow(by rhs: Self) -> (partialValue: Self, overflow: Bool)
    func multipliedFullWidth(by other: Self) -> (high: Self, low: Magnitude)
    var bigEndian: Self { get }
    var littleEndian: Self { get }
    var byteSwapped: Self { get }
    var nonzeroBitCount: Int { get }
    var leadingZeroBitCount: Int { get }
    static func &* (lhs: Self, rhs: Self) -> Self
    static func &<< (lhs: Self, rhs: Self) -> Self
    static func &>> (lhs: Self, rhs: Self) -> Self
}

extension FixedWidthInteger {
    var bitWidth: Int { Self.bitWidth }
    var _leadingBits: (bits: UInt64, exponent: Int) { (UInt64(_bits: magnitude._bits), 0) }

    func _text(radix: Int, uppercase: Bool) -> String {
        _integerText(_bits, isNegative: _isNegative, radix: radix, uppercase: uppercase)
    }

    @_transparent init<T: BinaryInteger>(truncatingIfNeeded source: T) { self.init(_bits: source._bits) }

    @_transparent static func _holds<T: BinaryInteger>(_ source: T) -> Bool {
        let narrowed = Self(_bits: source._bits)
        return (narrowed._bits == source._bits)._and(narrowed._isNegative == source._isNegative)._and(!source._isWide)
    }

    init<Other: BinaryInteger>(clamping source: Other) {
        self = Self._holds(source) ? Self(_bits: source._bits) : (source._isNegative ? Self.min : Self.max)
    }

    /// Whether the integer part of `x` is in range. False for NaN.
    @_transparent static func _holds(integerPartOf x: Double) -> Bool {
        let lowest = Double(Self.min._bits)
        let limit: Double = Self.isSigned ? -lowest : Double(UInt64(_bits: Self.max._bits)) + 1
        return (x >= lowest)._or(x > lowest - 1)._and(x < limit)
    }

    init<T: BinaryFloatingPoint>(_ source: T) {
        let x: Double = source._double
        Builtin.condfail_message(
            (!x.isFinite)._value, "Value cannot be converted to an integer because it is either infinite or NaN")
        Builtin.condfail_message(
            (!Self._holds(integerPartOf: x))._value,
            "Value cannot be converted to an integer because it is outside the representable range")
        let bits = Self.isSigned ? Builtin.fptosi_FPIEEE64_Int64(x._value) : Builtin.fptoui_FPIEEE64_Int64(x._value)
        self.init(_bits: Int(_value: bits))
    }

    init?<T: BinaryFloatingPoint>(exactly source: T) {
        let x: Double = source._double
        if !Self._holds(integerPartOf: x) || x._truncated != x { return nil }
        self.init(source)
    }

    func dividedReportingOverflow(by rhs: Self) -> (partialValue: Self, overflow: Bool) {
        if rhs._bits == 0 || _overflows(dividedBy: rhs) { return (self, true) }
        return (self / rhs, false)
    }

    func remainderReportingOverflow(dividingBy rhs: Self) -> (partialValue: Self, overflow: Bool) {
        if rhs._bits == 0 { return (self, true) }
        if _overflows(dividedBy: rhs) { return (Self.zero, true) }
        return (self % rhs, false)
    }

    func _overflows(dividedBy rhs: Self) -> Bool { Self.isSigned && self == Self.min && rhs._bits == -1 }

    func multipliedFullWidth(by other: Self) -> (high: Self, low: Magnitude) {
        let low: Int = _bits &* other._bits
        if Self.bitWidth < 64 { return (Self(_bits: low &>> Self.bitWidth), Magnitude(_bits: low)) }
        var high = Int(_value: Builtin.int_umul_high_Int64(_bits._value, other._bits._value))
        if _isNegative { high = high &- other._bits }
        if other._isNegative { high = high &- _bits }
        return (Self(_bits: high), Magnitude(_bits: low))
    }

    func dividingFullWidth(_ dividend: (high: Self, low: Magnitude)) -> (quotient: Self, remainder: Self) {
        let isNegative: Bool = dividend.high._isNegative
        var low: Magnitude = isNegative ? Magnitude.zero &- dividend.low : dividend.low
        var high = Magnitude(_bits: isNegative ? ~dividend.high._bits &+ (low._bits == 0 ? 1 : 0) : dividend.high._bits)
        Builtin.condfail_message((_bits == 0)._value, "Division by zero")
        Builtin.condfail_message((high >= magnitude)._value, "Quotient is not representable")
        // Long division, a bit at a time: the quotient enters `low` as the dividend leaves it.
        for _ in 0..<Self.bitWidth {
            let carries: Bool = high.leadingZeroBitCount == 0
            high = Magnitude(_bits: (high._bits &<< 1) | (low.leadingZeroBitCount == 0 ? 1 : 0))
            let fits: Bool = carries || high >= magnitude
            if fits { high = high &- magnitude }
            low = Magnitude(_bits: (low._bits &<< 1) | (fits ? 1 : 0))
        }
        let negates: Bool = isNegative != _isNegative
        let quotient = Self(_bits: negates ? 0 &- low._bits : low._bits)
        Builtin.condfail_message(
            (quotient._bits != 0 && quotient._isNegative != negates)._value, "Quotient is not representable")
        return (quotient, Self(_bits: isNegative ? 0 &- high._bits : high._bits))
    }

    var byteSwapped: Self {
        var swapped: Int = 0
        for byte in 0..<Self.bitWidth / 8 { swapped = (swapped &<< 8) | ((_bits &>> (byte * 8)) & 255) }
        return Self(_bits: swapped)
    }

    var littleEndian: Self { self }
    var bigEndian: Self { byteSwapped }
    init(littleEndian value: Self) { self = value }
    init(bigEndian value: Self) { self = value.byteSwapped }

    static prefix func ~ (x: Self) -> Self { Self(_bits: x._bits ^ -1) }

%for op in &+ &- &*
    static func ${op} (lhs: Self, rhs: Self) -> Self { Self(_bits: lhs._bits ${op} rhs._bits) }
%end
%for op in &+ &- &* &<< &>>
    @_transparent static func ${op}= (lhs: inout Self, rhs: Self) { lhs = lhs ${op} rhs }
%end
%for op in &<< &>>
    @_disfavoredOverload
    static func ${op} <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self { lhs ${op} Self(_bits: rhs._bits) }
    @_disfavoredOverload
    static func ${op}= <Other: BinaryInteger>(lhs: inout Self, rhs: Other) { lhs = lhs ${op} Self(_bits: rhs._bits) }
%end

    /// Shifts left, or right for a negative amount. Bits may be shifted all the way out.
    func _shifted(by amount: Int) -> Self {
        if amount >= Self.bitWidth { return Self.zero }
        if amount >= 0 { return self &<< Self(_bits: amount) }
        if amount > 0 &- Self.bitWidth { return self &>> Self(_bits: 0 &- amount) }
        return Self(_bits: _isNegative ? -1 : 0)
    }

    static func << <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self { lhs._shifted(by: rhs._clampedToInt) }

    static func >> <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self {
        let amount: Int = rhs._clampedToInt
        return lhs._shifted(by: amount == Int.min ? Int.max : 0 &- amount)
    }

%for op in << >>
    static func ${op}= <Other: BinaryInteger>(lhs: inout Self, rhs: Other) { lhs = lhs ${op} rhs }
%end

    init?(_ description: String) { self.init(description, radix: 10) }

    init?<S: StringProtocol>(_ text: S, radix: Int = 10) {
        guard let parsed = _parseInteger(text._text, radix: radix) else { return nil }
        let value = Self(_bits: parsed.isNegative ? 0 &- parsed.magnitude._bits : parsed.magnitude._bits)
        if value.magnitude._bits != parsed.magnitude._bits { return nil }
        if value._bits != 0 && value._isNegative != parsed.isNegative { return nil }
        self = value
    }
}

extension UnsignedInteger where Self: FixedWidthInteger {
    @_transparent init<T: BinaryInteger>(_ source: T) {
        Builtin.condfail_message(source._isNegative._value, "Negative value is not representable")
        self.init(_bits: source._bits)
        Builtin.condfail_message(
            (_bits != source._bits)._or(source._isWide)._value, "Not enough bits to represent the passed value")
    }

    init?<T: BinaryInteger>(exactly source: T) {
        if !Self._holds(source) { return nil }
        self.init(_bits: source._bits)
    }

    static var max: Self { Self(_bits: -1) }
    static var min: Self { Self(_bits: 0) }
}

extension SignedInteger where Self: FixedWidthInteger {
    @_transparent init<T: BinaryInteger>(_ source: T) {
        self.init(_bits: source._bits)
        let changed: Bool = (_bits != source._bits)._or(source._isWide)
        Builtin.condfail_message(changed._and(source._isNegative)._value, "Not enough bits to represent a signed value")
        Builtin.condfail_message(
            changed._or(source._exceedsInt)._value, "Not enough bits to represent the passed value")
    }

    init?<T: BinaryInteger>(exactly source: T) {
        if !Self._holds(source) { return nil }
        self.init(_bits: source._bits)
    }

    static var max: Self { Self(_bits: (1 &<< (Self.bitWidth &- 1)) &- 1) }
    static var min: Self { Self(_bits: -1 &<< (Self.bitWidth &- 1)) }

    func isMultiple(of other: Self) -> Bool {
        if other._bits == 0 { return _bits == 0 }
        return other._bits == -1 || _bits % other._bits == 0
    }
}
