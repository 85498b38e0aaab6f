// Loops that the optimizer rewrites, at the lengths and with the aliases where that could go wrong.
import _Differentiation

@inline(never) func shift(_ a: inout [Double], by gap: Int) {
    for i in 0..<a.count - gap { a[i + gap] = a[i] + 1 }
}

@inline(never) func neighbours(_ a: inout [Double]) {
    for i in 1..<a.count { a[i] = a[i - 1] * 2 }
}

@inline(never) func addRows(_ m: inout [[Float]], _ to: Int, _ from: Int) {
    for j in 0..<m[to].count { m[to][j] += m[from][j] * m[from][0] }
}

@inline(never) func snapshots(_ n: Int) -> [[Int]] {
    var a = [0, 0, 0]
    var seen: [[Int]] = []
    for i in 0..<n {
        a[i % 3] += 1
        seen.append(a)
    }
    return seen
}

@inline(never) func backwards(_ a: [Double]) -> [Double] {
    var result: [Double] = []
    for i in (0..<a.count).reversed() {
        result.append(a[i])
        result.append(-a[i])
    }
    return result
}

@inline(never) func firstAbove(_ a: [Int], _ limit: Int) -> Int {
    for i in 0..<100 where a[i] > limit { return i }
    return -1
}

func triangle(_ a: [Int]) -> Int {
    var total = 0
    for row in 0..<5 { for column in 0..<row { total += a[row * (row - 1) / 2 + column] * row } }
    return total
}

func stencil(_ u: [Double]) -> Double {
    var total = 0.0
    for i in 1..<u.count - 1 { total += (u[i - 1] - 2 * u[i] + 3 * u[i + 1]) * u[i] }
    return total
}

func ramp(_ n: Int) -> [Double] { (0..<n).map { Double($0) } }

for gap in 0...2 {
    var a = ramp(9)
    let before = a
    shift(&a, by: gap)
    print(a, before[8])
}
var ones = [Double](repeating: 1, count: 7)
neighbours(&ones)
print(ones)
var m = [[Float]](repeating: [1, 2, 3, 4, 5, 6, 7, 8, 9], count: 2)
addRows(&m, 0, 1)
addRows(&m, 1, 1)
print(m)
print(snapshots(4), backwards([]), backwards(ramp(5)))
print(firstAbove([1, 5, 9], 4), triangle(Array(1...10)))
for n in [2, 3, 6, 11] { print(gradient(at: ramp(n), of: stencil).base) }
