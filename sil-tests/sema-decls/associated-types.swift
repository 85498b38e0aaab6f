// Associated types come from members, from equations, from protocol extensions and from defaults.
struct Countdown: Sequence, IteratorProtocol {
    var left: Int
    mutating func next() -> Int? {
        if left == 0 { return nil }
        left -= 1
        return left
    }
}
print(Array(Countdown(left: 3)), Countdown.Iterator.self, Countdown.Element.self)

struct Grid: RandomAccessCollection {
    var startIndex: Int { 0 }
    var endIndex: Int { 3 }
    subscript(position: Int) -> String { "cell\(position)" }
    subscript(name: String) -> Double { 0 }
}
print(Array(Grid().reversed()), Grid.Element.self, Grid.Indices.self, Grid.SubSequence.self)

struct Pairs<Base>: IteratorProtocol {
    var value: Base
    func next() -> (Base, Base)? { (value, value) }
}
print(Pairs<Int>.Element.self)

protocol Converter {
    associatedtype Input
    associatedtype Output = Input
    typealias Both = (Input, Output)
    func convert(_ input: Input) -> Output
}
extension Converter where Output == Input {
    func convert(_ input: Input) -> Output { input }
}
struct Same: Converter { typealias Input = Int }
struct Length: Converter { func convert(_ input: String) -> Int { input.count } }
func both<C: Converter>(_ converter: C, _ input: C.Input) -> C.Both { (input, converter.convert(input)) }
print(both(Same(), 4), both(Length(), "four"))

// In a member's own signature, an outer type goes before the associated type of its name.
struct Key { var text: String }
struct Table: ExpressibleByDictionaryLiteral {
    var count: Int
    init(dictionaryLiteral pairs: (Key, Int)...) { count = pairs.count }
}
let table: Table = [Key(text: "a"): 1]
print(table.count)

protocol Weighted { associatedtype Weight; var weight: Weight { get } }
class Stone: Weighted { var weight = 2.5 }
class Pebble: Stone {}
func weigh<W: Weighted>(_ thing: W) -> W.Weight { thing.weight }
print(weigh(Pebble()))
