struct Point {
    var x = 0
    func x(scaled: Int) {}
    func norm() -> Int { x }
    func norm() -> Double { 0 }
    func norm() -> Int { 0 } // ERROR: invalid redeclaration of 'norm()'
    func pair(a: Int, a: Int) {} // ERROR: invalid redeclaration of 'a'
    func == (a: Point, b: Point) -> Bool { true } // ERROR: operator '==' declared in type 'Point' must be 'static'
    static var origin: Point // ERROR: 'static var' declaration requires an initializer expression
    lazy let cached = 0 // ERROR: 'lazy' cannot be used on a let
    weak var size: Int? // ERROR: 'weak' may only be applied to class and class-bound protocol types, not 'Int'
    @Unknown var marked: Int // ERROR: unknown attribute 'Unknown'
    @inlineable func fast() {} // ERROR: unknown attribute 'inlineable'
    override func draw() {} // ERROR: 'override' can only be specified on class members
    deinit {} // ERROR: deinitializers may only be declared within a class
}
extension Point { var y: Int = 0 } // ERROR: extensions must not contain stored properties
enum Mode { case on; var level: Int } // ERROR: enums must not contain stored properties
struct Cache<T> { static var hits = 0 } // ERROR: static stored properties not supported in generic types

class Node {
    weak var parent: Node // ERROR: 'weak' variable should have optional type 'Node?'
    mutating func reset() {} // ERROR: 'mutating' is not valid on instance methods in classes
    init() { fatalError() }
}

protocol Sized {
    var size: Int // ERROR: property in protocol must have explicit { get } or { get set } specifier
    func grow() {} // ERROR: protocol methods must not have bodies
}

func +++ (a: Int, b: Int) -> Int { a } // ERROR: operator implementation without matching operator declaration
infix operator <> : Missing // ERROR: unknown precedence group 'Missing'
func attempt(_ body: () -> Void) rethrows {} // ERROR: 'rethrows' function must take a throwing function argument

@propertyWrapper struct Hollow {} // ERROR: property wrapper type 'Hollow' does not contain a non-static property named 'wrappedValue'

@propertyWrapper struct Endless { @Endless var wrappedValue: Int } // ERROR: circular reference

enum Code: Int {
    case first = 1, second
    case third = 2 // ERROR: raw value for enum case is not unique
    case named = "four" // ERROR: cannot convert value of type 'String' to raw type 'Int'
}
enum Plain { case one = 1 } // ERROR: enum case cannot have a raw value if the enum does not have a raw type
enum Byte: UInt8 { case last = 255, beyond } // ERROR: integer literal '256' overflows when stored into 'UInt8'
enum Small: Int8 { case lowest = -128, highest = 127 }
enum Letter: Character { case one = "a", two = "ab" } // ERROR: cannot convert value of type 'String' to raw type 'Character'
