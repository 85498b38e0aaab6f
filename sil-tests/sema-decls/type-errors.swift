struct Box<Content> { var content: Content }
struct Opaque {}
protocol Source { associatedtype Value }

func bare(_ box: Box) {} // ERROR: reference to generic type 'Box' requires arguments in <...>
func many(_ box: Box<Int, Int>) {} // ERROR: generic type 'Box' specialized with too many type parameters (got 2, but expected 1)
func plain(_ value: Opaque<Int>) {} // ERROR: cannot specialize non-generic type 'Opaque'
func keyed(_ table: [Opaque: Int]) {} // ERROR: type 'Opaque' does not conform to protocol 'Hashable'
func member<T: Source>(_ source: T, _ value: T.Valeu) {} // ERROR: 'Valeu' is not a member type of type 'T'
func clause<T>(_ value: T) where T.Element == Int {} // ERROR: 'Element' is not a member type of type 'T'
func bound<T: Opaque>(_ value: T) {} // ERROR: type 'T' constrained to non-protocol, non-class type 'Opaque'
func unused<T>(_ value: Int) {} // ERROR: generic parameter 'T' is not used in function signature
func existential(_ source: Source) {} // ERROR: use of protocol 'Source' as a type must be written 'any Source'
func concrete(_ value: any Opaque) {} // ERROR: 'any' has no effect on concrete type 'Opaque'
func escaping(_ value: @escaping Int) {} // ERROR: @escaping attribute only applies to function types

// A generic declaration takes on what the types in its signature require.
func inferred<T>(_ set: Set<T>) -> [T: Int] { [:] }

typealias Circular = Circular // ERROR: type alias 'Circular' references itself
struct Node { var next: Node? } // ERROR: value type 'Node' cannot have a stored property that recursively contains it
enum List { case end, link(Int, List) } // ERROR: recursive enum 'List' is not marked 'indirect'
struct Tree { var children: [Tree] }
