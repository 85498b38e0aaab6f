// Declarations that would let a program crash if they were accepted.

protocol Copying { var copy: Self { get } }
class Original: Copying {
    var copy: Original { Original() } // ERROR: property 'copy' in non-final class 'Original' must specify type 'Self'
    func call(_ body: () -> Void) {}
    func attempt(_ body: () throws -> Void) rethrows {}
}
class Keeper: Original {
    override func call(_ body: @escaping () -> Void) {} // ERROR: does not override any method
    override func attempt(_ body: () throws -> Void) throws {} // ERROR: override of 'rethrows' method should also be
}

// Nothing follows from a superclass that is not found.
class Lost: Orignal { // ERROR: cannot find type 'Orignal'
    override func call(_ body: () -> Void) { super.call(body) }
    func run() { attempt {} }
}
Lost().call {}
