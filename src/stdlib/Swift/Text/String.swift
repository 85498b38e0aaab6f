// String and Substring as collections of characters.

protocol StringProtocol: BidirectionalCollection, Comparable, ExpressibleByStringInterpolation, Hashable,
    LosslessStringConvertible, TextOutputStream, TextOutputStreamable
where Element == Character, Index == String.Index, SubSequence: StringProtocol {
    associatedtype UTF8View: Collection where UTF8View.Element == UInt8, UTF8View.Index == String.Index
    associatedtype UnicodeScalarView: BidirectionalCollection
        where UnicodeScalarView.Element == Unicode.Scalar, UnicodeScalarView.Index == String.Index

    var utf8: UTF8View { get }
    var unicodeScalars: UnicodeScalarView { get }
    func hasPrefix(_ prefix: String) -> Bool
    func hasSuffix(_ suffix: String) -> Bool
    func lowercased() -> String
    func uppercased() -> String
    /// The same characters, sharing their buffer. Its offsets count from `startIndex`.
    var _text: String { get }
    /// The same characters under the same indices.
    var _substring: Substring { get }
}

extension String: _ExpressibleByBuiltinStringLiteral {
    /// A byte offset.
    struct Index: Comparable, Hashable {
        let _offset: Int

        static func == (lhs: Index, rhs: Index) -> Bool { lhs._offset == rhs._offset }
        static func < (lhs: Index, rhs: Index) -> Bool { lhs._offset < rhs._offset }
        func hash(into hasher: inout Hasher) { hasher._mix(_offset) }
        func utf16Offset<S: StringProtocol>(in s: S) -> Int {
            s._text._bytes(0, _offset - s.startIndex._offset).utf16.count
        }
    }

    struct Iterator: IteratorProtocol {
        typealias Element = Character
        let _text: String
        var _offset: Int

        mutating func next() -> Character? {
            let start = _offset
            if start >= _text._length { return nil }
            _offset = _text._characterEnd(start)
            return Character(_text: _text._bytes(start, _offset))
        }
    }

    @_transparent
    init(
        _builtinExtendedGraphemeClusterLiteral start: Builtin.RawPointer, utf8CodeUnitCount: Builtin.Word,
        isASCII: Builtin.Int1
    ) {
        self.init(_builtinStringLiteral: start, utf8CodeUnitCount: utf8CodeUnitCount, isASCII: isASCII)
    }

    init(_builtinUnicodeScalarLiteral value: Builtin.Int32) {
        self = Unicode.Scalar(_builtinUnicodeScalarLiteral: value).description
    }
    @_transparent init(stringLiteral value: String) { self = value }
    @_transparent init(stringInterpolation: DefaultStringInterpolation) { self = stringInterpolation._text }
    init(_ other: String) { self = other }
    init(_ c: Character) { self = c._text }
    init(_ scalar: Unicode.Scalar) { self = scalar.description }
    init(_ substring: __shared Substring) { self = substring._text }
    init<T: LosslessStringConvertible>(_ value: T) { self = value.description }
    init<S: Sequence & LosslessStringConvertible>(_ other: S) where S.Element == Character { self = other.description }

    @_disfavoredOverload
    init<T: BinaryInteger>(_ value: T, radix: Int = 10, uppercase: Bool = false) {
        Builtin.condfail_message((radix < 2 || radix > 36)._value, "Radix must be between 2 and 36")
        self = value._text(radix: radix, uppercase: uppercase)
    }

    init<S: Sequence>(_ characters: S) where S.Element == Character {
        self = ""
        for character in characters { append(character._text) }
    }

    init(repeating repeatedValue: String, count: Int) {
        Builtin.condfail_message((count < 0)._value, "Negative count not allowed")
        self = ""
        for _ in 0..<count { append(repeatedValue) }
    }

    init(repeating repeatedValue: Character, count: Int) { self.init(repeating: repeatedValue._text, count: count) }

    @_transparent var _text: String { self }
    @_transparent var startIndex: Index { Index(_offset: 0) }
    @_transparent var endIndex: Index { Index(_offset: _length) }
    @_transparent var isEmpty: Bool { _length == 0 }

    var count: Int {
        var total: Int = 0
        for offset in 0..<_length where _isBoundary(offset) { total = total &+ 1 }
        return total
    }

    func index(after i: Index) -> Index {
        Builtin.condfail_message(i._offset._isOutside(_length)._value, "String index is out of bounds")
        return Index(_offset: _characterEnd(i._offset))
    }

