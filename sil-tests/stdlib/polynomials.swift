// Polynomials over any field, with complex roots by Durand and Kerner's method.
import Foundation

struct Complex: SignedNumeric, ExpressibleByFloatLiteral {
    var re: Double, im = 0.0
    init(_ re: Double, _ im: Double = 0) { (self.re, self.im) = (re, im) }
    init(integerLiteral value: Int) { self.init(Double(value)) }
    init(floatLiteral value: Double) { self.init(value) }
    init?<T: BinaryInteger>(exactly source: T) { self.init(Double(source)) }
    var magnitude: Double { hypot(re, im) }
    static func + (a: Self, b: Self) -> Self { .init(a.re + b.re, a.im + b.im) }
    static func - (a: Self, b: Self) -> Self { .init(a.re - b.re, a.im - b.im) }
    static func * (a: Self, b: Self) -> Self { .init(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re) }
    static func *= (a: inout Self, b: Self) { a = a * b }
    static func / (a: Self, b: Self) -> Self {
        let d = b.re * b.re + b.im * b.im
        return a * Complex(b.re / d, -b.im / d)
    }
}
struct Polynomial<T: Numeric>: ExpressibleByArrayLiteral {
    var coefficients: [T]
    init(arrayLiteral elements: T...) { coefficients = elements }
    func callAsFunction(_ x: T) -> T { coefficients.reversed().reduce(.zero) { $0 * x + $1 } }
    var derivative: Self {
        var copy = self
        copy.coefficients = coefficients.enumerated().dropFirst().map { T(exactly: $0.offset)! * $0.element }
        return copy
    }
}
let whole: Polynomial = [1, -3, 0, 2]
print(whole(4), whole.derivative.coefficients, type(of: whole))
let p: Polynomial<Complex> = [-2, 2, -1, 1]
var roots = (0..<3).map { k in repeatElement(Complex(0.4, 0.9), count: k).reduce(1, *) }
for _ in 0..<60 {
    for i in roots.indices { roots[i] -= p(roots[i]) / roots.indices.filter { $0 != i }.map { roots[i] - roots[$0] }.reduce(1, *) }
}
for z in roots.sorted(by: { $0.im < $1.im }) { print(String(format: "%.4f %+.4fi", abs(z.re), z.im + 1e-9)) }
print(-Complex(1, 2))
