// What falling into a case, and leaving out an argument, must agree with.
enum Token { case start(Int), number(Int), text(String) }
func show(_ token: Token) {
    switch token {
    case .start: fallthrough // ERROR: 'fallthrough' from a case which doesn't bind variable 'value'
    case .number(let value): print(value); fallthrough
    case .text(let value): print(value) // ERROR: pattern variable bound to type 'String', fallthrough case bound to type 'Int'
    }
}

func same<T>(_ value: T = 42) -> T { value }
let text: String = same() // ERROR: cannot convert value of type 'Int' to specified type 'String'

struct Box<T> {
    func put(_ value: T = 42) {} // ERROR: default argument value of type 'Int' cannot be converted to type 'T'
}
