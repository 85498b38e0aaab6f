// Sequences that are made from other sequences, or from closures, as they are read.

struct EnumeratedSequence<Base: Sequence>: Sequence {
    typealias Element = (offset: Int, element: Base.Element)
    var _base: Base

    struct Iterator: IteratorProtocol {
        typealias Element = (offset: Int, element: Base.Element)
        var _base: Base.Iterator
        var _count: Int

        mutating func next() -> (offset: Int, element: Base.Element)? {
            guard let element = _base.next() else { return nil }
            let offset = _count
            _count = offset &+ 1
            return (offset: offset, element: element)
        }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _count: 0) }
    var underestimatedCount: Int { _base.underestimatedCount }
}

func zip<Sequence1: Sequence, Sequence2: Sequence>(
    _ sequence1: Sequence1, _ sequence2: Sequence2
) -> Zip2Sequence<Sequence1, Sequence2> {
    Zip2Sequence<Sequence1, Sequence2>(_sequence1: sequence1, _sequence2: sequence2)
}

struct Zip2Sequence<Sequence1: Sequence, Sequence2: Sequence>: Sequence {
    typealias Element = (Sequence1.Element, Sequence2.Element)
    var _sequence1: Sequence1
    var _sequence2: Sequence2

    struct Iterator: IteratorProtocol {
        typealias Element = (Sequence1.Element, Sequence2.Element)
        var _first: Sequence1.Iterator
        var _second: Sequence2.Iterator

        mutating func next() -> (Sequence1.Element, Sequence2.Element)? {
            guard let first = _first.next(), let second = _second.next() else { return nil }
            return (first, second)
        }
    }

    __consuming func makeIterator() -> Iterator {
        Iterator(_first: _sequence1.makeIterator(), _second: _sequence2.makeIterator())
    }

    var underestimatedCount: Int { Swift.min(_sequence1.underestimatedCount, _sequence2.underestimatedCount) }
}

struct PrefixSequence<Base: Sequence>: Sequence {
    typealias Element = Base.Element
    var _base: Base
    var _maxLength: Int

    struct Iterator: IteratorProtocol {
        typealias Element = Base.Element
        var _base: Base.Iterator
        var _remaining: Int

        mutating func next() -> Base.Element? {
            if _remaining == 0 { return nil }
            _remaining -= 1
            return _base.next()
        }
    }

    __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _remaining: _maxLength) }
}

struct DropFirstSequence<Base: Sequence>: Sequence {
    typealias Element = Base.Element
    typealias Iterator = Base.Iterator
    var _base: Base
    var _limit: Int

    __consuming func makeIterator() -> Base.Iterator {
        var iterator = _base.makeIterator()
        var dropped: Int = 0
        while dropped < _limit && !iterator.next()._isNil { dropped += 1 }
        return iterator
    }
}

struct DropWhileSequence<Base: Sequence>: Sequence, IteratorProtocol {
    typealias Element = Base.Element
    typealias Iterator = DropWhileSequence<Base>
    var _first: Base.Element?
    var _rest: Base.Iterator

    mutating func next() -> Base.Element? {
        if _first._isNil { return _rest.next() }
        return _first.take()
    }
}

struct IteratorSequence<Base: IteratorProtocol>: Sequence, IteratorProtocol {
    typealias Element = Base.Element
    typealias Iterator = IteratorSequence<Base>
    var _base: Base

    init(_ base: Base) { _base = base }
    mutating func next() -> Base.Element? { _base.next() }
}

// MARK: From closures

struct UnfoldSequence<Element, State>: Sequence, IteratorProtocol {
    typealias Iterator = UnfoldSequence<Element, State>
    var _state: State
    let _next: (inout State) -> Element?
    var _isDone: Bool

    mutating func next() -> Element? {
        if _isDone { return nil }
        let advance = _next
        let element: Element? = advance(&_state)
        _isDone = element._isNil
        return element
    }
}

typealias UnfoldFirstSequence<T> = UnfoldSequence<T, (T?, Bool)>

func sequence<T, State>(state: State, next: @escaping (inout State) -> T?) -> UnfoldSequence<T, State> {
    UnfoldSequence<T, State>(_state: state, _next: next, _isDone: false)
}

func sequence<T>(first: T, next: @escaping (T) -> T?) -> UnfoldSequence<T, (T?, Bool)> {
    // The flag says that `first` has yet to be given, so `next` is called only on demand.
    let start: (T?, Bool) = (first, true)
    return sequence(state: start, next: { (state: inout (T?, Bool)) -> T? in
        if !state.1, let previous = state.0 { state.0 = next(previous) }
        state.1 = false
        return state.0
    })
}

struct AnyIterator<Element>: IteratorProtocol, Sequence {
    typealias Iterator = AnyIterator<Element>
    let _next: () -> Element?

    init(_ body: @escaping () -> Element?) { _next = body }

    init<I: IteratorProtocol>(_ base: I) where I.Element == Element {
        var iterator = base
        _next = { () -> Element? in iterator.next() }
    }

    func next() -> Element? { _next() }
}

struct AnySequence<Element>: Sequence {
    typealias Iterator = AnyIterator<Element>
    let _makeIterator: () -> AnyIterator<Element>

    init<S: Sequence>(_ base: S) where S.Element == Element {
        _makeIterator = { () -> AnyIterator<Element> in AnyIterator<Element>(base.makeIterator()) }
    }

    init<I: IteratorProtocol>(_ makeUnderlyingIterator: @escaping () -> I) where I.Element == Element {
        _makeIterator = { () -> AnyIterator<Element> in AnyIterator<Element>(makeUnderlyingIterator()) }
    }

    __consuming func makeIterator() -> AnyIterator<Element> { _makeIterator() }
}
