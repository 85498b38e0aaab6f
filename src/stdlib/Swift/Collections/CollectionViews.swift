// Collections that present another collection, or a single value, without copying it.

struct Slice<Base: Collection>: Collection {
    typealias Element = Base.Element
    typealias Index = Base.Index
    typealias Indices = Base.Indices
    typealias Iterator = IndexingIterator<Slice<Base>>
    typealias SubSequence = Slice<Base>
    var _startIndex: Base.Index
    var _endIndex: Base.Index
    var _base: Base

    init(base: Base, bounds: Range<Base.Index>) {
        base._checkBounds(bounds)
        _startIndex = bounds.lowerBound
        _endIndex = bounds.upperBound
        _base = base
    }

    var base: Base { _base }
    var startIndex: Base.Index { _startIndex }
    var endIndex: Base.Index { _endIndex }
    var indices: Base.Indices { _base.indices._part(_startIndex, _endIndex) }
    func index(after i: Base.Index) -> Base.Index { _base.index(after: i) }
    func index(_ i: Base.Index, offsetBy n: Int) -> Base.Index { _base.index(i, offsetBy: n) }
    func distance(from start: Base.Index, to end: Base.Index) -> Int { _base.distance(from: start, to: end) }

    func index(_ i: Base.Index, offsetBy n: Int, limitedBy limit: Base.Index) -> Base.Index? {
        _base.index(i, offsetBy: n, limitedBy: limit)
    }

    func _check(_ index: Base.Index) {
        Builtin.condfail_message((index < _startIndex || _endIndex <= index)._value, "Index out of bounds")
    }

    func _narrowed(to bounds: Range<Base.Index>) -> Slice<Base> {
        _checkBounds(bounds)
        return Slice<Base>(base: _base, bounds: bounds)
    }

    subscript(index: Base.Index) -> Base.Element {
        _check(index)
        return _base[index]
    }

    subscript(bounds: Range<Base.Index>) -> Slice<Base> { _narrowed(to: bounds) }
}

extension Slice: BidirectionalCollection where Base: BidirectionalCollection {
    func index(before i: Base.Index) -> Base.Index { _base.index(before: i) }
}

extension Slice: RandomAccessCollection where Base: RandomAccessCollection {}

extension Slice: MutableCollection where Base: MutableCollection {
    subscript(index: Base.Index) -> Base.Element {
        get {
            _check(index)
            return _base[index]
        }
        set {
            _check(index)
            _base[index] = newValue
        }
    }

    subscript(bounds: Range<Base.Index>) -> Slice<Base> {
        get { _narrowed(to: bounds) }
        set { _overwrite(bounds, with: newValue) }
    }
}

extension Slice: RangeReplaceableCollection where Base: RangeReplaceableCollection {
    init() {
        let base = Base()
        self.init(base: base, bounds: base.startIndex..<base.endIndex)
    }

    mutating func replaceSubrange<C: Collection>(_ subRange: Range<Base.Index>, with newElements: __owned C)
    where C.Element == Base.Element {
        let before: Int = _base.distance(from: _base.startIndex, to: _startIndex)
        let length: Int = count - distance(from: subRange.lowerBound, to: subRange.upperBound) + newElements.count
        _base.replaceSubrange(subRange, with: newElements)
        _startIndex = _base.index(_base.startIndex, offsetBy: before)
        _endIndex = _base.index(_startIndex, offsetBy: length)
    }
}

struct DefaultIndices<Elements: Collection>: Collection {
    typealias Element = Elements.Index
    typealias Index = Elements.Index
    typealias Indices = DefaultIndices<Elements>
    typealias Iterator = IndexingIterator<DefaultIndices<Elements>>
    typealias SubSequence = DefaultIndices<Elements>
    let _elements: Elements
    let startIndex: Elements.Index
    let endIndex: Elements.Index

    var indices: DefaultIndices<Elements> { self }
    func index(after i: Elements.Index) -> Elements.Index { _elements.index(after: i) }
    func index(_ i: Elements.Index, offsetBy n: Int) -> Elements.Index { _elements.index(i, offsetBy: n) }
    func distance(from start: Elements.Index, to end: Elements.Index) -> Int {
        _elements.distance(from: start, to: end)
    }
    subscript(i: Elements.Index) -> Elements.Index { i }

    subscript(bounds: Range<Elements.Index>) -> DefaultIndices<Elements> {
        DefaultIndices<Elements>(_elements: _elements, startIndex: bounds.lowerBound, endIndex: bounds.upperBound)
    }
}

