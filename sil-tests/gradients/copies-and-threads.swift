import _Differentiation

// Jump threading copies the block that refers to the closure, which must stay a direct call.
enum Figure { case circle(Double), box(Double, Double) }

func area(_ figure: Figure) -> Double {
    switch figure {
    case .circle(let radius): return radius * radius
    case .box(let width, let height): return width * height
    }
}

func scaled(_ x: Double, _ y: Double) -> Double {
    var total = x
    let figure: Figure = x < y ? .box(y, x) : .circle(y)
    let scale = { (factor: Double) in total *= factor }
    scale(area(figure))
    return total
}
print(gradient(at: 3, 5, of: scaled))

// The copy of an array shares its tangent, which the next write must not change.
func lagging(_ x: Double) -> Double {
    var (cells, before, total) = ([x, x], [x, x], 0.0)
    for _ in 0..<3 {
        cells[0] *= x
        total += before[0]
        before = cells
    }
    return total
}
print(gradient(at: 2, of: lagging), derivative(at: 2, of: lagging), differential(at: 2, of: lagging)(1))
