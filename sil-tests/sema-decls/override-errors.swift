class Base {
    var stored = 0
    var fixed: Int { 1 }
    let constant = 2
    init() {}
    init(size: Int) {}
    func plain() {}
    func quiet() {}
    final func sealed() {}
    static func shared() {}
    func make() -> Base { self }
    private func hidden() {}
}

class Derived: Base {
    init(size: Int) { super.init() } // ERROR: overriding declaration requires an 'override' keyword
    override init(name: String) { super.init() } // ERROR: initializer does not override a designated initializer
    override var stored: Int { 3 } // ERROR: cannot override mutable property with read-only property 'stored'
    override var fixed: String { "" } // ERROR: property 'fixed' with type 'String' cannot override a property with type 'Int'
    override var constant: Int { 4 } // ERROR: cannot override immutable 'let' property 'constant'
    override var absent: Int { 5 } // ERROR: property does not override any property from its superclass
    override func plain(_ x: Int) {} // ERROR: method does not override any method from its superclass
    override func quiet() throws {} // ERROR: cannot override non-throwing instance method with throwing instance method
    override func sealed() {} // ERROR: instance method overrides a 'final' instance method
    override static func shared() {} // ERROR: cannot override static method
    override func make() -> Derived { self }
    func hidden() {}
}

class Bare { var size: Int } // ERROR: class 'Bare' has no initializers

class Shape { required init(sides: Int) {} }
class Square: Shape {
    init() { super.init(sides: 4) }
} // ERROR: 'required' initializer 'init(sides:)' must be provided by subclass of 'Shape'
class Circle: Shape {
    init(sides: Int) { super.init(sides: 0) } // ERROR: 'required' modifier must be present on all overrides
}
