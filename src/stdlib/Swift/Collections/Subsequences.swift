// Narrowing a slice from its ends, and finding one collection in another.

extension Collection where SubSequence == Self {
    mutating func popFirst() -> Element? {
        guard let element = first else { return nil }
        self = _part(index(after: startIndex), endIndex)
        return element
    }
}

// A slice that could also replace its elements has these twice, so that they are the closest fit.
%for P in Collection RangeReplaceableCollection
extension ${P} where SubSequence == Self {
    @discardableResult
    mutating func removeFirst() -> Element {
        Builtin.condfail_message(isEmpty._value, "Can't remove items from an empty collection")
        return popFirst()!
    }

    mutating func removeFirst(_ k: Int) {
        let start: Index? = k < 0 ? nil : index(startIndex, offsetBy: k, limitedBy: endIndex)
        Builtin.condfail_message(start._isNil._value, "Can't remove more items from a collection than it contains")
        self = _part(start!, endIndex)
    }
}

%if ${P} == Collection
extension BidirectionalCollection where SubSequence == Self {
%else
extension RangeReplaceableCollection where Self: BidirectionalCollection, SubSequence == Self {
%end
    mutating func popLast() -> Element? {
        guard let element = last else { return nil }
        self = _part(startIndex, index(before: endIndex))
        return element
    }

    @discardableResult
    mutating func removeLast() -> Element {
        Builtin.condfail_message(isEmpty._value, "Can't remove last element from an empty collection")
        return popLast()!
    }

    mutating func removeLast(_ k: Int) {
        let end: Index? = k < 0 ? nil : index(endIndex, offsetBy: 0 - k, limitedBy: startIndex)
        Builtin.condfail_message(end._isNil._value, "Can't remove more items from a collection than it contains")
        self = _part(startIndex, end!)
    }
}

%end
extension Collection {
    func trimmingPrefix(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
        _part(try _endOfRun(while: predicate), endIndex)
    }
}

extension Collection where Element: Equatable {
    func firstRange<C: Collection>(of other: C) -> Range<Index>? where C.Element == Element {
        _range(of: other, from: startIndex)
    }

    func _range<C: Collection>(of other: C, from first: Index) -> Range<Index>? where C.Element == Element {
        var start = first
        while let end = index(start, offsetBy: other.count, limitedBy: endIndex) {
            if _part(start, end).elementsEqual(other) { return start..<end }
            formIndex(after: &start)
        }
        return nil
    }

    @_disfavoredOverload
    func contains<C: Collection>(_ other: C) -> Bool where C.Element == Element { !firstRange(of: other)._isNil }

    @_disfavoredOverload
    func ranges<C: Collection>(of other: C) -> [Range<Index>] where C.Element == Element {
        var found = Array<Range<Index>>()
        var start = startIndex
        while let match = _range(of: other, from: start) {
            found.append(match)
            if match.lowerBound == endIndex { break }
            start = match.isEmpty ? index(after: match.upperBound) : match.upperBound
        }
        return found
    }

    @_disfavoredOverload
    func split<C: Collection>(
        separator: C, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true
    ) -> [SubSequence] where C.Element == Element {
        _parts(between: ranges(of: separator), maxSplits: maxSplits, omittingEmpty: omittingEmptySubsequences)
    }

    func _parts(between gaps: [Range<Index>], maxSplits: Int, omittingEmpty: Bool) -> [SubSequence] {
        var parts = Array<SubSequence>()
        var start = startIndex
        for gap in gaps where parts.count < maxSplits {
            if start < gap.lowerBound || !omittingEmpty { parts.append(_part(start, gap.lowerBound)) }
            start = gap.upperBound
        }
        if start < endIndex || !omittingEmpty { parts.append(_part(start, endIndex)) }
        return parts
    }

    @_disfavoredOverload
    func trimmingPrefix<Prefix: Sequence>(_ prefix: Prefix) -> SubSequence where Prefix.Element == Element {
        let elements = Array<Element>(prefix)
        return _part(starts(with: elements) ? index(startIndex, offsetBy: elements.count) : startIndex, endIndex)
    }
}

extension RangeReplaceableCollection where Element: Equatable {
    @_disfavoredOverload
    func replacing<C: Collection, Replacement: Collection>(
        _ other: C, with replacement: Replacement, maxReplacements: Int = Int.max
    ) -> Self where C.Element == Element, Replacement.Element == Element {
        let kept: [SubSequence] = _parts(between: ranges(of: other), maxSplits: maxReplacements, omittingEmpty: false)
        return Self(JoinedSequence<[SubSequence]>(_base: kept, _separator: Array<Element>(replacement)))
    }

    @_disfavoredOverload
    mutating func replace<C: Collection, Replacement: Collection>(
        _ other: C, with replacement: Replacement, maxReplacements: Int = Int.max
    ) where C.Element == Element, Replacement.Element == Element {
        self = replacing(other, with: replacement, maxReplacements: maxReplacements)
    }

    mutating func trimPrefix<Prefix: Sequence>(_ prefix: Prefix) where Prefix.Element == Element {
        removeSubrange(Range<Index>(_lower: startIndex, upper: trimmingPrefix(prefix).startIndex))
    }
}
