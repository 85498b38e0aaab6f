import _Differentiation

func rosenbrock(_ x: [Double]) -> Double {
    var total = 0.0
    for i in 1..<x.count {
        let valley = x[i] - x[i - 1] * x[i - 1]
        let slope = 1 - x[i - 1]
        total += 100 * valley * valley + slope * slope
    }
    return total
}

/// Returns the value at `point`, and writes the gradient to `gradient`. Each has `count` elements.
@_cdecl("rosenbrock_with_gradient")
public func rosenbrockWithGradient(
    _ point: UnsafePointer<Double>, _ gradient: UnsafeMutablePointer<Double>, _ count: Int
) -> Double {
    let x = Array(UnsafeBufferPointer(start: point, count: count))
    let result = valueWithGradient(at: x, of: rosenbrock)
    for i in 0..<count {
        gradient[i] = result.gradient[i]
    }
    return result.value
}
