// Scalars, UTF-8, and where characters begin.
//
// Boundaries follow Unicode's rules for line ends, common combining marks, emoji sequences, flags and
// Hangul. Equality composes Latin letters with their accents; it does no other normalization.

enum Unicode {
    struct Scalar {
        var value: UInt32
    }
}

typealias UnicodeScalar = Unicode.Scalar

extension Unicode.Scalar: _ExpressibleByBuiltinUnicodeScalarLiteral, ExpressibleByUnicodeScalarLiteral, Hashable,
    Comparable, CustomStringConvertible, CustomDebugStringConvertible
{
    typealias UnicodeScalarLiteralType = Unicode.Scalar

    @_transparent init(_code: Int) { self.init(value: UInt32(_bits: _code)) }
    @_transparent init(_builtinUnicodeScalarLiteral value: Builtin.Int32) { self.init(value: UInt32(_value: value)) }
    @_transparent init(unicodeScalarLiteral value: Unicode.Scalar) { self = value }
    init(_ v: UInt8) { self.init(_code: v._bits) }
    init(_ v: Unicode.Scalar) { self = v }
    init?(_ v: UInt16) { self.init(v._bits) }
    init?(_ v: UInt32) { self.init(v._bits) }

    init?(_ v: Int) {
        if v._isOutside(0x11_0000) || (v >= 0xD800 && v < 0xE000) { return nil }
        self.init(_code: v)
    }

    var isASCII: Bool { value._bits < 0x80 }
    static func == (lhs: Unicode.Scalar, rhs: Unicode.Scalar) -> Bool { lhs.value == rhs.value }
    static func < (lhs: Unicode.Scalar, rhs: Unicode.Scalar) -> Bool { lhs.value < rhs.value }
    func hash(into hasher: inout Hasher) { hasher._mix(value._bits) }

    var description: String {
        var text: String = ""
        text._appendScalar(value._bits)
        return text
    }

    var debugDescription: String { "\"" + escaped(asASCII: true) + "\"" }
    var utf8: String.UTF8View { description.utf8 }
    var utf16: String.UTF16View { description.utf16 }

    func escaped(asASCII forceASCII: Bool) -> String {
        if forceASCII && !isASCII { return _escape(value._bits, digits: value._bits > 0xFFFF ? 8 : 4) }
        let quoted: String = description.debugDescription
        return quoted._bytes(1, quoted._length - 1)
    }
}

extension UInt8 {
    init(ascii v: Unicode.Scalar) {
        Builtin.condfail_message((!v.isASCII)._value, "Code point value does not fit into ASCII")
        self.init(_bits: v.value._bits)
    }
}

extension UInt32 {
    init(_ v: Unicode.Scalar) { self = v.value }
}

/// `\u{...}`, with at least that many digits.
func _escape(_ scalar: Int, digits: Int) -> String {
    let hex: String = _integerText(scalar, isNegative: false, radix: 16, uppercase: true)
    return "\\u{" + _zeros(digits - hex._length) + hex + "}"
}

func _escape(control byte: Int) -> String {
    if byte == 0 { return "\\0" }
    if byte == 9 { return "\\t" }
    if byte == 10 { return "\\n" }
    return byte == 13 ? "\\r" : _escape(byte, digits: 2)
}

