// Collections whose elements can be changed in place, or added and removed.

protocol MutableCollection<Element>: Collection where SubSequence: MutableCollection {
    subscript(position: Index) -> Element { get set }
    subscript(bounds: Range<Index>) -> SubSequence { get set }
    mutating func swapAt(_ i: Index, _ j: Index)
}

extension MutableCollection where SubSequence == Slice<Self> {
    subscript(bounds: Range<Index>) -> Slice<Self> {
        get { Slice<Self>(base: self, bounds: bounds) }
        set { _overwrite(bounds, with: newValue) }
    }
}

extension MutableCollection {
    subscript<R: RangeExpression>(r: R) -> SubSequence where R.Bound == Index {
        get { self[r.relative(to: self)] }
        set {
            let bounds: Range<Index> = r.relative(to: self)
            self[bounds] = newValue
        }
    }

    subscript(x: (UnboundedRange_) -> Void) -> SubSequence {
        get { _part(startIndex, endIndex) }
        set {
            let bounds = Range<Index>(_lower: startIndex, upper: endIndex)
            self[bounds] = newValue
        }
    }

    mutating func _overwrite<C: Collection>(_ bounds: Range<Index>, with elements: C) where C.Element == Element {
        let differ: Bool = distance(from: bounds.lowerBound, to: bounds.upperBound) != elements.count
        Builtin.condfail_message(
            differ._value, "Cannot replace a slice of a MutableCollection with a slice of a different size")
        var position: Index = bounds.lowerBound
        for element in elements {
            self[position] = element
            formIndex(after: &position)
        }
    }

    mutating func swapAt(_ i: Index, _ j: Index) {
        let first: Element = self[i]
        let second: Element = self[j]
        self[i] = second
        self[j] = first
    }

    /// Moves the elements that match to the end, keeping the order of the others. Returns where the matches start.
    mutating func partition(by belongsInSecondPartition: (Element) throws -> Bool) rethrows -> Index {
        try _partitionKeepingOrder(by: belongsInSecondPartition)
    }

    mutating func _partitionKeepingOrder(by belongsInSecondPartition: (Element) throws -> Bool) rethrows -> Index {
        guard var boundary = try firstIndex(where: belongsInSecondPartition) else { return endIndex }
        var position: Index = index(after: boundary)
        while position < endIndex {
            if try !belongsInSecondPartition(self[position]) {
                swapAt(boundary, position)
                formIndex(after: &boundary)
            }
            formIndex(after: &position)
        }
        return boundary
    }
}

extension MutableCollection where Self: BidirectionalCollection {
    mutating func reverse() {
        var low = startIndex
        var high = endIndex
        while low < high {
            formIndex(before: &high)
            if low < high { swapAt(low, high) }
            formIndex(after: &low)
        }
    }

    /// Works inward from both ends, swapping each pair that is on the wrong sides.
    mutating func partition(by belongsInSecondPartition: (Element) throws -> Bool) rethrows -> Index {
        var low = startIndex
        var high = endIndex
        while low < high {
            if try belongsInSecondPartition(self[low]) {
                repeat {
                    formIndex(before: &high)
                    if high == low { return low }
                } while try belongsInSecondPartition(self[high])
                swapAt(low, high)
            }
            formIndex(after: &low)
        }
        return low
    }
}

extension MutableCollection where Self: RandomAccessCollection {
    mutating func sort(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows {
        let ordered: [Element] = try sorted(by: areInIncreasingOrder)
        _overwrite(Range<Index>(_lower: startIndex, upper: endIndex), with: ordered)
    }
}

extension MutableCollection where Self: RandomAccessCollection, Element: Comparable {
    mutating func sort() { sort(by: { (a: Element, b: Element) -> Bool in a < b }) }
}

protocol RangeReplaceableCollection<Element>: Collection where SubSequence: RangeReplaceableCollection {
    init()
    init<S: Sequence>(_ elements: S) where S.Element == Element
    mutating func replaceSubrange<C: Collection>(_ subrange: Range<Index>, with newElements: __owned C)
        where C.Element == Element
    mutating func reserveCapacity(_ n: Int)
    mutating func append(_ newElement: __owned Element)
    mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element
    mutating func removeSubrange(_ bounds: Range<Index>)
    init(repeating repeatedValue: Element, count: Int)
    mutating func insert(_ newElement: __owned Element, at i: Index)
    mutating func insert<C: Collection>(contentsOf newElements: __owned C, at i: Index) where C.Element == Element
    @discardableResult mutating func remove(at position: Index) -> Element
    @discardableResult mutating func removeFirst() -> Element
    mutating func removeFirst(_ k: Int)
    mutating func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows
}

extension RangeReplaceableCollection {
    init<S: Sequence>(_ elements: S) where S.Element == Element {
        self.init()
        append(contentsOf: elements)
    }

