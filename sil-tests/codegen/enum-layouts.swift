// Each way of laying out an enum, in registers and in memory.
final class Node {
    let name: String
    init(_ name: String) { self.name = name }
}
enum Mixed {
    case nothing
    case flags(Bool, Int8, Int16)
    case number(Double)
    case pair(Float, Node)
    case nodes(Node, Node?, [Int])
}
enum SameShape { case left(Node), right(Node), neither }
indirect enum Tree { case leaf(Int), fork(Tree, Tree) }

@inline(never) func describe(_ value: Mixed?) -> String {
    switch value {
    case nil: return "nil"
    case .nothing?: return "nothing"
    case .flags(let a, let b, let c)?: return "\(a) \(b) \(c)"
    case .number(let x)?: return "\(x)"
    case .pair(let x, let node)?: return "\(x) \(node.name)"
    case .nodes(let first, let second, let rest)?: return "\(first.name) \(second?.name ?? "-") \(rest)"
    }
}
func sum(_ tree: Tree) -> Int {
    switch tree {
    case .leaf(let value): return value
    case .fork(let left, let right): return sum(left) + sum(right)
    }
}
var values: [Mixed?] = [nil, .nothing, .flags(true, -3, -300), .number(-0.5), .pair(1.5, Node("a"))]
values.append(.nodes(Node("b"), nil, [1, 2]))
let copies = values
values[4] = .number(2)
for value in values + [copies[4]] { print(describe(value)) }
for side in [SameShape.left(Node("l")), .right(Node("r")), .neither] {
    if case .right(let node) = side { print(node.name) }
}
print(sum(.fork(.leaf(1), .fork(.leaf(2), .leaf(4)))))
let nested: [Node??] = [nil, .some(nil), Node("c")]
for value in nested { print(value == nil, (value ?? nil)?.name ?? "-") }
print(MemoryLayout<Node?>.size, MemoryLayout<Double?>.size, MemoryLayout<(Int8, Int32, Int8)>.stride)