extension String {
    /// The length of the scalar that starts at the offset.
    func _scalarLength(_ offset: Int) -> Int {
        let lead: Int = _byte(offset)
        return lead < 0x80 ? 1 : (lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4))
    }

    func _scalar(_ offset: Int) -> Int {
        let length: Int = _scalarLength(offset)
        if length == 1 { return _byte(offset) }
        var value: Int = _byte(offset) & (0x7F &>> length)
        var index: Int = 1
        while index < length {
            value = (value &<< 6) | (_byteOrZero(offset &+ index) & 0x3F)
            index = index &+ 1
        }
        return value
    }

    func _scalarStart(before offset: Int) -> Int {
        var start: Int = offset - 1
        while start > 0 && _byte(start) & 0xC0 == 0x80 { start -= 1 }
        return start
    }

    mutating func _appendScalar(_ value: Int) {
        if value < 0x80 { return _appendByte(value) }
        var trailing: Int = value < 0x800 ? 1 : (value < 0x1_0000 ? 2 : 3)
        _appendByte((0xF80 &>> trailing) | (value &>> (6 &* trailing)))
        while trailing > 0 {
            trailing = trailing &- 1
            _appendByte(0x80 | ((value &>> (6 &* trailing)) & 0x3F))
        }
    }

    /// This text, with U+FFFD for each part that is not UTF-8.
    var _repaired: String {
        var result: String = ""
        var offset: Int = 0
        while offset < _length {
            var scalar: String = ""
            let value: Int = _scalar(offset)
            if !Unicode.Scalar(value)._isNil { scalar._appendScalar(value) }
            let isValid: Bool = scalar._length > 0 && _has(scalar, at: offset)
            result.append(isValid ? scalar : "\u{FFFD}")
            offset += isValid ? scalar._length : 1
        }
        return result
    }

    // MARK: Characters

    func _isBoundary(_ offset: Int) -> Bool {
        if offset <= 0 || offset >= _length { return true }
        let byte: Int = _byte(offset)
        if byte < 0x80 { return byte != 10 || _byte(offset &- 1) != 13 }
        if byte < 0xC0 { return false }
        var start: Int = _scalarStart(before: offset)
        let previous: Int = _scalar(start)
        let next: Int = _scalar(offset)
        if previous < 0x20 { return true }
        if _extendsCharacter(next) || (previous == 0x200D && next >= 0x2600) { return false }
        if !_isFlagLetter(next) { return true }
        // Flag letters pair up from the start of their run.
        var isPaired: Bool = true
        while start >= 0 && _isFlagLetter(_scalar(start)) {
            isPaired = !isPaired
            start = start == 0 ? -1 : _scalarStart(before: start)
        }
        return isPaired
    }

    func _characterEnd(_ offset: Int) -> Int {
        var end: Int = offset &+ 1
        while !_isBoundary(end) { end = end &+ 1 }
        return end
    }

    func _characterStart(before offset: Int) -> Int {
        var start: Int = offset &- 1
        while !_isBoundary(start) { start = start &- 1 }
        return start
    }

    // MARK: Accents

    /// The accents U+0300 to U+033F start with the byte 0xCC.
    func _hasAccent(near offset: Int) -> Bool {
        _byteOrZero(offset &- 1) == 0xCC || _byteOrZero(offset) == 0xCC || _byteOrZero(offset &+ 1) == 0xCC
    }

    /// This text, with each Latin letter and accent that have a single scalar replaced by it.
    var _composed: String {
        // Each entry is five bytes: the letter, its accent, and both in one.
        let table: String = _accentedLetters
        var result: String = ""
        var copied: Int = 0
        var offset: Int = 1
        while offset < _length {
            var entry: Int = _byte(offset) == 0xCC ? 0 : table._length
            while entry < table._length && !_has(table._bytes(entry, entry &+ 3), at: offset &- 1) {
                entry = entry &+ 5
            }
            if entry < table._length {
                result.append(_bytes(copied, offset &- 1))
                result.append(table._bytes(entry &+ 3, entry &+ 5))
                copied = offset &+ 2
            }
            offset = offset &+ 1
        }
        result.append(_bytes(copied, _length))
        return result
    }
}

func _isFlagLetter(_ scalar: Int) -> Bool { scalar >= 0x1_F1E6 && scalar <= 0x1_F1FF }

/// Whether the scalar joins the character before it.
func _extendsCharacter(_ scalar: Int) -> Bool {
    // The first and last scalar of each range.
    let ranges: String = """
        \u{300}\u{36F}\u{483}\u{489}\u{591}\u{5BD}\u{610}\u{61A}\u{64B}\u{65F}\u{900}\u{903}\
        \u{93A}\u{93C}\u{93E}\u{94F}\u{E31}\u{E31}\u{E33}\u{E3A}\u{E47}\u{E4E}\u{1160}\u{11FF}\
        \u{1AB0}\u{1AFF}\u{1DC0}\u{1DFF}\u{200C}\u{200D}\u{20D0}\u{20F0}\u{3099}\u{309A}\u{FE00}\u{FE0F}\
        \u{FE20}\u{FE2F}\u{1F3FB}\u{1F3FF}\u{E0020}\u{E007F}\u{E0100}\u{E01EF}
        """
    var offset: Int = 0
    while offset < ranges._length && ranges._scalar(offset) <= scalar {
        offset += ranges._scalarLength(offset)
        if scalar <= ranges._scalar(offset) { return true }
        offset += ranges._scalarLength(offset)
    }
    return false
}

