import _Differentiation

struct Line: Differentiable {
    var slope: Double
    var intercept: Double
}

func loss(_ line: Line, _ points: [(x: Double, y: Double)]) -> Double {
    points.map { line.slope * $0.x + line.intercept - $0.y }.reduce(0) { $0 + $1 * $1 }
}

let points = [(x: 0.0, y: 1.0), (x: 1.0, y: 3.0), (x: 2.0, y: 5.0)]
let (value, gradient) = valueWithGradient(at: Line(slope: 1, intercept: 0)) { loss($0, points) }
print(value, gradient)
