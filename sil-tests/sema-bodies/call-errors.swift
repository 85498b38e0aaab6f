// RUN: adc compile -typecheck -verify %s
// Arguments and operands that do not fit.
struct P {
    var x: Double
    let id = 0
    var norm: Double { x }
    static var count = 0
    mutating func bump() { x += 1 }
}
func f(_ x: Int, y: Double = 0) -> Int { x }
func g(_ x: inout Int) {}

func calls(n: Int, d: Double, s: String, o: Int?) {
    _ = f(d) // expected-error {{cannot convert value of type 'Double' to expected argument type 'Int'}}
    _ = f(1, 2) // expected-error {{missing argument label 'y:' in call}}
    _ = f() // expected-error {{missing argument for parameter #1 in call}}
    _ = f(1, y: 2, z: 3) // expected-error {{extra argument 'z' in call}}
    _ = f(o) // expected-error {{value of optional type 'Int?' must be unwrapped to a value of type 'Int'}}
    _ = f(nil) // expected-error {{'nil' is not compatible with expected argument type 'Int'}}
    var m = 1
    g(m) // expected-error {{passing value of type 'Int' to an inout parameter requires explicit '&'}}
    _ = f(&m) // expected-error {{'&' used with non-inout argument of type 'Int'}}
    g(&n) // expected-error {{cannot pass immutable value as inout argument: 'n' is a 'let' constant}}
    _ = n + d // expected-error {{binary operator '+' cannot be applied to operands of type 'Int' and 'Double'}}
    _ = -s // expected-error {{unary operator '-' cannot be applied to an operand of type 'String'}}
    _ = n == s // expected-error {{binary operator '==' cannot be applied to operands of type 'Int' and 'String'}}
    m += d // expected-error {{cannot convert value of type 'Double' to expected argument type 'Int'}}
    _ = s[0] // expected-error {{cannot subscript String with an Int}}
    _ = o + 1 // expected-error {{value of optional type 'Int?' must be unwrapped to a value of type 'Int'}}
    _ = n! // expected-error {{cannot force unwrap value of non-optional type 'Int'}}
    _ = n?.description // expected-error {{cannot use optional chaining on non-optional value of type 'Int'}}
    _ = Double(P(x: 1)) // expected-error {{no exact matches in call to initializer}}
    _ = max(n, d) // expected-error {{conflicting arguments to generic parameter 'T' ('Int' vs. 'Double')}}
    _ = [1, 2].map { $0 + s } // expected-error {{binary operator '+' cannot be applied to operands of type 'Int' and}}
    _ = [P(x: 1)].sorted() // expected-error {{referencing instance method 'sorted()' on 'Sequence' requires that 'P'}}
    _ = [1].map { x in
        let y: String = x // expected-error {{cannot convert value of type 'Int' to specified type 'String'}}
        return y
    }
    _ = Set([P(x: 1)]) // expected-error {{generic struct 'Set' requires that 'P' conform to 'Hashable'}}
}
