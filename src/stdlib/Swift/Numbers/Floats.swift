// Float and Double. Arithmetic is builtins and libm's functions, whose derivatives the compiler knows.

typealias Float32 = Float
typealias Float64 = Double

%for F in floats
%for f in round:1 fmod:2 remainder:2
%if ${f.1} == 1
@_silgen_name("${f}${F.libm}") func _${f}${F.bits}(_ x: ${F}) -> ${F}
%else
@_silgen_name("${f}${F.libm}") func _${f}${F.bits}(_ x: ${F}, _ y: ${F}) -> ${F}
%end
%end
@_silgen_name("ldexp${F.libm}") func _ldexp${F.bits}(_ x: ${F}, _ exponent: Int32) -> ${F}
@_silgen_name("ilogb${F.libm}") func _ilogb${F.bits}(_ x: ${F}) -> Int32

struct ${F} {
    var _value: Builtin.${F.builtin}
}

extension ${F}: BinaryFloatingPoint, _ExpressibleByBuiltinIntegerLiteral, _ExpressibleByBuiltinFloatLiteral {
    typealias IntegerLiteralType = Int64
    typealias FloatLiteralType = ${F}
    typealias Magnitude = ${F}
    typealias Stride = ${F}
    typealias Exponent = Int
    typealias RawExponent = UInt
    typealias RawSignificand = UInt${F.bits}

    // MARK: Conversions

    @_transparent init(_builtinIntegerLiteral value: Builtin.IntLiteral) {
        self = ${F}(_value: Builtin.itofp_with_overflow_IntLiteral_${F.builtin}(value))
    }
    @_transparent init(_builtinFloatLiteral value: Builtin.FPIEEE80) {
        self = ${F}(_value: Builtin.fptrunc_FPIEEE80_${F.builtin}(value))
    }
    @_transparent init(integerLiteral value: Int64) {
        self = ${F}(_value: Builtin.sitofp_Int64_${F.builtin}(value._value))
    }
    @_transparent init(floatLiteral value: ${F}) { self = value }
    @_transparent init() { self = 0.0 }
    @_transparent init(_ value: Int) { self = ${F}(_value: Builtin.sitofp_Int64_${F.builtin}(value._value)) }
    @_transparent init(_ value: ${F}) { self = value }
%if ${F} == Double
    @_transparent init(_ value: Float) { self = Double(_value: Builtin.fpext_FPIEEE32_FPIEEE64(value._value)) }
    @_transparent var _double: Double { self }
%else
    @_transparent init(_ value: Double) { self = Float(_value: Builtin.fptrunc_FPIEEE64_FPIEEE32(value._value)) }
    @_transparent var _double: Double { Double(_value: Builtin.fpext_FPIEEE32_FPIEEE64(_value)) }
%end

    init<Source: BinaryInteger>(_ value: Source) {
        let bits = value._bits._value
        if value._isWide._or(Source.isSigned._and(value._exceedsInt)) {
            let (leading, exponent) = value._leadingBits
            let power: Int32 = exponent > 2048 ? 2048 : Int32(_bits: exponent)
            let size = _ldexp${F.bits}(${F}(_value: Builtin.uitofp_Int64_${F.builtin}(leading._value)), power)
            self = value._isNegative ? -size : size
        } else {
            self = ${F}(_value: Source.isSigned
                ? Builtin.sitofp_Int64_${F.builtin}(bits) : Builtin.uitofp_Int64_${F.builtin}(bits))
        }
    }

    init?<Source: BinaryInteger>(exactly value: Source) {
        let rounded = ${F}(value)
        guard let back = Source(exactly: rounded), back == value else { return nil }
        self = rounded
    }

