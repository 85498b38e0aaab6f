// Unsafe pointers.

typealias CChar = Int8
typealias CInt = Int32
typealias CUnsignedInt = UInt32
typealias CLong = Int
typealias CFloat = Float
typealias CDouble = Double

protocol _Pointer: Hashable, Strideable, CustomDebugStringConvertible {
    var _rawValue: Builtin.RawPointer { get }
    init(_rawValue: Builtin.RawPointer)
    /// The bytes that `advanced(by: 1)` moves.
    static var _stride: Int { get }
}

extension _Pointer {
    init(_ other: OpaquePointer) { self.init(_rawValue: other._rawValue) }

    init?(bitPattern: Int) {
        if bitPattern == 0 { return nil }
        self.init(_rawValue: Builtin.inttoptr_Word(bitPattern._word))
    }

    @_transparent func advanced(by n: Int) -> Self {
        Self(_rawValue: Builtin.gepRaw_Word(_rawValue, (n &* Self._stride)._word))
    }
    func distance(to end: Self) -> Int { (_address(end._rawValue) &- _address(_rawValue)) / Self._stride }
    func successor() -> Self { advanced(by: 1) }
    func predecessor() -> Self { advanced(by: -1) }
    func deallocate() { Builtin.deallocRaw(_rawValue, (-1 as Int)._word, (16 as Int)._word) }
    func hash(into hasher: inout Hasher) { hasher._mix(_address(_rawValue)) }

    var debugDescription: String {
        let hex: String = _integerText(_address(_rawValue), isNegative: false, radix: 16, uppercase: false)
        return "0x" + _zeros(16 - hex._length) + hex
    }

    static func == (lhs: Self, rhs: Self) -> Bool { _address(lhs._rawValue) == _address(rhs._rawValue) }
    static func < (lhs: Self, rhs: Self) -> Bool { _address(lhs._rawValue) < _address(rhs._rawValue) }
    @_transparent static func + (lhs: Self, rhs: Int) -> Self { lhs.advanced(by: rhs) }
    @_transparent static func - (lhs: Self, rhs: Int) -> Self { lhs.advanced(by: 0 &- rhs) }
    static func - (lhs: Self, rhs: Self) -> Int { rhs.distance(to: lhs) }
    static func += (lhs: inout Self, rhs: Int) { lhs = lhs.advanced(by: rhs) }
    static func -= (lhs: inout Self, rhs: Int) { lhs = lhs.advanced(by: 0 &- rhs) }
}

struct OpaquePointer: Equatable {
    var _rawValue: Builtin.RawPointer

    static func == (lhs: OpaquePointer, rhs: OpaquePointer) -> Bool {
        _address(lhs._rawValue) == _address(rhs._rawValue)
    }
}

extension OpaquePointer {
    init<P: _Pointer>(_ from: P) { self.init(_rawValue: from._rawValue) }
}

extension Int {
    init<P: _Pointer>(bitPattern pointer: P) { self = _address(pointer._rawValue) }
}

%for M in :UnsafePointer:UnsafeRawPointer Mutable:UnsafeMutablePointer:UnsafeMutableRawPointer
struct ${M.1}<Pointee>: _Pointer {
    typealias Stride = Int
    var _rawValue: Builtin.RawPointer
}

extension ${M.1} {
    @_transparent static var _stride: Int { MemoryLayout<Pointee>.stride }
    @_transparent func _slot(_ index: Int) -> Builtin.RawPointer {
        Builtin.gep_Word(_rawValue, index._word, Pointee.self)
    }
    init(_ other: UnsafeMutablePointer<Pointee>) { self.init(_rawValue: other._rawValue) }

    func withMemoryRebound<T, Result>(
        to type: T.Type, capacity: Int, _ body: (${M.1}<T>) throws -> Result
    ) rethrows -> Result {
        try body(${M.1}<T>(_rawValue: _rawValue))
    }
}

struct ${M.2}: _Pointer {
    typealias Stride = Int
    var _rawValue: Builtin.RawPointer
}

extension ${M.2} {
    @_transparent static var _stride: Int { 1 }
    init<P: _Pointer>(_ other: P) { self.init(_rawValue: other._rawValue) }
    func load<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T { Builtin.load(advanced(by: offset)._rawValue) }
    func loadUnaligned<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T {
        Builtin.load(advanced(by: offset)._rawValue)
    }
    func assumingMemoryBound<T>(to: T.Type) -> ${M.1}<T> { ${M.1}<T>(_rawValue: _rawValue) }

    @discardableResult
    func bindMemory<T>(to type: T.Type, capacity count: Int) -> ${M.1}<T> { ${M.1}<T>(_rawValue: _rawValue) }
}

func withUnsafe${M}Pointer<T, Result>(to value: inout T, _ body: (${M.1}<T>) throws -> Result) rethrows -> Result {
    try body(${M.1}<T>(_rawValue: Builtin.addressof(&value)))
}

