// The differential operators. With `checks`, they go through Checks.swift, and take the place of their call.

%let checks = no
%if ${checks} == yes
%let apply = _checked
%let site = , file: StaticString = #filePath, line: Int = #line, column: Int = #column
%let here = , file: file, line: line, column: column
%else
%let apply = Builtin.applyDerivative
%let site = 
%let here = 
%end
%for N in 1: 2:_arity2 3:_arity3
%if ${N} == 1
%let generics = T: Differentiable
%let params = x: T
%let types = T
%let args = x
%let tangents = T.TangentVector
%let scalars = T: FloatingPoint, T.TangentVector == T
%let ones = T(1 as Int)
%let seeds = _ dx: T.TangentVector
%let along = dx
%end
%if ${N} == 2
%let generics = T: Differentiable, U: Differentiable
%let params = x: T, _ y: U
%let types = T, U
%let args = x, y
%let tangents = T.TangentVector, U.TangentVector
%let scalars = T: FloatingPoint, T.TangentVector == T, U: FloatingPoint, U.TangentVector == U
%let ones = T(1 as Int), U(1 as Int)
%let seeds = _ dx: T.TangentVector, _ dy: U.TangentVector
%let along = dx, dy
%end
%if ${N} == 3
%let generics = T: Differentiable, U: Differentiable, V: Differentiable
%let params = x: T, _ y: U, _ z: V
%let types = T, U, V
%let args = x, y, z
%let tangents = T.TangentVector, U.TangentVector, V.TangentVector
%let scalars = T: FloatingPoint, T.TangentVector == T, U: FloatingPoint, U.TangentVector == U, V: FloatingPoint, V.TangentVector == V
%let ones = T(1 as Int), U(1 as Int), V(1 as Int)
%let seeds = _ dx: T.TangentVector, _ dy: U.TangentVector, _ dz: V.TangentVector
%let along = dx, dy, dz
%end
func valueWithPullback<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R${site}
) -> (value: R, pullback: (R.TangentVector) -> (${tangents})) {
    let result = ${apply}_vjp${N.1}(f, ${args}${here})
    return (value: result.0, pullback: result.1)
}

func pullback<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R${site}
) -> (R.TangentVector) -> (${tangents}) {
    ${apply}_vjp${N.1}(f, ${args}${here}).1
}

func valueWithGradient<${generics}, R: FloatingPoint & Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R${site}
) -> (value: R, gradient: (${tangents})) where R.TangentVector == R {
    let result = ${apply}_vjp${N.1}(f, ${args}${here})
    return (value: result.0, gradient: result.1(R(1 as Int)))
}

func gradient<${generics}, R: FloatingPoint & Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R${site}
) -> (${tangents}) where R.TangentVector == R {
    ${apply}_vjp${N.1}(f, ${args}${here}).1(R(1 as Int))
}

func valueWithGradient<${generics}, R: FloatingPoint & Differentiable>(
    of f: @escaping @differentiable(reverse) (${types}) -> R${site}
) -> (${types}) -> (value: R, gradient: (${tangents})) where R.TangentVector == R {
    { ${args} in valueWithGradient(at: ${args}, of: f${here}) }
}

func gradient<${generics}, R: FloatingPoint & Differentiable>(
    of f: @escaping @differentiable(reverse) (${types}) -> R${site}
) -> (${types}) -> (${tangents}) where R.TangentVector == R {
    { ${args} in gradient(at: ${args}, of: f${here}) }
}

func valueWithDifferential<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R${site}
) -> (value: R, differential: (${tangents}) -> R.TangentVector) {
    let result = ${apply}_jvp${N.1}(f, ${args}${here})
    return (value: result.0, differential: result.1)
}

func differential<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R${site}
) -> (${tangents}) -> R.TangentVector {
    ${apply}_jvp${N.1}(f, ${args}${here}).1
}

/// Where the compiler can see what `f` is, it replaces the call with one that saves nothing.
%if ${checks} == no
@_semantics("autodiff.push_forward")
%end
func _pushForward<${generics}, R: Differentiable>(
    _ f: @differentiable(reverse) (${types}) -> R, ${seeds}, _ ${params}${site}
) -> (R, R.TangentVector) {
    let result = ${apply}_jvp${N.1}(f, ${args}${here})
    return (result.0, result.1(${along}))
}

