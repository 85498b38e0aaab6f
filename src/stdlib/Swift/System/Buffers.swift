// Unsafe buffers: a pointer and a count, as a collection. Their subscripts check no bounds.

%for M in :UnsafePointer:UnsafeRawPointer Mutable:UnsafeMutablePointer:UnsafeMutableRawPointer
struct Unsafe${M}BufferPointer<Element> {
    /// Null if there is no base address.
    let _start: Builtin.RawPointer
    let count: Int
}

extension Unsafe${M}BufferPointer {
    init(start: ${M.1}<Element>?, count: Int) {
        Builtin.condfail_message((count < 0)._value, "Unsafe${M}BufferPointer with negative count")
        self.init(_start: start?._rawValue ?? _null, count: count)
    }

    init(rebasing slice: Slice<Unsafe${M}BufferPointer<Element>>) {
        self.init(_start: slice.base._slot(slice.startIndex), count: slice.count)
    }

    var baseAddress: ${M.1}<Element>? { ${M.1}<Element>(bitPattern: _address(_start)) }
    @_transparent func _slot(_ index: Int) -> Builtin.RawPointer { Builtin.gep_Word(_start, index._word, Element.self) }
}

struct Unsafe${M}RawBufferPointer {
    typealias Element = UInt8
    let _start: Builtin.RawPointer
    let count: Int
}

extension Unsafe${M}RawBufferPointer {
    init(start: ${M.2}?, count: Int) { self.init(_start: start?._rawValue ?? _null, count: count) }

    var baseAddress: ${M.2}? { ${M.2}(bitPattern: _address(_start)) }
    @_transparent func _slot(_ index: Int) -> Builtin.RawPointer { Builtin.gepRaw_Word(_start, index._word) }
    func load<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T { Builtin.load(_slot(offset)) }
    func loadUnaligned<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T { Builtin.load(_slot(offset)) }

    func bindMemory<T>(to type: T.Type) -> Unsafe${M}BufferPointer<T> {
        Unsafe${M}BufferPointer<T>(_start: _start, count: count / MemoryLayout<T>.stride)
    }
}

%for B in Unsafe${M}BufferPointer:<Element> Unsafe${M}RawBufferPointer:
extension ${B}: RandomAccessCollection {
    typealias Index = Int
    typealias Indices = Range<Int>
    typealias Iterator = IndexingIterator<${B}${B.1}>
    typealias SubSequence = Slice<${B}${B.1}>

    @_transparent var startIndex: Int { 0 }
    @_transparent var endIndex: Int { count }
    func deallocate() { UnsafeRawPointer(_rawValue: _start).deallocate() }

    subscript(i: Int) -> Element {
        @_transparent get { Builtin.load(_slot(i)) }
%if ${M} == Mutable
        @_transparent nonmutating set { Builtin.assign(newValue, _slot(i)) }
        @_transparent nonmutating _modify { Builtin.yieldAt(_slot(i), Element.self) }
%end
    }
}

%if ${M} == Mutable
extension ${B}: MutableCollection {}

%end
%end
func withUnsafe${M}Bytes<T, Result>(
    of value: inout T, _ body: (Unsafe${M}RawBufferPointer) throws -> Result
) rethrows -> Result {
    try body(Unsafe${M}RawBufferPointer(_start: Builtin.addressof(&value), count: MemoryLayout<T>.size))
}

%end
func withUnsafeBytes<T, Result>(of value: T, _ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
    var copy = value
    return try withUnsafeBytes(of: &copy, body)
}

extension UnsafeBufferPointer {
    init(_ other: UnsafeMutableBufferPointer<Element>) { self.init(_start: other._start, count: other.count) }
}

extension UnsafeMutableBufferPointer {
    init(mutating other: UnsafeBufferPointer<Element>) { self.init(_start: other._start, count: other.count) }

    static func allocate(capacity count: Int) -> UnsafeMutableBufferPointer<Element> {
        UnsafeMutableBufferPointer<Element>(start: .allocate(capacity: count), count: count)
    }

    var _pointer: UnsafeMutablePointer<Element> { UnsafeMutablePointer<Element>(_rawValue: _start) }
    func initialize(repeating repeatedValue: Element) { _pointer.initialize(repeating: repeatedValue, count: count) }
    func update(repeating repeatedValue: Element) { _pointer.update(repeating: repeatedValue, count: count) }
    func initializeElement(at index: Int, to value: __owned Element) { Builtin.initialize(value, _slot(index)) }

    /// Returns what is left of the source, and how many elements were written.
    func initialize<S: Sequence>(from source: S) -> (unwritten: S.Iterator, index: Int) where S.Element == Element {
        var iterator = source.makeIterator()
        var index: Int = 0
        while index < count, let element = iterator.next() {
            initializeElement(at: index, to: element)
            index += 1
        }
        return (iterator, index)
    }

    func initialize<C: Collection>(fromContentsOf source: C) -> Int where C.Element == Element {
        initialize(from: source).index
    }

    @discardableResult
    func deinitialize() -> UnsafeMutableRawBufferPointer {
        _pointer.deinitialize(count: count)
        return UnsafeMutableRawBufferPointer(_start: _start, count: count * MemoryLayout<Element>.stride)
    }

    func swapAt(_ i: Int, _ j: Int) {
        let first: Element = self[i]
        self[i] = self[j]
        self[j] = first
    }
}

extension UnsafeRawBufferPointer {
    init(_ bytes: UnsafeMutableRawBufferPointer) { self.init(_start: bytes._start, count: bytes.count) }

    init<T>(_ buffer: UnsafeBufferPointer<T>) {
        self.init(_start: buffer._start, count: buffer.count * MemoryLayout<T>.stride)
    }
}

