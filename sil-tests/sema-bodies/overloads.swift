// The cheapest overload wins, and among equals the most specialized.
func show(_ x: Int) -> String { "int" }
func show(_ x: Double) -> String { "double" }
func show(_ x: Any?) -> String { "optional" }
func show(_ x: [Int]) -> String { "ints" }
func show<T>(_ x: T) -> String { "generic" }
func show<T: Sequence>(_ x: T) -> String { "sequence" }
print(show(1), show(1.0), show(Float(1)), show("a"), show([1]), show([1.0]))
print(show(1 + 2), show(1 + 2.0), show(nil), show(1...2))

func pick(_ x: Int) -> String { "plain" }
func pick(_ x: Int?) -> String { "optional" }
func pick(_ x: Int...) -> String { "many" }
func pick(_ x: Int, y: Int = 0) -> String { "default" }
print(pick(1), pick(nil), pick(1, 2), pick(1, y: 1), pick())

protocol Quiet {}
protocol Loud: Quiet {}
extension Quiet { var voice: String { "quiet" } }
extension Quiet where Self: Equatable { var voice: String { "equatable" } }
extension Loud { var voice: String { "loud" } }
struct Plain: Quiet, Equatable {}
struct Noisy: Loud, Equatable {}
print(Plain().voice, Noisy().voice, (Plain() as any Quiet).voice)

// Arithmetic on literals may still choose an operator whose result has another type.
struct Fraction { let top: Int, bottom: Int }
func / (top: Int, bottom: Int) -> Fraction { Fraction(top: top, bottom: bottom) }
let half: Fraction = 1 / 2
print(half)

func wrapping<T>(_: T?) -> String { "optional" }
func wrapping<T>(_: T) -> String { "plain" }
print(wrapping(1), wrapping(Optional(1)))

struct Account { let id = 1; var balance = 0 }
func access(_: KeyPath<Account, Int>) -> String { "reads" }
func access(_: WritableKeyPath<Account, Int>) -> String { "writes" }
print(access(\.id), access(\.balance))