    // MARK: Arithmetic

%for op in +:fadd -:fsub *:fmul /:fdiv
    @_transparent static func ${op} (lhs: ${F}, rhs: ${F}) -> ${F} {
        ${F}(_value: Builtin.${op.1}_${F.builtin}(lhs._value, rhs._value))
    }
    @_transparent static func ${op}= (lhs: inout ${F}, rhs: ${F}) {
        lhs = ${F}(_value: Builtin.${op.1}_${F.builtin}(lhs._value, rhs._value))
    }
%end
%for op in ==:oeq !=:une <:olt <=:ole >:ogt >=:oge
    @_transparent static func ${op} (lhs: ${F}, rhs: ${F}) -> Bool {
        Bool(_value: Builtin.fcmp_${op.1}_${F.builtin}(lhs._value, rhs._value))
    }
%end
    @_transparent static prefix func - (operand: ${F}) -> ${F} {
        ${F}(_value: Builtin.fneg_${F.builtin}(operand._value))
    }
    @_transparent mutating func negate() { self = -self }
    @_transparent var magnitude: ${F} { ${F}(_value: Builtin.int_fabs_${F.builtin}(_value)) }
    @_transparent func squareRoot() -> ${F} { ${F}(_value: Builtin.int_sqrt_${F.builtin}(_value)) }
    @_transparent func addingProduct(_ lhs: ${F}, _ rhs: ${F}) -> ${F} {
        ${F}(_value: Builtin.int_fma_${F.builtin}(lhs._value, rhs._value, _value))
    }
    @_transparent init(signOf: ${F}, magnitudeOf: ${F}) {
        self = ${F}(_value: Builtin.int_copysign_${F.builtin}(magnitudeOf._value, signOf._value))
    }
    func remainder(dividingBy other: ${F}) -> ${F} { _remainder${F.bits}(self, other) }
    func truncatingRemainder(dividingBy other: ${F}) -> ${F} { _fmod${F.bits}(self, other) }
    mutating func formSquareRoot() { self = squareRoot() }
    mutating func addProduct(_ lhs: ${F}, _ rhs: ${F}) { self = addingProduct(lhs, rhs) }
    mutating func formRemainder(dividingBy other: ${F}) { self = _remainder${F.bits}(self, other) }
    mutating func formTruncatingRemainder(dividingBy other: ${F}) { self = _fmod${F.bits}(self, other) }
    @_transparent func isEqual(to other: ${F}) -> Bool { self == other }
    @_transparent func isLess(than other: ${F}) -> Bool { self < other }
    @_transparent func isLessThanOrEqualTo(_ other: ${F}) -> Bool { self <= other }
    @_transparent func distance(to other: ${F}) -> ${F} { other - self }
    @_transparent func advanced(by amount: ${F}) -> ${F} { self + amount }

    /// Measures each element of a stride from its start, so that rounding errors do not add up.
    mutating func _step(to index: Int, from start: ${F}, by stride: ${F}) -> Bool {
        self = start.addingProduct(${F}(index), stride)
        return true
    }

    // MARK: Rounding

%for op in _floor:floor _ceiling:ceil _truncated:trunc _nearestEven:rint
    @_transparent var ${op}: ${F} { ${F}(_value: Builtin.int_${op.1}_${F.builtin}(_value)) }
%end
    @_transparent func rounded() -> ${F} { _round${F.bits}(self) }
    mutating func round(_ rule: FloatingPointRoundingRule) { self = rounded(rule) }

    func rounded(_ rule: FloatingPointRoundingRule) -> ${F} {
        switch rule {
        case .toNearestOrAwayFromZero: return _round${F.bits}(self)
        case .toNearestOrEven: return _nearestEven
        case .up: return _ceiling
        case .down: return _floor
        case .towardZero: return _truncated
        case .awayFromZero: return self < ${F}.zero ? _floor : _ceiling
        }
    }

    // MARK: Representation

    @_transparent init(bitPattern: UInt${F.bits}) {
        self = ${F}(_value: Builtin.bitcast_Int${F.bits}_${F.builtin}(bitPattern._value))
    }
    @_transparent var bitPattern: UInt${F.bits} {
        UInt${F.bits}(_value: Builtin.bitcast_${F.builtin}_Int${F.bits}(_value))
    }

    init(sign: FloatingPointSign, exponentBitPattern: UInt, significandBitPattern: UInt${F.bits}) {
        let exponent: Int = exponentBitPattern._bits & ((1 &<< ${F.exponentBits}) &- 1)
        let significand: Int = significandBitPattern._bits & ((1 &<< ${F.significandBits}) &- 1)
        let high: Int = (sign.rawValue &<< ${F.exponentBits}) | exponent
        self = ${F}(bitPattern: UInt${F.bits}(_bits: (high &<< ${F.significandBits}) | significand))
    }

    init(sign: FloatingPointSign, exponent: Int, significand: ${F}) {
        let scaled = _ldexp${F.bits}(significand, Int32(clamping: exponent))
        self = sign.rawValue == 0 ? scaled : -scaled
    }

