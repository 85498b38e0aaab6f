// The type of an `Any` goes into an `Any` again, which must not make the set of boxed types endless.

protocol Shape {}
struct Square: Shape {}
func erased<T>(_ value: T) -> Any { value }

let value: Any = 3
print(type(of: value))
print(type(of: Int.self as Any.Type as Any), type(of: Square.self as any Shape.Type as Any))
print(type(of: erased(Square() as any Shape)), type(of: erased(erased(value))))
print(type(of: type(of: value) as Any))
