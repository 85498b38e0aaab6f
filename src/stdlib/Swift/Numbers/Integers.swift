// The sized integers. Their common operators are concrete and transparent, so that each is a few builtins.

%for T in integers
struct ${T} {
    var _value: Builtin.Int${T.bits}
}

%if ${T.sign} == s
extension ${T}: FixedWidthInteger, SignedInteger, _ExpressibleByBuiltinIntegerLiteral {
%else
extension ${T}: FixedWidthInteger, UnsignedInteger, _ExpressibleByBuiltinIntegerLiteral {
%end
    typealias IntegerLiteralType = ${T}
    typealias Magnitude = ${T.magnitude}
    typealias Stride = Int
    typealias Words = CollectionOfOne<UInt>

    @_transparent init(_builtinIntegerLiteral value: Builtin.IntLiteral) {
        self = ${T}(_value: Builtin.s_to_${T.sign}_checked_trunc_IntLiteral_Int${T.bits}(value).0)
    }
    @_transparent init(integerLiteral value: ${T}) { self = value }
    @_transparent init(bitPattern x: ${T.twin}) { self = ${T}(_value: x._value) }

%if ${T.bits} == 64
    @_transparent init(_bits: Int) { self = ${T}(_value: _bits._value) }
    @_transparent var _bits: Int { Int(_value: _value) }
%else
    @_transparent init(_bits: Int) { self = ${T}(_value: Builtin.trunc_Int64_Int${T.bits}(_bits._value)) }
    @_transparent var _bits: Int { Int(_value: Builtin.${T.extend}_Int${T.bits}_Int64(_value)) }
%end

    static var _isSizedInteger: Bool { true }
    @_transparent var _isWide: Bool { false }
    var words: Words { CollectionOfOne<UInt>(UInt(_bits: _bits)) }

    @_transparent init(_ source: Double) {
        let low: Bool = source <= ${T.below}
        let high: Bool = source >= ${T.above}
        Builtin.condfail_message(
            (!source.isFinite)._value, "Double value cannot be converted to ${T} because it is either infinite or NaN")
        Builtin.condfail_message(
            low._value, "Double value cannot be converted to ${T} because the result would be less than ${T}.min")
        Builtin.condfail_message(
            high._value, "Double value cannot be converted to ${T} because the result would be greater than ${T}.max")
        self = ${T}(_bits: Int(_value: Builtin.fpto${T.sign}i_FPIEEE64_Int64(source._value)))
    }
    @_transparent init(_ source: Float) { self = ${T}(source._double) }

    @_transparent static var zero: ${T} { 0 }
    @_transparent static var min: ${T} { ${T.min} }
    @_transparent static var max: ${T} { ${T.max} }
    @_transparent static var bitWidth: Int { ${T.bits} }

%for op in ==:eq !=:ne <:${T.sign}lt <=:${T.sign}le >:${T.sign}gt >=:${T.sign}ge
    @_transparent static func ${op} (lhs: ${T}, rhs: ${T}) -> Bool {
        Bool(_value: Builtin.cmp_${op.1}_Int${T.bits}(lhs._value, rhs._value))
    }
%end

%for op in +:add:addingReportingOverflow:_ -:sub:subtractingReportingOverflow:_ *:mul:multipliedReportingOverflow:by
    @_transparent static func ${op} (lhs: ${T}, rhs: ${T}) -> ${T} {
        let reports: Bool = true
        let result = Builtin.${T.sign}${op.1}_with_overflow_Int${T.bits}(lhs._value, rhs._value, reports._value)
        Builtin.condfail_message(result.1, "arithmetic overflow")
        return ${T}(_value: result.0)
    }
    func ${op.2}(${op.3} rhs: ${T}) -> (partialValue: ${T}, overflow: Bool) {
        let reports: Bool = false
        let result = Builtin.${T.sign}${op.1}_with_overflow_Int${T.bits}(_value, rhs._value, reports._value)
        return (${T}(_value: result.0), Bool(_value: result.1))
    }
%end

