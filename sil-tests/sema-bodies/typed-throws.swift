// RUN: adc compile -typecheck -verify %s
struct Full: Error {}
struct Empty: Error {}
func anything() throws {}
func number() throws(Int) {} // expected-error {{thrown type 'Int' does not conform to the 'Error' protocol}}

func push() throws(Full) {
    try push()
    try? anything()
    try anything() // expected-error {{thrown expression type 'any Error' cannot be converted to error type 'Full'}}
    throw Empty() // expected-error {{thrown expression type 'Empty' cannot be converted to error type 'Full'}}
}

do throws(Full) {
    throw Full()
} catch {
    let _: Full = error
}
