// The part of the Builtin module that mentions `Differentiable`.

func applyDerivative_jvp<T: Differentiable, R: Differentiable>(
    _: @differentiable(reverse) (T) -> R, _: T
) -> (R, (T.TangentVector) -> R.TangentVector)
func applyDerivative_jvp_arity2<T: Differentiable, U: Differentiable, R: Differentiable>(
    _: @differentiable(reverse) (T, U) -> R, _: T, _: U
) -> (R, (T.TangentVector, U.TangentVector) -> R.TangentVector)
func applyDerivative_jvp_arity3<T: Differentiable, U: Differentiable, V: Differentiable, R: Differentiable>(
    _: @differentiable(reverse) (T, U, V) -> R, _: T, _: U, _: V
) -> (R, (T.TangentVector, U.TangentVector, V.TangentVector) -> R.TangentVector)
func applyDerivative_vjp<T: Differentiable, R: Differentiable>(
    _: @differentiable(reverse) (T) -> R, _: T
) -> (R, (R.TangentVector) -> T.TangentVector)
func applyDerivative_vjp_arity2<T: Differentiable, U: Differentiable, R: Differentiable>(
    _: @differentiable(reverse) (T, U) -> R, _: T, _: U
) -> (R, (R.TangentVector) -> (T.TangentVector, U.TangentVector))
func applyDerivative_vjp_arity3<T: Differentiable, U: Differentiable, V: Differentiable, R: Differentiable>(
    _: @differentiable(reverse) (T, U, V) -> R, _: T, _: U, _: V
) -> (R, (R.TangentVector) -> (T.TangentVector, U.TangentVector, V.TangentVector))
func applyTranspose<T: Differentiable, R: Differentiable>(_: @differentiable(_linear) (T) -> R, _: R) -> T
    where T == T.TangentVector, R == R.TangentVector
