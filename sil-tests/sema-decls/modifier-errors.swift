// RUN: adc compile -typecheck -verify %s
// Modifiers, accessors and parameters that cannot stand where they are written.
struct Members {
    static init() {} // expected-error {{declaration cannot be marked 'static'}}
    lazy func later() {} // expected-error {{'lazy' may only be used on 'var' declarations}}
    indirect var boxed: Int // expected-error {{'indirect' modifier cannot be applied to this declaration}}
    public private func both() {} // expected-error {{multiple incompatible access-level modifiers specified}}
    private(set) let fixed = 1 // expected-error {{cannot be applied to read-only properties}}
    var twice: Int { get { 1 } get { 2 } } // expected-error {{variable already has a getter}}
    var _: Int // expected-error {{property declaration does not bind any variables}}
    var hidden: some Any // expected-error {{has no initializer expression}}
    static func + (a: Int, b: Int) -> Int { 1 } // expected-error {{must have at least one argument of type 'Members'}}
}

func locals(_ rest: inout Int...) { // expected-error {{'inout' must not be used on variadic parameters}}
    static var shared = 1 // expected-error {{static properties may only be declared on a type}}
    private var own = 1 // expected-error {{attribute 'private' can only be used in a non-local scope}}
    unowned var number = 1 // expected-error {{'unowned' may only be applied to class and class-bound protocol types}}
    _ = { [weak own] in own } // expected-error {{'weak' may only be applied to class and class-bound protocol types}}
}

protocol Copying { func copy() -> Self }
class Base: Copying {
    init() {}
    convenience init(size: Int) { self.init() }
    func copy() -> Base { Base() } // expected-error {{must return 'Self' to conform to protocol 'Copying'}}
    func merge(_ other: Self) {} // expected-error {{covariant 'Self' or 'Self?' can only appear}}
    func take<T>(_ value: T) {}
    func move(to place: Int) {}
}
class Derived: Base {
    init(count: Int) { super.init(size: count) } // expected-error {{must call a designated initializer}}
    override func take<T: Equatable>(_ value: T) {} // expected-error {{does not override any method}}
    override func move(by step: Int) {} // expected-error {{do not match those of overridden method 'move(to:)'}}
}
