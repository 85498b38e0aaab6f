// Sequences, and the algorithms that need only one pass over one.

protocol IteratorProtocol<Element> {
    associatedtype Element
    mutating func next() -> Element?
}

protocol Sequence<Element> {
    associatedtype Element
    associatedtype Iterator: IteratorProtocol where Iterator.Element == Element
    __consuming func makeIterator() -> Iterator
    var underestimatedCount: Int { get }
    func withContiguousStorageIfAvailable<R>(_ body: (UnsafeBufferPointer<Element>) throws -> R) rethrows -> R?
}

extension Sequence where Self.Iterator == Self {
    __consuming func makeIterator() -> Self { self }
}

extension Sequence {
    var underestimatedCount: Int { 0 }
    func withContiguousStorageIfAvailable<R>(_ body: (UnsafeBufferPointer<Element>) throws -> R) rethrows -> R? { nil }

    // MARK: Transforming

    func map<T>(_ transform: (Element) throws -> T) rethrows -> [T] {
        var result = Array<T>()
        result.reserveCapacity(underestimatedCount)
        for element in self { result.append(try transform(element)) }
        return result
    }

    func compactMap<ElementOfResult>(_ transform: (Element) throws -> ElementOfResult?) rethrows -> [ElementOfResult] {
        var result = Array<ElementOfResult>()
        for element in self {
            if let value = try transform(element) { result.append(value) }
        }
        return result
    }

    func flatMap<SegmentOfResult: Sequence>(
        _ transform: (Element) throws -> SegmentOfResult
    ) rethrows -> [SegmentOfResult.Element] {
        var result = Array<SegmentOfResult.Element>()
        for element in self {
            for inner in try transform(element) { result.append(inner) }
        }
        return result
    }

