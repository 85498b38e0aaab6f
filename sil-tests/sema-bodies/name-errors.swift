// RUN: adc compile -typecheck -verify %s
// Each unknown name gets one error, and what depends on it gets none.
struct P {
    var x: Double
    let id = 0
    var norm: Double { x }
    static var count = 0
    mutating func bump() { x += 1 }
}
enum E { case a, b(Int), c(x: Int, y: Bool) }
func f(_ x: Int, y: Double = 0) -> Int { x }

func names(total: Int) {
    _ = totla // expected-error {{cannot find 'totla' in scope; did you mean 'total'?}}
    _ = P(x: 1).nrom // expected-error {{value of type 'P' has no member 'nrom'; did you mean 'norm'?}}
    let _: E = .d // expected-error {{type 'E' has no member 'd'}}
    _ = f(undefined1, y: undefined2) // expected-error {{cannot find 'undefined1' in scope}} expected-error {{cannot find 'undefined2' in}}
    let bad = nothing // expected-error {{cannot find 'nothing' in scope}}
    _ = bad + 1
    _ = P.x // expected-error {{instance member 'x' cannot be used on type 'P'; did you mean to use a value of this}}
    _ = P(x: 1).count // expected-error {{static member 'count' cannot be used on instance of type 'P'}}
    _ = total(1) // expected-error {{cannot call value of non-function type 'Int'}}
    _ = total[0] // expected-error {{value of type 'Int' has no subscripts}}
    _ = $0 // expected-error {{anonymous closure argument not contained in a closure}}
    _ = later // expected-error {{use of local variable 'later' before its declaration}}
    let later = Int // expected-note {{'later' declared here}} expected-error {{expected member name or}}
}
