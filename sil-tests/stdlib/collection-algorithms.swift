// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/collection-algorithms.out
// Sorting, splicing and slicing, through each kind of collection.
var state = 7
func random(_ limit: Int) -> Int {
    state = (state * 1_103_515_245 + 12345) % (1 << 31)
    return (state >> 8) % limit
}
let sizes = [0, 1, 2, 15, 16, 17, 33, 100, 1000]
print(sizes.allSatisfy { size in
    let pairs = (0..<size).map { (random(10), $0) }.sorted { $0.0 < $1.0 }
    return pairs.count == size && zip(pairs, pairs.dropFirst()).allSatisfy { $0 < $1 }
})

func splice<C: RangeReplaceableCollection & BidirectionalCollection>(_ start: C, _ x: C.Element) {
    var c = start
    c.insert(x, at: c.index(after: c.startIndex))
    c.replaceSubrange(c.startIndex...c.startIndex, with: [x, x, x])
    c.removeSubrange(c.index(c.endIndex, offsetBy: -2)..<c.index(before: c.endIndex))
    c.append(contentsOf: start.suffix(2))
    c.removeFirst(2)
    c.removeLast()
    print(Array(c), c.popLast() as Any, Array(c.dropLast(9)), Array(c.reversed().prefix(2)), Array(start), Array(c + start).count)
}
splice([1, 2, 3, 4], 0)
splice([9, 1, 2, 3, 4, 9][1...4], 0)
splice(ContiguousArray(["a", "b", "c"]), "z")
splice("añb👍🏽", "-")
splice("xabcdx".dropFirst().dropLast(), "é")

var numbers = Array(0..<10)
numbers[2...6].reverse()
numbers[..<4].sort(by: >)
numbers[8...] = [1, 1, 1]
print(numbers, numbers.partition { $0 % 2 == 0 }, numbers, numbers[3...].indices, numbers.lastIndex(of: 1) as Any)
print(numbers.split(separator: 1, omittingEmptySubsequences: false), numbers.drop { $0 != 4 }, numbers.index(2, offsetBy: 20, limitedBy: 11) as Any)
print(Array((1...10).reversed().dropFirst(7)), (1...10).suffix(2).map { $0 }, (0..<10).prefix(3), Array([[1], [], [2, 3]].joined(separator: [0])))
print(Array((1...).lazy.filter { $0 % 3 == 0 }.map { $0 * $0 }.prefix(3)), Array(numbers.lazy.compactMap { $0 > 6 ? -$0 : nil }.reversed()))
print(Array(sequence(state: (0, 1)) { s -> Int? in s = (s.1, s.0 + s.1); return s.0 }.drop { $0 < 5 }.prefix { $0 < 40 }))
