protocol Counter {
    var count: Int { get set }
    func peek() -> Int
}
struct ReadOnly: Counter { // ERROR: type 'ReadOnly' does not conform to protocol 'Counter'
    let count = 0
    func peek() -> Int { count }
}
struct Mutating: Counter { // ERROR: type 'Mutating' does not conform to protocol 'Counter'
    var count = 0
    mutating func peek() -> Int { count }
}
struct Throwing: Counter { // ERROR: type 'Throwing' does not conform to protocol 'Counter'
    var count = 0
    func peek() throws -> Int { count }
}
struct Secretive: Counter {
    var count = 0
    private func peek() -> Int { count } // ERROR: must be declared internal because it matches a requirement
}

protocol Store {
    associatedtype Item: Hashable
    func take() -> Item
}
struct Opaque {}
struct Empty: Store {} // ERROR: type 'Empty' does not conform to protocol 'Store'
struct Unhashable: Store { // ERROR: type 'Unhashable' does not conform to protocol 'Store'
    func take() -> Opaque { Opaque() }
}

struct Holder: Equatable { var value: Opaque } // ERROR: type 'Holder' does not conform to protocol 'Equatable'
class Object: Equatable {} // ERROR: type 'Object' does not conform to protocol 'Equatable'
enum Payload: CaseIterable { case some(Int) } // ERROR: type 'Payload' does not conform to protocol 'CaseIterable'

protocol Makeable { init() }
class Open: Makeable {
    init() {} // ERROR: can only be satisfied by a 'required' initializer in non-final class 'Open'
}
