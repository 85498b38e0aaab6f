// RUN: adc compile -emit-silgen -enable-sil-verify-all -o %t %s
// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/failing-initializers.out
// Initializers that fail at each stage free exactly what they have made.
final class Tag {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("free", name) }
}
struct Failure: Error {}
func make(_ name: String, fails: Bool) throws -> Tag {
    if fails { throw Failure() }
    return Tag(name)
}
class Base {
    let first: Tag
    let second: Tag
    init(stage: Int) throws {
        first = try make("first", fails: stage == 1)
        second = try make("second", fails: stage == 2)
        if stage == 3 { throw Failure() }
    }
    convenience init?(quietly stage: Int) {
        if stage < 0 { return nil }
        try? self.init(stage: stage)
    }
    deinit { print("deinit Base") }
}
final class Derived: Base {
    let own: Tag
    override init(stage: Int) throws {
        own = try make("own", fails: stage == 0)
        try super.init(stage: stage)
        if stage == 4 { throw Failure() }
    }
    deinit { print("deinit Derived") }
}
for stage in 0...5 {
    print("stage", stage)
    _ = try? Derived(stage: stage)
}
print(Derived(quietly: -1) == nil, Derived(quietly: 2) == nil, Derived(quietly: 5).map { type(of: $0) } as Any)

struct Pair<T> {
    let left: T
    var right: (T, Tag)
    init?(_ value: T, stop: Int) {
        if stop == 0 { return nil }
        left = value
        right.0 = value
        if stop == 1 { return nil }
        right.1 = Tag("right")
        if stop == 2 { return nil }
    }
    init(forcing value: T) { self.init(value, stop: 3)! }
}
for stop in 0...3 { print(Pair([stop], stop: stop) != nil) }
print(Pair(forcing: 7).left)

func conditional(_ early: Bool) {
    var tag: Tag
    if early { tag = Tag("early") }
    tag = Tag("late")
    let maybe: Tag
    if early { maybe = Tag("maybe"); print(maybe.name) }
    print(tag.name)
}
conditional(true)
conditional(false)
