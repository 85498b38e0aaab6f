// Differentiable types and their tangents.

protocol Differentiable {
    associatedtype TangentVector: Differentiable & AdditiveArithmetic where TangentVector.TangentVector == TangentVector
    mutating func move(by offset: TangentVector)
}

extension Differentiable where TangentVector == Self {
    mutating func move(by offset: TangentVector) { self += offset }
}

extension Differentiable {
    @available(*, deprecated, renamed: "move(by:)")
    mutating func move(along direction: TangentVector) { move(by: direction) }
}

/// Returns its argument, as a constant to any derivative.
@inline(never) @_semantics("autodiff.nonvarying")
func withoutDerivative<T>(at x: T) -> T { x }

@_semantics("autodiff.nonvarying")
func withoutDerivative<T, R>(at x: T, in body: (T) -> R) -> R { body(x) }

%for F in floats
extension ${F}: Differentiable {
    typealias TangentVector = ${F}
    @_transparent mutating func move(by offset: ${F}) { self += offset }
}

%end
%for V in 2 3 4 8 16 32 64
extension SIMD${V}: AdditiveArithmetic where Scalar: FloatingPoint {
    static var zero: SIMD${V}<Scalar> { SIMD${V}<Scalar>(_all: Scalar.zero) }
%for op in + -
    static func ${op} (a: SIMD${V}<Scalar>, b: SIMD${V}<Scalar>) -> SIMD${V}<Scalar> {
        a._combined(b, { (x: Scalar, y: Scalar) -> Scalar in x ${op} y })
    }
    static func ${op}= (a: inout SIMD${V}<Scalar>, b: SIMD${V}<Scalar>) { a = a ${op} b }
%end
}

extension SIMD${V}: Differentiable
where Scalar: Differentiable & BinaryFloatingPoint, Scalar.TangentVector: BinaryFloatingPoint {
    typealias TangentVector = SIMD${V}<Scalar>
}

%end
// MARK: Optional

extension Optional: Differentiable where Wrapped: Differentiable {
    /// Nil is zero.
    struct TangentVector: Differentiable, AdditiveArithmetic, CustomStringConvertible {
        typealias TangentVector = Optional<Wrapped>.TangentVector
        var value: Wrapped.TangentVector?

        init(_ value: Wrapped.TangentVector?) { self.value = value }

        static var zero: Self { Self(Wrapped.TangentVector.zero) }
        static func == (lhs: Self, rhs: Self) -> Bool { lhs.value == rhs.value }

        static func + (lhs: Self, rhs: Self) -> Self {
            guard let left = lhs.value else { return rhs }
            guard let right = rhs.value else { return lhs }
            return Self(left + right)
        }

        static func - (lhs: Self, rhs: Self) -> Self {
            guard let right = rhs.value else { return lhs }
            return Self((lhs.value ?? Wrapped.TangentVector.zero) - right)
        }

        mutating func move(by offset: Self) { self = self + offset }

        var description: String {
            guard let tangent = value else { return "\"nil\"" }
            return _debugDescribe(tangent)
        }
    }

    mutating func move(by offset: TangentVector) {
        guard var moved = self, let step = offset.value else { return }
        moved.move(by: step)
        self = .some(moved)
    }
}

// MARK: Array

extension Array where Element: Differentiable {
    /// An array as a vector. The empty one is zero, whatever the length of the other operand.
    struct DifferentiableView {
        var base: [Element]

        init(_ base: [Element]) { self.base = base }
    }
}

extension Array: Differentiable where Element: Differentiable {
    typealias TangentVector = Array<Element.TangentVector>.DifferentiableView

    mutating func move(by offset: Array<Element.TangentVector>.DifferentiableView) {
        if offset.base.isEmpty { return }
        Builtin.condfail_message((count != offset.base.count)._value, "Count mismatch between an array and its offset")
        for index in 0..<count { self[index].move(by: offset.base[index]) }
    }

    func differentiableMap<Result: Differentiable>(_ body: @differentiable(reverse) (Element) -> Result) -> [Result] {
        var results = Array<Result>()
        results.reserveCapacity(count)
        for index in 0..<count { results.append(body(self[index])) }
        return results
    }

    func differentiableReduce<Result: Differentiable>(
        _ initialResult: Result, _ nextPartialResult: @differentiable(reverse) (Result, Element) -> Result
    ) -> Result {
        var result = initialResult
        for index in 0..<count { result = nextPartialResult(result, self[index]) }
        return result
    }
}

extension Array.DifferentiableView: Differentiable where Element: Differentiable {
    typealias TangentVector = Array<Element.TangentVector>.DifferentiableView

    mutating func move(by offset: Array<Element.TangentVector>.DifferentiableView) {
        if base.isEmpty, let same = offset as? Array<Element>.DifferentiableView {
            self = same
        } else {
            base.move(by: offset)
        }
    }
}

extension Array.DifferentiableView: ExpressibleByArrayLiteral, CustomStringConvertible where Element: Differentiable {
    typealias ArrayLiteralElement = Element

    init(arrayLiteral elements: Element...) { self.init(elements) }
    var description: String { base.description }
}

extension Array.DifferentiableView: Equatable where Element: Differentiable & Equatable {
    static func == (lhs: Array<Element>.DifferentiableView, rhs: Array<Element>.DifferentiableView) -> Bool {
        lhs.base == rhs.base
    }
}

extension Array.DifferentiableView: AdditiveArithmetic where Element: AdditiveArithmetic & Differentiable {
    static var zero: Array<Element>.DifferentiableView { Array<Element>.DifferentiableView(Array<Element>()) }

%for op in + -
    static func ${op}= (lhs: inout Array<Element>.DifferentiableView, rhs: Array<Element>.DifferentiableView) {
        let count: Int = rhs.base.count
        if count == 0 { return }
        if lhs.base.isEmpty {
%if ${op} == +
            lhs = rhs
            return
%else
            lhs.base = Array<Element>(repeating: Element.zero, count: count)
%end
        }
        Builtin.condfail_message((lhs.base.count != count)._value, "Count mismatch between array tangents")
        for index in 0..<count { lhs.base[index] ${op}= rhs.base[index] }
    }

    static func ${op} (
        lhs: Array<Element>.DifferentiableView, rhs: Array<Element>.DifferentiableView
    ) -> Array<Element>.DifferentiableView {
        var result = lhs
        result ${op}= rhs
        return result
    }

%end
    subscript(index: Int) -> Element { index < base.count ? base[index] : Element.zero }
}
