// RUN: adc compile -typecheck -verify %s
struct Point {}
enum Shape { case circle(Int), square(side: Int), empty }
func draw(size: Int, color: Int = 0, width: Int = 1) {}
func one(_: Int) {}
var handlers: [() -> Void] = []

func labels() {
    draw(1, width: 2) // expected-error {{missing argument label 'size:' in call}}
    draw(size: 1, colr: 2) // expected-error {{(have 'size:colr:', expected 'size:color:')}}
    draw(size: 1, opacity: 2) // expected-error {{extra argument 'opacity' in call}}
    draw(color: 1) // expected-error {{missing argument for parameter 'size' in call}}
    one(1, 2, 3) // expected-error {{extra arguments at positions #2, #3 in call}}
}

func values(_ shape: Shape, handler: () -> Void) {
    _ = [Point(): 1] // expected-error {{generic struct 'Dictionary' requires that 'Point' conform to 'Hashable'}}
    let _: Shape = .circle // expected-error {{member 'circle' expects argument of type 'Int'}}
    _ = shape == .empty // expected-error {{binary operator '==' cannot be applied to two 'Shape' operands}}
    _ = [1].filter { $0 + 1 } // expected-error {{cannot convert value of type 'Int' to closure result type 'Bool'}}
    handlers.append(handler) // expected-error {{to generic parameter 'Element' may allow it to escape}}
    if case .square(width: _) = shape {} // expected-error {{tuple pattern element label 'width' must be 'side'}}
    let plus = (+) // expected-error {{ambiguous use of operator '+'}}
}
