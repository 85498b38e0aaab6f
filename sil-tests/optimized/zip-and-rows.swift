// Loops with a second way out, and loops over rows that share their storage at first.
import _Differentiation

@inline(never) func dot(_ a: [Double], _ b: [Double]) -> Double { zip(a, b).map { $0 * $1 }.reduce(0, +) }
print(dot([1, 2, 3], [4, 5, 6]), dot([1, 2, 3], [4, 5]), dot([1, 2], [4, 5, 6]), dot([1], []), dot([], [1]))

@inline(never) func product(_ a: [[Double]], _ b: [[Double]]) -> [[Double]] {
    let n = withoutDerivative(at: a.count)
    var c = [[Double]](repeating: [Double](repeating: 0, count: n), count: n)
    for i in 0..<n { for j in 0..<n { for k in 0..<n { c[i][j] += a[i][k] * b[k][j] } } }
    return c
}
let m: [[Double]] = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
print(product(m, m))
print(gradient(at: m) { product($0, $0)[0][1] })

// A copy that is taken within the loop must not see later writes.
@inline(never) func snapshots(_ c: inout [[Int]], _ steps: [[Int]]) -> [[Int]] {
    var seen: [[Int]] = []
    for k in steps.indices {
        c[0][0] += steps[k][0]
        seen.append(c[0])
    }
    return seen
}
var cells = [[0]]
print(snapshots(&cells, [[1], [2], [3]]))

// The reverse of a loop with two ways out has two ways in.
for other in [[4.0, 5], [4, 5, 6], [4, 5, 6, 7]] { print(gradient(at: [1, 2, 3]) { dot($0, other) }) }
func powers(_ x: Double, upTo limit: Double) -> Double {
    var total = 0.0
    for _ in 0..<2 {
        var power = 1.0
        for _ in 0..<4 {
            power *= x
            if power > limit { break }
            total += power
        }
        if total > 20 { break }
        total *= 2
    }
    return total
}
for limit in [1.0, 5, 100] { print(gradient(at: 2) { powers($0, upTo: limit) }) }