    func index(before i: Index) -> Index {
        Builtin.condfail_message((i._offset &- 1)._isOutside(_length)._value, "String index is out of bounds")
        return Index(_offset: _characterStart(before: i._offset))
    }

    func index(_ i: Index, offsetBy distance: Int) -> Index {
        var position = i
        for _ in 0..<abs(distance) { position = distance > 0 ? index(after: position) : index(before: position) }
        return position
    }

    func distance(from start: Index, to end: Index) -> Int {
        start < end ? self[start..<end].count : 0 - self[end..<start].count
    }

    subscript(i: Index) -> Character { Character(_text: _bytes(i._offset, index(after: i)._offset)) }

    subscript(r: Range<Index>) -> Substring {
        Builtin.condfail_message((r.upperBound._offset > _length)._value, "String index range is out of bounds")
        return Substring(base: self, startIndex: r.lowerBound, endIndex: r.upperBound)
    }

    mutating func reserveCapacity(_ n: Int) { if n > _length { _reserve(n - _length) } }
    mutating func append(_ c: Character) { append(c._text) }
    mutating func append(contentsOf newElements: String) { append(newElements) }
    mutating func append(contentsOf newElements: Substring) { append(newElements._text) }
    mutating func insert(_ newElement: Character, at i: Index) { _replace(i..<i, with: newElement._text) }
    mutating func removeSubrange(_ bounds: Range<Index>) { _replace(bounds, with: "") }

    mutating func replaceSubrange<C: Collection>(_ subrange: Range<Index>, with newElements: __owned C)
    where C.Element == Character {
        _replace(subrange, with: String(newElements))
    }

    mutating func _replace(_ bounds: Range<Index>, with text: String) {
        Builtin.condfail_message((bounds.upperBound._offset > _length)._value, "String index range is out of bounds")
        let tail: String = bounds.upperBound._offset < _length ? _bytes(bounds.upperBound._offset, _length) : ""
        _length = bounds.lowerBound._offset
        append(text)
        append(tail)
    }

    static func + (lhs: String, rhs: String) -> String {
        var result = lhs
        result.append(rhs)
        return result
    }

    static func += (lhs: inout String, rhs: String) { lhs.append(rhs) }

    func hasPrefix(_ prefix: String) -> Bool { _has(prefix, at: 0) && _isBoundary(prefix._length) }
    func hasSuffix(_ suffix: String) -> Bool {
        _has(suffix, at: _length - suffix._length) && _isBoundary(_length - suffix._length)
    }

    func lowercased() -> String {
        var result: String = ""
        for scalar in unicodeScalars { result._appendScalar(_lowercase(scalar.value._bits)) }
        return result
    }

    func uppercased() -> String {
        var result: String = ""
        for scalar in unicodeScalars {
            if scalar.value == 0xDF { result += "SS" } else { result._appendScalar(_uppercase(scalar.value._bits)) }
        }
        return result
    }

    var debugDescription: String {
        var text: String = "\""
        var offset: Int = 0
        while offset < _length {
            let byte: Int = _byte(offset)
            let isQuoteOrBackslash: Bool = byte == 34 || byte == 39 || byte == 92
            if isQuoteOrBackslash { text.append("\\") }
            if byte >= 32 && byte != 127 { text._appendByte(byte) } else { text.append(_escape(control: byte)) }
            offset = offset &+ 1
        }
        text._appendByte(34)
        return text
    }
}

/// Part of a string, under that string's indices.
struct Substring {
    var base: String
    var startIndex: String.Index
    var endIndex: String.Index
}

extension Substring {
    typealias Index = String.Index
    typealias Iterator = String.Iterator

    init() { self.init(String()) }
    init(_ content: String) { self.init(base: content, startIndex: content.startIndex, endIndex: content.endIndex) }
    init(stringLiteral value: String) { self.init(value) }

    var _text: String { base._bytes(startIndex._offset, endIndex._offset) }
    var count: Int { _text.count }
    func hasPrefix(_ prefix: String) -> Bool { _text.hasPrefix(prefix) }
    func hasSuffix(_ suffix: String) -> Bool { _text.hasSuffix(suffix) }
    var debugDescription: String { _text.debugDescription }
    func index(after i: String.Index) -> String.Index { base.index(after: i) }
    func index(before i: String.Index) -> String.Index { base.index(before: i) }

    subscript(i: String.Index) -> Character {
        Builtin.condfail_message((i < startIndex || endIndex <= i)._value, "Substring index is out of bounds")
        return base[i]
    }

