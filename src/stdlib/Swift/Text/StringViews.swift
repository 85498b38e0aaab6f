// A string as its bytes, and as its scalars.

enum UTF8 {}

extension String {
    struct UTF8View {
        var _text: String

        var count: Int { _text._length }
        func index(after i: String.Index) -> String.Index { String.Index(_offset: i._offset + 1) }
        func index(before i: String.Index) -> String.Index { String.Index(_offset: i._offset - 1) }
        func index(_ i: String.Index, offsetBy n: Int) -> String.Index { String.Index(_offset: i._offset + n) }
        func distance(from i: String.Index, to j: String.Index) -> Int { j._offset - i._offset }

        subscript(i: String.Index) -> UInt8 {
            _check(i)
            return UInt8(_bits: _text._byte(i._offset))
        }
    }

    struct UnicodeScalarView {
        var _text: String

        func index(after i: String.Index) -> String.Index {
            _check(i)
            return String.Index(_offset: i._offset + _text._scalarLength(i._offset))
        }

        func index(before i: String.Index) -> String.Index {
            _check(String.Index(_offset: i._offset - 1))
            return String.Index(_offset: _text._scalarStart(before: i._offset))
        }

        subscript(i: String.Index) -> Unicode.Scalar {
            _check(i)
            return Unicode.Scalar(_code: _text._scalar(i._offset))
        }
    }
}

%for V in UTF8View:UInt8 UnicodeScalarView:Unicode.Scalar
extension String.${V}: BidirectionalCollection, CustomStringConvertible {
    typealias Element = ${V.1}
    typealias Index = String.Index
    typealias Indices = DefaultIndices<String.${V}>
    typealias Iterator = IndexingIterator<String.${V}>
    typealias SubSequence = Slice<String.${V}>

    var startIndex: String.Index { _text.startIndex }
    var endIndex: String.Index { _text.endIndex }
    var description: String { _text }

    func _check(_ i: String.Index) {
        Builtin.condfail_message(i._offset._isOutside(_text._length)._value, "String index is out of bounds")
    }
}

%end
extension String.UnicodeScalarView: RangeReplaceableCollection {
    init() { self.init(_text: "") }
    mutating func append(_ scalar: __owned Unicode.Scalar) { _text._appendScalar(scalar.value._bits) }

    mutating func replaceSubrange<C: Collection>(_ subrange: Range<String.Index>, with newElements: __owned C)
    where C.Element == Unicode.Scalar {
        _text._replace(subrange, with: String.UnicodeScalarView(newElements)._text)
    }
}
