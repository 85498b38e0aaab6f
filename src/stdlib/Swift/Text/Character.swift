// Characters. The properties of scalars beyond ASCII come from the C library's UTF-8 locale.

struct Character {
    var _text: String
}

extension Character: _ExpressibleByBuiltinExtendedGraphemeClusterLiteral, ExpressibleByExtendedGraphemeClusterLiteral,
    Hashable, Comparable, CustomStringConvertible, CustomDebugStringConvertible, TextOutputStreamable
{
    typealias ExtendedGraphemeClusterLiteralType = Character
    typealias UnicodeScalarLiteralType = Character

    @_transparent
    init(
        _builtinExtendedGraphemeClusterLiteral start: Builtin.RawPointer, utf8CodeUnitCount: Builtin.Word,
        isASCII: Builtin.Int1
    ) {
        self = Character(_text: String(_start: start, _length: Int(_word: utf8CodeUnitCount), _owner: .none))
    }

    init(_builtinUnicodeScalarLiteral value: Builtin.Int32) {
        self.init(Unicode.Scalar(_builtinUnicodeScalarLiteral: value))
    }
    @_transparent init(extendedGraphemeClusterLiteral value: Character) { self = value }
    init(_ content: Unicode.Scalar) { self = Character(_text: content.description) }

    init(_ s: String) {
        Builtin.condfail_message(s.isEmpty._value, "Can't form a Character from an empty String")
        let isSeveral: Bool = s._characterEnd(0) < s._length
        Builtin.condfail_message(
            isSeveral._value, "Can't form a Character from a String containing more than one extended grapheme cluster")
        self = Character(_text: s)
    }

    static func == (lhs: Character, rhs: Character) -> Bool {
        if lhs._text._length == 1 && rhs._text._length == 1 { return lhs._text._byte(0) == rhs._text._byte(0) }
        return lhs._text == rhs._text
    }

    static func < (lhs: Character, rhs: Character) -> Bool { lhs._text < rhs._text }
    func hash(into hasher: inout Hasher) { _text.hash(into: &hasher) }
    var description: String { _text }
    var debugDescription: String { _text.debugDescription }
    func write<Target: TextOutputStream>(to target: inout Target) { target.write(_text) }

    var utf8: String.UTF8View { _text.utf8 }
    var utf16: String.UTF16View { _text.utf16 }
    var unicodeScalars: String.UnicodeScalarView { _text.unicodeScalars }
    func uppercased() -> String { _text.uppercased() }
    func lowercased() -> String { _text.lowercased() }

    var _first: Int { _text._scalar(0) }
    var isASCII: Bool { !asciiValue._isNil }

    var asciiValue: UInt8? {
        if _text._length == 1 { return UInt8(_bits: _first) }
        if _text._has("\r\n", at: 0) { return 10 }
        return nil
    }

    var isNewline: Bool { (_first >= 10 && _first <= 13) || _first == 0x85 || _first == 0x2028 || _first == 0x2029 }
    var isWhitespace: Bool { isNewline || _isSpace(_first) }
    var isUppercase: Bool { _lowercase(_first) != _first }
    var isLowercase: Bool { _uppercase(_first) != _first || _first == 0xDF }
    var isCased: Bool { isUppercase || isLowercase }
    var isLetter: Bool { _isLetter(_first) }
    var isWholeNumber: Bool { !wholeNumberValue._isNil }
    var isHexDigit: Bool { !hexDigitValue._isNil }
    var isNumber: Bool { isWholeNumber || (_first >= 0xBC && _first <= 0xBE) || (_first >= 0x2150 && _first <= 0x2182) }
    var isPunctuation: Bool { _isPunctuation(_first) }
    var isMathSymbol: Bool { _isAmong(_first, "+<=>|~^¬±×÷") || (_first >= 0x2200 && _first <= 0x22FF) }
    var isCurrencySymbol: Bool { _isAmong(_first, "$¢£¤¥") || (_first >= 0x20A0 && _first <= 0x20C0) }
    var isSymbol: Bool {
        isMathSymbol || isCurrencySymbol || _isAmong(_first, "`©®°")
            || (_first >= 0x2190 && _first <= 0x2BFF) || _first >= 0x1_F000
    }

    var wholeNumberValue: Int? {
        if _text._scalarLength(0) != _text._length { return nil }
        let scalar = _first
        // The zeros of ASCII, Arabic, Persian, Devanagari and the full-width forms.
        for zero in ("0\u{660}\u{6F0}\u{966}\u{FF10}" as String).unicodeScalars {
            let digit: Int = scalar - zero.value._bits
            if digit < 10 { return digit < 0 ? nil : digit }
        }
        return nil
    }

    var hexDigitValue: Int? {
        let value: Int = _digitValue(_first)
        if _text._length != 1 || value >= 16 { return nil }
        return value
    }
}

