// A value type may mention itself in the type of a function that it holds.
enum Value { case number(Int), function(([Value]) throws -> Value) }
struct State { var next: (State) -> State? }

if case .function(let first) = Value.function({ $0[0] }) { print(try first([.number(1)])) }
print(State { $0 }.next(State { _ in nil }) != nil)
