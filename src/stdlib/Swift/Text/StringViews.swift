// A string or a substring as its bytes, its scalars and its UTF-16 units.

protocol _UnicodeEncoding {
    associatedtype CodeUnit: FixedWidthInteger & UnsignedInteger
    /// With U+FFFD for each part that is not valid.
    static func _decode<C: Collection>(_ units: C) -> String where C.Element == CodeUnit
}

extension Unicode {
    enum UTF8: _UnicodeEncoding {
        typealias CodeUnit = UInt8

        static func _decode<C: Collection>(_ units: C) -> String where C.Element == UInt8 {
            var bytes: String = ""
            for byte in units { bytes._appendByte(byte._bits) }
            return bytes._repaired
        }
    }

    enum UTF16: _UnicodeEncoding {
        typealias CodeUnit = UInt16

        static func _decode<C: Collection>(_ units: C) -> String where C.Element == UInt16 {
            var text: String = ""
            var rest = ArraySlice<UInt16>(units)
            while let unit = rest.popFirst() {
                var scalar: Int = unit._bits
                if scalar & 0xFC00 == 0xD800, let next = rest.first, next._bits & 0xFC00 == 0xDC00 {
                    scalar = 0x1_0000 + ((scalar & 0x3FF) &<< 10) + (rest.removeFirst()._bits & 0x3FF)
                }
                text._appendScalar(Unicode.Scalar(scalar)._isNil ? 0xFFFD : scalar)
            }
            return text
        }
    }
}

typealias UTF8 = Unicode.UTF8
typealias UTF16 = Unicode.UTF16

%for S in String:_source Substring:_source.base
extension ${S} {
    struct UTF8View {
        var _source: ${S}

        var count: Int { endIndex._offset &- startIndex._offset }
        func index(after i: String.Index) -> String.Index { String.Index(_offset: i._offset + 1) }
        func index(before i: String.Index) -> String.Index { String.Index(_offset: i._offset - 1) }
        func index(_ i: String.Index, offsetBy n: Int) -> String.Index { String.Index(_offset: i._offset + n) }
        func distance(from i: String.Index, to j: String.Index) -> Int { j._offset - i._offset }
        subscript(i: String.Index) -> UInt8 { UInt8(_bits: ${S.1}._byte(_checked(i._offset))) }
    }

    struct UnicodeScalarView {
        var _source: ${S}

        func index(after i: String.Index) -> String.Index {
            String.Index(_offset: i._offset + ${S.1}._scalarLength(_checked(i._offset)))
        }

        func index(before i: String.Index) -> String.Index {
            String.Index(_offset: ${S.1}._scalarStart(before: _checked(i._offset - 1) + 1))
        }

        subscript(i: String.Index) -> Unicode.Scalar { Unicode.Scalar(_code: ${S.1}._scalar(_checked(i._offset))) }
    }

    init(_ scalars: ${S}.UnicodeScalarView) { self = scalars._source }
    var utf8: UTF8View { UTF8View(_source: self) }

    var unicodeScalars: UnicodeScalarView {
        get { UnicodeScalarView(_source: self) }
        set { self = newValue._source }
    }
}

%for V in UTF8View:UInt8 UnicodeScalarView:Unicode.Scalar
extension ${S}.${V}: BidirectionalCollection, CustomStringConvertible {
    typealias Element = ${V.1}
    typealias Index = String.Index
    typealias Indices = DefaultIndices<${S}.${V}>
    typealias Iterator = IndexingIterator<${S}.${V}>
    typealias SubSequence = Substring.${V}

    var startIndex: String.Index { _source.startIndex }
    var endIndex: String.Index { _source.endIndex }
    var description: String { _source._text._repaired }
    subscript(r: Range<String.Index>) -> Substring.${V} { Substring.${V}(_source: _source[r]) }

    func _checked(_ offset: Int) -> Int {
        let isOutside: Bool = (offset &- startIndex._offset)._isOutside(endIndex._offset &- startIndex._offset)
        Builtin.condfail_message(isOutside._value, "String index is out of bounds")
        return offset
    }
}

%end
extension ${S}.UnicodeScalarView: RangeReplaceableCollection {
    init() { self.init(_source: ${S}()) }

    mutating func replaceSubrange<C: Collection>(_ subrange: Range<String.Index>, with newElements: __owned C)
    where C.Element == Unicode.Scalar {
        var text: String = ""
        for scalar in newElements { text._appendScalar(scalar.value._bits) }
        _source.replaceSubrange(subrange, with: text)
    }
}

%end
extension Substring {
    init(_ bytes: Substring.UTF8View) { self = bytes._source }
}

extension String {
    /// Holds a copy of the units.
    struct UTF16View: RandomAccessCollection {
        typealias Element = UInt16
        typealias Index = Int
        typealias Indices = Range<Int>
        typealias Iterator = IndexingIterator<UTF16View>
        typealias SubSequence = Slice<UTF16View>
        let _units: [UInt16]

        var startIndex: Int { 0 }
        var endIndex: Int { _units.count }
        subscript(position: Int) -> UInt16 { _units[position] }
    }

    init(_ bytes: String.UTF8View) { self = bytes._source }
    @_disfavoredOverload init(_ scalars: Substring.UnicodeScalarView) { self = scalars._source._text }

    init?(_ bytes: Substring.UTF8View) {
        self = bytes._source._text
        if _repaired._compare(self, composing: false) != 0 { return nil }
    }

    init<C: Collection, Encoding: _UnicodeEncoding>(decoding codeUnits: C, as encoding: Encoding.Type)
    where C.Element == Encoding.CodeUnit {
        self = Encoding._decode(codeUnits)
    }

    var utf8CString: ContiguousArray<CChar> {
        ContiguousArray<CChar>(_terminated.utf8.map({ (byte: UInt8) -> CChar in CChar(bitPattern: byte) }))
    }
}

extension StringProtocol {
    var utf16: String.UTF16View {
        var units = Array<UInt16>()
        for scalar in _text.unicodeScalars {
            let beyond: Int = scalar.value._bits - 0x1_0000
            if beyond >= 0 { units.append(UInt16(_bits: 0xD800 | (beyond &>> 10))) }
            units.append(UInt16(_bits: beyond >= 0 ? 0xDC00 | (beyond & 0x3FF) : scalar.value._bits))
        }
        return String.UTF16View(_units: units)
    }
}
