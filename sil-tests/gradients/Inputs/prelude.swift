import _Differentiation
import Glibc

struct Point {
    var s: Double
    var w: [Double]
    func mixed(with t: Double) -> Double { sin(s * t + w[1]) }
}

enum Figure { case circle(Double), box(Double, Double) }

func area(_ figure: Figure) -> Double {
    switch figure {
    case .circle(let radius): return radius * radius
    case .box(let width, let height): return width * height
    }
}

func total(_ a: [Double]) -> Double { a[0] - 0.6 * a[1] + 0.4 * a[2] }
func positive(_ t: Double) -> Double? { t > 0.0137 ? t : nil }
func nudge(_ t: inout Double, by step: Double) { t = sin(t + step) }

@inline(never) func dot(_ a: [Double], _ b: [Double]) -> Double {
    var sum = 0.0
    for i in 0..<a.count { sum += a[i] * b[i] }
    return sum
}

@inline(never) func rotate(_ a: inout [Double], _ t: Double) {
    let last = a.removeLast()
    a.append(a[0])
    a[0] = cos(last + t)
}

func descend(_ s: Double, _ t: Double, _ depth: Int) -> Double {
    depth == 0 ? sin(s) : descend(t, cos(s), depth - 1) * descend(s, s, depth - 1)
}

/// The modes must agree closely. A step may cross a branch, so one of several steps agreeing is enough.
func check(_ name: String, _ x: Double, _ y: Double, _ f: @differentiable(reverse) (Double, Double) -> Double) {
    let (value, slopes) = valueWithGradient(at: x, y, of: f)
    let (reverse, forward) = (slopes.0 + 0.6 * slopes.1, differential(at: x, y, of: f)(1, 0.6))
    let fused = valueWithDerivative(at: x, y, of: f)
    let scale = 1 + abs(slopes.0) + abs(slopes.1)
    var differences: [Double] = []
    for h in [1e-5, 1e-7, 1e-9] { differences.append((f(x + h, y + 0.6 * h) - f(x - h, y - 0.6 * h)) / (2 * h)) }
    let agrees = value == f(x, y) && abs(reverse - forward) < 1e-9 * scale
        && value == fused.value && abs(slopes.0 + slopes.1 - fused.derivative) < 1e-9 * scale
        && differences.contains { abs($0 - reverse) < 1e-5 * scale }
    print(name, agrees ? "agrees" : "\(value) \(f(x, y)): \(reverse) \(forward) \(slopes) \(fused) \(differences)")
}

