// RUN: adc compile -typecheck -verify %s
// A literal takes the type that its surroundings need, or else its default.
import Foundation

/// An `inout` argument admits no conversion, so this holds only if the types are the same.
func check<T>(_ value: inout T, _: T.Type) {}

class Base {}
class Derived: Base {}
class Other: Base {}

func literals(flag: Bool, n: Int, d: Double, f: Float) {
    var a = 1 + 2.5; check(&a, Double.self)
    var b = 1 / 2 * 3.0; check(&b, Double.self)
    var c = [1, 2.5]; check(&c, [Double].self)
    var e = [1, nil]; check(&e, [Int?].self)
    var g = flag ? 1 : 2.5; check(&g, Double.self)
    var h = flag ? nil : n; check(&h, Int?.self)
    var i = max(1, 2.5); check(&i, Double.self)
    var j = [(1, 2), (3.5, 4)]; check(&j, [(Double, Int)].self)
    var k = [[1, 2], [], [3.0]]; check(&k, [[Double]].self)
    var l = ["a": [1], "b": []]; check(&l, [String: [Int]].self)
    var m = 2 * f + 1; check(&m, Float.self)
    var o = -(1 + 2) * d; check(&o, Double.self)
    var p = 1 << 3; check(&p, Int.self)
    var q = sqrt(2); check(&q, Double.self)
    var r = [Derived(), Other()]; check(&r, [Base].self)
    var s = [1, 2, 3].map { $0 * 0.5 }; check(&s, [Double].self)
    var t = stride(from: 0, to: 1, by: 0.1).map { $0 }; check(&t, [Double].self)
    var u = 2 * .pi * f; check(&u, Float.self)
    var v = Double(n) / 2 + Double(n + 1) * 3 - 1e-3; check(&v, Double.self)
    var w = pow(2, d) + pow(d, 2) + exp(-1); check(&w, Double.self)
    var x = abs(-3); check(&x, Int.self)
    var y = Float(1) / 3; check(&y, Float.self)
    var z = 0..<n - 1; check(&z, Range<Int>.self)
}
