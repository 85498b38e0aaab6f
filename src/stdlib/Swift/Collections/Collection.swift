// Collections: sequences whose elements have indices.

protocol Collection<Element>: Sequence {
    associatedtype Index: Comparable
    associatedtype Iterator = IndexingIterator<Self>
    associatedtype SubSequence: Collection = Slice<Self>
        where SubSequence.Index == Index, Element == SubSequence.Element, SubSequence.SubSequence == SubSequence
    associatedtype Indices: Collection = DefaultIndices<Self>
        where Indices.Element == Index, Indices.Index == Index, Indices.SubSequence == Indices

    var startIndex: Index { get }
    var endIndex: Index { get }
    subscript(position: Index) -> Element { get _read }
    subscript(bounds: Range<Index>) -> SubSequence { get }
    var indices: Indices { get }
    var isEmpty: Bool { get }
    var count: Int { get }
    func index(after i: Index) -> Index
    func formIndex(after i: inout Index)
    func index(_ i: Index, offsetBy distance: Int) -> Index
    func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
    func distance(from start: Index, to end: Index) -> Int
}

struct IndexingIterator<Elements: Collection>: IteratorProtocol, Sequence {
    typealias Element = Elements.Element
    typealias Iterator = IndexingIterator<Elements>
    let _elements: Elements
    var _position: Elements.Index

    @_transparent mutating func next() -> Elements.Element? {
        if _position < _elements.endIndex {
            let element: Elements.Element = _elements[_position]
            _elements.formIndex(after: &_position)
            return .some(element)
        }
        return .none
    }
}

extension Collection where Iterator == IndexingIterator<Self> {
    @_transparent __consuming func makeIterator() -> IndexingIterator<Self> {
        IndexingIterator<Self>(_elements: self, _position: startIndex)
    }
}

extension Collection where SubSequence == Slice<Self> {
    subscript(bounds: Range<Index>) -> Slice<Self> { Slice<Self>(base: self, bounds: bounds) }
}

extension Collection where Indices == DefaultIndices<Self> {
    var indices: DefaultIndices<Self> {
        DefaultIndices<Self>(_elements: self, startIndex: startIndex, endIndex: endIndex)
    }
}

extension Collection {
    var isEmpty: Bool { startIndex == endIndex }
    var count: Int { distance(from: startIndex, to: endIndex) }
    var underestimatedCount: Int { count }

    var first: Element? {
        if isEmpty { return .none }
        return .some(self[startIndex])
    }

    // MARK: Moving indices

    func formIndex(after i: inout Index) { i = index(after: i) }
    func formIndex(_ i: inout Index, offsetBy distance: Int) { i = index(i, offsetBy: distance) }

    func formIndex(_ i: inout Index, offsetBy distance: Int, limitedBy limit: Index) -> Bool {
        let moved: Index? = index(i, offsetBy: distance, limitedBy: limit)
        i = moved ?? limit
        return !moved._isNil
    }

    func index(_ i: Index, offsetBy distance: Int) -> Index {
        Builtin.condfail_message(
            (distance < 0)._value, "Only BidirectionalCollections can be advanced by a negative amount")
        var position = i
        for _ in 0..<distance { formIndex(after: &position) }
        return position
    }

    func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
        Builtin.condfail_message(
            (distance < 0)._value, "Only BidirectionalCollections can be advanced by a negative amount")
        return _index(i, forwardBy: distance, limitedBy: limit)
    }

    func _index(_ i: Index, forwardBy distance: Int, limitedBy limit: Index) -> Index? {
        var position = i
        for _ in 0..<distance {
            if position == limit { return nil }
            formIndex(after: &position)
        }
        return position
    }

    func distance(from start: Index, to end: Index) -> Int {
        var position: Index = start < end ? start : end
        let last: Index = start < end ? end : start
        var steps: Int = 0
        while position < last {
            formIndex(after: &position)
            steps += 1
        }
        return start < end ? steps : 0 - steps
    }

    /// The index so many places from the start, or the end if that comes first.
    func _index(atMost offset: Int) -> Index { index(startIndex, offsetBy: offset, limitedBy: endIndex) ?? endIndex }

    func _checkBounds(_ bounds: Range<Index>) {
        let isOutside: Bool = bounds.lowerBound < startIndex || endIndex < bounds.upperBound
        Builtin.condfail_message(isOutside._value, "Range out of bounds")
    }

    // MARK: Searching

    func firstIndex(where predicate: (Element) throws -> Bool) rethrows -> Index? {
        var position = startIndex
        while position < endIndex {
            if try predicate(self[position]) { return position }
            formIndex(after: &position)
        }
        return nil
    }

    func _endOfRun(while predicate: (Element) throws -> Bool) rethrows -> Index {
        var position = startIndex
        while position < endIndex, try predicate(self[position]) { formIndex(after: &position) }
        return position
    }

    // MARK: Taking parts

    subscript<R: RangeExpression>(r: R) -> SubSequence where R.Bound == Index { self[r.relative(to: self)] }
    subscript(x: (UnboundedRange_) -> Void) -> SubSequence { _part(startIndex, endIndex) }

    @_transparent func _part(_ start: Index, _ end: Index) -> SubSequence {
        self[Range<Index>(_lower: start, upper: end)]
    }

    __consuming func prefix(upTo end: Index) -> SubSequence { self[startIndex..<end] }
    __consuming func prefix(through position: Index) -> SubSequence { self[startIndex..<index(after: position)] }
    __consuming func suffix(from start: Index) -> SubSequence { self[start..<endIndex] }

    __consuming func prefix(_ maxLength: Int) -> SubSequence {
        Builtin.condfail_message((maxLength < 0)._value, "Can't take a prefix of negative length from a collection")
        return _part(startIndex, _index(atMost: maxLength))
    }

    __consuming func dropFirst(_ k: Int = 1) -> SubSequence {
        Builtin.condfail_message((k < 0)._value, "Can't drop a negative number of elements from a collection")
        return _part(_index(atMost: k), endIndex)
    }

    __consuming func suffix(_ maxLength: Int) -> SubSequence {
        Builtin.condfail_message((maxLength < 0)._value, "Can't take a suffix of negative length from a collection")
        return _part(_index(atMost: Swift.max(0, count - maxLength)), endIndex)
    }

    __consuming func dropLast(_ k: Int = 1) -> SubSequence {
        Builtin.condfail_message((k < 0)._value, "Can't drop a negative number of elements from a collection")
        return _part(startIndex, _index(atMost: Swift.max(0, count - k)))
    }

    __consuming func prefix(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
        _part(startIndex, try _endOfRun(while: predicate))
    }

    __consuming func drop(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
        _part(try _endOfRun(while: predicate), endIndex)
    }

    __consuming func split(
        maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true,
        whereSeparator isSeparator: (Element) throws -> Bool
    ) rethrows -> [SubSequence] {
        var parts = Array<SubSequence>()
        var start = startIndex
        var position = start
        while position < endIndex && parts.count < maxSplits {
            let next: Index = index(after: position)
            if try isSeparator(self[position]) {
                if start < position || !omittingEmptySubsequences { parts.append(_part(start, position)) }
                start = next
            }
            position = next
        }
        if start < endIndex || !omittingEmptySubsequences { parts.append(_part(start, endIndex)) }
        return parts
    }
}

