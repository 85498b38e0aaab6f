// Dictionaries: a set of keys beside an array of values in the same order, so that values can be differentiated.

struct Dictionary<Key: Hashable, Value> {
    var _keys: Set<Key>
    var _values: [Value]
}

extension Dictionary: ExpressibleByDictionaryLiteral {
    init() { self.init(_keys: Set<Key>(), _values: Array<Value>()) }

    init(minimumCapacity: Int) {
        self.init()
        reserveCapacity(minimumCapacity)
    }

    init(dictionaryLiteral elements: (Key, Value)...) {
        self.init()
        for (key, value) in elements {
            let old: Value? = updateValue(value, forKey: key)
            Builtin.condfail_message((!old._isNil)._value, "Dictionary literal contains duplicate keys")
        }
    }

    init<S: Sequence>(uniqueKeysWithValues keysAndValues: __owned S) where S.Element == (Key, Value) {
        self.init()
        for (key, value) in keysAndValues {
            if !updateValue(value, forKey: key)._isNil { _abort("Fatal error: Duplicate values for key: '\(key)'") }
        }
    }

    init<S: Sequence>(_ keysAndValues: __owned S, uniquingKeysWith combine: (Value, Value) throws -> Value) rethrows
    where S.Element == (Key, Value) {
        self.init()
        try merge(keysAndValues, uniquingKeysWith: combine)
    }

    init<S: Sequence>(grouping values: __owned S, by keyForValue: (S.Element) throws -> Key) rethrows
    where Value == [S.Element] {
        self.init()
        for value in values {
            let key: Key = try keyForValue(value)
            self[key, default: Array<S.Element>()].append(value)
        }
    }

    mutating func reserveCapacity(_ minimumCapacity: Int) {
        _keys.reserveCapacity(minimumCapacity)
        _values.reserveCapacity(minimumCapacity)
    }

    var capacity: Int { _values.capacity }

    // MARK: Access by key

    subscript(key: Key) -> Value? {
        get {
            guard let position = _keys._position(of: key) else { return .none }
            return .some(_values[position])
        }
        set {
            if let value = newValue { updateValue(value, forKey: key) } else { removeValue(forKey: key) }
        }
        _modify {
            // The value leaves the array while it is lent, so that changing it does not copy it.
            let position: Int? = _keys._position(of: key)
            var value: Value? = .none
            if let found = position { value = .some(_values._removeMovingLast(to: found)) }
            defer { _putBack(value, forKey: key, at: position) }
            yield &value
        }
    }

    mutating func _putBack(_ value: Value?, forKey key: Key, at position: Int?) {
        guard let found = position else {
            if let added = value { updateValue(added, forKey: key) }
            return
        }
        if let kept = value {
            _values.append(kept)
            _values.swapAt(found, _values.count - 1)
        } else {
            _ = _keys._remove(position: found)
        }
    }

    subscript(key: Key, default defaultValue: @autoclosure () -> Value) -> Value {
        get {
            guard let position = _keys._position(of: key) else { return defaultValue() }
            return _values[position]
        }
        set { updateValue(newValue, forKey: key) }
        _modify {
            let hash: Int = _hashValue(for: key)
            let position: Int = _keys._position(of: key, hash: hash) ?? _values.count
            if position == _values.count {
                _values.append(defaultValue())
                _keys._add(key, hash: hash)
            }
            yield &_values[position]
        }
    }

    @discardableResult
    mutating func updateValue(_ value: __owned Value, forKey key: Key) -> Value? {
        let hash: Int = _hashValue(for: key)
        if let position = _keys._position(of: key, hash: hash) {
            let old: Value = _values[position]
            _values[position] = value
            return .some(old)
        }
        _keys._add(key, hash: hash)
        _values.append(value)
        return .none
    }

    @discardableResult
    mutating func removeValue(forKey key: Key) -> Value? {
        guard let position = _keys._position(of: key) else { return .none }
        return .some(remove(at: _HashIndex(_position: position)).value)
    }

    @discardableResult
    mutating func remove(at index: _HashIndex) -> (key: Key, value: Value) {
        let key: Key = _keys._remove(position: index._position)
        return (key: key, value: _values._removeMovingLast(to: index._position))
    }

    mutating func popFirst() -> (key: Key, value: Value)? {
        if isEmpty { return nil }
        return remove(at: startIndex)
    }

    mutating func removeAll(keepingCapacity keepCapacity: Bool = false) { self = Dictionary<Key, Value>() }

    func index(forKey key: Key) -> _HashIndex? {
        guard let position = _keys._position(of: key) else { return nil }
        return _HashIndex(_position: position)
    }

    // MARK: Transforming

    func mapValues<T>(_ transform: (Value) throws -> T) rethrows -> [Key: T] {
        Dictionary<Key, T>(_keys: _keys, _values: try _values.map(transform))
    }

    func compactMapValues<T>(_ transform: (Value) throws -> T?) rethrows -> [Key: T] {
        var result = Dictionary<Key, T>()
        for entry in self {
            if let value = try transform(entry.value) { result.updateValue(value, forKey: entry.key) }
        }
        return result
    }

    __consuming func filter(_ isIncluded: ((key: Key, value: Value)) throws -> Bool) rethrows -> [Key: Value] {
        var result = Dictionary<Key, Value>()
        for entry in self {
            if try isIncluded(entry) { result.updateValue(entry.value, forKey: entry.key) }
        }
        return result
    }

