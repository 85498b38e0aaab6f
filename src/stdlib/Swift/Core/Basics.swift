// The types and protocols that the language itself relies on, and functions over any value.

typealias Void = ()
typealias AnyClass = AnyObject.Type

enum Never {}

extension Never: Error, Hashable, Comparable {
    static func == (lhs: Never, rhs: Never) -> Bool { true }
    static func < (lhs: Never, rhs: Never) -> Bool { false }
    func hash(into hasher: inout Hasher) {}
}

@_marker protocol Sendable {}
@_marker protocol BitwiseCopyable {}

protocol Error {}

protocol CaseIterable {
    associatedtype AllCases: Collection = [Self] where AllCases.Element == Self
    static var allCases: AllCases { get }
}

protocol Identifiable<ID> {
    associatedtype ID: Hashable
    var id: ID { get }
}

extension Identifiable where Self: AnyObject {
    var id: ObjectIdentifier { ObjectIdentifier(self) }
}

protocol RawRepresentable<RawValue> {
    associatedtype RawValue
    init?(rawValue: RawValue)
    var rawValue: RawValue { get }
}

@_disfavoredOverload
func == <T: RawRepresentable>(lhs: T, rhs: T) -> Bool where T.RawValue: Equatable { lhs.rawValue == rhs.rawValue }

@_disfavoredOverload
func != <T: RawRepresentable>(lhs: T, rhs: T) -> Bool where T.RawValue: Equatable { lhs.rawValue != rhs.rawValue }

extension RawRepresentable where RawValue: Hashable, Self: Hashable {
    var hashValue: Int { _hashValue(for: self) }
    func hash(into hasher: inout Hasher) { hasher.combine(rawValue) }
}

enum MemoryLayout<T> {
    @_transparent static var size: Int { Int(_word: Builtin.sizeof(T.self)) }
    @_transparent static var stride: Int { Int(_word: Builtin.strideof(T.self)) }
    @_transparent static var alignment: Int { Int(_word: Builtin.alignof(T.self)) }
    static func size(ofValue value: T) -> Int { Int(_word: Builtin.sizeof(T.self)) }
    static func stride(ofValue value: T) -> Int { Int(_word: Builtin.strideof(T.self)) }
    static func alignment(ofValue value: T) -> Int { Int(_word: Builtin.alignof(T.self)) }
}

func swap<T>(_ a: inout T, _ b: inout T) {
    let first = a
    a = b
    b = first
}

func exchange<T>(_ item: inout T, with newValue: __owned T) -> T {
    defer { item = newValue }
    return item
}

@_transparent func _isPOD<T>(_ type: T.Type) -> Bool { Bool(_value: Builtin.ispod(T.self)) }

func unsafeBitCast<T, U>(_ x: T, to type: U.Type) -> U {
    let differ = MemoryLayout<T>.size != MemoryLayout<U>.size
    Builtin.condfail_message(differ._value, "Can't unsafeBitCast between types of different sizes")
    return Builtin.reinterpretCast(x)
}

func unsafeDowncast<T: AnyObject>(_ x: AnyObject, to type: T.Type) -> T { x as! T }

@_transparent func _fastPath(_ x: Bool) -> Bool { x }
@_transparent func _slowPath(_ x: Bool) -> Bool { x }
@_transparent func _fixLifetime<T>(_ x: T) { Builtin.fixLifetime(x) }

func withExtendedLifetime<T, Result>(_ x: T, _ body: () throws -> Result) rethrows -> Result {
    defer { Builtin.fixLifetime(x) }
    return try body()
}

func withExtendedLifetime<T, Result>(_ x: T, _ body: (T) throws -> Result) rethrows -> Result {
    defer { Builtin.fixLifetime(x) }
    return try body(x)
}

// MARK: Identity

func isKnownUniquelyReferenced<T: AnyObject>(_ object: inout T) -> Bool { Bool(_value: Builtin.isUnique(&object)) }
func isKnownUniquelyReferenced<T: AnyObject>(_ object: inout T?) -> Bool { Bool(_value: Builtin.isUnique(&object)) }

/// The word that stands for a class reference or a metatype, or 0 for nil.
@_transparent func _identity<T>(of reference: T) -> Int { Builtin.reinterpretCast(reference) }

func === (lhs: AnyObject?, rhs: AnyObject?) -> Bool {
    guard let left = lhs else { return rhs._isNil }
    guard let right = rhs else { return false }
    return _identity(of: left) == _identity(of: right)
}

func !== (lhs: AnyObject?, rhs: AnyObject?) -> Bool { !(lhs === rhs) }

@_disfavoredOverload
func == (lhs: Any.Type?, rhs: Any.Type?) -> Bool {
    guard let left = lhs else { return rhs._isNil }
    guard let right = rhs else { return false }
    return _identity(of: left) == _identity(of: right)
}

@_disfavoredOverload
func != (lhs: Any.Type?, rhs: Any.Type?) -> Bool { !(lhs == rhs) }

struct ObjectIdentifier: Hashable, Comparable {
    var _address: Int

    init(_ x: AnyObject) { _address = _identity(of: x) }
    init(_ x: Any.Type) { _address = _identity(of: x) }

    static func == (lhs: ObjectIdentifier, rhs: ObjectIdentifier) -> Bool { lhs._address == rhs._address }
    static func < (lhs: ObjectIdentifier, rhs: ObjectIdentifier) -> Bool { lhs._address < rhs._address }
    func hash(into hasher: inout Hasher) { hasher._mix(_address) }
}
