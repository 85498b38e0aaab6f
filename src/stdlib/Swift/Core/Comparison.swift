// Equality, order and hashing.

protocol Equatable {
    static func == (lhs: Self, rhs: Self) -> Bool
}

extension Equatable {
    @_transparent static func != (lhs: Self, rhs: Self) -> Bool { !(lhs == rhs) }
}

@_transparent func ~= <T: Equatable>(pattern: T, value: T) -> Bool { pattern == value }

protocol Comparable: Equatable {
    static func < (lhs: Self, rhs: Self) -> Bool
    static func <= (lhs: Self, rhs: Self) -> Bool
    static func >= (lhs: Self, rhs: Self) -> Bool
    static func > (lhs: Self, rhs: Self) -> Bool
}

extension Comparable {
    static func <= (lhs: Self, rhs: Self) -> Bool { !(rhs < lhs) }
    static func >= (lhs: Self, rhs: Self) -> Bool { !(lhs < rhs) }
    static func > (lhs: Self, rhs: Self) -> Bool { rhs < lhs }
}

// Of equal values, `min` gives the first and `max` the last.
func min<T: Comparable>(_ x: T, _ y: T) -> T { y < x ? y : x }
func max<T: Comparable>(_ x: T, _ y: T) -> T { y >= x ? y : x }

%for f in min max
func ${f}<T: Comparable>(_ x: T, _ y: T, _ z: T, _ rest: T...) -> T {
    var best: T = ${f}(${f}(x, y), z)
    for value in rest { best = ${f}(best, value) }
    return best
}

%end
// MARK: Tuples

func == <A: Equatable, B: Equatable>(lhs: (A, B), rhs: (A, B)) -> Bool { lhs.0 == rhs.0 && lhs.1 == rhs.1 }
func != <A: Equatable, B: Equatable>(lhs: (A, B), rhs: (A, B)) -> Bool { !(lhs == rhs) }

func == <A: Equatable, B: Equatable, C: Equatable>(lhs: (A, B, C), rhs: (A, B, C)) -> Bool {
    lhs.0 == rhs.0 && lhs.1 == rhs.1 && lhs.2 == rhs.2
}
func != <A: Equatable, B: Equatable, C: Equatable>(lhs: (A, B, C), rhs: (A, B, C)) -> Bool { !(lhs == rhs) }

func == <A: Equatable, B: Equatable, C: Equatable, D: Equatable>(lhs: (A, B, C, D), rhs: (A, B, C, D)) -> Bool {
    lhs.0 == rhs.0 && lhs.1 == rhs.1 && lhs.2 == rhs.2 && lhs.3 == rhs.3
}
func != <A: Equatable, B: Equatable, C: Equatable, D: Equatable>(lhs: (A, B, C, D), rhs: (A, B, C, D)) -> Bool {
    !(lhs == rhs)
}

%for op in ==:&& !=:||
func ${op} <A: Equatable, B: Equatable, C: Equatable, D: Equatable, E: Equatable>(
    lhs: (A, B, C, D, E), rhs: (A, B, C, D, E)
) -> Bool {
    (lhs.0, lhs.1) ${op} (rhs.0, rhs.1) ${op.1} (lhs.2, lhs.3, lhs.4) ${op} (rhs.2, rhs.3, rhs.4)
}
func ${op} <A: Equatable, B: Equatable, C: Equatable, D: Equatable, E: Equatable, F: Equatable>(
    lhs: (A, B, C, D, E, F), rhs: (A, B, C, D, E, F)
) -> Bool {
    (lhs.0, lhs.1, lhs.2) ${op} (rhs.0, rhs.1, rhs.2) ${op.1} (lhs.3, lhs.4, lhs.5) ${op} (rhs.3, rhs.4, rhs.5)
}

%end
%for op in < <= > >=
func ${op} <A: Comparable, B: Comparable>(lhs: (A, B), rhs: (A, B)) -> Bool {
    lhs.0 == rhs.0 ? lhs.1 ${op} rhs.1 : lhs.0 ${op} rhs.0
}
func ${op} <A: Comparable, B: Comparable, C: Comparable>(lhs: (A, B, C), rhs: (A, B, C)) -> Bool {
    lhs.0 == rhs.0 ? (lhs.1, lhs.2) ${op} (rhs.1, rhs.2) : lhs.0 ${op} rhs.0
}
func ${op} <A: Comparable, B: Comparable, C: Comparable, D: Comparable>(lhs: (A, B, C, D), rhs: (A, B, C, D)) -> Bool {
    lhs.0 == rhs.0 ? (lhs.1, lhs.2, lhs.3) ${op} (rhs.1, rhs.2, rhs.3) : lhs.0 ${op} rhs.0
}

%end
// MARK: Hashing

protocol Hashable: Equatable {
    var hashValue: Int { get }
    func hash(into hasher: inout Hasher)
}

extension Hashable {
    var hashValue: Int { _hashValue(for: self) }
}

func _hashValue<H: Hashable>(for value: H) -> Int {
    var hasher = Hasher()
    value.hash(into: &hasher)
    return hasher.finalize()
}

/// A multiplicative hash with a fixed seed, so that every run of a program is the same.
struct Hasher {
    var _state: UInt64

    init() { _state = 0x2545_F491_4F6C_DD1D }

    mutating func combine<H: Hashable>(_ value: H) { value.hash(into: &self) }

    mutating func _mix(_ word: Int) {
        let product: UInt64 = (_state ^ UInt64(_bits: word)) &* 0x9E37_79B9_7F4A_7C15
        _state = product ^ (product &>> 32)
    }

    __consuming func finalize() -> Int {
        let product: UInt64 = _state &* 0xD6E8_FEB8_6659_FD93
        return (product ^ (product &>> 32))._bits
    }
}

struct AnyHashable: Hashable, CustomStringConvertible, CustomDebugStringConvertible {
    let base: Any
    /// What is compared and hashed: `base`, or for a number the same value in one type, as `1` equals `1.0` here.
    let _key: Any
    let _hash: Int
    let _equals: (Any) -> Bool

    @_semantics("cast.hashable")
    init<H: Hashable>(_ base: H) {
        if let number = base as? any _Number { self = number._erased } else { self.init(base, _key: base) }
    }

    init<Key: Hashable>(_ base: Any, _key key: Key) {
        (self.base, _key) = (base, key)
        _hash = _hashValue(for: key)
        _equals = { (other: Any) -> Bool in
            guard let same = other as? Key else { return false }
            return same == key
        }
    }

    static func == (lhs: AnyHashable, rhs: AnyHashable) -> Bool { lhs._equals(rhs._key) }
    func hash(into hasher: inout Hasher) { hasher._mix(_hash) }
    var description: String { String(describing: base) }
    var debugDescription: String { "AnyHashable(" + String(reflecting: base) + ")" }
}

protocol _Number {
    var _erased: AnyHashable { get }
}

%for T in integers
extension ${T}: _Number {
    var _erased: AnyHashable {
        self < 0 ? AnyHashable(self, _key: Int(self)) : AnyHashable(self, _key: UInt(self))
    }
}
%end

%for F in floats
extension ${F}: _Number {
    var _erased: AnyHashable {
        if let whole = UInt(exactly: self) { return AnyHashable(self, _key: whole) }
        if let whole = Int(exactly: self) { return AnyHashable(self, _key: whole) }
        return AnyHashable(self, _key: Double(self))
    }
}
%end

/// swiftc's SIL calls this.
func _convertToAnyHashable<H: Hashable>(_ value: H) -> AnyHashable { AnyHashable(value) }
