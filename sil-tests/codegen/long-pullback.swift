// The pullback of ten million iterations takes little stack, to call and to free.
import _Differentiation

func climb(_ x: Double) -> Double {
    var y = x
    for i in 0..<10_000_000 { y = i & 1 == 0 ? y * x : y + x }
    return y
}
let (value, pullback) = valueWithPullback(at: 1, of: climb)
print(value, pullback(1))
