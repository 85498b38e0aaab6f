// The operators on arrays of scalars, against closed forms.
import _Differentiation

func f(_ x: [Double]) -> Double { x[0] * x[0] * x[1] + 3 * x[1] * x[1] * x[1] }
print(jacobian(at: [2.0, 3.0]) { [$0[0] * $0[1], $0[1], 7] })
print(hessian(at: [2.0, 3.0], of: f))
print(hessianVectorProduct(at: [2.0, 3.0], along: [1, -1], of: f))
print(hessian(at: [1.0]) { _ in 5 })
