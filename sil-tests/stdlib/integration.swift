// Quadrature and root finding, generic over the floating-point type.
import Foundation

func adaptive<T: BinaryFloatingPoint>(_ f: (T) -> T, over range: ClosedRange<T>, tolerance: T = .ulpOfOne.squareRoot()) -> T {
    func simpson(_ a: T, _ b: T) -> T { (b - a) / 6 * (f(a) + 4 * f((a + b) / 2) + f(b)) }
    func refine(_ a: T, _ b: T, _ whole: T, _ depth: Int) -> T {
        let m = (a + b) / 2, left = simpson(a, m), right = simpson(m, b)
        if depth == 0 || abs(left + right - whole) < 15 * tolerance { return left + right }
        return refine(a, m, left, depth - 1) + refine(m, b, right, depth - 1)
    }
    return refine(range.lowerBound, range.upperBound, simpson(range.lowerBound, range.upperBound), 20)
}
print(adaptive(sin, over: 0...Double.pi), adaptive({ (x: Float) in exp(-x * x) }, over: -3...3))
func bisect(_ f: (Double) -> Double, _ low: Double, _ high: Double) -> Double? {
    guard f(low).sign != f(high).sign else { return nil }
    var (a, b) = (low, high)
    while a.nextUp < b { let m = a + (b - a) / 2; if f(m).sign == f(a).sign { a = m } else { b = m } }
    return a
}
print(bisect({ $0 * $0 - 2 }, 0, 2) ?? .nan, bisect(cosh, 0, 1) as Any)
for x in stride(from: 0.0, through: 0.6, by: 0.2) { print(x, String(format: "%10.3e|%-8.3g|%g", erf(x), tgamma(x + 1), pow(10.0, 12 * x))) }
print(1e21, 1e-7, 5e-324, Float.greatestFiniteMagnitude, -0.0, 1 / 3 as Float, 100.0.ulp, pow(2.0, -44.0), 6.02e23.exponent)
print(Int(exactly: 3.0) as Any, Int(exactly: 3.5) as Any, (-2.5).rounded(.toNearestOrEven), M_E, fmod(7.5, 2), Double("1_0") as Any)