    static var radix: Int { 2 }
    static var exponentBitCount: Int { ${F.exponentBits} }
    static var significandBitCount: Int { ${F.significandBits} }
    var exponentBitPattern: UInt { UInt(_bits: magnitude.bitPattern._bits &>> ${F.significandBits}) }
    var significandBitPattern: UInt${F.bits} {
        UInt${F.bits}(_bits: bitPattern._bits & ((1 &<< ${F.significandBits}) &- 1))
    }
    @_transparent var _hasSignBit: Bool { Int${F.bits}(bitPattern: bitPattern) < Int${F.bits}.zero }
    var sign: FloatingPointSign { _hasSignBit ? FloatingPointSign.minus : FloatingPointSign.plus }
    var exponent: Int { isZero ? Int.min : (isFinite ? _ilogb${F.bits}(self)._bits : Int.max) }
    var significand: ${F} { isFinite && !isZero ? _ldexp${F.bits}(magnitude, Int32(_bits: 0 - exponent)) : magnitude }

    var binade: ${F} {
        if !isFinite { return ${F}.nan }
        return isZero ? self : ${F}(sign: sign, exponent: exponent, significand: 1.0)
    }

    var ulp: ${F} {
        if !isFinite { return ${F}.nan }
        return isNormal ? magnitude.binade * ${F}.ulpOfOne : ${F}.leastNonzeroMagnitude
    }

    var nextUp: ${F} {
        if isNaN || self == ${F}.infinity { return self }
        if isZero { return ${F}.leastNonzeroMagnitude }
        return ${F}(bitPattern: UInt${F.bits}(_bits: bitPattern._bits &+ (_hasSignBit ? -1 : 1)))
    }

    @_transparent var isFinite: Bool { magnitude <= ${F}.greatestFiniteMagnitude }
    @_transparent var isInfinite: Bool { magnitude > ${F}.greatestFiniteMagnitude }
    @_transparent var isNaN: Bool { self != self }
    @_transparent var isZero: Bool { self == ${F}.zero }
    var isNormal: Bool { isFinite && magnitude >= ${F}.leastNormalMagnitude }
    var isSubnormal: Bool { !isZero && magnitude < ${F}.leastNormalMagnitude }
    var isSignalingNaN: Bool { isNaN && bitPattern & ${F}.nan.bitPattern != ${F}.nan.bitPattern }

    func hash(into hasher: inout Hasher) { hasher._mix(isZero ? 0 : bitPattern._bits) }

    @_transparent static var zero: ${F} { 0.0 }
%if ${F} == Double
    @_transparent static var pi: Double { 3.141592653589793 }
    @_transparent static var ulpOfOne: Double { 2.220446049250313e-16 }
    @_transparent static var greatestFiniteMagnitude: Double { 1.7976931348623157e308 }
    @_transparent static var leastNormalMagnitude: Double { 2.2250738585072014e-308 }
    @_transparent static var infinity: Double { Double(bitPattern: 0x7FF0_0000_0000_0000) }
    @_transparent static var nan: Double { Double(bitPattern: 0x7FF8_0000_0000_0000) }
    static var signalingNaN: Double { Double(bitPattern: 0x7FF4_0000_0000_0000) }
%else
    /// Rounded toward zero, so that angles stay in their quadrant.
    @_transparent static var pi: Float { 3.1415925 }
    @_transparent static var ulpOfOne: Float { 1.1920929e-07 }
    @_transparent static var greatestFiniteMagnitude: Float { 3.4028234663852886e38 }
    @_transparent static var leastNormalMagnitude: Float { 1.1754943508222875e-38 }
    @_transparent static var infinity: Float { Float(bitPattern: 0x7F80_0000) }
    @_transparent static var nan: Float { Float(bitPattern: 0x7FC0_0000) }
    static var signalingNaN: Float { Float(bitPattern: 0x7FA0_0000) }
%end
    static var leastNonzeroMagnitude: ${F} { ${F}(bitPattern: 1) }
}

extension ${F}: LosslessStringConvertible, CustomDebugStringConvertible, TextOutputStreamable {
    var description: String { isNaN ? "nan" : debugDescription }
    var debugDescription: String { _shortestDecimal(_double, significandBits: ${F.significandBits}) }
    func write<Target: TextOutputStream>(to target: inout Target) { target.write(debugDescription) }

    init?<S: StringProtocol>(_ text: S) {
        guard let value = _parseFloat(text._text, significandBits: ${F.significandBits}) else { return nil }
        self = ${F}(value)
    }

    init?(_ text: Substring) { self.init(text._text) }
}

%end
