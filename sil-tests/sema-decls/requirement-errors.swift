// RUN: adc compile -typecheck -verify %s
// Requirements that no type can meet, and types without a size.
func concrete<T>(_: T) where Int: Collection {} // expected-error {{type 'Int' in conformance requirement does not refer}}

struct Box<T> {}
extension Box where T == Int, T: Collection {} // expected-error {{no type for 'T' can satisfy both 'T == Int' and 'T : Collection'}}
extension Box where T == Int, T: Hashable {}

class First {}
class Second {}
func both<T>(_: T) where T: First, T: Second {} // expected-error {{can satisfy both 'T : Second' and 'T : First'}}

func ping() -> some Any { [pong()] }
func pong() -> some Any { [ping()] } // expected-error {{inferred in terms of itself}}