%end
func withUnsafePointer<T, Result>(to value: T, _ body: (UnsafePointer<T>) throws -> Result) rethrows -> Result {
    var copy = value
    return try withUnsafePointer(to: &copy, body)
}

extension UnsafePointer {
    @_transparent var pointee: Pointee { Builtin.load(_rawValue) }
    @_transparent subscript(i: Int) -> Pointee { Builtin.load(_slot(i)) }
}

extension UnsafeMutablePointer {
    init(mutating other: UnsafePointer<Pointee>) { self.init(_rawValue: other._rawValue) }

    static func allocate(capacity count: Int) -> UnsafeMutablePointer<Pointee> {
        let bytes = UnsafeMutableRawPointer.allocate(byteCount: count * MemoryLayout<Pointee>.stride, alignment: 16)
        return UnsafeMutablePointer<Pointee>(_rawValue: bytes._rawValue)
    }

    var pointee: Pointee {
        @_transparent get { Builtin.load(_rawValue) }
        @_transparent nonmutating set { Builtin.assign(newValue, _rawValue) }
        @_transparent nonmutating _modify { Builtin.yieldAt(_rawValue, Pointee.self) }
    }

    subscript(i: Int) -> Pointee {
        @_transparent get { Builtin.load(_slot(i)) }
        @_transparent nonmutating set { Builtin.assign(newValue, _slot(i)) }
        @_transparent nonmutating _modify { Builtin.yieldAt(_slot(i), Pointee.self) }
    }

    func initialize(to value: __owned Pointee) { Builtin.initialize(value, _rawValue) }
    func move() -> Pointee { Builtin.take(_rawValue) }

    func initialize(repeating repeatedValue: Pointee, count: Int) {
        for index in 0..<count { Builtin.initialize(repeatedValue, _slot(index)) }
    }

    func update(repeating repeatedValue: Pointee, count: Int) {
        for index in 0..<count { self[index] = repeatedValue }
    }

    func initialize(from source: UnsafePointer<Pointee>, count: Int) {
        Builtin.copyArray(Pointee.self, _rawValue, source._rawValue, count._word)
    }

    /// The two regions may overlap.
    func update(from source: UnsafePointer<Pointee>, count: Int) {
        for step in 0..<count {
            let index: Int = _index(step, of: count, from: source._rawValue)
            self[index] = source[index]
        }
    }

    func moveInitialize(from source: UnsafeMutablePointer<Pointee>, count: Int) {
        for step in 0..<count {
            let index: Int = _index(step, of: count, from: source._rawValue)
            advanced(by: index).initialize(to: source.advanced(by: index).move())
        }
    }

    /// Counts in the direction that reads each overlapping element before it is written.
    func _index(_ step: Int, of count: Int, from source: Builtin.RawPointer) -> Int {
        _address(_rawValue) < _address(source) ? step : count - 1 - step
    }

    @discardableResult
    func deinitialize(count: Int) -> UnsafeMutableRawPointer {
        Builtin.destroyArray(Pointee.self, _rawValue, count._word)
        return UnsafeMutableRawPointer(_rawValue: _rawValue)
    }
}

extension UnsafeMutableRawPointer {
    init(mutating other: UnsafeRawPointer) { self.init(_rawValue: other._rawValue) }

    static func allocate(byteCount: Int, alignment: Int) -> UnsafeMutableRawPointer {
        Builtin.condfail_message((byteCount < 0)._value, "Can't allocate a negative number of bytes")
        return UnsafeMutableRawPointer(_rawValue: Builtin.allocRaw(byteCount._word, alignment._word))
    }

    func storeBytes<T>(of value: T, toByteOffset offset: Int = 0, as type: T.Type) {
        Builtin.initialize(value, advanced(by: offset)._rawValue)
    }

    func copyMemory(from source: UnsafeRawPointer, byteCount: Int) {
        assumingMemoryBound(to: UInt8.self).update(from: source.assumingMemoryBound(to: UInt8.self), count: byteCount)
    }

    @discardableResult
    func initializeMemory<T>(as type: T.Type, repeating repeatedValue: T, count: Int) -> UnsafeMutablePointer<T> {
        let typed: UnsafeMutablePointer<T> = assumingMemoryBound(to: T.self)
        typed.initialize(repeating: repeatedValue, count: count)
        return typed
    }
}

extension String {
%for Byte in CChar UInt8
    init(cString: UnsafePointer<${Byte}>) {
        self = String(_copying: cString._rawValue, length: _strlen(cString._rawValue))._repaired
    }
%end

    func withCString<Result>(_ body: (UnsafePointer<CChar>) throws -> Result) rethrows -> Result {
        let terminated: String = _terminated
        defer { Builtin.fixLifetime(terminated._owner) }
        return try body(UnsafePointer<CChar>(_rawValue: terminated._start))
    }
}
