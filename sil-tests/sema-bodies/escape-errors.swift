// RUN: adc compile -typecheck -verify %s
// Closures that outlive their use, and `some` types that do not hold.
func keep(_ f: @escaping () -> Void) {}

class Counter {
    var count = 0
    var action: (() -> Void)?

    func arm(with f: () -> Void) {
        keep(f) // expected-error {{passing non-escaping parameter 'f' to function expecting an @escaping closure}}
        action = f // expected-error {{assigning non-escaping parameter 'f' to an @escaping closure}}
        action = { count += 1 } // expected-error {{reference to property 'count' in closure requires explicit use of}}
        action = { [self, start = count] in count = start }
        [1].forEach { count += $0 }
    }
}

func mixed(_ flag: Bool) -> some Equatable { // expected-error {{function declares an opaque return type 'some}}
    if flag { return 1 }
    return "one"
}

func unfit() -> some Equatable { Counter() } // expected-error {{return type of global function 'unfit()' requires}}
