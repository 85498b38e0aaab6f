// Lazy views: `map`, `filter` and their kin, applied to each element only when it is read.

protocol LazySequenceProtocol: Sequence {
    associatedtype Elements: Sequence = Self where Elements.Element == Element
    var elements: Elements { get }
}

extension LazySequenceProtocol where Elements == Self {
    var elements: Self { self }
}

extension Sequence {
    var lazy: LazySequence<Self> { LazySequence<Self>(_base: self) }
}

extension LazySequenceProtocol {
    func map<U>(_ transform: @escaping (Element) -> U) -> LazyMapSequence<Elements, U> {
        LazyMapSequence<Elements, U>(_base: elements, _transform: transform)
    }

    __consuming func filter(_ isIncluded: @escaping (Element) -> Bool) -> LazyFilterSequence<Elements> {
        LazyFilterSequence<Elements>(_base: elements, _predicate: isIncluded)
    }

    func compactMap<U>(
        _ transform: @escaping (Element) -> U?
    ) -> LazyMapSequence<LazyFilterSequence<LazyMapSequence<Elements, U?>>, U> {
        let all = LazyMapSequence<Elements, U?>(_base: elements, _transform: transform)
        let present = LazyFilterSequence<LazyMapSequence<Elements, U?>>(
            _base: all, _predicate: { (value: U?) -> Bool in !value._isNil })
        return LazyMapSequence<LazyFilterSequence<LazyMapSequence<Elements, U?>>, U>(
            _base: present, _transform: { (value: U?) -> U in value! })
    }

    func flatMap<Segment: Sequence>(
        _ transform: @escaping (Element) -> Segment
    ) -> LazySequence<FlattenSequence<LazyMapSequence<Elements, Segment>>> {
        let segments = LazyMapSequence<Elements, Segment>(_base: elements, _transform: transform)
        return FlattenSequence<LazyMapSequence<Elements, Segment>>(_base: segments).lazy
    }

    __consuming func prefix(while predicate: @escaping (Element) -> Bool) -> LazyPrefixWhileSequence<Elements> {
        LazyPrefixWhileSequence<Elements>(_base: elements, _predicate: predicate)
    }

    __consuming func drop(while predicate: @escaping (Element) -> Bool) -> LazyDropWhileSequence<Elements> {
        LazyDropWhileSequence<Elements>(_base: elements, _predicate: predicate)
    }
}

extension LazySequenceProtocol where Element: Sequence {
    @_disfavoredOverload
    __consuming func joined() -> LazySequence<FlattenSequence<Elements>> {
        FlattenSequence<Elements>(_base: elements).lazy
    }
}

%for V in Slice ReversedCollection
extension ${V}: LazySequenceProtocol where Base: LazySequenceProtocol {
    typealias Elements = ${V}<Base>
}

%end
typealias LazyCollection<Base: Collection> = LazySequence<Base>
typealias LazyMapCollection<Base: Collection, Element> = LazyMapSequence<Base, Element>
typealias LazyFilterCollection<Base: Collection> = LazyFilterSequence<Base>

struct LazySequence<Base: Sequence>: LazySequenceProtocol {
    typealias Element = Base.Element
    typealias Elements = Base
    typealias Iterator = Base.Iterator
    let _base: Base

    var elements: Base { _base }
    __consuming func makeIterator() -> Base.Iterator { _base.makeIterator() }
    var underestimatedCount: Int { _base.underestimatedCount }
}

struct LazyMapSequence<Base: Sequence, Element>: LazySequenceProtocol {
    typealias Elements = LazyMapSequence<Base, Element>
    let _base: Base
    let _transform: (Base.Element) -> Element

    struct Iterator: IteratorProtocol {
        var _base: Base.Iterator
        let _transform: (Base.Element) -> Element

        mutating func next() -> Element? {
            guard let element = _base.next() else { return .none }
            return .some(_transform(element))
        }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _transform: _transform) }
    var underestimatedCount: Int { _base.underestimatedCount }
}

%for V in LazySequence:<Base>:Base.Element: LazyMapSequence:<Base,Element>:Element:_transform
extension ${V}: Collection where Base: Collection {
    typealias Index = Base.Index
    typealias Indices = Base.Indices
    typealias SubSequence = Slice<${V}${V.1}>