    init(repeating repeatedValue: Element, count: Int) { self.init(repeatElement(repeatedValue, count: count)) }

    mutating func reserveCapacity(_ n: Int) {}
    mutating func append(_ newElement: __owned Element) { insert(newElement, at: endIndex) }

    mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element {
        for element in newElements { append(element) }
    }

    mutating func insert(_ newElement: __owned Element, at i: Index) {
        insert(contentsOf: CollectionOfOne<Element>(newElement), at: i)
    }

    mutating func insert<C: Collection>(contentsOf newElements: __owned C, at i: Index) where C.Element == Element {
        replaceSubrange(Range<Index>(_lower: i, upper: i), with: newElements)
    }

    mutating func replaceSubrange<C: Collection, R: RangeExpression>(_ subrange: R, with newElements: __owned C)
    where C.Element == Element, R.Bound == Index {
        let bounds: Range<Index> = subrange.relative(to: self)
        replaceSubrange(bounds, with: newElements)
    }

    mutating func removeSubrange(_ bounds: Range<Index>) { replaceSubrange(bounds, with: Array<Element>()) }

    mutating func removeSubrange<R: RangeExpression>(_ bounds: R) where R.Bound == Index {
        let range: Range<Index> = bounds.relative(to: self)
        removeSubrange(range)
    }

    @discardableResult
    mutating func remove(at position: Index) -> Element {
        let element: Element = self[position]
        removeSubrange(Range<Index>(_lower: position, upper: index(after: position)))
        return element
    }

    @discardableResult
    mutating func removeFirst() -> Element {
        Builtin.condfail_message(isEmpty._value, "Can't remove first element from an empty collection")
        return remove(at: startIndex)
    }

    mutating func removeFirst(_ k: Int) {
        Builtin.condfail_message((k < 0)._value, "Number of elements to remove should be non-negative")
        let end: Index? = index(startIndex, offsetBy: k, limitedBy: endIndex)
        Builtin.condfail_message(end._isNil._value, "Can't remove more items from a collection than it has")
        removeSubrange(Range<Index>(_lower: startIndex, upper: end!))
    }

    mutating func removeAll(keepingCapacity keepCapacity: Bool = false) { self = Self() }

    mutating func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows {
        self = Self(try _filter({ (element: Element) throws -> Bool in try !shouldBeRemoved(element) }))
    }

    __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Self { Self(try _filter(isIncluded)) }

    @_disfavoredOverload
    static func + <Other: Sequence>(lhs: Self, rhs: Other) -> Self where Other.Element == Element {
        var result = lhs
        result.append(contentsOf: rhs)
        return result
    }

    @_disfavoredOverload
    static func + <Other: Sequence>(lhs: Other, rhs: Self) -> Self where Other.Element == Element {
        var result = Self(lhs)
        result.append(contentsOf: rhs)
        return result
    }

    @_disfavoredOverload
    static func += <Other: Sequence>(lhs: inout Self, rhs: Other) where Other.Element == Element {
        lhs.append(contentsOf: rhs)
    }
}

extension RangeReplaceableCollection where Self: BidirectionalCollection {
    mutating func popLast() -> Element? {
        if isEmpty { return nil }
        return remove(at: index(before: endIndex))
    }

    @discardableResult
    mutating func removeLast() -> Element {
        Builtin.condfail_message(isEmpty._value, "Can't remove last element from an empty collection")
        return remove(at: index(before: endIndex))
    }

    mutating func removeLast(_ k: Int) {
        Builtin.condfail_message((k < 0)._value, "Number of elements to remove should be non-negative")
        let start: Index? = index(endIndex, offsetBy: 0 - k, limitedBy: startIndex)
        Builtin.condfail_message(start._isNil._value, "Can't remove more items from a collection than it contains")
        removeSubrange(Range<Index>(_lower: start!, upper: endIndex))
    }
}

extension RangeReplaceableCollection where Self: MutableCollection {
    mutating func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows {
        let start: Index = try _partitionKeepingOrder(by: shouldBeRemoved)
        removeSubrange(Range<Index>(_lower: start, upper: endIndex))
    }
}