    mutating func _merge(_ key: Key, _ value: Value, _ combine: (Value, Value) throws -> Value) rethrows {
        if let position = _keys._position(of: key) {
            _values[position] = try combine(_values[position], value)
        } else {
            updateValue(value, forKey: key)
        }
    }

    mutating func merge(
        _ other: __owned [Key: Value], uniquingKeysWith combine: (Value, Value) throws -> Value
    ) rethrows {
        for entry in other { try _merge(entry.key, entry.value, combine) }
    }

    mutating func merge<S: Sequence>(
        _ other: __owned S, uniquingKeysWith combine: (Value, Value) throws -> Value
    ) rethrows
    where S.Element == (Key, Value) {
        for (key, value) in other { try _merge(key, value, combine) }
    }

    __consuming func merging(
        _ other: __owned [Key: Value], uniquingKeysWith combine: (Value, Value) throws -> Value
    ) rethrows -> [Key: Value] {
        var result = self
        try result.merge(other, uniquingKeysWith: combine)
        return result
    }

    __consuming func merging<S: Sequence>(
        _ other: __owned S, uniquingKeysWith combine: (Value, Value) throws -> Value
    ) rethrows -> [Key: Value] where S.Element == (Key, Value) {
        var result = self
        try result.merge(other, uniquingKeysWith: combine)
        return result
    }
}

extension Dictionary: Collection, CustomStringConvertible, CustomDebugStringConvertible {
    typealias Element = (key: Key, value: Value)
    typealias Index = _HashIndex
    typealias Indices = DefaultIndices<Dictionary<Key, Value>>
    typealias SubSequence = Slice<Dictionary<Key, Value>>

    struct Iterator: IteratorProtocol {
        typealias Element = (key: Key, value: Value)
        let _keys: [Key]
        let _values: [Value]
        var _position: Int

        mutating func next() -> (key: Key, value: Value)? {
            let position = _position
            if position >= _keys.count { return nil }
            _position = position &+ 1
            return (key: _keys[position], value: _values[position])
        }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_keys: _keys._elements, _values: _values, _position: 0) }
    var count: Int { _keys.count }
    var isEmpty: Bool { _keys.isEmpty }
    var startIndex: _HashIndex { _keys.startIndex }
    var endIndex: _HashIndex { _keys.endIndex }
    func index(after i: _HashIndex) -> _HashIndex { _keys.index(after: i) }
    subscript(position: _HashIndex) -> (key: Key, value: Value) {
        (key: _keys[position], value: _values[position._position])
    }

    var description: String { _describePairs(self) }
    var debugDescription: String { _describePairs(self) }

    var keys: Keys { Keys(_set: _keys) }

    var values: Values {
        get { Values(_elements: _values) }
        set { _values = newValue._elements }
    }

    struct Keys: Equatable {
        let _set: Set<Key>

        var _elements: [Key] { _set._elements }
        func contains(_ key: Key) -> Bool { _set.contains(key) }
        subscript(position: _HashIndex) -> Key { _set[position] }
        static func == (lhs: Keys, rhs: Keys) -> Bool { lhs._set == rhs._set }
    }

    struct Values {
        var _elements: [Value]

        subscript(position: _HashIndex) -> Value {
            get { _elements[position._position] }
            set { _elements[position._position] = newValue }
        }
    }
}

%for V in Keys:Key Values:Value
extension Dictionary.${V}: Collection, CustomStringConvertible, CustomDebugStringConvertible {
    typealias Element = ${V.1}
    typealias Index = _HashIndex
    typealias Indices = DefaultIndices<Dictionary<Key, Value>.${V}>
    typealias SubSequence = Slice<Dictionary<Key, Value>.${V}>

    struct Iterator: IteratorProtocol {
        typealias Element = ${V.1}
        var _base: IndexingIterator<[${V.1}]>

        mutating func next() -> ${V.1}? { _base.next() }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_base: _elements.makeIterator()) }
    var count: Int { _elements.count }
    var startIndex: _HashIndex { _HashIndex(_position: 0) }
    var endIndex: _HashIndex { _HashIndex(_position: _elements.count) }
    func index(after i: _HashIndex) -> _HashIndex { _HashIndex(_position: i._position + 1) }
    var description: String { _describeElements(_elements) }
    var debugDescription: String { "Dictionary.${V}(" + description + ")" }
}

%end
extension Dictionary.Values: MutableCollection {}

extension Dictionary: Equatable where Value: Equatable {
    static func == (lhs: [Key: Value], rhs: [Key: Value]) -> Bool {
        if lhs.count != rhs.count { return false }
        for entry in lhs {
            guard let other = rhs[entry.key], other == entry.value else { return false }
        }
        return true
    }
}

extension Dictionary: Hashable where Value: Hashable {
    func hash(into hasher: inout Hasher) {
        var unordered: Int = 0
        for entry in self {
            var pair = Hasher()
            pair.combine(entry.key)
            pair.combine(entry.value)
            unordered = unordered &+ pair.finalize()
        }
        hasher._mix(unordered)
    }
}

@_semantics("cast.dictionary")
func _dictionaryConditionalCast<SourceKey, SourceValue, TargetKey, TargetValue>(
    _ source: [SourceKey: SourceValue]
) -> [TargetKey: TargetValue]? {
    var result = Dictionary<TargetKey, TargetValue>()
    for entry in source {
        guard let key = entry.key as? TargetKey, let value = entry.value as? TargetValue else { return nil }
        result.updateValue(value, forKey: key)
    }
    return result
}
