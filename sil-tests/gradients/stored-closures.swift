// Closures that inlining cannot see through, with active captures.
import _Differentiation

func report(_ name: String, _ f: @differentiable(reverse) (Double) -> Double) {
    print(name, gradient(at: 2, of: f), differential(at: 2, of: f)(1), derivative(at: 2, of: f))
}

func layered(_ x: Double) -> Double {
    let layers: [(Double) -> Double] = [{ $0 * x }, { $0 + x }, { $0 * $0 }]
    return layers.reduce(3) { $1($0) }
}
report("array", layered)
print(derivative(at: 2) { gradient(at: $0, of: layered) })

report("composed") { x in
    var power: (Double) -> Double = { $0 }
    for _ in 0..<3 { let inner = power; power = { inner($0) * x } }
    return power(x)
}

// The constant's box may be where the variable's was.
@inline(never) func scaling(by factor: Double) -> [(Double) -> Double] { [{ $0 * factor }] }
report("made by an inactive call") { x in scaling(by: scaling(by: x)[0](1))[0](1) + scaling(by: 5)[0](x) }

final class Cell { var value = 0.0 }
@inline(never) func runAll(_ actions: [() -> Void]) { for action in actions { action() } }
report("mutating") { x in
    let cell = Cell()
    var count = x
    runAll([{ cell.value = count * count }, { count += cell.value }, { cell.value *= 3 }])
    return count + cell.value
}

struct Negative: Error { let excess: Double }
report("throwing") { x in
    let checks: [(Double) throws -> Double] = [{ $0 - x * x }, { if $0 < 0 { throw Negative(excess: $0 * x) }; return $0 }]
    do { return try checks.reduce(x) { try $1($0) } } catch let error as Negative { return error.excess } catch { return 0 }
}

struct Body { var mass, speed: Double }
let paths: [WritableKeyPath<Body, Double>] = [\.mass, \.speed, \.speed]
report("key paths") { x in
    var body = Body(mass: x, speed: 3)
    for path in paths { body[keyPath: path] *= x }
    return body.mass + body.speed
}

report("bundles") { x in
    let steps: [@differentiable(reverse) (Double) -> Double] = [{ $0 * x }, { $0 + x }]
    return steps.reduce(x) { $1($0) }
}
