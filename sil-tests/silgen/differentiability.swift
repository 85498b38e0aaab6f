// RUN: adc compile -emit-silgen %s | FileCheck %s
import _Differentiation

// Source indices count parameters, and SIL's count the elements of their tuples, with `self` last.
// CHECK-DAG: sil_differentiability_witness hidden [reverse] [parameters 2] [results 0] @$s4main6second
@differentiable(reverse, wrt: x)
func second(_ pair: (Int, Int), _ x: Double) -> Double { x }

@propertyWrapper struct Plain { var wrappedValue: Double }

// CHECK-DAG: sil_differentiability_witness hidden [reverse] [parameters 0 1] [results 0] @$s4main4GainV5apply
// CHECK-DAG: vjp: @$s4main4GainV5applyyS2dFTJrSSpSr : {{.*}}(Double) -> (Double, Gain.TangentVector))
// CHECK-DAG: [_semantics "autodiff.wrapped_getter.factor"]
// CHECK-DAG: [_semantics "autodiff.nonvarying"] [ossa] @$s4main4GainV6frozen
struct Gain: Differentiable {
    @Plain var factor: Double
    @noDerivative func frozen() -> Double { factor }
    func apply(_ x: Double) -> Double { factor * x }

    @derivative(of: apply)
    func applyVJP(_ x: Double) -> (value: Double, pullback: (Double) -> (TangentVector, Double)) {
        (apply(x), { (TangentVector(factor: $0 * x), $0 * factor) })
    }
}

// A closure is emitted at the abstraction that the callee wants, and needs no thunk.
// CHECK-DAG: differentiable_function [parameters 0] [results 0] {{%[0-9]+}} : $@callee_guaranteed (@in_guaranteed Double) -> @out Double
print(gradient(at: 1.0) { $0 * $0 })
