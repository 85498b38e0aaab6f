// Array, ArraySlice and ContiguousArray, over the primitives of ArrayStorage.swift.

protocol _ArrayProtocol: RangeReplaceableCollection, MutableCollection, RandomAccessCollection {}

extension _ArrayProtocol {
    __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] { try _filter(isIncluded) }
}

extension Array {
    init(arrayLiteral elements: Element...) { self = elements }

    @_transparent init(repeating repeatedValue: Element, count: Int) {
        Builtin.condfail_message((count < 0)._value, "Can't construct Array with count < 0")
        self.init(_repeating: repeatedValue, count: count)
    }

    init<S: Sequence>(_ s: S) where S.Element == Element {
        self.init()
        reserveCapacity(s.underestimatedCount)
        for element in s { append(element) }
    }

    @_transparent var count: Int { _getCount() }
    @_transparent var startIndex: Int { 0 }
    @_transparent var endIndex: Int { _getCount() }
    @_transparent var isEmpty: Bool { _getCount() == 0 }

    subscript(index: Int) -> Element {
        @_transparent get {
            Builtin.condfail_message(index._isOutside(_getCount())._value, "Index out of range")
            return _getElement(index)
        }
        @_transparent set {
            Builtin.condfail_message(index._isOutside(_getCount())._value, "Index out of range")
            _makeMutable()
            Builtin.assign(newValue, _elementAddress(index))
        }
        @_transparent _modify {
            Builtin.condfail_message(index._isOutside(_getCount())._value, "Index out of range")
            _makeMutable()
            Builtin.yieldAt(_elementAddress(index), Element.self)
        }
    }

    subscript(bounds: Range<Int>) -> ArraySlice<Element> {
        get {
            _checkSubrange(bounds)
            return ArraySlice<Element>(_base: self, startIndex: bounds.lowerBound, endIndex: bounds.upperBound)
        }
        set { replaceSubrange(bounds, with: newValue) }
    }

    func _checkSubrange(_ bounds: Range<Int>) {
        Builtin.condfail_message((bounds.lowerBound < 0)._value, "Negative Array index is out of range")
        Builtin.condfail_message((bounds.upperBound > count)._value, "Array index is out of range")
    }

    mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element {
        reserveCapacity(count + newElements.underestimatedCount)
        for element in newElements { append(element) }
    }

    mutating func insert(_ newElement: __owned Element, at i: Int) {
        Builtin.condfail_message(i._isOutside(count &+ 1)._value, "Array index is out of range")
        var position = count
        append(newElement)
        while position > i {
            self[position] = self[position &- 1]
            position = position &- 1
        }
        self[i] = newElement
    }

    @discardableResult
    mutating func remove(at index: Int) -> Element {
        let removed: Element = self[index]
        for position in (index &+ 1)..<count { self[position &- 1] = self[position] }
        _ = _removeLast()
        return removed
    }

    @discardableResult
    mutating func removeLast() -> Element {
        Builtin.condfail_message(isEmpty._value, "Can't remove last element from an empty collection")
        return _removeLast()
    }

    mutating func popLast() -> Element? {
        if isEmpty { return .none }
        return .some(_removeLast())
    }

    mutating func _truncate(to length: Int) {
        if !_isPOD(Element.self) {
            // Elements are released from the first to the last.
            for step in 0..<(count - length) / 2 { swapAt(length + step, count - 1 - step) }
        }
        while count > length { _ = _removeLast() }
    }

    mutating func removeAll(keepingCapacity keepCapacity: Bool = false) {
        if keepCapacity { _truncate(to: 0) } else { self = Array<Element>() }
    }

    mutating func removeSubrange(_ bounds: Range<Int>) {
        _checkSubrange(bounds)
        let removed: Int = bounds.upperBound - bounds.lowerBound
        for position in bounds.upperBound..<count { self[position &- removed] = self[position] }
        _truncate(to: count - removed)
    }

    mutating func replaceSubrange<C: Collection>(_ subrange: Range<Int>, with newElements: __owned C)
    where C.Element == Element {
        _checkSubrange(subrange)
        if newElements.count == subrange.count { return _overwrite(subrange, with: newElements) }
        var tail = Array<Element>()
        while count > subrange.upperBound { tail.append(_removeLast()) }
        _truncate(to: subrange.lowerBound)
        for element in newElements { append(element) }
        while !tail.isEmpty { append(tail._removeLast()) }
    }

    static func + (lhs: [Element], rhs: [Element]) -> [Element] {
        var result = lhs
        result.append(contentsOf: rhs)
        return result
    }

    static func += (lhs: inout [Element], rhs: [Element]) { lhs.append(contentsOf: rhs) }

    mutating func sort(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows {
        try _mergeSort(by: areInIncreasingOrder)
    }

    /// A stable sort: short runs by insertion, then merges of ever longer ones.
    mutating func _mergeSort(by precedes: (Element, Element) throws -> Bool) rethrows {
        let length = count
        // Swift sorts a short array by insertion alone, so both make the same comparisons.
        var width: Int = length < 64 ? 64 : 16
        for next in 0..<length {
            let element: Element = self[next]
            var position = next
            while position & (width &- 1) != 0, try precedes(element, self[position &- 1]) {
                self[position] = self[position &- 1]
                position = position &- 1
            }
            self[position] = element
        }
        while width < length {
            var merged = Array<Element>()
            merged.reserveCapacity(length)
            while merged.count < length {
                var left = merged.count
                let middle: Int = Swift.min(left + width, length)
                let end: Int = Swift.min(middle + width, length)
                var right = middle
                while left < middle || right < end {
                    var takesRight: Bool = left == middle
                    if !takesRight && right < end { takesRight = try precedes(self[right], self[left]) }
                    merged.append(self[takesRight ? right : left])
                    if takesRight { right = right &+ 1 } else { left = left &+ 1 }
                }
            }
            self = merged
            width *= 2
        }
    }
}

/// Part of an array, under that array's indices.
struct ArraySlice<Element> {
    var _base: [Element]
    var startIndex: Int
    var endIndex: Int
}

extension ArraySlice {
    init() { self.init(_whole: Array<Element>()) }
    init(_whole elements: [Element]) { self.init(_base: elements, startIndex: 0, endIndex: elements.count) }

