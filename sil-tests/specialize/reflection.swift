// The default description of each kind of type.
struct Empty {}
final class Object {}
struct Outer<T> {
    struct Inner { var value: T }
    var inner: Inner
    weak var object: Object?
    var pair: (x: Int, String)
}
indirect enum Shape { case dot, circle(radius: Double), box(Int, Int), group([Shape]), named(String, shape: Shape) }
print(Empty(), Object(), Outer(inner: .init(value: [1.5]), object: nil, pair: (1, "a")))
print(Shape.dot, Shape.circle(radius: 2), Shape.named("n", shape: .group([.dot, .box(1, 2)])))
print(Outer<Int?>.self, Outer<String>.Inner.self, type(of: (1, label: [2.5])), ((Int, String) -> Bool).self)
for value in [1, "a", Int.self] as [Any] { print(type(of: value)) }
