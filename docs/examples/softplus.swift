import _Differentiation
import Foundation

func softplus(_ x: Double) -> Double { log(1 + exp(x)) }

@derivative(of: softplus)
func softplusDerivative(_ x: Double) -> (value: Double, pullback: (Double) -> Double) {
    (softplus(x), { $0 / (1 + exp(x)) })
}

func loss(_ w: Double) -> Double { softplus(3 * w) + w * w }

print(gradient(at: 0.5, of: loss))
