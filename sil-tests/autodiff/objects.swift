// Class instances as parameters and results: their tangents go through shadow cells.
import _Differentiation

final class Spring: Differentiable {
    var stiffness: Double
    var offsets: [Double]
    init(stiffness: Double, offsets: [Double]) {
        self.stiffness = stiffness
        self.offsets = offsets
    }
    func energy(at x: Double) -> Double { stiffness * (x - offsets[0]) * (x - offsets[0]) }
}

struct Rig: Differentiable {
    var spring: Spring
    var gain: Double
}

let spring = Spring(stiffness: 3, offsets: [1, 7])
let (bySpring, byX) = gradient(at: spring, 3.0) { $0.energy(at: $1) }
print(bySpring.stiffness, bySpring.offsets, byX)
let byRig = gradient(at: Rig(spring: spring, gain: 2)) { $0.gain * $0.spring.energy(at: 3) }
print(byRig.spring.stiffness, byRig.spring.offsets, byRig.gain)
let back = pullback(at: 2.0) { Spring(stiffness: $0 * $0, offsets: [$0]) }
print(back(Spring.TangentVector(stiffness: 1, offsets: [10])))
print(differential(at: spring) { $0.energy(at: 3) }(Spring.TangentVector(stiffness: 1, offsets: [1, 0])))