extension Unicode.Scalar {
    struct Properties {
        let _character: Character

%for P in isAlphabetic:isLetter isWhitespace:isWhitespace isUppercase:isUppercase isLowercase:isLowercase
        var ${P}: Bool { _character.${P.1} }
%end
%for P in isCased:isCased isMath:isMathSymbol isHexDigit:isHexDigit isASCIIHexDigit:isHexDigit
        var ${P}: Bool { _character.${P.1} }
%end
        var lowercaseMapping: String { _character.lowercased() }
        var uppercaseMapping: String { _character.uppercased() }
    }

    var properties: Properties { Properties(_character: Character(self)) }
}

func _isAmong(_ scalar: Int, _ scalars: String) -> Bool {
    scalars.unicodeScalars.contains(Unicode.Scalar(_code: scalar))
}

func _isSpace(_ scalar: Int) -> Bool {
    if scalar < 0x80 { return scalar == 32 || scalar == 9 }
    return (scalar >= 0x2000 && scalar <= 0x200A) || _isAmong(scalar, "\u{A0}\u{1680}\u{202F}\u{205F}\u{3000}")
}

func _isPunctuation(_ scalar: Int) -> Bool {
    _isAmong(scalar, "!\"#%&'()*,-./:;?@[\\]_{}¡§«¶·»¿、。") || (scalar >= 0x2010 && scalar <= 0x2027)
}

func _isLetter(_ scalar: Int) -> Bool {
    scalar < 0x80 ? !((scalar | 32) - 97)._isOutside(26) : _iswalpha(Int32(_bits: scalar), _unicodeLocale) != 0
}

func _uppercase(_ scalar: Int) -> Int {
    if scalar >= 0x80 { return _towupper(Int32(_bits: scalar), _unicodeLocale)._bits }
    return scalar >= 97 && scalar <= 122 ? scalar - 32 : scalar
}

func _lowercase(_ scalar: Int) -> Int {
    if scalar >= 0x80 { return _towlower(Int32(_bits: scalar), _unicodeLocale)._bits }
    return scalar >= 65 && scalar <= 90 ? scalar + 32 : scalar
}

@_silgen_name("newlocale") func _newlocale(_ mask: Int32, _ name: Builtin.RawPointer, _ base: Int) -> Int
@_silgen_name("iswalpha_l") func _iswalpha(_ scalar: Int32, _ locale: Int) -> Int32
@_silgen_name("towupper_l") func _towupper(_ scalar: Int32, _ locale: Int) -> Int32
@_silgen_name("towlower_l") func _towlower(_ scalar: Int32, _ locale: Int) -> Int32

let _unicodeLocale: Int = _makeUnicodeLocale()

func _makeUnicodeLocale() -> Int {
    let characterClasses: Int32 = _isDarwin ? 2 : 1
    let preferred: String = _isDarwin ? "en_US.UTF-8\0" : "C.UTF-8\0"
    let fallback: String = "C\0"
    let locale: Int = _newlocale(characterClasses, preferred._start, 0)
    return locale != 0 ? locale : _newlocale(characterClasses, fallback._start, 0)
}
