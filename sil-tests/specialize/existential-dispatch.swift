// Calls through existentials: mutation copies on write, and generic, throwing and yielding requirements work.
struct Refused: Error {}
protocol Counter {
    var items: [Int] { get set }
    mutating func bump()
    func paired<T>(with other: T) -> (Int, T)
    func checked() throws -> Int
    func doubled() -> Self
    static var label: String { get }
}
extension Counter {
    func paired<T>(with other: T) -> (Int, T) { (items.count, other) }
    func checked() throws -> Int {
        if items.count > 2 { throw Refused() }
        return items.count
    }
}
struct Small: Counter {
    var items: [Int] = []
    static var label: String { "small" }
    mutating func bump() { items.append(1) }
    func doubled() -> Small { Small(items: items + items) }
}
final class Shared: Counter {
    var items = [5, 6]
    static var label: String { "shared" }
    func bump() { items.append(7) }
    func doubled() -> Self { self }
}
var counters: [any Counter] = [Small(), Shared()]
let before = counters
for index in counters.indices {
    counters[index].bump()
    counters[index].items[0] += 10
}
for counter in counters + before {
    print(type(of: counter).label, counter.items, counter.paired(with: "x"), (try? counter.checked()) ?? -1)
    print(counter.doubled().items)
}
