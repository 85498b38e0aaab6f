// Overrides in generic classes, generic methods, class methods and overridden properties.
class Base<T> {
    var items: [T]
    required init(_ item: T) { items = [item] }
    class var kind: String { "base" }
    func show<U>(_ other: U) -> String { "base \(items) \(other)" }
    func copy() -> Base<T> { type(of: self).init(items[0]) }
}
class Middle<A, B>: Base<(A, B)> {
    override class var kind: String { "middle" }
    override func show<U>(_ other: U) -> String { "middle " + super.show([other]) }
}
final class Leaf: Middle<Int, String> {
    override var items: [(Int, String)] { didSet { print("changed") } }
    override func copy() -> Leaf { Leaf((0, "copy")) }
}
let objects: [Base<(Int, String)>] = [Base((1, "a")), Middle((2, "b")), Leaf((3, "c"))]
for object in objects {
    object.items[0].0 += 1
    print(type(of: object).kind, object.show(1.5), object.copy().show("s"), type(of: object.copy()), object is Leaf)
}
