// Numbers to text and back.

@_silgen_name("gcvt") func _gcvt(_ value: Double, _ digits: Int32, _ buffer: Builtin.RawPointer) -> Builtin.RawPointer
@_silgen_name("strtod") func _strtod(_ text: Builtin.RawPointer, _ end: Builtin.RawPointer) -> Double
@_silgen_name("strtof") func _strtof(_ text: Builtin.RawPointer, _ end: Builtin.RawPointer) -> Float

func _decimal(_ bits: Int, isNegative: Bool) -> String {
    _integerText(bits, isNegative: isNegative, radix: 10, uppercase: false)
}

/// `bits` is read as unsigned unless `isNegative`.
func _integerText(_ bits: Int, isNegative: Bool, radix: Int, uppercase: Bool) -> String {
    var buffer: String = ""
    var start: Int = radix < 10 ? 65 : 21
    buffer._reserve(start)
    buffer._length = start
    var rest: Int = isNegative ? 0 &- bits : bits
    repeat {
        let quotient = Int(_value: Builtin.udiv_Int64(rest._value, radix._value))
        let digit: Int = rest &- quotient &* radix
        start = start &- 1
        let byte = UInt8(_bits: digit &+ (digit < 10 ? 48 : (uppercase ? 55 : 87)))
        Builtin.initialize(byte, Builtin.gepRaw_Word(buffer._start, start._word))
        rest = quotient
    } while rest != 0
    if isNegative {
        start = start &- 1
        Builtin.initialize(UInt8(_bits: 45), Builtin.gepRaw_Word(buffer._start, start._word))
    }
    return buffer._bytes(start, buffer._length)
}

/// Empty if the count is not positive.
func _zeros(_ count: Int) -> String {
    var text: String = ""
    while text._length < count { text._appendByte(48) }
    return text
}

/// 36 or more for a byte that is neither a digit nor a letter.
func _digitValue(_ byte: Int) -> Int {
    if byte >= 48 && byte <= 57 { return byte &- 48 }
    return byte >= 65 && byte | 32 >= 97 ? (byte | 32) &- 87 : 36
}

func _parseInteger(_ text: String, radix: Int) -> (isNegative: Bool, magnitude: UInt64)? {
    Builtin.condfail_message((radix < 2 || radix > 36)._value, "Radix not in range 2...36")
    let sign: Int = text._byteOrZero(0)
    var offset: Int = sign == 43 || sign == 45 ? 1 : 0
    if offset == text._length { return nil }
    var magnitude: UInt64 = 0
    while offset < text._length {
        let digit: Int = _digitValue(text._byte(offset))
        let product = magnitude.multipliedReportingOverflow(by: UInt64(_bits: radix))
        magnitude = product.partialValue &+ UInt64(_bits: digit)
        if digit >= radix || product.overflow || magnitude < product.partialValue { return nil }
        offset = offset &+ 1
    }
    return (isNegative: sign == 45, magnitude: magnitude)
}

/// Rounds once, to a Float's precision if `significandBits` is a Float's.
func _parseFloat(_ text: String, significandBits: Int) -> Double? {
    if text._byteOrZero(0) <= 32 { return .none }
    let terminated: String = text._terminated
    var end: Int = 0
    let value: Double = significandBits == 52
        ? _strtod(terminated._start, Builtin.addressof(&end))
        : _strtof(terminated._start, Builtin.addressof(&end))._double
    Builtin.fixLifetime(terminated._owner)
    if end != _address(terminated._start) &+ text._length { return .none }
    return .some(value)
}

/// The fewest digits that read back as `value`, laid out as Swift does.
@_semantics("autodiff.opaque")
func _shortestDecimal(_ value: Double, significandBits: Int) -> String {
    var text: String = value._hasSignBit ? "-" : ""
    let magnitude: Double = value.magnitude
    if !value.isFinite || value.isZero {
        text.append(value.isZero ? "0.0" : (value.isNaN ? "nan" : "inf"))
        return text
    }
    let shortest = _shortestDigits(magnitude, significandBits: significandBits)
    let digits: String = _decimal(shortest.digits, isNegative: false)
    let length: Int = digits._length
    let exponent: Int = length &+ shortest.exponent &- 1
    let isScientific: Bool = exponent < -4 || magnitude > Double(2 &<< significandBits)
    // How many of the digits stand before the point.
    let whole: Int = isScientific ? 1 : exponent &+ 1
    if whole <= 0 {
        text.append("0.")
        text.append(_zeros(0 &- whole))
        text.append(digits)
    } else if whole < length {
        text.append(digits._bytes(0, whole))
        text.append(".")
        text.append(digits._bytes(whole, length))
    } else {
        text.append(digits)
        text.append(_zeros(whole &- length))
        if !isScientific { text.append(".0") }
    }
    if isScientific { text.append(_exponentText(exponent)) }
    return text
}

/// `e+07`
func _exponentText(_ exponent: Int) -> String {
    var text: String = exponent < 0 ? "e-" : "e+"
    if exponent > -10 && exponent < 10 { text.append("0") }
    text.append(_decimal(exponent < 0 ? 0 &- exponent : exponent, isNegative: false))
    return text
}

/// `value` is `digits` times ten to the `exponent`. Tries ever more digits until the C library reads them back.
func _shortestDigits(_ value: Double, significandBits: Int) -> (digits: Int, exponent: Int) {
    // So many digits survive any normal number, so rounding to them finds every shorter form too.
    var precision: Int = value < 1e-37 ? 1 : (significandBits == 52 ? 15 : 6)
    // The gap below a power of two is the narrower, so the nearest decimal may miss where the next one up does not.
    let lastAttempt: Int = value.bitPattern._bits &<< 12 == 0 ? 1 : 0
    var attempt: Int = 0
    while true {
        let rounded = _roundedDigits(value, precision: precision, plus: attempt)
        var candidate: String = _decimal(rounded.digits, isNegative: false)
        candidate.append(_exponentText(rounded.exponent))
        if let read = _parseFloat(candidate, significandBits: significandBits), read == value { return rounded }
        attempt = attempt == lastAttempt ? 0 : 1
        if attempt == 0 { precision = precision &+ 1 }
    }
}

/// `value` rounded to at most 17 significant digits, plus so many in the last of them. Trailing zeros are dropped.
func _roundedDigits(_ value: Double, precision: Int, plus increment: Int) -> (digits: Int, exponent: Int) {
    var text: String = ""
    text._reserve(32)
    _ = _gcvt(value, Int32(_bits: precision), text._start)
    var digits: Int = 0
    var exponent: Int = 0
    var missing = precision
    var isFraction: Bool = false
    var offset: Int = 0
    while text._byte(offset) != 0 && text._byte(offset) != 101 {
        let digit: Int = text._byte(offset) &- 48
        if digit < 0 {
            isFraction = true
        } else {
            digits = digits &* 10 &+ digit
            if digits != 0 { missing = missing &- 1 }
            if isFraction { exponent = exponent &- 1 }
        }
        offset = offset &+ 1
    }
    if text._byte(offset) == 101 { exponent = exponent &+ _atol(Builtin.gepRaw_Word(text._start, (offset &+ 1)._word)) }
    Builtin.fixLifetime(text._owner)
    while missing > 0 {
        digits = digits &* 10
        exponent = exponent &- 1
        missing = missing &- 1
    }
    digits = digits &+ increment
    while digits % 10 == 0 {
        digits = digits / 10
        exponent = exponent &+ 1
    }
    return (digits: digits, exponent: exponent)
}

@_silgen_name("atol") func _atol(_ text: Builtin.RawPointer) -> Int