var _accentedLetters: String {
    """
    A\u{300}ÀA\u{301}ÁA\u{302}ÂA\u{303}ÃA\u{308}ÄA\u{30A}ÅC\u{327}ÇE\u{300}ÈE\u{301}ÉE\u{302}ÊE\u{308}ËI\u{300}Ì\
    I\u{301}ÍI\u{302}ÎI\u{308}ÏN\u{303}ÑO\u{300}ÒO\u{301}ÓO\u{302}ÔO\u{303}ÕO\u{308}ÖU\u{300}ÙU\u{301}ÚU\u{302}Û\
    U\u{308}ÜY\u{301}Ýa\u{300}àa\u{301}áa\u{302}âa\u{303}ãa\u{308}äa\u{30A}åc\u{327}çe\u{300}èe\u{301}ée\u{302}ê\
    e\u{308}ëi\u{300}ìi\u{301}íi\u{302}îi\u{308}ïn\u{303}ño\u{300}òo\u{301}óo\u{302}ôo\u{303}õo\u{308}öu\u{300}ù\
    u\u{301}úu\u{302}ûu\u{308}üy\u{301}ýy\u{308}ÿA\u{304}Āa\u{304}āA\u{306}Ăa\u{306}ăA\u{328}Ąa\u{328}ąC\u{301}Ć\
    c\u{301}ćC\u{302}Ĉc\u{302}ĉC\u{307}Ċc\u{307}ċC\u{30C}Čc\u{30C}čD\u{30C}Ďd\u{30C}ďE\u{304}Ēe\u{304}ēE\u{306}Ĕ\
    e\u{306}ĕE\u{307}Ėe\u{307}ėE\u{328}Ęe\u{328}ęE\u{30C}Ěe\u{30C}ěG\u{302}Ĝg\u{302}ĝG\u{306}Ğg\u{306}ğG\u{307}Ġ\
    g\u{307}ġG\u{327}Ģg\u{327}ģH\u{302}Ĥh\u{302}ĥI\u{303}Ĩi\u{303}ĩI\u{304}Īi\u{304}īI\u{306}Ĭi\u{306}ĭI\u{328}Į\
    i\u{328}įI\u{307}İJ\u{302}Ĵj\u{302}ĵK\u{327}Ķk\u{327}ķL\u{301}Ĺl\u{301}ĺL\u{327}Ļl\u{327}ļL\u{30C}Ľl\u{30C}ľ\
    N\u{301}Ńn\u{301}ńN\u{327}Ņn\u{327}ņN\u{30C}Ňn\u{30C}ňO\u{304}Ōo\u{304}ōO\u{306}Ŏo\u{306}ŏO\u{30B}Őo\u{30B}ő\
    R\u{301}Ŕr\u{301}ŕR\u{327}Ŗr\u{327}ŗR\u{30C}Řr\u{30C}řS\u{301}Śs\u{301}śS\u{302}Ŝs\u{302}ŝS\u{327}Şs\u{327}ş\
    S\u{30C}Šs\u{30C}šT\u{327}Ţt\u{327}ţT\u{30C}Ťt\u{30C}ťU\u{303}Ũu\u{303}ũU\u{304}Ūu\u{304}ūU\u{306}Ŭu\u{306}ŭ\
    U\u{30A}Ůu\u{30A}ůU\u{30B}Űu\u{30B}űU\u{328}Ųu\u{328}ųW\u{302}Ŵw\u{302}ŵY\u{302}Ŷy\u{302}ŷY\u{308}ŸZ\u{301}Ź\
    z\u{301}źZ\u{307}Żz\u{307}żZ\u{30C}Žz\u{30C}ž
    """
}
