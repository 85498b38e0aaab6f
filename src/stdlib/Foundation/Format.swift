// `String(format:)`, with the conversions of C's printf and `%@`.

%for T in integers
extension ${T}: CVarArg {
    var _formatArgument: _FormatArgument { _FormatArgument.integer(_bits) }
}

%end
%for T in Double:real(self) Float:real(_double) String:text(self)
extension ${T}: CVarArg {
    var _formatArgument: _FormatArgument { _FormatArgument.${T.1} }
}

%end
extension Bool: CVarArg {
    var _formatArgument: _FormatArgument { _FormatArgument.integer(self ? 1 : 0) }
}

extension UnsafePointer: CVarArg {
    var _formatArgument: _FormatArgument { _FormatArgument.integer(_address(_rawValue)) }
}

extension String {
    @_semantics("autodiff.opaque")
    init(format: __shared String, _ arguments: any CVarArg...) { self.init(format: format, arguments: arguments) }

    @_semantics("autodiff.opaque")
    init(format: __shared String, arguments: __shared [any CVarArg]) {
        var formatter = _Formatter(format: format, arguments: arguments, offset: 0, nextArgument: 0)
        self = ""
        while formatter.offset < format._length {
            if formatter.skip("%") { append(formatter.convert()) } else { _appendByte(formatter.take()) }
        }
    }
}

/// What stands between `%` and the conversion's letter.
struct _FormatOptions {
    var isLeftAligned: Bool = false
    var padsWithZeros: Bool = false
    var isAlternate: Bool = false
    var positiveSign: String = ""
    var width: Int = 0
    /// Negative if none is given.
    var precision: Int = -1
    var isWide: Bool = false

    func padded(_ prefix: String, _ body: String) -> String {
        let missing: Int = Swift.max(0, width - prefix._length - body._length)
        if padsWithZeros && !isLeftAligned { return prefix + _zeros(missing) + body }
        let spaces = String(repeating: " ", count: missing)
        return isLeftAligned ? prefix + body + spaces : spaces + prefix + body
    }
}

struct _Formatter {
    let format: String
    let arguments: [any CVarArg]
    var offset: Int
    var nextArgument: Int

    mutating func take() -> Int {
        offset += 1
        return format._byteOrZero(offset - 1)
    }

    mutating func skip(_ character: Unicode.Scalar) -> Bool {
        let matches: Bool = format._byteOrZero(offset) == character.value._bits
        if matches { offset += 1 }
        return matches
    }

    mutating func argument() -> _FormatArgument {
        Builtin.condfail_message((nextArgument >= arguments.count)._value, "Too few arguments for the format")
        nextArgument += 1
        return arguments[nextArgument - 1]._formatArgument
    }

    mutating func number() -> Int {
        if skip("*"), case .integer(let given) = argument() { return given }
        var value: Int = 0
        while _digitValue(format._byteOrZero(offset)) < 10 { value = value * 10 + _digitValue(take()) }
        return value
    }

    mutating func readOptions() -> _FormatOptions {
        var options = _FormatOptions()
        let start = offset
        let position: Int = _digitValue(format._byteOrZero(offset)) < 10 ? number() : 0
        if skip("$") { nextArgument = position - 1 } else { offset = start }
        while true {
            if skip("-") {
                options.isLeftAligned = true
            } else if skip("0") {
                options.padsWithZeros = true
            } else if skip("#") {
                options.isAlternate = true
            } else if skip("+") {
                options.positiveSign = "+"
            } else if skip(" ") {
                if options.positiveSign.isEmpty { options.positiveSign = " " }
            } else {
                break
            }
        }
        options.width = number()
        if options.width < 0 {
            options.isLeftAligned = true
            options.width = 0 - options.width
        }
        if skip(".") { options.precision = number() }
        while skip("h") {}
        while skip("l") || skip("q") || skip("z") || skip("j") || skip("t") || skip("L") { options.isWide = true }
        return options
    }

    /// Reads what follows a `%`.
    mutating func convert() -> String {
        let options: _FormatOptions = readOptions()
        let byte: Int = take()
        let letter = Unicode.Scalar(_code: _lowercase(byte))
        if letter == "%" || byte == 0 { return byte == 0 ? "" : "%" }
        let text: String
        switch argument() {
        case .integer(let value): text = _format(integer: value, letter, options)
        case .real(let value): text = _format(real: value, letter, options)
        case .text(let value): text = value
        }
        return letter.value._bits == byte || letter == "c" ? text : text.uppercased()
    }
}

