// String's representation: valid UTF-8, either in a literal or in a buffer that slices share.

/// A header that is followed in memory by bytes.
final class _StringStorage {
    /// The address after the last byte.
    var _limit: Int = 0
}

struct String {
    var _start: Builtin.RawPointer
    var _length: Int
    /// Nil for a literal. A string that is its only owner may write after its own end.
    var _owner: _StringStorage?
}

extension String {
    @_transparent init() { self = "" }

    @_transparent init(
        _builtinStringLiteral start: Builtin.RawPointer, utf8CodeUnitCount: Builtin.Word, isASCII: Builtin.Int1
    ) {
        self = String(_start: start, _length: Int(_word: utf8CodeUnitCount), _owner: .none)
    }

    /// Borrows a C string that is never freed.
    init(_static start: Builtin.RawPointer) { self = String(_start: start, _length: _strlen(start), _owner: .none) }

    init(_copying start: Builtin.RawPointer, length: Int) {
        self = ""
        _reserve(length)
        Builtin.copyArray(UInt8.self, _start, start, length._word)
        _length = length
    }

    @_transparent func _byte(_ offset: Int) -> Int {
        let byte: UInt8 = Builtin.load(Builtin.gepRaw_Word(_start, offset._word))
        Builtin.fixLifetime(_owner)
        return byte._bits
    }

    /// Reads 0 outside the string.
    func _byteOrZero(_ offset: Int) -> Int { offset._isOutside(_length) ? 0 : _byte(offset) }

    /// Shares this string's buffer.
    func _bytes(_ lower: Int, _ upper: Int) -> String {
        String(_start: Builtin.gepRaw_Word(_start, lower._word), _length: upper &- lower, _owner: _owner)
    }

    /// Makes it safe to write that many bytes after the end.
    mutating func _reserve(_ extra: Int) {
        let needed: Int = _length + extra
        if Bool(_value: Builtin.isUnique(&_owner)), let owner = _owner, _address(_start) &+ needed <= owner._limit {
            return
        }
        let capacity: Int = needed + _length + 16
        let storage = Builtin.allocWithTailElems_1(_StringStorage.self, capacity._word, UInt8.self)
        let start = Builtin.projectTailElems(storage, UInt8.self)
        storage._limit = _address(start) &+ capacity
        Builtin.copyArray(UInt8.self, start, _start, _length._word)
        Builtin.fixLifetime(_owner)
        _start = start
        _owner = storage
    }

    mutating func _appendByte(_ byte: Int) {
        _reserve(1)
        Builtin.initialize(UInt8(_bits: byte), Builtin.gepRaw_Word(_start, _length._word))
        _length = _length &+ 1
    }

    mutating func append(_ other: String) {
        if other._length == 0 { return }
        if _length == 0 && _owner._isNil {
            self = other
            return
        }
        _reserve(other._length)
        Builtin.copyArray(UInt8.self, Builtin.gepRaw_Word(_start, _length._word), other._start, other._length._word)
        Builtin.fixLifetime(other._owner)
        _length = _length &+ other._length
    }

    /// A copy whose `_start` can be given to C.
    var _terminated: String {
        var copy = self
        copy._appendByte(0)
        return copy
    }

    func _has(_ other: String, at offset: Int) -> Bool {
        if offset < 0 || offset &+ other._length > _length { return false }
        var index: Int = 0
        while index < other._length && _byte(offset &+ index) == other._byte(index) { index = index &+ 1 }
        return index == other._length
    }

    /// The offset of the first whole-character occurrence of `other` at or after `start`.
    func _find(_ other: String, from start: Int) -> Int? {
        var offset = start
        while offset + other._length <= _length {
            if _has(other, at: offset) && _isBoundary(offset) && _isBoundary(offset + other._length) { return offset }
            offset += 1
        }
        return nil
    }

    /// Negative, zero or positive, by the order of the scalars once accents are composed.
    func _compare(_ other: String, composing: Bool) -> Int {
        let shorter: Int = _length < other._length ? _length : other._length
        var offset: Int = 0
        while offset < shorter && _byte(offset) == other._byte(offset) { offset = offset &+ 1 }
        if composing && (_hasAccent(near: offset) || other._hasAccent(near: offset)) {
            return _composed._compare(other._composed, composing: false)
        }
        return offset == shorter ? _length &- other._length : _byte(offset) &- other._byte(offset)
    }
}

struct StaticString {
    var _start: Builtin.RawPointer
    var _count: Int
}

extension StaticString: _ExpressibleByBuiltinStringLiteral, ExpressibleByStringLiteral, CustomStringConvertible {
    typealias StringLiteralType = StaticString
    typealias ExtendedGraphemeClusterLiteralType = StaticString
    typealias UnicodeScalarLiteralType = StaticString

%for label in _builtinStringLiteral _builtinExtendedGraphemeClusterLiteral
    @_transparent init(${label} start: Builtin.RawPointer, utf8CodeUnitCount: Builtin.Word, isASCII: Builtin.Int1) {
        self = StaticString(_start: start, _count: Int(_word: utf8CodeUnitCount))
    }

%end
    init(_builtinUnicodeScalarLiteral value: Builtin.Int32) {
        _abort("Fatal error: a StaticString needs a string literal")
    }
    @_transparent init(stringLiteral value: StaticString) { self = value }
    var utf8CodeUnitCount: Int { _count }
    var description: String { String(_start: _start, _length: _count, _owner: .none) }
}
