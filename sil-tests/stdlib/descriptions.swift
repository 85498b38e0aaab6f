// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/descriptions.out
// The default text of each kind of value, at the top level and nested.
struct Empty {}
struct Pair<T> { var first: T; let second: (Int, name: String) }
enum Shape { case dot, circle(radius: Double), box(Int, Int), named(String), nested(Empty) }
final class Node {}
struct Custom: CustomStringConvertible, CustomDebugStringConvertible {
    var description: String { "plain" }
    var debugDescription: String { "debug" }
}
let values: [Any] = [
    Empty(), Pair(first: [1.5], second: (1, "x")), Shape.dot, Shape.circle(radius: 2), Shape.box(1, 2), Shape.named("n"),
    Shape.nested(Empty()), Node(), Custom(), Optional(Custom()) as Any, Int?.none as Any, Optional(Optional("s")) as Any, (), (1, "a"),
    Int.self, [String: [Int?]].self, Pair<Shape>.self, 1..<3, "a"..."c", 2..., [1, 2][1...], Result<Int, Never>.success(1), ["k": Shape.dot],
    Character("c"), Float(0.1), UInt8(3), SIMD2<Float>(1, 2), { (x: Int) in x },
]
for value in values { print(value, [value]) }
var log = ""
print(1, "two", separator: "-", terminator: "!", to: &log)
print(log, String(reflecting: Shape.dot), String(describing: Custom()), AnyHashable(1) == AnyHashable(1))
