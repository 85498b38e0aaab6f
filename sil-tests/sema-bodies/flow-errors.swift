// RUN: adc compile -typecheck -verify %s
// Jumps, switches and errors that lead nowhere.
enum E { case a, b(Int), c(x: Int, y: Bool) }
struct Stop: Error {}
func t() throws -> Int { 1 }

func flow(e: E, b: Bool, f: () -> Void) -> () -> Void {
    break // expected-error {{'break' is only allowed inside a loop, if, do, or switch}}
    switch e { case .a: break; case .b(0): break; case .c(_, true): break } // expected-error {{switch must be}} expected-note {{add missing case:}}
    switch (b, b) { case (true, _): break; case (_, true): break } // expected-error {{switch must be exhaustive}} expected-note {{add missing case: '(false,}}
    switch e { case .z: break; default: break } // expected-error {{type 'E' has no member 'z'}}
    switch e { case .b(let x), .a: break; default: break } // expected-error {{'x' must be bound in every pattern}}
    switch 1 { case "a": break; default: fallthrough } // expected-error {{expression pattern of type 'String' cannot}} expected-error {{'fallthrough' without a}}
    _ = t() // expected-error {{call can throw, but it is not marked with 'try' and the error is not handled}}
    _ = try t() // expected-error {{errors thrown from here are not handled}}
    do { _ = try t() } catch is Stop {} // expected-error {{errors thrown from here are not handled because the}}
    throw e // expected-error {{thrown expression type 'E' does not conform to 'Error'}}
    let _: () -> Int = { try t() } // expected-error {{invalid conversion from throwing function of type '() throws}}
    return f // expected-error {{using non-escaping parameter 'f' in a context expecting an @escaping closure}}
}

func own(_ f: () throws -> Void) rethrows {
    try f()
    _ = try t() // expected-error {{call can throw, but the error is not handled; a function declared 'rethrows' may}}
    throw Stop() // expected-error {{a function declared 'rethrows' may only throw if its parameter does}}
}