extension UnsafeMutableRawBufferPointer {
    static func allocate(byteCount: Int, alignment: Int) -> UnsafeMutableRawBufferPointer {
        let start = UnsafeMutableRawPointer.allocate(byteCount: byteCount, alignment: alignment)
        return UnsafeMutableRawBufferPointer(_start: start._rawValue, count: byteCount)
    }

    func copyMemory(from source: UnsafeRawBufferPointer) {
        Builtin.condfail_message((source.count > count)._value, "copyMemory source has too many elements")
        let start = UnsafeMutableRawPointer(_rawValue: _start)
        start.copyMemory(from: UnsafeRawPointer(_rawValue: source._start), byteCount: source.count)
    }

    func storeBytes<T>(of value: T, toByteOffset offset: Int = 0, as type: T.Type) {
        Builtin.initialize(value, _slot(offset))
    }
}

func withUnsafeTemporaryAllocation<T, R>(
    of type: T.Type, capacity: Int, _ body: (UnsafeMutableBufferPointer<T>) throws -> R
) rethrows -> R {
    let buffer = UnsafeMutableBufferPointer<T>.allocate(capacity: capacity)
    defer { buffer.deallocate() }
    return try body(buffer)
}

func withUnsafeTemporaryAllocation<R>(
    byteCount: Int, alignment: Int, _ body: (UnsafeMutableRawBufferPointer) throws -> R
) rethrows -> R {
    let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: byteCount, alignment: alignment)
    defer { buffer.deallocate() }
    return try body(buffer)
}

extension Array {
    var _base: [Element] {
        @_transparent get { self }
        @_transparent _modify { yield &self }
    }

    init(
        unsafeUninitializedCapacity capacity: Int,
        initializingWith initializer: (inout UnsafeMutableBufferPointer<Element>, inout Int) throws -> Void
    ) rethrows {
        var result = Array<Element>()
        result.reserveCapacity(Swift.max(capacity, 1))
        var buffer = UnsafeMutableBufferPointer<Element>(_start: result._firstSlot, count: capacity)
        var initialized: Int = 0
        try initializer(&buffer, &initialized)
        result._setCount(initialized)
        self = result
    }
}

%for A in Array ArraySlice ContiguousArray
extension ${A} {
    var _firstElement: Builtin.RawPointer { Builtin.gep_Word(_base._firstSlot, startIndex._word, Element.self) }

    func withUnsafeBufferPointer<R>(_ body: (UnsafeBufferPointer<Element>) throws -> R) rethrows -> R {
        defer { Builtin.fixLifetime(_base._storage) }
        return try body(UnsafeBufferPointer<Element>(_start: _firstElement, count: count))
    }

    func withContiguousStorageIfAvailable<R>(_ body: (UnsafeBufferPointer<Element>) throws -> R) rethrows -> R? {
        .some(try withUnsafeBufferPointer(body))
    }

    mutating func withUnsafeMutableBufferPointer<R>(
        _ body: (inout UnsafeMutableBufferPointer<Element>) throws -> R
    ) rethrows -> R {
        _base._makeMutable()
        var buffer = UnsafeMutableBufferPointer<Element>(_start: _firstElement, count: count)
        defer { Builtin.fixLifetime(_base._storage) }
        return try body(&buffer)
    }

    func withUnsafeBytes<R>(_ body: (UnsafeRawBufferPointer) throws -> R) rethrows -> R {
        defer { Builtin.fixLifetime(_base._storage) }
        return try body(UnsafeRawBufferPointer(_start: _firstElement, count: count * MemoryLayout<Element>.stride))
    }

    mutating func withUnsafeMutableBytes<R>(_ body: (UnsafeMutableRawBufferPointer) throws -> R) rethrows -> R {
        _base._makeMutable()
        defer { Builtin.fixLifetime(_base._storage) }
        let size: Int = count * MemoryLayout<Element>.stride
        return try body(UnsafeMutableRawBufferPointer(_start: _firstElement, count: size))
    }
}

%end
// MARK: What an argument becomes where a pointer is expected

%for P in UnsafePointer<T> UnsafeRawPointer UnsafeMutablePointer<T> UnsafeMutableRawPointer
@_transparent func _pointerArgument<T>(_ value: inout T) -> ${P} { ${P}(_rawValue: Builtin.addressof(&value)) }
@_transparent func _pointerArgument<T>(_ pointer: UnsafeMutablePointer<T>) -> ${P} {
    ${P}(_rawValue: pointer._rawValue)
}

func _pointerArgument<T>(_ pointer: UnsafeMutablePointer<T>?) -> ${P}? { pointer.map { ${P}(_rawValue: $0._rawValue) } }

func _pointerArgument<T>(_ array: inout [T]) -> ${P} {
    array._makeMutable()
    return ${P}(_rawValue: array._firstSlot)
}

%end
%for P in <T>:UnsafePointer<T> :UnsafeMutableRawPointer
func _pointerArgument${P}(_ pointer: ${P.1}) -> UnsafeRawPointer { UnsafeRawPointer(pointer) }
func _pointerArgument${P}(_ pointer: ${P.1}?) -> UnsafeRawPointer? { pointer.map { UnsafeRawPointer($0) } }
%end

func _pointerArgument<T, U>(elementsOf array: [T]) -> UnsafePointer<U> { UnsafePointer<U>(_rawValue: array._firstSlot) }
func _pointerArgument<T>(elementsOf array: [T]) -> UnsafeRawPointer { UnsafeRawPointer(_rawValue: array._firstSlot) }
func _terminatedBytes(_ text: String) -> [UInt8] { Array(text.utf8) + [0] }
