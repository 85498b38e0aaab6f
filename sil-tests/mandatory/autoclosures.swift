// Before `self` is complete, an autoclosure may use the properties that are set.
func either(_ a: Bool, _ b: @autoclosure () -> Bool) -> Bool { a ? true : b() }
struct Flags {
    let count: Int
    var name: String
    let isLarge: Bool
    var label: String
    init(count: Int, name: String?) {
        self.count = count
        self.name = name ?? "none"
        precondition(self.count >= 0, "bad \(self.name)")
        isLarge = either(count > 100, self.count > 5 && self.name != "none")
        label = name ?? self.name
    }
}
class Base {
    final let count: Int
    let isLarge: Bool
    init(count: Int) {
        self.count = count
        isLarge = either(false, self.count > 5)
    }
}
final class Derived: Base {
    let name: String
    let isNamed: Bool
    init(name: String) {
        self.name = name
        isNamed = either(false, !self.name.isEmpty)
        super.init(count: name.count)
    }
}
print(Flags(count: 7, name: "a"), Flags(count: 7, name: nil))
print(Base(count: 9).isLarge, Derived(name: "abc").isNamed)
