// Sets, and the hash table that dictionaries share with them.
// Elements keep their order of insertion, until one is removed.

struct Set<Element: Hashable> {
    var _elements: [Element]
    /// The hash of each element.
    var _hashes: [Int]
    /// Open addressing with linear probing: each slot holds a position in `_elements`, or -1. At most half are in use.
    var _slots: [Int]

    init() {
        _elements = Array<Element>()
        _hashes = Array<Int>()
        _slots = Array<Int>()
    }

    func _position(of element: Element, hash: Int) -> Int? {
        if _slots.isEmpty { return nil }
        let mask: Int = _slots.count &- 1
        var slot: Int = hash & mask
        while _slots[slot] >= 0 {
            let position: Int = _slots[slot]
            if _hashes[position] == hash && _elements[position] == element { return position }
            slot = (slot &+ 1) & mask
        }
        return nil
    }

    func _position(of element: Element) -> Int? { _position(of: element, hash: _hashValue(for: element)) }

    /// Adds an element that is not in the set, at the end.
    mutating func _add(_ element: Element, hash: Int) {
        _elements.append(element)
        _hashes.append(hash)
        _indexLast(of: _hashes, in: &_slots)
    }

    /// Removes an element, and moves the last one into its place.
    mutating func _remove(position: Int) -> Element {
        _unindex(position, of: _hashes, in: &_slots)
        _ = _hashes._removeMovingLast(to: position)
        return _elements._removeMovingLast(to: position)
    }
}

extension Array {
    mutating func _removeMovingLast(to position: Int) -> Element {
        swapAt(position, count - 1)
        return _removeLast()
    }
}

/// The first slot that holds `content`, probing from where `hash` belongs.
func _slot(holding content: Int, hash: Int, in slots: [Int]) -> Int {
    let mask: Int = slots.count &- 1
    var slot: Int = hash & mask
    while slots[slot] != content { slot = (slot &+ 1) & mask }
    return slot
}

func _indexLast(of hashes: [Int], in slots: inout [Int]) {
    var first: Int = hashes.count - 1
    if hashes.count * 2 > slots.count {
        slots = Array<Int>(repeating: -1, count: slots.isEmpty ? 8 : slots.count * 2)
        first = 0
    }
    for position in first..<hashes.count {
        let slot: Int = _slot(holding: -1, hash: hashes[position], in: slots)
        slots[slot] = position
    }
}

/// Frees the slot of `position`, and records that the last element is about to take that position.
func _unindex(_ position: Int, of hashes: [Int], in slots: inout [Int]) {
    let mask: Int = slots.count - 1
    var hole: Int = _slot(holding: position, hash: hashes[position], in: slots)
    var slot: Int = (hole + 1) & mask
    while slots[slot] >= 0 {
        // An entry moves back unless that would put it before its home slot.
        if (slot &- hashes[slots[slot]]) & mask >= (slot &- hole) & mask {
            slots[hole] = slots[slot]
            hole = slot
        }
        slot = (slot + 1) & mask
    }
    slots[hole] = -1
    let last: Int = hashes.count - 1
    if position != last {
        let moved: Int = _slot(holding: last, hash: hashes[last], in: slots)
        slots[moved] = position
    }
}

/// A position in a set or a dictionary.
struct _HashIndex: Comparable, Hashable {
    let _position: Int

    static func == (lhs: _HashIndex, rhs: _HashIndex) -> Bool { lhs._position == rhs._position }
    static func < (lhs: _HashIndex, rhs: _HashIndex) -> Bool { lhs._position < rhs._position }
    func hash(into hasher: inout Hasher) { hasher._mix(_position) }
}

extension Set: Collection, Hashable, CustomStringConvertible, CustomDebugStringConvertible {
    typealias Index = _HashIndex
    typealias Indices = DefaultIndices<Set<Element>>
    typealias SubSequence = Slice<Set<Element>>

    struct Iterator: IteratorProtocol {
        var _base: IndexingIterator<[Element]>

        mutating func next() -> Element? { _base.next() }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_base: _elements.makeIterator()) }
    var count: Int { _elements.count }
    var isEmpty: Bool { _elements.isEmpty }
    var startIndex: _HashIndex { _HashIndex(_position: 0) }
    var endIndex: _HashIndex { _HashIndex(_position: _elements.count) }
    func index(after i: _HashIndex) -> _HashIndex { _HashIndex(_position: i._position + 1) }
    subscript(position: _HashIndex) -> Element { _elements[position._position] }

    static func == (lhs: Set<Element>, rhs: Set<Element>) -> Bool { lhs.count == rhs.count && lhs.isSubset(of: rhs) }

    func hash(into hasher: inout Hasher) {
        var unordered: Int = 0
        for hash in _hashes { unordered = unordered &+ hash }
        hasher._mix(unordered)
    }

    var description: String { _describeElements(_elements) }
    var debugDescription: String { "Set(" + description + ")" }
}

