// A checkpointed loop has the gradient of the plain one, in both modes.
import _Differentiation

struct Spring: Differentiable { var stiffness, damping: Double }
func advance(_ s: [Double], _ spring: Spring, _ step: Int) -> [Double] {
    let v = s[1] - 0.01 * (spring.stiffness * s[0] + spring.damping * s[1]) + 1e-4 * Double(step % 3)
    return [s[0] + 0.01 * v, v]
}
func close(_ a: Double, _ b: Double) -> Bool { abs(a - b) <= 1e-10 * (1 + abs(b)) }
let spring = Spring(stiffness: 3, damping: 0.2)
for steps in [0, 1, 2, 16, 1000] {
    let (value, (dStart, dSpring)) = valueWithGradient(at: [1.0, 0.5], spring) { start, spring in
        withCheckpoints(start, parameters: spring, steps: steps) { advance($0, $1, $2) }[0]
    }
    let (plain, (eStart, eSpring)) = valueWithGradient(at: [1.0, 0.5], spring) { start, spring -> Double in
        var s = start
        for step in 0..<steps { s = advance(s, spring, step) }
        return s[0]
    }
    print(value == plain, close(dStart[1], eStart[1]), close(dSpring.stiffness, eSpring.stiffness), close(dSpring.damping, eSpring.damping))
}
func compound(_ rate: Double) -> Double { withCheckpoints(1.0, parameters: rate, steps: 10) { x, rate, _ in x * rate } }
print(gradient(at: 2.0, of: compound), derivative(at: 2.0, of: compound))
