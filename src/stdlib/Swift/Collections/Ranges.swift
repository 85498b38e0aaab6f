// Intervals of comparable values, which are collections when their bounds count in integers.

protocol RangeExpression<Bound> {
    associatedtype Bound: Comparable
    func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound
    func contains(_ element: Bound) -> Bool
}

extension RangeExpression {
    static func ~= (pattern: Self, value: Bound) -> Bool { pattern.contains(value) }
}

extension Comparable {
%for op in ..<:Range ...:ClosedRange
    @_transparent static func ${op} (minimum: Self, maximum: Self) -> ${op.1}<Self> {
        Builtin.condfail_message((!(minimum <= maximum))._value, "Range requires lowerBound <= upperBound")
        return ${op.1}<Self>(_lower: minimum, upper: maximum)
    }
%end
    static prefix func ..< (maximum: Self) -> PartialRangeUpTo<Self> { PartialRangeUpTo<Self>(maximum) }
    static prefix func ... (maximum: Self) -> PartialRangeThrough<Self> { PartialRangeThrough<Self>(maximum) }
    static postfix func ... (minimum: Self) -> PartialRangeFrom<Self> { PartialRangeFrom<Self>(minimum) }
}

/// Gives `x[...]` a type: its argument is this operator.
typealias UnboundedRange = (UnboundedRange_) -> Void

enum UnboundedRange_ {
    static postfix func ... (_: UnboundedRange_) {}
}

%for R in Range:..<:< ClosedRange:...:<=
struct ${R}<Bound: Comparable> {
    let lowerBound: Bound
    let upperBound: Bound

    @_transparent init(_lower: Bound, upper: Bound) {
        lowerBound = _lower
        upperBound = upper
    }

    init(uncheckedBounds bounds: (lower: Bound, upper: Bound)) { self.init(_lower: bounds.lower, upper: bounds.upper) }

    func contains(_ element: Bound) -> Bool { lowerBound <= element && element ${R.2} upperBound }

    func clamped(to limits: ${R}<Bound>) -> ${R}<Bound> {
        let lower: Bound = Swift.min(Swift.max(lowerBound, limits.lowerBound), limits.upperBound)
        return ${R}<Bound>(_lower: lower, upper: Swift.max(Swift.min(upperBound, limits.upperBound), limits.lowerBound))
    }

%for O in Range:< ClosedRange:<=
    func overlaps(_ other: ${O}<Bound>) -> Bool {
        !isEmpty && !other.isEmpty && lowerBound ${O.1} other.upperBound && other.lowerBound ${R.2} upperBound
    }
%end
}

extension ${R}: Equatable, CustomStringConvertible, CustomDebugStringConvertible {
    static func == (lhs: ${R}<Bound>, rhs: ${R}<Bound>) -> Bool {
        lhs.lowerBound == rhs.lowerBound && lhs.upperBound == rhs.upperBound
    }

    var description: String { String(describing: lowerBound) + "${R.1}" + String(describing: upperBound) }
    var debugDescription: String {
        "${R}(" + String(reflecting: lowerBound) + "${R.1}" + String(reflecting: upperBound) + ")"
    }
}

extension ${R}: Hashable where Bound: Hashable {
    func hash(into hasher: inout Hasher) {
        hasher.combine(lowerBound)
        hasher.combine(upperBound)
    }
}

%end
typealias CountableRange<Bound: Strideable> = Range<Bound>
typealias CountableClosedRange<Bound: Strideable> = ClosedRange<Bound>

extension Range: RangeExpression {
    var isEmpty: Bool { lowerBound == upperBound }
    func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound { self }
}

extension Range: Sequence, Collection, BidirectionalCollection, RandomAccessCollection
where Bound: Strideable, Bound.Stride: SignedInteger {
    typealias Element = Bound
    typealias Index = Bound
    typealias Indices = Range<Bound>
    typealias Iterator = IndexingIterator<Range<Bound>>
    typealias SubSequence = Range<Bound>

    init(_ other: ClosedRange<Bound>) { self.init(_lower: other.lowerBound, upper: other.upperBound._moved(by: 1)) }

    @_transparent var startIndex: Bound { lowerBound }
    @_transparent var endIndex: Bound { upperBound }
    var indices: Range<Bound> { self }
    var count: Int { lowerBound.distance(to: upperBound)._bits }
    @_transparent func index(after i: Bound) -> Bound { i._moved(by: 1) }
    @_transparent func index(before i: Bound) -> Bound { i._moved(by: -1) }
    @_transparent func formIndex(after i: inout Bound) { i = i._moved(by: 1) }
    func index(_ i: Bound, offsetBy n: Int) -> Bound { i._moved(by: n) }
    func distance(from start: Bound, to end: Bound) -> Int { start.distance(to: end)._bits }
    @_transparent subscript(position: Bound) -> Bound { position }
    subscript(bounds: Range<Bound>) -> Range<Bound> { bounds }
}

extension Strideable where Stride: SignedInteger {
    @_transparent func _moved(by n: Int) -> Self { advanced(by: Stride(_bits: n)) }
}

