// A requirement is met by the most specific declaration that is known where the conformance is declared.
protocol Describable { func describe() -> String }
protocol Loud: Describable {}
extension Describable { func describe() -> String { "plain" } }
extension Loud { func describe() -> String { "loud" } }
extension Describable where Self: Equatable { func describe() -> String { "equatable" } }
struct Quiet: Describable {}
struct Siren: Loud {}
struct Horn: Loud, Equatable {}
struct Bell: Describable, Equatable {}
struct Own: Loud { func describe() -> String { "own" } }
let all: [any Describable] = [Quiet(), Siren(), Horn(), Bell(), Own()]
print(all.map { $0.describe() })

struct Wrapper<T>: Describable {}
extension Wrapper where T == Int { func describe() -> String { "integer" } }
print(Wrapper<Int>().describe(), (Wrapper<Int>() as any Describable).describe())

protocol Failure {
    static var unknown: Self { get }
    static func code(_ value: Int) -> Self
}
enum Fault: Failure { case unknown, code(Int) }
func examples<F: Failure>(_: F.Type) -> [F] { [F.unknown, F.code(7)] }
print(examples(Fault.self).map { "\($0)" })

protocol Parser {
    init?(text: String)
    mutating func take(_ value: Int) throws -> Int
    func total<S: Sequence>(_ values: S) -> Int where S.Element == Int
}
struct Lenient: Parser {
    init(text: String) {}
    func take<T>(_ value: T) -> T { value }
    func total<S: Sequence>(_ values: S) -> Int { values.reduce(0) { count, _ in count + 1 } }
}
func use<P: Parser>(_: P.Type) throws -> Int {
    var parser = P(text: "")!
    return try parser.take(40) + parser.total([5, 6])
}
print(try use(Lenient.self))

class Cell: Equatable { var id = 1 }
func == (a: Cell, b: Cell) -> Bool { a.id == b.id }
print([Cell()].contains(Cell()))
