// Code that would crash, or quietly do something else, if it were accepted.

struct Own: Error {}
func answers(_ body: () throws -> Void) rethrows {
    do { try body() } catch { throw Own() }
}
func invents(_ body: () throws -> Void) rethrows {
    do { throw Own() } catch { throw error } // ERROR: a function declared 'rethrows' may only throw if its parameter does
}
func hides(_ body: () throws -> Void) rethrows {
    func passing() throws { try body() }
    try passing()
}

func keeps(_ body: @escaping () -> Void) {}
let lends: (() -> Void) -> Void = keeps // ERROR: converting non-escaping value to '() -> ()' may allow it to escape

struct Fixed {
    let value: Int
    init(value: Int) throws { self.value = value }
    init() { try? self.init(value: 1) } // ERROR: a non-failable initializer cannot use 'try?' to delegate
    init(twice: Int) throws {
        try self.init(value: twice)
        value = 2 // ERROR: 'value' is a 'let' constant
    }
    func reload() {}
    func forget(_ input: Int?) {
        reload // ERROR: function is unused
        guard let found = input else { return }
        let found = 2 // ERROR: invalid redeclaration of 'found'
    }
}

func arithmetic(_ count: Int) {
    _ = count / 0 // ERROR: division by zero
    let _: Int32 = 1000 * 60 * 60 * 24 * 365 // ERROR: '86400000 * 365' (on type 'Int32') results in an overflow
    _ = Int.max + 1 // ERROR: results in an overflow
    _ = (Int.max - 1 + 1, Int.max &+ 1, 1.0 / 0)
    _ = 1 + 2.0 * count + 1 + 2.0 * count + 1 // ERROR: '*' cannot be applied to operands of type 'Double' and 'Int'
}

func rethrowing(_ body: () throws -> Void) rethrows {
    struct Own: Error {}
    func passesOn() throws { try body() }
    func throwsItsOwn() throws { throw Own() }
    try passesOn()
    try throwsItsOwn() // ERROR: may only throw if its parameter does
}
