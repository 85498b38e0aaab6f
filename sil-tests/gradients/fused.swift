// `derivative(at:of:)` takes another route than a differential, and must agree with it.
import _Differentiation
import Foundation

func report(_ name: String, at x: Double, _ f: @differentiable(reverse) (Double) -> Double) {
    let (value, slope) = valueWithDerivative(at: x, of: f)
    let replayed = differential(at: x, of: f)(1)
    print(name, value, slope, abs(slope - replayed) <= 1e-12 * abs(slope))
}

func power(_ x: Double, _ n: Int) -> Double { n == 0 ? 1 : x * power(x, n - 1) }
report("recursion", at: 2) { power($0, 10) }

struct TooLarge: Error {}
@inline(never) func grow(_ x: inout Double, by factor: Double) throws -> Double {
    x *= factor
    if x > 20 { throw TooLarge() }
    return x + 1
}
report("throwing", at: 3) { x in
    var (y, total) = (x, 0.0)
    do { while true { total += try grow(&y, by: x) } } catch { total += y }
    return total
}
report("only throwing", at: 5) { x in
    var y = x
    do { _ = try grow(&y, by: x); fatalError() } catch { return y }
}

@inline(never) func smooth(_ cells: inout [Double], rate: Double) {
    for i in 1..<cells.count { cells[i] += rate * cells[i - 1] }
    cells.append(cells.removeLast() * rate)
}
report("arrays", at: 2) { x in
    var cells = [x, 1, x * x]
    for _ in 0..<3 { smooth(&cells, rate: x) }
    return cells.reduce(0, +)
}

final class Account {
    var balance = 0.0
    @inline(never) func add(_ amount: Double) { balance = 2 * balance + amount }
}
report("objects", at: 3) { x in
    let first = Account(), second = first
    first.add(x * x)
    second.add(x)
    return first.balance
}

func cube(_ x: Double) -> Double { x * x * x }
@derivative(of: cube)
func cubeWithPullback(_ x: Double) -> (value: Double, pullback: (Double) -> Double) { (cube(x), { 100 * x * $0 }) }
report("registered", at: 2) { cube($0) + $0 }

var stored: [@differentiable(reverse) (Double) -> Double] = [{ $0 * $0 }, { 5 * $0 }]
for f in stored { report("stored", at: 4) { f($0) * $0 } }
print(stored.map { derivative(at: 3, of: $0) })

var calls = 0
let offsets = [1.0, 2.0]
print(derivative(at: 2.0, 3.0) { (x: Double, y: Double) -> [Double] in calls += 1; return offsets.map { $0 * x * y } }, calls)
print(derivative(of: { (x: Float) in x * x })(4))
print(derivative(at: 2.0) { x in x * derivative(at: 3.0) { y in x * y * y } })
print(gradient(at: 2.0) { x in derivative(at: x) { y in power(y, 4) } })
