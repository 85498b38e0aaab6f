private struct Hidden {}
struct Shown {}

func take(_ hidden: Hidden) {} // ERROR: function must be declared private or fileprivate because its parameter uses a private type
private func keep(_ hidden: Hidden) {}
struct Holder { var hidden: [Hidden] } // ERROR: property must be declared fileprivate because its type uses a private type
public func make() -> Shown { Shown() } // ERROR: function cannot be declared public because its result uses an internal type
extension Hidden { func copy() -> Hidden { self } }
extension Shown { public func copy() -> Shown { self } }

func bump(_ value: inout Int = 3) {} // ERROR: cannot provide default value to inout parameter 'value'
func sum(_ values: Int..., _ last: Int) {} // ERROR: a parameter following a variadic parameter requires a label
func both<S: Sequence>(_ s: S) where S.Element == Int, S.Element == String {} // ERROR: no type for 'S.Element' can satisfy both
func endless<T>(_ value: T) where T == (T, T) {} // ERROR: same-type constraint 'T' == '(T, T)' is recursive
typealias Twice = (x: Int, x: Int) // ERROR: cannot create a tuple with a duplicate element label

struct Saved: Codable {} // ERROR: adc does not support Codable
