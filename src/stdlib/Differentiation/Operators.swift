// The differential operators.

%for N in 1: 2:_arity2 3:_arity3
%if ${N} == 1
%let generics = T: Differentiable
%let params = x: T
%let types = T
%let args = x
%let tangents = T.TangentVector
%let scalars = T: FloatingPoint, T.TangentVector == T
%let ones = T(1 as Int)
%end
%if ${N} == 2
%let generics = T: Differentiable, U: Differentiable
%let params = x: T, _ y: U
%let types = T, U
%let args = x, y
%let tangents = T.TangentVector, U.TangentVector
%let scalars = T: FloatingPoint, T.TangentVector == T, U: FloatingPoint, U.TangentVector == U
%let ones = T(1 as Int), U(1 as Int)
%end
%if ${N} == 3
%let generics = T: Differentiable, U: Differentiable, V: Differentiable
%let params = x: T, _ y: U, _ z: V
%let types = T, U, V
%let args = x, y, z
%let tangents = T.TangentVector, U.TangentVector, V.TangentVector
%let scalars = T: FloatingPoint, T.TangentVector == T, U: FloatingPoint, U.TangentVector == U, V: FloatingPoint, V.TangentVector == V
%let ones = T(1 as Int), U(1 as Int), V(1 as Int)
%end
func valueWithPullback<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R
) -> (value: R, pullback: (R.TangentVector) -> (${tangents})) {
    let result = Builtin.applyDerivative_vjp${N.1}(f, ${args})
    return (value: result.0, pullback: result.1)
}

func pullback<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R
) -> (R.TangentVector) -> (${tangents}) {
    Builtin.applyDerivative_vjp${N.1}(f, ${args}).1
}

func valueWithGradient<${generics}, R: FloatingPoint & Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R
) -> (value: R, gradient: (${tangents})) where R.TangentVector == R {
    let result = Builtin.applyDerivative_vjp${N.1}(f, ${args})
    return (value: result.0, gradient: result.1(R(1 as Int)))
}

func gradient<${generics}, R: FloatingPoint & Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R
) -> (${tangents}) where R.TangentVector == R {
    Builtin.applyDerivative_vjp${N.1}(f, ${args}).1(R(1 as Int))
}

func valueWithGradient<${generics}, R: FloatingPoint & Differentiable>(
    of f: @escaping @differentiable(reverse) (${types}) -> R
) -> (${types}) -> (value: R, gradient: (${tangents})) where R.TangentVector == R {
    { ${args} in valueWithGradient(at: ${args}, of: f) }
}

func gradient<${generics}, R: FloatingPoint & Differentiable>(
    of f: @escaping @differentiable(reverse) (${types}) -> R
) -> (${types}) -> (${tangents}) where R.TangentVector == R {
    { ${args} in gradient(at: ${args}, of: f) }
}

func valueWithDifferential<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R
) -> (value: R, differential: (${tangents}) -> R.TangentVector) {
    let result = Builtin.applyDerivative_jvp${N.1}(f, ${args})
    return (value: result.0, differential: result.1)
}

func differential<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R
) -> (${tangents}) -> R.TangentVector {
    Builtin.applyDerivative_jvp${N.1}(f, ${args}).1
}

func valueWithDerivative<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R
) -> (value: R, derivative: R.TangentVector) where ${scalars} {
    let result = Builtin.applyDerivative_jvp${N.1}(f, ${args})
    return (value: result.0, derivative: result.1(${ones}))
}

func derivative<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R
) -> R.TangentVector where ${scalars} {
    valueWithDerivative(at: ${args}, of: f).derivative
}

func valueWithDerivative<${generics}, R: Differentiable>(
    of f: @escaping @differentiable(reverse) (${types}) -> R
) -> (${types}) -> (value: R, derivative: R.TangentVector) where ${scalars} {
    { ${args} in valueWithDerivative(at: ${args}, of: f) }
}

func derivative<${generics}, R: Differentiable>(
    of f: @escaping @differentiable(reverse) (${types}) -> R
) -> (${types}) -> R.TangentVector where ${scalars} {
    { ${args} in derivative(at: ${args}, of: f) }
}

%end
func transpose<T: Differentiable, R: Differentiable>(
    of body: @escaping @differentiable(_linear) (T) -> R
) -> (R) -> T where T == T.TangentVector, R == R.TangentVector {
    { (v: R) -> T in Builtin.applyTranspose(body, v) }
}

// MARK: Functions that change their argument

func _applied<T: Differentiable>(_ f: @differentiable(reverse) (inout T) -> Void, to x: T) -> T {
    var changed = x
    f(&changed)
    return changed
}

%for op in Pullback:pullback Differential:differential
/// The value is what `f` makes of `x`, and the ${op.1} updates a tangent in place.
@_disfavoredOverload
func valueWith${op}<T: Differentiable>(
    at x: T, of f: @escaping @differentiable(reverse) (inout T) -> Void
) -> (value: T, ${op.1}: (inout T.TangentVector) -> Void) {
    let result = valueWith${op}(at: x, of: { (start: T) -> T in _applied(f, to: start) })
    let linearMap: (T.TangentVector) -> T.TangentVector = result.${op.1}
    return (value: result.value, ${op.1}: { (tangent: inout T.TangentVector) -> Void in tangent = linearMap(tangent) })
}

@_disfavoredOverload
func ${op.1}<T: Differentiable>(
    at x: T, of f: @escaping @differentiable(reverse) (inout T) -> Void
) -> (inout T.TangentVector) -> Void {
    valueWith${op}(at: x, of: f).${op.1}
}

%end
// MARK: Arrays of scalars

/// The tangent's elements, with zeros for the empty one.
func _elements<T: Differentiable & FloatingPoint>(of tangent: Array<T>.DifferentiableView, count: Int) -> [T] {
    tangent.base.isEmpty ? Array<T>(repeating: T.zero, count: count) : tangent.base
}

/// Row `i` is the gradient of element `i` of the result.
func jacobian<T: Differentiable & FloatingPoint>(at x: [T], of f: @differentiable(reverse) ([T]) -> [T]) -> [[T]]
where T.TangentVector == T {
    let result = valueWithPullback(at: x, of: f)
    var seed = Array<T>(repeating: T.zero, count: result.value.count)
    var rows = Array<[T]>()
    for row in 0..<seed.count {
        seed[row] = T(1 as Int)
        rows.append(_elements(of: result.pullback(Array<T>.DifferentiableView(seed)), count: x.count))
        seed[row] = T.zero
    }
    return rows
}

func hessian<T: Differentiable & FloatingPoint>(at x: [T], of f: @escaping @differentiable(reverse) ([T]) -> T) -> [[T]]
where T.TangentVector == T {
    jacobian(at: x, of: { (point: [T]) -> [T] in _elements(of: gradient(at: point, of: f), count: point.count) })
}

/// The Hessian of `f` at `x` times `vector`, without forming the Hessian.
func hessianVectorProduct<T: Differentiable & FloatingPoint>(
    at x: [T], along vector: [T], of f: @escaping @differentiable(reverse) ([T]) -> T
) -> [T] where T.TangentVector == T {
    let change = differential(at: x, of: { (point: [T]) -> Array<T>.DifferentiableView in gradient(at: point, of: f) })
    return _elements(of: change(Array<T>.DifferentiableView(vector)), count: x.count)
}
