// Slices that narrow, searches for a subsequence, and flattened and lazy views as collections.

func isPalindrome<C: BidirectionalCollection>(_ elements: C) -> Bool where C.Element: Equatable {
    var rest = elements[...]
    while rest.count > 1 {
        if rest.removeFirst() != rest.removeLast() { return false }
    }
    return true
}
print(isPalindrome([1, 2, 1]), isPalindrome(1..<3))

let numbers = [1, 2, 0, 0, 1, 2]
print(numbers.ranges(of: [1, 2]), numbers.replacing([0, 0], with: [7]), numbers.split(separator: [0, 0]))
print(numbers.trimmingPrefix([1, 2]), (8...9) + numbers[..<1])

let flat = [[1, 2], [], [3], []].joined()
print(flat.count, flat.last!, Array(flat.reversed()))

var calls = 0
let doubled = numbers.lazy.drop { $0 > 0 }.dropFirst().map { (number: Int) -> Int in
    calls += 1
    return 2 * number
}
print(calls, doubled.first!, calls)
