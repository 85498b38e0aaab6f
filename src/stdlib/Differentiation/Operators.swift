// The differential operators.

%for N in arities
func valueWithPullback<${N.generics}, R: Differentiable>(
    at ${N.params}, of f: @differentiable(reverse) (${N.types}) -> R
) -> (value: R, pullback: (R.TangentVector) -> (${N.tangents})) {
    let result = Builtin.applyDerivative_vjp${N.suffix}(f, ${N.args})
    return (value: result.0, pullback: result.1)
}

func pullback<${N.generics}, R: Differentiable>(
    at ${N.params}, of f: @differentiable(reverse) (${N.types}) -> R
) -> (R.TangentVector) -> (${N.tangents}) {
    Builtin.applyDerivative_vjp${N.suffix}(f, ${N.args}).1
}

func valueWithGradient<${N.generics}, R: FloatingPoint & Differentiable>(
    at ${N.params}, of f: @differentiable(reverse) (${N.types}) -> R
) -> (value: R, gradient: (${N.tangents})) where R.TangentVector == R {
    let result = Builtin.applyDerivative_vjp${N.suffix}(f, ${N.args})
    return (value: result.0, gradient: result.1(R(1 as Int)))
}

func gradient<${N.generics}, R: FloatingPoint & Differentiable>(
    at ${N.params}, of f: @differentiable(reverse) (${N.types}) -> R
) -> (${N.tangents}) where R.TangentVector == R {
    Builtin.applyDerivative_vjp${N.suffix}(f, ${N.args}).1(R(1 as Int))
}

func valueWithGradient<${N.generics}, R: FloatingPoint & Differentiable>(
    of f: @escaping @differentiable(reverse) (${N.types}) -> R
) -> (${N.types}) -> (value: R, gradient: (${N.tangents})) where R.TangentVector == R {
    { ${N.args} in valueWithGradient(at: ${N.args}, of: f) }
}

func gradient<${N.generics}, R: FloatingPoint & Differentiable>(
    of f: @escaping @differentiable(reverse) (${N.types}) -> R
) -> (${N.types}) -> (${N.tangents}) where R.TangentVector == R {
    { ${N.args} in gradient(at: ${N.args}, of: f) }
}

func valueWithDifferential<${N.generics}, R: Differentiable>(
    at ${N.params}, of f: @differentiable(reverse) (${N.types}) -> R
) -> (value: R, differential: (${N.tangents}) -> R.TangentVector) {
    let result = Builtin.applyDerivative_jvp${N.suffix}(f, ${N.args})
    return (value: result.0, differential: result.1)
}

func differential<${N.generics}, R: Differentiable>(
    at ${N.params}, of f: @differentiable(reverse) (${N.types}) -> R
) -> (${N.tangents}) -> R.TangentVector {
    Builtin.applyDerivative_jvp${N.suffix}(f, ${N.args}).1
}

func valueWithDerivative<${N.generics}, R: Differentiable>(
    at ${N.params}, of f: @differentiable(reverse) (${N.types}) -> R
) -> (value: R, derivative: R.TangentVector) where ${N.scalars} {
    let result = Builtin.applyDerivative_jvp${N.suffix}(f, ${N.args})
    return (value: result.0, derivative: result.1(${N.ones}))
}

func derivative<${N.generics}, R: Differentiable>(
    at ${N.params}, of f: @differentiable(reverse) (${N.types}) -> R
) -> R.TangentVector where ${N.scalars} {
    valueWithDerivative(at: ${N.args}, of: f).derivative
}

func valueWithDerivative<${N.generics}, R: Differentiable>(
    of f: @escaping @differentiable(reverse) (${N.types}) -> R
) -> (${N.types}) -> (value: R, derivative: R.TangentVector) where ${N.scalars} {
    { ${N.args} in valueWithDerivative(at: ${N.args}, of: f) }
}

func derivative<${N.generics}, R: Differentiable>(
    of f: @escaping @differentiable(reverse) (${N.types}) -> R
) -> (${N.types}) -> R.TangentVector where ${N.scalars} {
    { ${N.args} in derivative(at: ${N.args}, of: f) }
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
