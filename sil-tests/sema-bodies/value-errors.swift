// RUN: adc compile -typecheck -verify %s
// Values of the wrong type, or of no type that can be inferred.
func values(n: Int, o: Int?) -> Int {
    let a: String = 1 // expected-error {{cannot convert value of type 'Int' to specified type 'String'}}
    let b: Int = 1.5 // expected-error {{cannot convert value of type 'Double' to specified type 'Int'}}
    let c: Int = nil // expected-error {{'nil' cannot initialize specified type 'Int'}}
    let d: [Int] = [1, "a"] // expected-error {{cannot convert value of type 'String' to expected element type 'Int'}}
    let e: UInt8 = 300 // expected-error {{integer literal '300' overflows when stored into 'UInt8'}}
    let e2: UInt = -1 // expected-error {{negative integer '-1' overflows when stored into unsigned type 'UInt'}}
    let h = nil // expected-error {{'nil' requires a contextual type}}
    let i = [] // expected-error {{empty collection literal requires an explicit type}}
    let j = [1, "a"] // expected-error {{heterogeneous collection literal could only be inferred to '[Any]'; add}}
    let k = { x in x } // expected-error {{cannot infer type of closure parameter 'x' without a type annotation}}
    let l = .a // expected-error {{reference to member 'a' cannot be resolved without a contextual type}}
    let m = Array() // expected-error {{generic parameter 'Element' could not be inferred}}
    let n2: Double = n * 2 // expected-error {{cannot convert value of type 'Int' to specified type 'Double'}} expected-note {{'n2' previously declared}}
    let q = n > 0 ? 1 : "a" // expected-error {{result values in '? :' expression have mismatching types 'Int' and}}
    let n2 = 3 // expected-error {{invalid redeclaration of 'n2'}}
    if n { } // expected-error {{type 'Int' cannot be used as a boolean; test for '!= 0' instead}}
    if o { } // expected-error {{optional type 'Int?' cannot be used as a boolean; test for '!= nil' instead}}
    for _ in n { } // expected-error {{for-in loop requires 'Int' to conform to 'Sequence'}}
    for _ in [1].first { } // expected-error {{for-in loop requires 'Int?' to conform to 'Sequence'; did you mean to}}
    _ = 1 == 2 == 3 // expected-error {{adjacent operators are in non-associative precedence group}}
    return // expected-error {{non-void function should return a value}}
}