    var count: Int { endIndex &- startIndex }
    var capacity: Int { endIndex == _base.count ? _base.capacity - startIndex : count }

    @_transparent func _check(_ index: Int) {
        Builtin.condfail_message((index < startIndex)._or(index >= endIndex)._value, "Index out of bounds")
    }

    subscript(index: Int) -> Element {
        get {
            _check(index)
            return _base[index]
        }
        _modify {
            _check(index)
            yield &_base[index]
        }
    }

    subscript(bounds: Range<Int>) -> ArraySlice<Element> {
        get {
            _checkBounds(bounds)
            return ArraySlice<Element>(_base: _base, startIndex: bounds.lowerBound, endIndex: bounds.upperBound)
        }
        set { replaceSubrange(bounds, with: newValue) }
    }

    mutating func append(_ newElement: __owned Element) {
        _base._truncate(to: endIndex)
        _base.append(newElement)
        endIndex += 1
    }

    mutating func replaceSubrange<C: Collection>(_ subrange: Range<Int>, with newElements: __owned C)
    where C.Element == Element {
        _checkBounds(subrange)
        _base._truncate(to: endIndex)
        _base.replaceSubrange(subrange, with: newElements)
        endIndex = _base.count
    }
}

struct ContiguousArray<Element> {
    var _base: [Element]

    init() { _base = Array<Element>() }
    init(_whole elements: [Element]) { _base = elements }

    var count: Int { _base.count }
    var capacity: Int { _base.capacity }
    var startIndex: Int { 0 }
    var endIndex: Int { _base.count }

    subscript(index: Int) -> Element {
        @_transparent get { _base[index] }
        @_transparent _modify { yield &_base[index] }
    }

    subscript(bounds: Range<Int>) -> ArraySlice<Element> {
        get { _base[bounds] }
        set { _base[bounds] = newValue }
    }

    mutating func reserveCapacity(_ minimumCapacity: Int) { _base.reserveCapacity(minimumCapacity) }
    mutating func append(_ newElement: __owned Element) { _base.append(newElement) }
    mutating func removeSubrange(_ bounds: Range<Int>) { _base.removeSubrange(bounds) }

    mutating func replaceSubrange<C: Collection>(_ subrange: Range<Int>, with newElements: __owned C)
    where C.Element == Element {
        _base.replaceSubrange(subrange, with: newElements)
    }
}

%for A in Array ArraySlice ContiguousArray
extension ${A}: _ArrayProtocol, ExpressibleByArrayLiteral, CustomStringConvertible, CustomDebugStringConvertible {
    typealias ArrayLiteralElement = Element
    typealias Index = Int
    typealias Indices = Range<Int>
    typealias Iterator = IndexingIterator<${A}<Element>>
    typealias SubSequence = ArraySlice<Element>

    @_transparent var indices: Range<Int> { Range<Int>(_lower: startIndex, upper: endIndex) }
    @_transparent func index(after i: Int) -> Int { i &+ 1 }
    @_transparent func index(before i: Int) -> Int { i &- 1 }
    @_transparent func formIndex(after i: inout Int) { i = i &+ 1 }
    @_transparent func formIndex(before i: inout Int) { i = i &- 1 }
    @_transparent func index(_ i: Int, offsetBy distance: Int) -> Int { i &+ distance }
    @_transparent func distance(from start: Int, to end: Int) -> Int { end &- start }

    var description: String { _describeElements(self) }
%if ${A} == Array
    var debugDescription: String { _describeElements(self) }
%else
    var debugDescription: String { "${A}(" + _describeElements(self) + ")" }

    init(arrayLiteral elements: Element...) { self.init(_whole: elements) }
    init<S: Sequence>(_ s: S) where S.Element == Element { self.init(_whole: Array<Element>(s)) }
    init(repeating repeatedValue: Element, count: Int) {
        self.init(_whole: Array<Element>(repeating: repeatedValue, count: count))
    }
%end
}

extension ${A}: Equatable where Element: Equatable {
    static func == (lhs: ${A}<Element>, rhs: ${A}<Element>) -> Bool {
        if lhs.count != rhs.count { return false }
        for offset in 0..<lhs.count {
            if lhs[lhs.startIndex &+ offset] != rhs[rhs.startIndex &+ offset] { return false }
        }
        return true
    }
}

extension ${A}: Hashable where Element: Hashable {
    func hash(into hasher: inout Hasher) {
        hasher._mix(count)
        for element in self { element.hash(into: &hasher) }
    }
}

%end
func _arrayForceCast<Source, Target>(_ source: [Source]) -> [Target] {
    var result = Array<Target>()
    for element in source { result.append(element as! Target) }
    return result
}

@_semantics("cast.array")
func _arrayConditionalCast<Source, Target>(_ source: [Source]) -> [Target]? {
    var result = Array<Target>()
    for element in source {
        guard let converted = element as? Target else { return nil }
        result.append(converted)
    }
    return result
}
