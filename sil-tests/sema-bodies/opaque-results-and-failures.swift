// Opaque results of generic members, and associated types that `throws(E)` decides.

protocol Term { func value() -> Int }
struct One: Term { func value() -> Int { 1 } }
struct Label<Base: Term>: CustomStringConvertible {
    let base: Base
    var description: String { "term \(base.value())" }
}
extension Term {
    var label: some CustomStringConvertible { Label(base: self) }
    func tagged<Tag>(_ tag: Tag) -> some Term { self }
}
func evaluate<T: Term>(_ term: T) -> Int { term.value() }
let erased: any Term = One()
let label: any CustomStringConvertible = erased.label
print(evaluate(One().tagged(4)), label.description)

protocol Source {
    associatedtype Failure: Error = Never
    func read() throws(Failure) -> Int
}
struct Broken: Error {}
struct Failing: Source { func read() throws(Broken) -> Int { throw Broken() } }
struct Sure: Source { func read() -> Int { 3 } }
func read<S: Source>(from source: S) throws(S.Failure) -> Int { try source.read() }
do { _ = try read(from: Failing()) } catch { print("caught", error, Failing.Failure.self) }
print(read(from: Sure()))

enum Cell { case number(Int), text(String) }
func show(_ cell: Cell) -> String {
    switch cell {
    case .number(let content as Any), .text(let content as Any): return "\(content)"
    }
}
print(show(.number(1)), show(.text("a")))
