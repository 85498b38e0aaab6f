// Right derivatives pass, in every form of operator, and a wrong one stops the program at its call.
// RUN: adc compile -check-derivatives %s -o program && ! ./program > %t 2>&1
// RUN: FileCheck %s < %t
import _Differentiation

struct Layer: Differentiable {
    var weights: [Double]
    var bias: Float
    @noDerivative var name = "layer"
}

func energy(_ layer: Layer, _ x: Double) -> Double {
    layer.weights[0] * x + layer.weights[1] * layer.weights[1] + Double(layer.bias)
}

func cube(_ x: Double) -> Double { x * x * x }

@derivative(of: cube)
func wrongCube(_ x: Double) -> (value: Double, pullback: (Double) -> Double) {
    (cube(x), { $0 * 2 * x * x })
}

// CHECK: 2.0
print(gradient(at: Layer(weights: [2, 3], bias: 1), 5, of: energy).1)
// CHECK-NEXT: 6.0
print(derivative(at: 3 as Float) { $0 * $0 })
// At a kink, either side's slope will do.
// CHECK-NEXT: {{[01]}}.0
print(gradient(at: 0.0) { $0 > 0 ? $0 : 0 })
// CHECK-NEXT: {{\[}}[3.0, 2.0], [0.0, 1.0]]
print(jacobian(at: [2.0, 3.0]) { [$0[0] * $0[1], $0[1]] })
// CHECK-NEXT: check-derivatives.swift:[[@LINE+1]]:{{[0-9]+}}: error: the derivative for argument 2 disagrees with central differences
print(gradient(at: 1.0, 2.0) { x, y in x + cube(y) })
// CHECK-NOT: (1.0
