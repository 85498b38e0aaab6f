// Each way of losing a derivative that has no program of its own.
import _Differentiation

struct Tree { var value: Double; var children: [Tree] }

@differentiable(reverse) // ERROR: function is not differentiable
func throughRecursiveType(_ x: Double) -> Double {
    Tree(value: 1, children: [Tree(value: 2, children: []), Tree(value: x, children: [])]).children[1].value
}

@differentiable(reverse) // ERROR: function is not differentiable
func writesIntoRecursiveType(_ x: Double) -> Double {
    var tree = Tree(value: 1, children: [Tree(value: 2, children: [])])
    tree.children[0].value = x
    return tree.children[0].value
}

struct Overflow: Error { var amount: Double }

@differentiable(reverse) // ERROR: function is not differentiable
func throughAny(_ x: Double) -> Double {
    let boxed: [Any] = [Overflow(amount: x)]
    return (boxed[0] as! Overflow).amount
}

@differentiable(reverse) // ERROR: function is not differentiable
func throughPointer(_ x: Double) -> Double {
    var error = Overflow(amount: x)
    return withUnsafeMutablePointer(to: &error) { [$0][0].pointee.amount }
}

@differentiable(reverse) // ERROR: function is not differentiable
func throughText(_ x: Double) -> Double { Double(String(x))! }

var activations: [(Double) -> Double] = [{ $0 * $0 }]

@differentiable(reverse)
func throughClosureFromOutside(_ x: Double) -> Double {
    let all = activations + [{ $0 + 1 }]
    return all[0](x) // ERROR: expression is not differentiable
}

print(throughRecursiveType(1), writesIntoRecursiveType(1), throughAny(1), throughPointer(1), throughText(1))
print(throughClosureFromOutside(1))

// The pointer may or may not be written through, so the tangent is neither kept nor cleared.
@differentiable(reverse) // ERROR: function is not differentiable
func pastPointer(_ x: Double) -> Double {
    var y = x
    withUnsafeMutablePointer(to: &y) { print($0) }
    return y
}

print(pastPointer(1))

final class Total: CustomStringConvertible {
    var value = 0.0
    var description: String { "\(value)" }
}

final class Tripler {
    let total: Total
    init(_ total: Total) { self.total = total }
    deinit { total.value *= 3 }
}

@differentiable(reverse) // ERROR: function is not differentiable
func throughDeinit(_ x: Double) -> Double {
    let total = Total()
    total.value = x
    _ = Tripler(total)
    return total.value
}

@differentiable(reverse) // ERROR: function is not differentiable
func throughDescription(_ x: Double) -> Double {
    let total = Total()
    total.value = x
    return Double("\(total)")!
}

print(throughDeinit(1), throughDescription(1))