extension ClosedRange: RangeExpression {
    var isEmpty: Bool { false }

    func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
        Range<Bound>(_lower: lowerBound, upper: collection.index(after: upperBound))
    }
}

extension ClosedRange: Sequence, Collection, BidirectionalCollection, RandomAccessCollection
where Bound: Strideable, Bound.Stride: SignedInteger {
    typealias Element = Bound
    typealias Indices = DefaultIndices<ClosedRange<Bound>>
    typealias Iterator = IndexingIterator<ClosedRange<Bound>>
    typealias SubSequence = Slice<ClosedRange<Bound>>

    /// The end is the upper bound with a flag, as the value after it may not exist.
    struct Index: Comparable {
        let _bound: Bound
        let _isEnd: Bool

        static func == (lhs: Index, rhs: Index) -> Bool { lhs._isEnd == rhs._isEnd && lhs._bound == rhs._bound }
        static func < (lhs: Index, rhs: Index) -> Bool { !lhs._isEnd && (rhs._isEnd || lhs._bound < rhs._bound) }
    }

    init(_ other: Range<Bound>) {
        Builtin.condfail_message(other.isEmpty._value, "Can't form an empty closed range")
        self.init(_lower: other.lowerBound, upper: other.upperBound._moved(by: -1))
    }

    var startIndex: Index { Index(_bound: lowerBound, _isEnd: false) }
    var endIndex: Index { Index(_bound: upperBound, _isEnd: true) }
    var count: Int { lowerBound.distance(to: upperBound)._bits + 1 }
    func index(after i: Index) -> Index {
        i._bound < upperBound ? Index(_bound: i._bound._moved(by: 1), _isEnd: false) : endIndex
    }
    func index(before i: Index) -> Index { Index(_bound: i._isEnd ? i._bound : i._bound._moved(by: -1), _isEnd: false) }
    subscript(position: Index) -> Bound { position._bound }

    func index(_ i: Index, offsetBy n: Int) -> Index {
        let offset: Int = distance(from: startIndex, to: i) + n
        Builtin.condfail_message((offset < 0 || offset > count)._value, "Advancing past the bounds of a range")
        return offset == count ? endIndex : Index(_bound: lowerBound._moved(by: offset), _isEnd: false)
    }

    func distance(from start: Index, to end: Index) -> Int {
        let between: Int = start._bound.distance(to: end._bound)._bits
        if start._isEnd == end._isEnd { return between }
        return end._isEnd ? between + 1 : between - 1
    }
}

struct PartialRangeUpTo<Bound: Comparable>: RangeExpression {
    let upperBound: Bound

    init(_ upperBound: Bound) { self.upperBound = upperBound }
    func contains(_ element: Bound) -> Bool { element < upperBound }

    func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
        collection.startIndex..<upperBound
    }
}

struct PartialRangeThrough<Bound: Comparable>: RangeExpression {
    let upperBound: Bound

    init(_ upperBound: Bound) { self.upperBound = upperBound }
    func contains(_ element: Bound) -> Bool { element <= upperBound }

    func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
        collection.startIndex..<collection.index(after: upperBound)
    }
}

struct PartialRangeFrom<Bound: Comparable>: RangeExpression {
    let lowerBound: Bound

    init(_ lowerBound: Bound) { self.lowerBound = lowerBound }
    func contains(_ element: Bound) -> Bool { lowerBound <= element }

    func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
        lowerBound..<collection.endIndex
    }
}

extension PartialRangeFrom: Sequence where Bound: Strideable, Bound.Stride: SignedInteger {
    typealias Element = Bound

    struct Iterator: IteratorProtocol {
        typealias Element = Bound
        var _current: Bound

        mutating func next() -> Bound? {
            let element = _current
            _current = element._moved(by: 1)
            return element
        }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_current: lowerBound) }
}

// MARK: Strides

%for S in StrideTo:to:< StrideThrough:through:<=
func stride<T: Strideable>(from start: T, ${S.1} end: T, by stride: T.Stride) -> ${S}<T> {
    Builtin.condfail_message((stride == T.Stride.zero)._value, "Stride size must not be zero")
    return ${S}<T>(_start: start, _end: end, _stride: stride)
}

struct ${S}<Element: Strideable>: Sequence {
    typealias Iterator = ${S}Iterator<Element>
    let _start: Element
    let _end: Element
    let _stride: Element.Stride

    __consuming func makeIterator() -> ${S}Iterator<Element> {
        ${S}Iterator<Element>(_start: _start, _end: _end, _stride: _stride, _current: _start, _index: 0, _exists: true)
    }
}

struct ${S}Iterator<Element: Strideable>: IteratorProtocol {
    let _start: Element
    let _end: Element
    let _stride: Element.Stride
    var _current: Element
    var _index: Int
    var _exists: Bool

    mutating func next() -> Element? {
        let element = _current
        let isWithin: Bool = Element.Stride.zero < _stride ? element ${S.2} _end : _end ${S.2} element
        if isWithin._and(_exists) {
            _index = _index &+ 1
            _exists = _current._step(to: _index, from: _start, by: _stride)
            return .some(element)
        }
        return .none
    }
}

%end