    subscript(r: Range<String.Index>) -> Substring {
        _checkBounds(r)
        return base[r]
    }

    mutating func replaceSubrange<C: Collection>(_ subrange: Range<String.Index>, with newElements: __owned C)
    where C.Element == Character {
        _checkBounds(subrange)
        base._length = endIndex._offset
        base.replaceSubrange(subrange, with: newElements)
        endIndex = base.endIndex
    }
}

%for S in String Substring
extension ${S}: StringProtocol, RangeReplaceableCollection, CustomDebugStringConvertible {
    typealias Element = Character
    typealias Indices = DefaultIndices<${S}>
    typealias SubSequence = Substring
    typealias StringInterpolation = DefaultStringInterpolation
    typealias StringLiteralType = String
    typealias ExtendedGraphemeClusterLiteralType = String
    typealias UnicodeScalarLiteralType = String

    __consuming func makeIterator() -> String.Iterator { String.Iterator(_text: _text, _offset: 0) }
    var _substring: Substring { self[Range<String.Index>(_lower: startIndex, upper: endIndex)] }
    var description: String { _text }
    mutating func write(_ other: String) { append(contentsOf: other) }
    func write<Target: TextOutputStream>(to target: inout Target) { target.write(_text) }
    static func == (lhs: ${S}, rhs: ${S}) -> Bool { lhs._text._compare(rhs._text, composing: true) == 0 }
    static func < (lhs: ${S}, rhs: ${S}) -> Bool { lhs._text._compare(rhs._text, composing: true) < 0 }

    func hash(into hasher: inout Hasher) {
        let text: String = _text._composed
        for offset in 0..<text._length { hasher._mix(text._byte(offset)) }
        hasher._mix(-1)
    }
}

%end
extension StringProtocol {
%for op in == != < <= > >=
    @_disfavoredOverload
    static func ${op} <RHS: StringProtocol>(lhs: Self, rhs: RHS) -> Bool {
        lhs._text._compare(rhs._text, composing: true) ${op} 0
    }
%end

    func hasPrefix<Prefix: StringProtocol>(_ prefix: Prefix) -> Bool { _text.hasPrefix(prefix._text) }
    func hasSuffix<Suffix: StringProtocol>(_ suffix: Suffix) -> Bool { _text.hasSuffix(suffix._text) }
    func lowercased() -> String { _text.lowercased() }
    func uppercased() -> String { _text.uppercased() }

    // MARK: Searching

    /// The range of these offsets into `_text`.
    func _range(_ lower: Int, _ upper: Int) -> Range<String.Index> {
        String.Index(_offset: startIndex._offset + lower)..<String.Index(_offset: startIndex._offset + upper)
    }

    func contains(_ other: String) -> Bool { !_text._find(other, from: 0)._isNil }

    func firstRange(of other: String) -> Range<String.Index>? {
        guard let offset = _text._find(other, from: 0) else { return nil }
        return _range(offset, offset + other._length)
    }

    func ranges(of other: String) -> [Range<String.Index>] {
        var found = Array<Range<String.Index>>()
        var start: Int = 0
        while let offset = _text._find(other, from: start) {
            found.append(_range(offset, offset + other._length))
            start = offset + Swift.max(other._length, 1)
        }
        return found
    }

    func split(separator: String, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true) -> [SubSequence] {
        _parts(between: ranges(of: separator), maxSplits: maxSplits, omittingEmpty: omittingEmptySubsequences)
    }

    func replacing(_ other: String, with replacement: String, maxReplacements: Int = Int.max) -> String {
        split(separator: other, maxSplits: maxReplacements, omittingEmptySubsequences: false)
            .joined(separator: replacement)
    }

    func trimmingPrefix(_ prefix: String) -> SubSequence {
        self[_range(_text.hasPrefix(prefix) ? prefix._length : 0, _text._length)]
    }
}

extension String {
    mutating func replace(_ other: String, with replacement: String) { self = replacing(other, with: replacement) }
}

extension Sequence where Element: StringProtocol {
    func joined(separator: String = "") -> String { _joined(separator) }

    func _joined(_ separator: String) -> String {
        var result: String = ""
        var isFirst: Bool = true
        for part in self {
            if !isFirst { result.append(separator) }
            result.append(part._text)
            isFirst = false
        }
        return result
    }
}

extension BidirectionalCollection where Element == String {
    func joined(separator: String = "") -> String { _joined(separator) }
}
