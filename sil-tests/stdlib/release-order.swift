// An array releases the elements that it loses from the first to the last.

final class Noisy {
    let number: Int
    init(_ number: Int) { self.number = number }
    deinit { print(number) }
}
var items = (1...7).map(Noisy.init)
items.removeLast(3)
items.removeSubrange(0..<2)
items.removeAll(keepingCapacity: true)
