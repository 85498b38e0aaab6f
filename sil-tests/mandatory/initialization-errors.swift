// Each way to use memory before it has a value, or to set a constant twice.
func bump(_ value: inout Int) {}
func variables(_ flag: Bool) {
    var count: Int
    bump(&count) // ERROR: variable 'count' passed by reference before being initialized
    let limit: Int
    if flag { limit = 1 }
    print(limit) // ERROR: constant 'limit' used before being initialized
    let once: Int
    while flag { once = 1 } // ERROR: immutable value 'once' may only be initialized once
    var pair: (Int, String)
    pair.0 = 1
    print(pair) // ERROR: variable 'pair.1' used before being initialized
    var late: Int
    let read = { late } // ERROR: variable 'late' captured by a closure before being initialized
    late = read()
}
struct Point {
    let x: Int
    var y: Int
    func show() {}
    init(early: Int) {
        x = early
        show() // ERROR: 'self' used before all stored properties are initialized
        y = 0
    }
    init(twice: Int) {
        x = 1
        y = 1
        x = 2 // ERROR: immutable value 'self.x' may only be initialized once
    }
    init(partial: Bool) {
        x = 1
        if partial {
            return // ERROR: return from initializer without initializing all stored properties
        }
        y = 1
    }
    init(sometimes: Bool) {
        if sometimes { self.init(twice: 1) }
    } // ERROR: 'self.init' isn't called on all paths before returning from initializer
}
class Base {
    var value: Int
    init(value: Int) { self.value = value }
    func show() {}
}
class Derived: Base {
    let extra: Int
    init(early: Int) {
        super.init(value: early) // ERROR: property 'self.extra' not initialized at super.init call
    }
    init(eager: Int) {
        extra = eager
        show() // ERROR: 'self' used in method call 'show' before 'super.init' call
        super.init(value: 0)
    }
}
let global: Int
print(global) // ERROR: constant 'global' used before being initialized
class Forgetful {
    var first: Int
    let second: [Int]
    let report: () -> Void
    init(first: Int) {
        self.first = first
        report = {}
    } // ERROR: return from initializer without initializing all stored properties
    init(second: [Int]) {
        self.second = second
        report = { print(self.first) } // ERROR: 'self' captured by a closure before all members were initialized
    }
}
class Orphan: Base {
    init(alone: Int) {} // ERROR: 'super.init' isn't called on all paths before returning from initializer
}
class Fallible { init?() {} }
class Hopeful: Fallible {
    init(alone: Int) {} // ERROR: 'super.init' isn't called on all paths before returning from initializer
}

struct EarlyAutoclosures {
    var first: Int, second: Int
    var sum: Int { first + second }
    init(property: Int) {
        first = property
        assert(second > 0) // ERROR: variable 'self.second' used before being initialized
        second = 1
    }
    init(whole: Int) {
        first = whole
        assert(sum > 0) // ERROR: 'self' captured by a closure before all members were initialized
        second = 1
    }
}
