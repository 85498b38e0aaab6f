// A result builder turns the statements of a body into calls of its methods.
@resultBuilder struct Lines {
    static func buildExpression(_ line: String) -> [String] { [line] }
    static func buildExpression(_ number: Int) -> [String] { ["#\(number)"] }
    static func buildBlock(_ parts: [String]...) -> [String] { parts.flatMap { $0 } }
    static func buildOptional(_ part: [String]?) -> [String] { part ?? ["-"] }
    static func buildEither(first part: [String]) -> [String] { part }
    static func buildEither(second part: [String]) -> [String] { part }
    static func buildArray(_ parts: [[String]]) -> [String] { parts.flatMap { $0 } }
    static func buildFinalResult(_ all: [String]) -> String { all.joined(separator: " ") }
}

@Lines func describe(_ count: Int, name: String?) -> String {
    "start"
    let twice = count * 2
    if let name { name; twice }
    if count < 0 { "negative" } else if count == 0 { "zero" } else { "positive" }
    for turn in 0..<count where turn != 1 { turn }
    switch count {
    case 0: "none"
    case 1: "one"
    default: "many"
    }
}
print(describe(0, name: nil))
print(describe(3, name: "x"))

func group(_ title: String, @Lines content: () -> String) -> String { "\(title)(\(content()))" }
print(group("outer") {
    1
    group("inner") { "a" }
    group("empty") {}
})

struct Card {
    @Lines var text: String { "front"; "back" }
}
print(Card().text)

@resultBuilder enum ListOf<Element> {
    static func buildBlock(_ elements: Element...) -> [Element] { elements }
}
func list<T>(@ListOf<T> _ make: () -> [T]) -> [T] { make() }
print(list { "a"; "b" })

@resultBuilder enum Pairs {
    static func buildPartialBlock<T>(first: T) -> T { first }
    static func buildPartialBlock<T, U>(accumulated: T, next: U) -> (T, U) { (accumulated, next) }
}
@Pairs func nested() -> ((Int, String), Bool) { 1; "two"; true }
print(nested())

enum Either<First, Second> { case first(First), second(Second) }
@resultBuilder enum Typed {
    static func buildBlock<T>(_ only: T) -> T { only }
    static func buildEither<A, B>(first: A) -> Either<A, B> { .first(first) }
    static func buildEither<A, B>(second: B) -> Either<A, B> { .second(second) }
}
protocol View {
    associatedtype Body
    @Typed var body: Body { get }
}
struct Toggle: View {
    var isOn: Bool
    var body: some Any { if isOn { 1 } else { "off" } }
}
print(Toggle(isOn: false).body)

struct Section { @Lines let content: () -> String }
print(Section { "stored"; 2 }.content())
