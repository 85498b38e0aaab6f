// A subclass that declares no designated initializer gets all of its superclass's.
class Container<Item> {
    var items: [Item]
    init(_ first: Item, copies: Int = 2) { items = Array(repeating: first, count: copies) }
    init<S: Sequence>(from source: S) where S.Element == Item { items = Array(source) }
    init?(nonEmpty items: [Item]) {
        if items.isEmpty { return nil }
        self.items = items
    }
    convenience init() { self.init(from: []) }
}
class Numbers: Container<Int> { var label = "numbers" }
final class Scores: Numbers {}
print(Scores(7).items, Scores(from: 1...3).items, Scores(nonEmpty: []) == nil, Scores().label)

class Animal {
    var legs: Int
    init(legs: Int) { self.legs = legs }
    convenience init() { self.init(legs: 4) }
    func offspring() -> Animal { Animal(legs: legs) }
}
// It overrides every designated initializer, and so keeps the convenience one.
class Bird: Animal {
    var flies: Bool
    init(flies: Bool) {
        self.flies = flies
        super.init(legs: 2)
    }
    override convenience init(legs: Int) { self.init(flies: legs > 2) }
    override func offspring() -> Bird { Bird(flies: flies) }
}
print(Bird().offspring().flies, (Bird() as Animal).offspring().legs)

class Summing { init(_ values: Int..., last: Int = 0) { print(values, last) } }
class InheritsVariadic: Summing {}
_ = InheritsVariadic(1, 2, last: 3)
