// Array's representation, and the primitives that the optimizer and differentiation know by their semantics.
//
// Nothing outside this file and the unsafe buffers touches an array's memory, so that every other
// operation can be differentiated as it is written.

/// A header that is followed in memory by the elements.
final class _ArrayStorage<Element> {
    var _capacity: Int = 0
    /// How many elements the deinitializer destroys. Not kept up to date for trivial ones.
    var _liveCount: Int = 0

    deinit {
        if !_isPOD(Element.self) {
            Builtin.destroyArray(Element.self, Builtin.projectTailElems(self, Element.self), _liveCount._word)
        }
    }
}

struct Array<Element> {
    /// Nil while nothing has been allocated.
    var _storage: _ArrayStorage<Element>?
    var _count: Int

    @_semantics("array.init.empty")
    init() {
        _storage = .none
        _count = 0
    }

    @_semantics("array.init")
    init(_repeating element: Element, count: Int) {
        self.init(_uninitializedCount: count)
        var index: Int = 0
        while index < count {
            Builtin.initialize(element, _slot(index))
            index = index &+ 1
        }
    }

    @_transparent init(_uninitializedCount count: Int) {
        _storage = .none
        _count = count
        if count > 0 { _storage = Array<Element>._allocate(capacity: count, liveCount: count) }
    }

    @_transparent var _header: _ArrayStorage<Element> { Builtin.castReference(_storage) }

    @_transparent func _slot(_ index: Int) -> Builtin.RawPointer {
        Builtin.gep_Word(Builtin.projectTailElems(_header, Element.self), index._word, Element.self)
    }

    /// Null if nothing has been allocated.
    @_transparent var _firstSlot: Builtin.RawPointer { _storage._isNil ? _null : _slot(0) }

    @_transparent mutating func _setCount(_ count: Int) {
        _count = count
        if !_isPOD(Element.self) { _header._liveCount = count }
    }

    @_semantics("array.get_count")
    func _getCount() -> Int { Int(_value: Builtin.assumeNonNegative_Int64(_count._value)) }

    @_semantics("array.get_element")
    func _getElement(_ index: Int) -> Element { Builtin.load(_slot(index)) }

    @_semantics("array.make_mutable")
    mutating func _makeMutable() {
        let count = _count
        Array<Element>._makeUnique(&_storage, count: count)
    }

    @_semantics("array.get_element_address")
    mutating func _elementAddress(_ index: Int) -> Builtin.RawPointer { _slot(index) }

    @_semantics("array.append_element")
    mutating func append(_ newElement: __owned Element) {
        let count = _count
        Array<Element>._makeRoom(&_storage, count: count, minimumCapacity: count &+ 1)
        Builtin.initialize(newElement, _slot(count))
        _setCount(count &+ 1)
    }

    @_semantics("array.remove_last")
    mutating func _removeLast() -> Element {
        let count = _count
        if !_isPOD(Element.self) { Array<Element>._makeUnique(&_storage, count: count) }
        _setCount(count &- 1)
        return Builtin.take(_slot(count &- 1))
    }

    @_semantics("array.reserve_capacity")
    mutating func reserveCapacity(_ minimumCapacity: Int) {
        let count = _count
        if minimumCapacity > count {
            Array<Element>._makeRoom(&_storage, count: count, minimumCapacity: minimumCapacity)
        }
    }

    var capacity: Int {
        @_semantics("autodiff.nonvarying") get { _storage._isNil ? 0 : _header._capacity }
    }

    @_semantics("array.make_unique")
    static func _makeUnique(_ storage: inout _ArrayStorage<Element>?, count: Int) {
        if !Bool(_value: Builtin.isUnique(&storage)) { _reallocate(&storage, count: count, minimumCapacity: count) }
    }

    @_semantics("array.make_room")
    static func _makeRoom(_ storage: inout _ArrayStorage<Element>?, count: Int, minimumCapacity: Int) {
        if Bool(_value: Builtin.isUnique(&storage)) {
            if minimumCapacity <= (Builtin.castReference(storage) as _ArrayStorage<Element>)._capacity { return }
        }
        _reallocate(&storage, count: count, minimumCapacity: minimumCapacity)
    }

    static func _allocate(capacity: Int, liveCount: Int) -> _ArrayStorage<Element> {
        let size = capacity.multipliedReportingOverflow(by: MemoryLayout<Element>.stride)
        Builtin.condfail_message(size.overflow._value, "Array is too large")
        let storage = Builtin.allocWithTailElems_1(_ArrayStorage<Element>.self, capacity._word, Element.self)
        storage._capacity = capacity
        storage._liveCount = liveCount
        return storage
    }

    /// Leaves the storage unique and with at least that capacity. Growth at least doubles it.
    @inline(never) @_semantics("array.reallocate")
    static func _reallocate(_ storage: inout _ArrayStorage<Element>?, count: Int, minimumCapacity: Int) {
        let isUnique = Bool(_value: Builtin.isUnique(&storage))
        guard let old = storage else {
            if minimumCapacity > 0 { storage = _allocate(capacity: minimumCapacity, liveCount: 0) }
            return
        }
        if isUnique && minimumCapacity <= old._capacity { return }
        let doubled: Int = old._capacity < 2 ? 4 : old._capacity &* 2
        let grows: Bool = minimumCapacity > old._capacity && minimumCapacity < doubled
        let new = _allocate(capacity: grows ? doubled : minimumCapacity, liveCount: count)
        let source = Builtin.projectTailElems(old, Element.self)
        let target = Builtin.projectTailElems(new, Element.self)
        if isUnique {
            Builtin.takeArrayNoAlias(Element.self, target, source, count._word)
            old._liveCount = 0
        } else {
            Builtin.copyArray(Element.self, target, source, count._word)
        }
        Builtin.fixLifetime(old)
        storage = new
    }
}

/// Makes room for an array literal. The caller initializes each element.
@_semantics("array.uninitialized_intrinsic")
func _allocateUninitializedArray<Element>(_ builtinCount: Builtin.Word) -> ([Element], Builtin.RawPointer) {
    let array = Array<Element>(_uninitializedCount: Int(_word: builtinCount))
    let start: Builtin.RawPointer = array._firstSlot
    return (array, start)
}

@_semantics("array.finalize_intrinsic")
func _finalizeUninitializedArray<Element>(_ array: __owned [Element]) -> [Element] { array }

/// Frees a literal whose elements were never all initialized, because one of them threw.
@_semantics("array.dealloc_uninitialized")
func _deallocateUninitializedArray<Element>(_ array: __owned [Element]) {
    if let storage = array._storage { storage._liveCount = 0 }
}