extension Collection where Element: Equatable {
    func firstIndex(of element: Element) -> Index? {
        firstIndex(where: { (candidate: Element) -> Bool in candidate == element })
    }

    __consuming func split(
        separator: Element, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true
    ) -> [SubSequence] {
        split(
            maxSplits: maxSplits, omittingEmptySubsequences: omittingEmptySubsequences,
            whereSeparator: { (candidate: Element) -> Bool in candidate == separator })
    }
}

protocol BidirectionalCollection<Element>: Collection
where SubSequence: BidirectionalCollection, Indices: BidirectionalCollection {
    func index(before i: Index) -> Index
    func formIndex(before i: inout Index)

    // swiftc's SIL looks these up under each protocol.
    func index(_ i: Index, offsetBy distance: Int) -> Index
    func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
    func distance(from start: Index, to end: Index) -> Int
}

extension BidirectionalCollection {
    func formIndex(before i: inout Index) { i = index(before: i) }

    func index(_ i: Index, offsetBy distance: Int) -> Index {
        var position = i
        for _ in 0..<abs(distance) { position = distance > 0 ? index(after: position) : index(before: position) }
        return position
    }

    func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
        if distance >= 0 { return _index(i, forwardBy: distance, limitedBy: limit) }
        var position = i
        for _ in distance..<0 {
            if position == limit { return nil }
            formIndex(before: &position)
        }
        return position
    }

    func _index(fromEndAtMost offset: Int) -> Index {
        index(endIndex, offsetBy: 0 - offset, limitedBy: startIndex) ?? startIndex
    }

    var last: Element? {
        if isEmpty { return .none }
        return .some(self[index(before: endIndex)])
    }

    func lastIndex(where predicate: (Element) throws -> Bool) rethrows -> Index? {
        var position = endIndex
        while startIndex < position {
            formIndex(before: &position)
            if try predicate(self[position]) { return position }
        }
        return nil
    }

    func last(where predicate: (Element) throws -> Bool) rethrows -> Element? {
        guard let position = try lastIndex(where: predicate) else { return nil }
        return self[position]
    }

    __consuming func reversed() -> ReversedCollection<Self> { ReversedCollection<Self>(_base: self) }

    __consuming func suffix(_ maxLength: Int) -> SubSequence {
        Builtin.condfail_message((maxLength < 0)._value, "Can't take a suffix of negative length from a collection")
        return _part(_index(fromEndAtMost: maxLength), endIndex)
    }

    __consuming func dropLast(_ k: Int) -> SubSequence {
        Builtin.condfail_message((k < 0)._value, "Can't drop a negative number of elements from a collection")
        return _part(startIndex, _index(fromEndAtMost: k))
    }
}

extension BidirectionalCollection where Element: Equatable {
    func lastIndex(of element: Element) -> Index? {
        lastIndex(where: { (candidate: Element) -> Bool in candidate == element })
    }
}

protocol RandomAccessCollection<Element>: BidirectionalCollection
where SubSequence: RandomAccessCollection, Indices: RandomAccessCollection {
    func index(_ i: Index, offsetBy distance: Int) -> Index
    func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
    func distance(from start: Index, to end: Index) -> Int
}

extension RandomAccessCollection {
    func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
        let room: Int = self.distance(from: i, to: limit)
        let passesLimit: Bool = distance > 0 ? room >= 0 && room < distance : room <= 0 && room > distance
        if passesLimit { return nil }
        return index(i, offsetBy: distance)
    }
}

extension RandomAccessCollection where Index: Strideable, Index.Stride == Int, Indices == Range<Index> {
    var indices: Range<Index> { Range<Index>(_lower: startIndex, upper: endIndex) }
    func index(after i: Index) -> Index { i.advanced(by: 1) }
    func index(before i: Index) -> Index { i.advanced(by: -1) }
    func index(_ i: Index, offsetBy distance: Int) -> Index { i.advanced(by: distance) }
    func distance(from start: Index, to end: Index) -> Int { start.distance(to: end) }
}
