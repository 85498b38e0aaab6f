// Programs that are easy to get wrong. Each is checked in both modes against central differences.
import _Differentiation
import Foundation

func check(_ name: String, _ x: Double, _ f: @differentiable(reverse) (Double) -> Double) {
    let expected = (f(x + 1e-6) - f(x - 1e-6)) / 2e-6
    let (reverse, forward) = (gradient(at: x, of: f), derivative(at: x, of: f))
    let tolerance = 1e-5 * (1 + abs(expected))
    let agrees = abs(reverse - expected) < tolerance && abs(forward - expected) < tolerance
    print(name, agrees ? "agrees" : "\(reverse) \(forward) \(expected)")
}

@inline(never) func dot(_ a: [Double], _ b: [Double]) -> Double {
    var total = 0.0
    for i in 0..<a.count { total += a[i] * b[i] }
    return total
}
check("one array twice", 1.5) { x in let a = [x, x * x, 2]; return dot(a, a) }

check("read before a write", 0.7) { x in
    var m = [[x, 2], [3, x * x]]
    let row = m[1]
    m[1][1] = sin(x)
    m[0] = row
    m.swapAt(0, 1)
    return row[1] * m[0][1] + m[1][1] * x
}

check("swapped in a loop", 1.1) { x in
    var (a, b) = ([x, 1.0], [2.0, x])
    for i in 0..<5 { (a, b) = (b, a); a[i % 2] *= b[0] }
    return a[0] + a[1] * b[1]
}

check("stack", 0.9) { x in
    var stack = [Double](repeating: x, count: 3)
    while stack.count > 1 {
        let top = stack.removeLast()
        stack[stack.count - 1] *= top + 1
        if top > 100 { break }
    }
    stack.insert(x * x, at: 0)
    return stack[0] * stack[1]
}

indirect enum Tree { case leaf(Double), fork(Tree, Tree) }
func grow(_ x: Double, _ depth: Int) -> Tree { depth == 0 ? .leaf(x) : .fork(grow(x * x, depth - 1), grow(x + 1, depth - 1)) }
func fold(_ tree: Tree) -> Double {
    switch tree {
    case .leaf(let value): return value
    case .fork(let left, let right): return fold(left) * sin(fold(right))
    }
}
check("indirect enum", 0.6) { fold(grow($0, 3)) }

final class Node {
    var value: Double
    var next: Node?
    init(_ value: Double, _ next: Node?) { self.value = value; self.next = next }
}
check("linked list", 0.8) { x in
    var head: Node? = nil
    for i in 1...20 { head = Node(x * Double(i) + (head?.value ?? 0) * 0.1, head) }
    var total = 0.0
    while let node = head { total += sin(node.value); head = node.next }
    return total
}

struct Stop: Error {}
func shrink(_ x: inout Double, _ depth: Int) throws {
    x *= x + 0.5
    if depth == 3 { throw Stop() }
    try shrink(&x, depth + 1)
    x += 100
}
check("recursive throw", 0.4) { x in
    var y = x
    do { try shrink(&y, 0) } catch { y *= x }
    return y
}

check("labelled exits", 1.2) { x in
    var total = x
    outer: for i in 0..<6 {
        for j in stride(from: 5, to: 0, by: -2) {
            if i == j { continue outer }
            if i + j > 8 { break outer }
            total = total * 0.5 + x * Double(j)
        }
        total = cos(total)
    }
    return total
}

func bump(_ value: inout Double, by step: Double) { value += step * value }
check("optional elements", 0.5) { x in
    var slots: [Double?] = [x, nil, x * x]
    slots[1] = slots[2].map { $0 * x }
    slots[0] = nil
    var total = 1.0
    for case let value? in slots { bump(&total, by: value) }
    return total
}

check("zero turns", 0.0) { x in
    var total = x
    for _ in 0..<Int(withoutDerivative(at: x) + 0.5) { total += 1 / x }
    if x > 1 { total += sqrt(x - 1) }
    return total
}

check("second order", 0.3) { x in
    gradient(at: [x, 2 * x, 1]) { v in
        var w = v
        for i in 1..<3 { w[i] = w[i - 1] * exp(w[i]) }
        return dot(w, v)
    }.base.reduce(0, +)
}
