// RUN: adc compile -emit-silgen -enable-sil-verify-all -o %t %s
// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/registered-derivatives.out
// Registered derivatives of members, with the tangent of `self` in its place. Each is wrong on purpose, to be told apart.
import _Differentiation

struct V: Differentiable { var x: Double, y: Double }
extension V {
    @derivative(of: init(x:y:))
    static func initVJP(x: Double, y: Double) -> (value: V, pullback: (TangentVector) -> (Double, Double)) {
        (V(x: x, y: y), { ($0.x * 100, $0.y) })
    }
    mutating func scale(_ k: Double) { x *= k }
    @derivative(of: scale)
    mutating func scaleVJP(_ k: Double) -> (value: Void, pullback: (inout TangentVector) -> Double) {
        (scale(k), { $0.x *= k; return 1000 })
    }
    subscript(i: Int, k: Double) -> Double { x * k }
    @derivative(of: subscript, wrt: (self, k))
    func subscriptVJP(i: Int, k: Double) -> (value: Double, pullback: (Double) -> (TangentVector, Double)) {
        (self[i, k], { (TangentVector(x: $0 * 11, y: 0), $0 * 13) })
    }
    func add(_ a: Double, _ b: Double) -> Double { x + a + b }
    @derivative(of: add)
    func addJVP(_ a: Double, _ b: Double) -> (value: Double, differential: (TangentVector, Double, Double) -> Double) {
        (add(a, b), { $0.x + 10 * $1 + 100 * $2 })
    }
}
let v = V(x: 2, y: 3)
print(gradient(at: 2.0) { V(x: $0, y: 1).x })
let scaled = gradient(at: v, 4.0) { v, k in var w = v; w.scale(k); return w.x }
let indexed = gradient(at: v, 1.0) { $0[0, $1] }
print(scaled.0.x, scaled.1, indexed.0.x, indexed.1, derivative(at: 1.0) { v.add($0, 2) })
