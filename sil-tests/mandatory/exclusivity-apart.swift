// Accesses that might overlap as far as the compiler can tell, but do not.

struct Failure: Error {}
struct Counter {
    var value = 0
    mutating func add(_ amount: () throws -> Int) rethrows { value += try amount() }
}
final class Node {
    var counter = Counter()
    var items = [1, 2]
}

let a = Node(), b = Node()
b.counter.value = 2
a.counter.add { b.counter.value }
try? a.counter.add { throw Failure() }
b.counter.add { a.counter.value }
swap(&a.items[0], &b.items[1])
a.items[0] += a.items[1]
print(a.counter.value, b.counter.value, a.items, b.items)

func counter() -> (() -> Int) -> Int {
    var total = Counter()
    return { amount in
        total.add(amount)
        return total.value
    }
}
let first = counter(), second = counter()
print(first { second { 5 } + 1 })