    @_transparent static func / (lhs: ${T}, rhs: ${T}) -> ${T} {
        Builtin.condfail_message((rhs == ${T}.zero)._value, "Division by zero")
%if ${T.sign} == s
        Builtin.condfail_message((lhs == ${T}.min)._and(rhs == -1)._value, "Division results in an overflow")
%end
        return ${T}(_value: Builtin.${T.sign}div_Int${T.bits}(lhs._value, rhs._value))
    }
    @_transparent static func % (lhs: ${T}, rhs: ${T}) -> ${T} {
        Builtin.condfail_message((rhs == ${T}.zero)._value, "Division by zero in remainder operation")
%if ${T.sign} == s
        Builtin.condfail_message(
            (lhs == ${T}.min)._and(rhs == -1)._value, "Division results in an overflow in remainder operation")
%end
        return ${T}(_value: Builtin.${T.sign}rem_Int${T.bits}(lhs._value, rhs._value))
    }

%for op in &+:add &-:sub &*:mul &:and |:or ^:xor
    @_transparent static func ${op} (lhs: ${T}, rhs: ${T}) -> ${T} {
        ${T}(_value: Builtin.${op.1}_Int${T.bits}(lhs._value, rhs._value))
    }
%end
%for op in + - * / % & | ^
    @_transparent static func ${op}= (lhs: inout ${T}, rhs: ${T}) { lhs = lhs ${op} rhs }
%end
%for op in &<<:shl &>>:${T.shift}
    @_transparent static func ${op} (lhs: ${T}, rhs: ${T}) -> ${T} {
        let mask: ${T} = ${T.mask}
        return ${T}(_value: Builtin.${op.1}_Int${T.bits}(lhs._value, Builtin.and_Int${T.bits}(rhs._value, mask._value)))
    }
%end
    @_transparent static func << (lhs: ${T}, rhs: Int) -> ${T} {
        rhs._isOutside(${T.bits}) ? lhs._shifted(by: rhs) : lhs &<< ${T}(_bits: rhs)
    }
    @_transparent static func >> (lhs: ${T}, rhs: Int) -> ${T} {
        rhs._isOutside(${T.bits}) ? lhs._shifted(by: rhs == Int.min ? Int.max : 0 &- rhs) : lhs &>> ${T}(_bits: rhs)
    }

%for op in leadingZeroBitCount:ctlz trailingZeroBitCount:cttz
    var ${op}: Int {
        let zeroIsUndefined: Bool = false
        return ${T}(_value: Builtin.int_${op.1}_Int${T.bits}(_value, zeroIsUndefined._value))._bits
    }
%end
    var nonzeroBitCount: Int { ${T}(_value: Builtin.int_ctpop_Int${T.bits}(_value))._bits }

%if ${T.sign} == s
    @_transparent static var isSigned: Bool { true }
    @_transparent var _isNegative: Bool { self < ${T}.zero }
    @_transparent static prefix func - (operand: ${T}) -> ${T} { ${T}.zero - operand }
    var magnitude: ${T.magnitude} { ${T.magnitude}(bitPattern: self < ${T}.zero ? ${T}.zero &- self : self) }
    func signum() -> ${T} { self < ${T}.zero ? -1 : (self == ${T}.zero ? 0 : 1) }
%else
    @_transparent static var isSigned: Bool { false }
    @_transparent var _isNegative: Bool { false }
    @_transparent var magnitude: ${T} { self }
%end

    func hash(into hasher: inout Hasher) { hasher._mix(_bits) }

    mutating func _step(to index: Int, from start: ${T}, by stride: Int) -> Bool {
%if ${T} == Int
        let next = addingReportingOverflow(stride)
        self = next.partialValue
        return !next.overflow
%else
        let next: Int = _bits &+ stride
        let previous = self
        self = ${T}(_bits: next)
        return _bits == next && (self < previous) == (stride < 0)
%end
    }
}

%end
extension Int {
    @_transparent init(_word: Builtin.Word) { self = Int(_value: Builtin.sextOrBitCast_Word_Int64(_word)) }
    @_transparent var _word: Builtin.Word { Builtin.truncOrBitCast_Int64_Word(_value) }

    /// Whether this is not in `0..<count`, in one comparison.
    @_transparent func _isOutside(_ count: Int) -> Bool { Bool(_value: Builtin.cmp_uge_Int64(_value, count._value)) }

    @_transparent func distance(to other: Int) -> Int { other - self }
    @_transparent func advanced(by n: Int) -> Int { self + n }
    var description: String { _decimal(self, isNegative: self < 0) }

    init?(exactly source: Double) {
        if !Int._holds(integerPartOf: source) || source._truncated != source { return nil }
        self = Int(source)
    }
}
