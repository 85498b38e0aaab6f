// The second derivative fails for the same reason as the first, which is told once.
// RUN: not adc compile %s 2>&1 | FileCheck %s --implicit-check-not error:
// CHECK: error: function is not differentiable
// CHECK: note: cannot differentiate through a non-differentiable result
import _Differentiation

func stair(_ x: Double) -> Double { x * Double(Int(x)) }
print(derivative(at: 2.0) { gradient(at: $0, of: stair) })