%if ${checks} == no
@_semantics("autodiff.push_forward")
%end
func _pushForward<${generics}, R: Differentiable>(
    through f: @escaping @differentiable(reverse) (${types}) -> R${site}
) -> (${tangents}, ${types}) -> (R, R.TangentVector) {
    { ${along}, ${args} in _pushForward(f, ${along}, ${args}${here}) }
}

func valueWithDerivative<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R${site}
) -> (value: R, derivative: R.TangentVector) where ${scalars} {
    let result = _pushForward(f, ${ones}, ${args}${here})
    return (value: result.0, derivative: result.1)
}

func derivative<${generics}, R: Differentiable>(
    at ${params}, of f: @differentiable(reverse) (${types}) -> R${site}
) -> R.TangentVector where ${scalars} {
    valueWithDerivative(at: ${args}, of: f${here}).derivative
}

func valueWithDerivative<${generics}, R: Differentiable>(
    of f: @escaping @differentiable(reverse) (${types}) -> R${site}
) -> (${types}) -> (value: R, derivative: R.TangentVector) where ${scalars} {
    let push = _pushForward(through: f${here})
    return { ${args} in
        let result = push(${ones}, ${args})
        return (value: result.0, derivative: result.1)
    }
}

func derivative<${generics}, R: Differentiable>(
    of f: @escaping @differentiable(reverse) (${types}) -> R${site}
) -> (${types}) -> R.TangentVector where ${scalars} {
    let push = _pushForward(through: f${here})
    return { ${args} in push(${ones}, ${args}).1 }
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
    at x: T, of f: @escaping @differentiable(reverse) (inout T) -> Void${site}
) -> (value: T, ${op.1}: (inout T.TangentVector) -> Void) {
    let result = valueWith${op}(at: x, of: { (start: T) -> T in _applied(f, to: start) }${here})
    let linearMap: (T.TangentVector) -> T.TangentVector = result.${op.1}
    return (value: result.value, ${op.1}: { (tangent: inout T.TangentVector) -> Void in tangent = linearMap(tangent) })
}

@_disfavoredOverload
func ${op.1}<T: Differentiable>(
    at x: T, of f: @escaping @differentiable(reverse) (inout T) -> Void${site}
) -> (inout T.TangentVector) -> Void {
    valueWith${op}(at: x, of: f${here}).${op.1}
}

%end
// MARK: Arrays of scalars

/// The tangent's elements, with zeros for the empty one.
func _elements<T: Differentiable & FloatingPoint>(of tangent: Array<T>.DifferentiableView, count: Int) -> [T] {
    tangent.base.isEmpty ? Array<T>(repeating: T.zero, count: count) : tangent.base
}

/// Row `i` is the gradient of element `i` of the result.
func jacobian<T: Differentiable & FloatingPoint>(at x: [T], of f: @differentiable(reverse) ([T]) -> [T]${site}) -> [[T]]
where T.TangentVector == T {
    let result = valueWithPullback(at: x, of: f${here})
    var seed = Array<T>(repeating: T.zero, count: result.value.count)
    var rows = Array<[T]>()
    for row in 0..<seed.count {
        seed[row] = T(1 as Int)
        rows.append(_elements(of: result.pullback(Array<T>.DifferentiableView(seed)), count: x.count))
        seed[row] = T.zero
    }
    return rows
}

func hessian<T: Differentiable & FloatingPoint>(at x: [T], of f: @escaping @differentiable(reverse) ([T]) -> T${site}) -> [[T]]
where T.TangentVector == T {
    jacobian(at: x, of: { (point: [T]) -> [T] in _elements(of: gradient(at: point, of: f${here}), count: point.count) }${here})
}

/// The Hessian of `f` at `x` times `vector`, without forming the Hessian.
func hessianVectorProduct<T: Differentiable & FloatingPoint>(
    at x: [T], along vector: [T], of f: @escaping @differentiable(reverse) ([T]) -> T${site}
) -> [T] where T.TangentVector == T {
    let result = _pushForward(
        { (point: [T]) -> Array<T>.DifferentiableView in gradient(at: point, of: f${here}) },
        Array<T>.DifferentiableView(vector), x${here})
    return _elements(of: result.1, count: x.count)
}
