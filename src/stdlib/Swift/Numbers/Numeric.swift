// The protocols that integers and floating-point numbers share.

protocol AdditiveArithmetic: Equatable {
    static var zero: Self { get }
    static func + (lhs: Self, rhs: Self) -> Self
    static func += (lhs: inout Self, rhs: Self)
    static func - (lhs: Self, rhs: Self) -> Self
    static func -= (lhs: inout Self, rhs: Self)
}

extension AdditiveArithmetic {
    static func += (lhs: inout Self, rhs: Self) { lhs = lhs + rhs }
    static func -= (lhs: inout Self, rhs: Self) { lhs = lhs - rhs }
    @_transparent static prefix func + (x: Self) -> Self { x }
}

extension AdditiveArithmetic where Self: ExpressibleByIntegerLiteral {
    static var zero: Self { 0 }
}

protocol Numeric: AdditiveArithmetic, ExpressibleByIntegerLiteral {
    associatedtype Magnitude: Comparable, Numeric
    init?<T: BinaryInteger>(exactly source: T)
    var magnitude: Magnitude { get }
    static func * (lhs: Self, rhs: Self) -> Self
    static func *= (lhs: inout Self, rhs: Self)
}

protocol SignedNumeric: Numeric {
    static prefix func - (operand: Self) -> Self
    mutating func negate()
}

extension SignedNumeric {
    static prefix func - (operand: Self) -> Self {
        var result = operand
        result.negate()
        return result
    }

    mutating func negate() { self = Self.zero - self }
}

func abs<T: SignedNumeric & Comparable>(_ x: T) -> T {
    // Adding zero turns -0.0 into 0.0.
    x < T.zero ? -x : x + T.zero
}

@_transparent func numericCast<T: BinaryInteger, U: BinaryInteger>(_ x: T) -> U { U(x) }

protocol Strideable<Stride>: Comparable {
    associatedtype Stride: SignedNumeric, Comparable
    func distance(to other: Self) -> Stride
    func advanced(by n: Stride) -> Self

    /// Moves from one element of a stride to the one at `index`. Returns false if the type has no such value.
    mutating func _step(to index: Int, from start: Self, by stride: Stride) -> Bool
}

extension Strideable {
    @_disfavoredOverload static func < (x: Self, y: Self) -> Bool { x.distance(to: y) > Stride.zero }
    @_disfavoredOverload static func == (x: Self, y: Self) -> Bool { x.distance(to: y) == Stride.zero }

    mutating func _step(to index: Int, from start: Self, by stride: Stride) -> Bool {
        self = advanced(by: stride)
        return true
    }
}
