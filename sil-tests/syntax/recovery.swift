// RUN: adc compile -parse -verify %s
// Each mistake gets one error, and what follows it is still read.
func shift(by amount Double) { // expected-error {{expected ':' following argument label}}
    print(amount)
}

func body() {
    let start = ; // expected-error {{expected initial value after '='}}
    print(max(1, 2) // expected-error {{expected ')' in expression list}}
    let a = 1 let b = 2 // expected-error {{consecutive statements on a line}}
    let list = [1, 2 3] // expected-error {{expected ',' separator}}
    let half = .5 // expected-error {{it must be written '0.5'}}
    let class = 1 // expected-error {{keyword 'class' cannot be used as an identifier here}}
    let bits = 0b102 // expected-error {{invalid binary digit}}
    let letter = 'a' // expected-error {{single-quoted string literal}}
    let escape = "\q" // expected-error {{invalid escape sequence in literal}}
    let open = "text // expected-error {{unterminated string literal}}
    for var i = 0; i < 3; i += 1 { // expected-error {{C-style for statement}}
        print(i)
    }
    guard a > 0 { // expected-error {{expected 'else' after 'guard' condition}}
        return
    }
    switch a {
    case 0: // expected-error {{must have at least one executable statement}}
    default: break
    }
}

struct Point {
    x: Double // expected-error {{expected 'var' keyword in property declaration}}
    var y: = 1 // expected-error {{expected type}}
    func norm() -> Double throws { y } // expected-error {{'throws' may only occur before '->'}}
}

let text = """
    fine
  not fine // expected-error {{insufficient indentation}}
    """
#error("stop here") // expected-error {{stop here}}
#warning("look here") // expected-warning {{look here}}
#endif // expected-error {{unexpected conditional compilation block terminator}}
