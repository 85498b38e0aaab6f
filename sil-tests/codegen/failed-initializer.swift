// When a superclass's initializer fails, the properties of the subclass are destroyed, and no `deinit` runs.
final class Part {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("free", name) }
}
class Base {
    let size: Int
    init?(size: Int) {
        if size < 0 { return nil }
        self.size = size
    }
}
final class Derived: Base {
    let part = Part("part")
    deinit { print("free derived") }
}
print(Derived(size: -1) == nil)
print(Derived(size: 1) == nil)