func _format(integer value: Int, _ letter: Unicode.Scalar, _ given: _FormatOptions) -> String {
    var options = given
    if letter == "@" { return value.description }
    if letter == "c" { return options.padded("", Unicode.Scalar(_code: value & 255).description) }
    if letter == "s" {
        let text = String(_static: Builtin.inttoptr_Word(value._word))
        let length: Int = options.precision < 0 ? text._length : Swift.min(options.precision, text._length)
        return options.padded("", text._bytes(0, length))._repaired
    }
    let isSigned: Bool = letter == "d" || letter == "i"
    let radix: Int = letter == "x" ? 16 : (letter == "o" ? 8 : 10)
    let isKnown: Bool = isSigned || radix != 10 || letter == "u"
    Builtin.condfail_message((!isKnown)._value, "The format does not take an integer here")
    // Without a length modifier, C reads 32 bits.
    let bits: Int = options.isWide ? value : (isSigned ? Int32(_bits: value)._bits : value & 0xFFFF_FFFF)
    let isNegative: Bool = isSigned && bits < 0
    let digits: String = _integerText(isNegative ? 0 &- bits : bits, isNegative: false, radix: radix, uppercase: false)
    var prefix: String = isNegative ? "-" : (isSigned ? options.positiveSign : "")
    if options.isAlternate && bits != 0 && radix != 10 { prefix = radix == 8 ? "0" : "0x" }
    if options.precision >= 0 { options.padsWithZeros = false }
    return options.padded(prefix, _zeros(options.precision - digits._length) + digits)
}

func _format(real value: Double, _ letter: Unicode.Scalar, _ given: _FormatOptions) -> String {
    var options = given
    if letter == "@" { return value.description }
    let isKnown: Bool = letter == "e" || letter == "f" || letter == "g"
    Builtin.condfail_message((!isKnown)._value, "The format does not take a floating-point number here")
    var body: String = value.isNaN ? "nan" : "inf"
    if value.isFinite {
        let precision: Int = options.precision < 0 ? 6 : options.precision
        body = _ExactDecimal(value.magnitude).text(letter, precision: precision, keepsZeros: options.isAlternate)
    } else {
        options.padsWithZeros = false
    }
    return options.padded(value._hasSignBit ? "-" : options.positiveSign, body)
}

/// All the digits of a finite Double that is not negative.
struct _ExactDecimal {
    /// Without leading zeros; empty for zero.
    var digits: String = ""
    /// How many places after the first digit's start the point stands.
    var point: Int = 1

    init(_ value: Double) {
        if value.isZero { return }
        let biased: Int = value.exponentBitPattern._bits
        let significand: Int = value.significandBitPattern._bits | (biased == 0 ? 0 : 1 &<< 52)
        let exponent: Int = Swift.max(biased, 1) - 1075
        // Base 10^9, least significant first. Halving is multiplying by five and moving the point.
        var limbs: [Int] = [significand % 1_000_000_000, significand / 1_000_000_000]
        for _ in 0..<abs(exponent) {
            var carry: Int = 0
            for index in 0..<limbs.count {
                carry += limbs[index] * (exponent < 0 ? 5 : 2)
                limbs[index] = carry % 1_000_000_000
                carry /= 1_000_000_000
            }
            if carry > 0 { limbs.append(carry) }
        }
        while let limb = limbs.popLast() {
            let part: String = limb.description
            if !digits.isEmpty { digits += _zeros(9 - part._length) }
            if !digits.isEmpty || limb > 0 { digits += part }
        }
        point = digits._length + Swift.min(exponent, 0)
    }

    /// Zero outside the digits.
    func digit(_ index: Int) -> Int { index._isOutside(digits._length) ? 0 : _digitValue(digits._byte(index)) }

    /// Keeps that many digits, rounding a tie to even.
    func rounded(to count: Int) -> _ExactDecimal {
        if count >= digits._length { return self }
        var result = self
        var roundsUp: Bool = digit(count) > 5 || (digit(count) == 5 && digit(count - 1) & 1 == 1)
        for index in Swift.max(count + 1, 0)..<digits._length where digit(count) == 5 && digit(index) != 0 {
            roundsUp = true
        }
        var kept: Int = Swift.max(count, 0)
        while roundsUp && digit(kept - 1) == 9 { kept -= 1 }
        result.digits = digits._bytes(0, roundsUp ? Swift.max(kept - 1, 0) : kept)
        if roundsUp {
            result.digits += (digit(kept - 1) + 1).description
            if kept == 0 { result.point += 1 }
        }
        return result
    }

    /// The digits with the point after `whole` of them, and `places` more.
    func positional(whole: Int, places: Int) -> String {
        var text: String = ""
        for index in Swift.min(whole - 1, 0)..<whole + places {
            if index == whole { text += "." }
            text._appendByte(48 + digit(index))
        }
        return text
    }

    /// As `%e`, `%f` or `%g` writes it.
    func text(_ letter: Unicode.Scalar, precision: Int, keepsZeros: Bool) -> String {
        let significant: Int =
            letter == "e" ? precision + 1 : (letter == "f" ? point + precision : Swift.max(precision, 1))
        let near: _ExactDecimal = rounded(to: significant)
        let isScientific: Bool = letter == "e" || (letter == "g" && (near.point < -3 || near.point > significant))
        let whole: Int = isScientific ? 1 : near.point
        var places: Int = letter == "g" ? significant - whole : precision
        while letter == "g" && !keepsZeros && places > 0 && near.digit(whole + places - 1) == 0 { places -= 1 }
        return near.positional(whole: whole, places: places) + (isScientific ? _exponentText(near.point - 1) : "")
    }
}
