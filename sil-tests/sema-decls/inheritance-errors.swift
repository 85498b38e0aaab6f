protocol Named { var name: String { get } }
protocol Owner: AnyObject {}
class Base {}
class Other {}
final class Sealed {}

struct FromClass: Base {} // ERROR: inheritance from non-protocol type 'Base'
class FromStruct: Int {} // ERROR: inheritance from non-protocol, non-class type 'Int'
class Twice: Base, Other {} // ERROR: multiple inheritance from classes 'Base' and 'Other'
class Late: Owner, Base {} // ERROR: superclass 'Base' must appear first in the inheritance clause
class Opened: Sealed {} // ERROR: inheritance from a final class 'Sealed'
class Loop: Loop {} // ERROR: 'Loop' inherits from itself
protocol Cycle: Cycle {} // ERROR: protocol 'Cycle' refines itself
struct Value: Owner {} // ERROR: non-class type 'Value' cannot conform to class protocol 'Owner'
struct Unknown: Nameless {} // ERROR: cannot find type 'Nameless' in scope

struct Person: Named { var name: String }
extension Person: Named {} // ERROR: redundant conformance of 'Person' to protocol 'Named'
extension Named: Equatable {} // ERROR: extension of protocol 'Named' cannot have an inheritance clause
extension Missing { func f() -> Self { self } } // ERROR: cannot find type 'Missing' in scope
typealias Pair = (Int, Int)
extension Pair {} // ERROR: cannot be extended