    __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] { try _filter(isIncluded) }

    func _filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
        var result = Array<Element>()
        for element in self {
            if try isIncluded(element) { result.append(element) }
        }
        return result
    }

    func reduce<Result>(
        _ initialResult: Result, _ nextPartialResult: (Result, Element) throws -> Result
    ) rethrows -> Result {
        var result = initialResult
        for element in self { result = try nextPartialResult(result, element) }
        return result
    }

    func reduce<Result>(
        into initialResult: __owned Result, _ updateAccumulatingResult: (inout Result, Element) throws -> Void
    ) rethrows -> Result {
        var result = initialResult
        for element in self { try updateAccumulatingResult(&result, element) }
        return result
    }

    func forEach(_ body: (Element) throws -> Void) rethrows {
        for element in self { try body(element) }
    }

    func enumerated() -> EnumeratedSequence<Self> { EnumeratedSequence<Self>(_base: self) }

    __consuming func reversed() -> [Element] {
        var result = Array<Element>(self)
        result.reverse()
        return result
    }

    func sorted(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows -> [Element] {
        var result = Array<Element>(self)
        try result._mergeSort(by: areInIncreasingOrder)
        return result
    }

    // MARK: Searching

    func first(where predicate: (Element) throws -> Bool) rethrows -> Element? {
        for element in self {
            if try predicate(element) { return element }
        }
        return nil
    }

    func contains(where predicate: (Element) throws -> Bool) rethrows -> Bool {
        for element in self {
            if try predicate(element) { return true }
        }
        return false
    }

    func allSatisfy(_ predicate: (Element) throws -> Bool) rethrows -> Bool {
        for element in self {
            if try !predicate(element) { return false }
        }
        return true
    }

    func count(where predicate: (Element) throws -> Bool) rethrows -> Int {
        var total: Int = 0
        for element in self {
            if try predicate(element) { total += 1 }
        }
        return total
    }

%for f in min:element:best max:best:element
    func ${f}(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows -> Element? {
        var iterator = makeIterator()
        guard var best = iterator.next() else { return nil }
        while let element = iterator.next() {
            if try areInIncreasingOrder(${f.1}, ${f.2}) { best = element }
        }
        return best
    }

%end
    // MARK: Comparing

    func elementsEqual<OtherSequence: Sequence>(
        _ other: OtherSequence, by areEquivalent: (Element, OtherSequence.Element) throws -> Bool
    ) rethrows -> Bool {
        var others = other.makeIterator()
        for element in self {
            guard let counterpart = others.next(), try areEquivalent(element, counterpart) else { return false }
        }
        return others.next()._isNil
    }

    func starts<PossiblePrefix: Sequence>(
        with possiblePrefix: PossiblePrefix, by areEquivalent: (Element, PossiblePrefix.Element) throws -> Bool
    ) rethrows -> Bool {
        var iterator = makeIterator()
        for wanted in possiblePrefix {
            guard let element = iterator.next(), try areEquivalent(element, wanted) else { return false }
        }
        return true
    }

    func lexicographicallyPrecedes<OtherSequence: Sequence>(
        _ other: OtherSequence, by areInIncreasingOrder: (Element, Element) throws -> Bool
    ) rethrows -> Bool where OtherSequence.Element == Element {
        var iterator = makeIterator()
        for counterpart in other {
            guard let element = iterator.next() else { return true }
            if try areInIncreasingOrder(element, counterpart) { return true }
            if try areInIncreasingOrder(counterpart, element) { return false }
        }
        return false
    }

    // MARK: Taking parts

    __consuming func prefix(_ maxLength: Int) -> PrefixSequence<Self> {
        Builtin.condfail_message((maxLength < 0)._value, "Can't take a prefix of negative length")
        return PrefixSequence<Self>(_base: self, _maxLength: maxLength)
    }

    __consuming func dropFirst(_ k: Int = 1) -> DropFirstSequence<Self> {
        Builtin.condfail_message((k < 0)._value, "Can't drop a negative number of elements from a sequence")
        return DropFirstSequence<Self>(_base: self, _limit: k)
    }

    __consuming func prefix(while predicate: (Element) throws -> Bool) rethrows -> [Element] {
        var result = Array<Element>()
        for element in self {
            if try !predicate(element) { break }
            result.append(element)
        }
        return result
    }

    __consuming func drop(while predicate: (Element) throws -> Bool) rethrows -> DropWhileSequence<Self> {
        var rest = makeIterator()
        var first: Element? = rest.next()
        while let element = first, try predicate(element) { first = rest.next() }
        return DropWhileSequence<Self>(_first: first, _rest: rest)
    }

    __consuming func split(
        maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true,
        whereSeparator isSeparator: (Element) throws -> Bool
    ) rethrows -> [ArraySlice<Element>] {
        try Array<Element>(self).split(
            maxSplits: maxSplits, omittingEmptySubsequences: omittingEmptySubsequences, whereSeparator: isSeparator)
    }

    __consuming func suffix(_ maxLength: Int) -> [Element] {
        let kept: ArraySlice<Element> = Array<Element>(self).suffix(maxLength)
        return Array<Element>(kept)
    }

    __consuming func dropLast(_ k: Int = 1) -> [Element] {
        let kept: ArraySlice<Element> = Array<Element>(self).dropLast(k)
        return Array<Element>(kept)
    }
}

extension Sequence where Element: Equatable {
    func contains(_ element: Element) -> Bool {
        for candidate in self {
            if candidate == element { return true }
        }
        return false
    }

    __consuming func split(
        separator: Element, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true
    ) -> [ArraySlice<Element>] {
        Array<Element>(self).split(
            separator: separator, maxSplits: maxSplits, omittingEmptySubsequences: omittingEmptySubsequences)
    }

    func elementsEqual<OtherSequence: Sequence>(_ other: OtherSequence) -> Bool where OtherSequence.Element == Element {
        elementsEqual(other, by: { (a: Element, b: Element) -> Bool in a == b })
    }

    func starts<PossiblePrefix: Sequence>(with possiblePrefix: PossiblePrefix) -> Bool
    where PossiblePrefix.Element == Element {
        starts(with: possiblePrefix, by: { (a: Element, b: Element) -> Bool in a == b })
    }
}

extension Sequence where Element: Comparable {
%for f in min:Element? max:Element? sorted:[Element]
    func ${f}() -> ${f.1} { self.${f}(by: { (a: Element, b: Element) -> Bool in a < b }) }
%end

    func lexicographicallyPrecedes<OtherSequence: Sequence>(_ other: OtherSequence) -> Bool
    where OtherSequence.Element == Element {
        lexicographicallyPrecedes(other, by: { (a: Element, b: Element) -> Bool in a < b })
    }
}
