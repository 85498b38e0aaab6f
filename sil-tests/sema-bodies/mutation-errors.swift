// RUN: adc compile -typecheck -verify %s
// Writes to what is not mutable.
struct P {
    var x: Double
    let id = 0
    var norm: Double { x }
    static var count = 0
    mutating func bump() { x += 1 }
}
func f(_ x: Int, y: Double = 0) -> Int { x }

func mutation(p: P, xs: [Int]) {
    p.x = 1 // expected-error {{cannot assign to property: 'p' is a 'let' constant}}
    var q = p
    q.id = 1 // expected-error {{cannot assign to property: 'id' is a 'let' constant}}
    q.norm = 1 // expected-error {{cannot assign to property: 'norm' is a get-only property}}
    p.bump() // expected-error {{cannot use mutating member on immutable value: 'p' is a 'let' constant}}
    xs[0] = 1 // expected-error {{cannot assign through subscript: 'xs' is a 'let' constant}}
    xs.append(1) // expected-error {{cannot use mutating member on immutable value: 'xs' is a 'let' constant}}
    p.x += 1 // expected-error {{left side of mutating operator isn't mutable: 'p' is a 'let' constant}}
    f(1) = 2 // expected-error {{expression is not assignable: 'f' returns immutable value}}
    for i in 0..<3 { i += 1 } // expected-error {{left side of mutating operator isn't mutable: 'i' is a 'let'}}
    q.x = "a" // expected-error {{cannot assign value of type 'String' to type 'Double'}}
}
