// RUN: adc compile -emit-silgen -enable-sil-verify-all -o %t %s
// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/patterns.out
// Matching on address-only and indirect enums, shared case bodies, and leaving scopes early.
indirect enum Tree<T> { case leaf, node(Tree, value: T, Tree) }
enum Either<A, B> { case left(A), right(B), both(A, B), neither }
func sum(_ tree: Tree<Int>) -> Int {
    guard case let .node(left, value, right) = tree else { return 0 }
    return sum(left) + value + sum(right)
}
func first<T>(_ tree: Tree<T>) -> T? {
    switch tree {
    case .node(.leaf, let value, _): value
    case .node(let left, _, _): first(left)
    case .leaf: nil
    }
}
func pick<A: Equatable, B>(_ either: Either<A, B>, unless banned: A) -> String {
    switch either {
    case .left(let a) where a == banned: return "banned"
    case .left(let a), .both(let a, _): return "\(a)"
    case .right(var b):
        withUnsafeMutablePointer(to: &b) { _ in }
        print(b)
        fallthrough
    default: return "none"
    }
}
let tree = Tree.node(.node(.leaf, value: 1, .leaf), value: 2, .leaf)
print(sum(tree), first(tree) as Any, first(Tree<String>.leaf) as Any)
let choices: [Either<String, [Int]>] = [.left("x"), .left("y"), .both("z", []), .right([1]), .neither]
print(choices.map { pick($0, unless: "x") })

func scan<T>(_ rows: [[T?]]) {
    outer: for row in rows {
        defer { print("row") }
        for item in row {
            defer { print("item") }
            guard var item else { continue outer }
            if let number = item as? Int, number > 2 { break outer }
            item = row[0] ?? item
        }
    }
}
scan([[1, nil, 2], [3], [4]])
for index in (Int.max - 1)...Int.max { print(index) }
var countdown = 2
repeat { countdown -= 1; if countdown == 1 { continue }; print(countdown) } while countdown > 0
for case (let name, true) in [("a", true), ("b", false)] { print(name) }
for value: Any in [1, 2] { print(value) }
switch (true, Optional(Optional<Int>.none)) {
case (false, _), (_, nil): print("no")
case (true, .some(nil)): print("inner nil")
case (_, let x??): print(x)
}
protocol Problem: Error { var code: Int { get } }
struct Coded: Problem { let code: Int }
do {
    do { throw Coded(code: 4) as any Problem } catch let error as Coded where error.code == 0 { print("zero") }
} catch let error as any Problem { print(error.code) }