    var startIndex: Base.Index { _base.startIndex }
    var endIndex: Base.Index { _base.endIndex }
    var indices: Base.Indices { _base.indices }
    func index(after i: Base.Index) -> Base.Index { _base.index(after: i) }
    func index(_ i: Base.Index, offsetBy n: Int) -> Base.Index { _base.index(i, offsetBy: n) }
    func distance(from start: Base.Index, to end: Base.Index) -> Int { _base.distance(from: start, to: end) }
    subscript(position: Base.Index) -> ${V.2} { ${V.3}(_base[position]) }
}

extension ${V}: BidirectionalCollection where Base: BidirectionalCollection {
    func index(before i: Base.Index) -> Base.Index { _base.index(before: i) }
}

extension ${V}: RandomAccessCollection where Base: RandomAccessCollection {}

%end
struct LazyFilterSequence<Base: Sequence>: LazySequenceProtocol {
    typealias Element = Base.Element
    typealias Elements = LazyFilterSequence<Base>
    let _base: Base
    let _predicate: (Base.Element) -> Bool

    struct Iterator: IteratorProtocol {
        typealias Element = Base.Element
        var _base: Base.Iterator
        let _predicate: (Base.Element) -> Bool

        mutating func next() -> Base.Element? {
            while let element = _base.next() {
                if _predicate(element) { return .some(element) }
            }
            return .none
        }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _predicate: _predicate) }
    var underestimatedCount: Int { 0 }
}

extension LazyFilterSequence: Collection where Base: Collection {
    typealias Index = Base.Index
    typealias Indices = DefaultIndices<LazyFilterSequence<Base>>
    typealias SubSequence = Slice<LazyFilterSequence<Base>>

    func _match(from start: Base.Index) -> Base.Index {
        var position = start
        while position < _base.endIndex && !_predicate(_base[position]) { _base.formIndex(after: &position) }
        return position
    }

    var startIndex: Base.Index { _match(from: _base.startIndex) }
    var endIndex: Base.Index { _base.endIndex }
    func index(after i: Base.Index) -> Base.Index { _match(from: _base.index(after: i)) }
    subscript(position: Base.Index) -> Base.Element { _base[position] }
}

extension LazyFilterSequence: BidirectionalCollection where Base: BidirectionalCollection {
    func index(before i: Base.Index) -> Base.Index {
        var position: Base.Index = _base.index(before: i)
        while !_predicate(_base[position]) { _base.formIndex(before: &position) }
        return position
    }
}

struct LazyPrefixWhileSequence<Base: Sequence>: LazySequenceProtocol {
    typealias Element = Base.Element
    typealias Elements = LazyPrefixWhileSequence<Base>
    let _base: Base
    let _predicate: (Base.Element) -> Bool

    struct Iterator: IteratorProtocol {
        typealias Element = Base.Element
        var _base: Base.Iterator
        let _predicate: (Base.Element) -> Bool
        var _isDone: Bool

        mutating func next() -> Base.Element? {
            if !_isDone, let element = _base.next(), _predicate(element) { return .some(element) }
            _isDone = true
            return .none
        }
    }

    __consuming func makeIterator() -> Iterator {
        Iterator(_base: _base.makeIterator(), _predicate: _predicate, _isDone: false)
    }
}

struct LazyDropWhileSequence<Base: Sequence>: LazySequenceProtocol {
    typealias Element = Base.Element
    typealias Elements = LazyDropWhileSequence<Base>
    typealias Iterator = DropWhileSequence<Base>
    let _base: Base
    let _predicate: (Base.Element) -> Bool

    __consuming func makeIterator() -> DropWhileSequence<Base> { _base.drop(while: _predicate) }
}

%for V in LazyPrefixWhileSequence LazyDropWhileSequence
extension ${V}: Collection where Base: Collection {
    typealias Index = Base.Index
    typealias Indices = DefaultIndices<${V}<Base>>
    typealias SubSequence = Slice<${V}<Base>>

    var endIndex: Base.Index { _base.endIndex }
    var underestimatedCount: Int { 0 }
    subscript(position: Base.Index) -> Base.Element { _base[position] }
%if ${V} == LazyDropWhileSequence
    var startIndex: Base.Index { _base._endOfRun(while: _predicate) }
    func index(after i: Base.Index) -> Base.Index { _base.index(after: i) }
%else
    var startIndex: Base.Index { _unlessPast(_base.startIndex) }
    func index(after i: Base.Index) -> Base.Index { _unlessPast(_base.index(after: i)) }
    func _unlessPast(_ i: Base.Index) -> Base.Index { i < endIndex && _predicate(_base[i]) ? i : endIndex }
%end
}

%end
