// The elements of a sequence of sequences, in one.

extension Sequence where Element: Sequence {
    @_disfavoredOverload
    __consuming func joined() -> FlattenSequence<Self> { FlattenSequence<Self>(_base: self) }

    @_disfavoredOverload
    __consuming func joined<Separator: Sequence>(separator: Separator) -> JoinedSequence<Self>
    where Separator.Element == Element.Element {
        JoinedSequence<Self>(_base: self, _separator: Array<Element.Element>(separator))
    }
}

struct FlattenSequence<Base: Sequence>: Sequence where Base.Element: Sequence {
    typealias Element = Base.Element.Element
    var _base: Base

    struct Iterator: IteratorProtocol {
        typealias Element = Base.Element.Element
        var _outer: Base.Iterator
        var _inner: Base.Element.Iterator?

        mutating func next() -> Base.Element.Element? {
            while true {
                if var inner = _inner.take(), let element = inner.next() {
                    _inner = inner
                    return element
                }
                guard let segment = _outer.next() else { return nil }
                _inner = segment.makeIterator()
            }
        }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_outer: _base.makeIterator(), _inner: nil) }
}

extension FlattenSequence: Collection where Base: Collection, Base.Element: Collection {
    typealias Indices = DefaultIndices<FlattenSequence<Base>>
    typealias SubSequence = Slice<FlattenSequence<Base>>

    struct Index: Comparable {
        let _outer: Base.Index
        /// Nil at the end.
        let _inner: Base.Element.Index?

        static func == (lhs: Index, rhs: Index) -> Bool { lhs._outer == rhs._outer && lhs._inner == rhs._inner }

        static func < (lhs: Index, rhs: Index) -> Bool {
            if lhs._outer == rhs._outer, let left = lhs._inner, let right = rhs._inner { return left < right }
            return lhs._outer < rhs._outer
        }
    }

    var startIndex: Index { _firstIndex(from: _base.startIndex) }
    var endIndex: Index { Index(_outer: _base.endIndex, _inner: nil) }
    subscript(position: Index) -> Base.Element.Element { _base[position._outer][position._inner!] }

    /// Counting the elements would evaluate those of a lazy base once more.
    var underestimatedCount: Int { 0 }

    func _firstIndex(from start: Base.Index) -> Index {
        var outer = start
        while outer < _base.endIndex {
            let segment: Base.Element = _base[outer]
            if !segment.isEmpty { return Index(_outer: outer, _inner: segment.startIndex) }
            _base.formIndex(after: &outer)
        }
        return endIndex
    }

    func index(after i: Index) -> Index {
        let segment: Base.Element = _base[i._outer]
        let inner: Base.Element.Index = segment.index(after: i._inner!)
        if inner < segment.endIndex { return Index(_outer: i._outer, _inner: inner) }
        return _firstIndex(from: _base.index(after: i._outer))
    }
}

extension FlattenSequence: BidirectionalCollection
where Base: BidirectionalCollection, Base.Element: BidirectionalCollection {
    func index(before i: Index) -> Index {
        var outer: Base.Index = i._outer
        var inner: Base.Element.Index? = i._inner
        while inner._isNil || inner! == _base[outer].startIndex {
            _base.formIndex(before: &outer)
            inner = _base[outer].endIndex
        }
        return Index(_outer: outer, _inner: _base[outer].index(before: inner!))
    }
}

struct JoinedSequence<Base: Sequence>: Sequence where Base.Element: Sequence {
    typealias Element = Base.Element.Element
    typealias Iterator = IndexingIterator<[Base.Element.Element]>
    var _base: Base
    var _separator: [Base.Element.Element]

    __consuming func makeIterator() -> IndexingIterator<[Base.Element.Element]> {
        var all = Array<Base.Element.Element>()
        var isFirst: Bool = true
        for segment in _base {
            if !isFirst { all.append(contentsOf: _separator) }
            all.append(contentsOf: segment)
            isFirst = false
        }
        return all.makeIterator()
    }
}