extension DefaultIndices: BidirectionalCollection where Elements: BidirectionalCollection {
    func index(before i: Elements.Index) -> Elements.Index { _elements.index(before: i) }
}

extension DefaultIndices: RandomAccessCollection where Elements: RandomAccessCollection {}

struct ReversedCollection<Base: BidirectionalCollection>: BidirectionalCollection {
    typealias Element = Base.Element
    typealias Indices = DefaultIndices<ReversedCollection<Base>>
    typealias SubSequence = Slice<ReversedCollection<Base>>
    let _base: Base

    /// Holds the index after its element.
    struct Index: Comparable {
        let base: Base.Index

        init(_ base: Base.Index) { self.base = base }
        static func == (lhs: Index, rhs: Index) -> Bool { lhs.base == rhs.base }
        static func < (lhs: Index, rhs: Index) -> Bool { rhs.base < lhs.base }
    }

    struct Iterator: IteratorProtocol {
        typealias Element = Base.Element
        let _base: Base
        var _position: Base.Index

        mutating func next() -> Base.Element? {
            if _base.startIndex < _position {
                _base.formIndex(before: &_position)
                return .some(_base[_position])
            }
            return .none
        }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_base: _base, _position: _base.endIndex) }
    __consuming func reversed() -> Base { _base }
    var startIndex: Index { Index(_base.endIndex) }
    var endIndex: Index { Index(_base.startIndex) }
    func index(after i: Index) -> Index { Index(_base.index(before: i.base)) }
    func index(before i: Index) -> Index { Index(_base.index(after: i.base)) }
    func index(_ i: Index, offsetBy n: Int) -> Index { Index(_base.index(i.base, offsetBy: 0 - n)) }
    func distance(from start: Index, to end: Index) -> Int { _base.distance(from: end.base, to: start.base) }
    subscript(position: Index) -> Base.Element { _base[_base.index(before: position.base)] }
}

extension ReversedCollection: RandomAccessCollection where Base: RandomAccessCollection {}

func repeatElement<T>(_ element: T, count n: Int) -> Repeated<T> {
    Builtin.condfail_message((n < 0)._value, "Repetition count should be non-negative")
    return Repeated<T>(count: n, repeatedValue: element)
}

struct Repeated<Element> {
    let count: Int
    let repeatedValue: Element

    var _only: Element { repeatedValue }
}

struct CollectionOfOne<Element> {
    let _only: Element

    init(_ element: Element) { _only = element }
    var count: Int { 1 }
}

struct EmptyCollection<Element> {
    init() {}
    var count: Int { 0 }
    var _only: Element { Builtin.unreachable() }
}

%for C in Repeated CollectionOfOne EmptyCollection
extension ${C}: RandomAccessCollection {
    typealias Index = Int
    typealias Indices = Range<Int>
    typealias Iterator = IndexingIterator<${C}<Element>>
    typealias SubSequence = Slice<${C}<Element>>

    var startIndex: Int { 0 }
    var endIndex: Int { count }

    subscript(position: Int) -> Element {
        Builtin.condfail_message(position._isOutside(count)._value, "Index out of range")
        return _only
    }
}

%end
struct KeyValuePairs<Key, Value>: ExpressibleByDictionaryLiteral, RandomAccessCollection, CustomStringConvertible {
    typealias Element = (key: Key, value: Value)
    typealias Index = Int
    typealias Indices = Range<Int>
    typealias Iterator = IndexingIterator<KeyValuePairs<Key, Value>>
    typealias SubSequence = Slice<KeyValuePairs<Key, Value>>
    let _elements: [(Key, Value)]

    init(dictionaryLiteral elements: (Key, Value)...) { _elements = elements }
    var startIndex: Int { 0 }
    var endIndex: Int { _elements.count }
    var description: String { _describePairs(self) }
    subscript(position: Int) -> (key: Key, value: Value) { (key: _elements[position].0, value: _elements[position].1) }
}

/// Holds a copy of the elements.
struct AnyCollection<Element>: RandomAccessCollection {
    typealias Index = Int
    typealias Indices = Range<Int>
    typealias Iterator = IndexingIterator<AnyCollection<Element>>
    typealias SubSequence = Slice<AnyCollection<Element>>
    let _elements: [Element]

    init<C: Collection>(_ base: C) where C.Element == Element { _elements = Array<Element>(base) }
    var startIndex: Int { 0 }
    var endIndex: Int { _elements.count }
    subscript(position: Int) -> Element { _elements[position] }
}

typealias AnyBidirectionalCollection<Element> = AnyCollection<Element>
typealias AnyRandomAccessCollection<Element> = AnyCollection<Element>