extension Set: SetAlgebra {
    typealias ArrayLiteralElement = Element

    init(arrayLiteral elements: Element...) { self.init(elements) }

    init(minimumCapacity: Int) {
        self.init()
        reserveCapacity(minimumCapacity)
    }

    init<Source: Sequence>(_ sequence: __owned Source) where Source.Element == Element {
        self.init()
        for element in sequence { insert(element) }
    }

    mutating func reserveCapacity(_ minimumCapacity: Int) { _elements.reserveCapacity(minimumCapacity) }
    var capacity: Int { _elements.capacity }
    func contains(_ member: Element) -> Bool { !_position(of: member)._isNil }

    @discardableResult
    mutating func insert(_ newMember: __owned Element) -> (inserted: Bool, memberAfterInsert: Element) {
        let hash: Int = _hashValue(for: newMember)
        if let position = _position(of: newMember, hash: hash) { return (false, _elements[position]) }
        _add(newMember, hash: hash)
        return (true, newMember)
    }

    @discardableResult
    mutating func update(with newMember: __owned Element) -> Element? {
        let old: Element? = remove(newMember)
        insert(newMember)
        return old
    }

    @discardableResult
    mutating func remove(_ member: Element) -> Element? {
        guard let position = _position(of: member) else { return nil }
        return _remove(position: position)
    }

    @discardableResult
    mutating func remove(at position: _HashIndex) -> Element { _remove(position: position._position) }

    @discardableResult
    mutating func removeFirst() -> Element {
        Builtin.condfail_message(isEmpty._value, "Can't removeFirst from an empty Set")
        return _remove(position: 0)
    }

    mutating func popFirst() -> Element? {
        if isEmpty { return nil }
        return _remove(position: 0)
    }

    mutating func removeAll(keepingCapacity keepCapacity: Bool = false) { self = Set<Element>() }

    __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Set<Element> {
        Set<Element>(try _filter(isIncluded))
    }

    func _keeping(_ wanted: Bool, in other: Set<Element>) -> Set<Element> {
        var result = Set<Element>()
        for position in 0..<count where other.contains(_elements[position]) == wanted {
            result._add(_elements[position], hash: _hashes[position])
        }
        return result
    }

    __consuming func intersection(_ other: Set<Element>) -> Set<Element> { _keeping(true, in: other) }
    __consuming func subtracting(_ other: Set<Element>) -> Set<Element> { _keeping(false, in: other) }
    func isSubset(of other: Set<Element>) -> Bool {
        _elements.allSatisfy({ (member: Element) -> Bool in other.contains(member) })
    }

    __consuming func union<S: Sequence>(_ other: __owned S) -> Set<Element> where S.Element == Element {
        var result = self
        result.formUnion(other)
        return result
    }

    __consuming func symmetricDifference<S: Sequence>(_ other: __owned S) -> Set<Element> where S.Element == Element {
        let others = Set<Element>(other)
        return _keeping(false, in: others).union(others._keeping(false, in: self))
    }

    __consuming func intersection<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element {
        _keeping(true, in: Set<Element>(other))
    }

    __consuming func subtracting<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element {
        _keeping(false, in: Set<Element>(other))
    }

    mutating func formUnion<S: Sequence>(_ other: __owned S) where S.Element == Element {
        for element in other { insert(element) }
    }

    mutating func subtract<S: Sequence>(_ other: S) where S.Element == Element {
        for element in other { remove(element) }
    }

    mutating func formIntersection<S: Sequence>(_ other: S) where S.Element == Element { self = intersection(other) }

    mutating func formSymmetricDifference<S: Sequence>(_ other: __owned S) where S.Element == Element {
        self = symmetricDifference(other)
    }

    func isSubset<S: Sequence>(of other: S) -> Bool where S.Element == Element { isSubset(of: Set<Element>(other)) }
    func isSuperset<S: Sequence>(of other: S) -> Bool where S.Element == Element {
        Set<Element>(other).isSubset(of: self)
    }

%for f in isStrictSubset isStrictSuperset
    @_disfavoredOverload
    func ${f}<S: Sequence>(of other: S) -> Bool where S.Element == Element { ${f}(of: Set<Element>(other)) }
%end

    func isDisjoint<S: Sequence>(with other: S) -> Bool where S.Element == Element {
        other.allSatisfy({ (element: Element) -> Bool in !self.contains(element) })
    }
}

@_semantics("cast.set")
func _setConditionalCast<Source, Target>(_ source: Set<Source>) -> Set<Target>? {
    let elements: [Target]? = _arrayConditionalCast(source._elements)
    guard let converted = elements else { return nil }
    return Set<Target>(converted)
}
