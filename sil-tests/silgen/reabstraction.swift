// RUN: adc compile -emit-silgen -enable-sil-verify-all -o %t %s
// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/reabstraction.out
// Functions, tuples and metatypes on their way into and out of generic code.
struct Box<T> { var value: T }
func identity<T>(_ value: T) -> T { value }
func twice<T>(_ f: (T) -> T, _ x: T) -> T { f(f(x)) }
func swapPair(_ pair: (Int, String)) -> (Int, String) { (pair.0 + 1, pair.1 + "!") }
func sum(_ a: Int, _ b: Int) -> Int { a + b }

var box = Box(value: sum)
print(box.value(1, 2))
box.value = { $0 * $1 }
var other: (Int, Int) -> Int = (-)
swap(&box.value, &other)
print(box.value(5, 3), other(5, 3))
print(twice(swapPair, (0, "a")))
let nested: (Int, ((Int) -> Int)?) = identity((1, { $0 + 1 }))
print(nested.1!(nested.0), identity(Int.self), Box(value: String.self).value.init(3))
print([(1, 2), (3, 4)].map(sum), zip([1, 2], [3, 4]).map { a, b in a * b })
print(identity(()), twice({ $0 }, ()))

let general: (Any) -> Int = { "\($0)".count }
let special: (Double) throws -> Any? = general
print(try special(1.25) as Any)
var table: [String: (inout [Int]) -> Void] = ["grow": { $0.append($0.count) }]
var items = [0]
table["grow"]?(&items)
table["shrink"]?(&items)
print(items)
func lend(_ f: (Int) -> Bool) -> Bool { withoutActuallyEscaping(f) { [1, 2].lazy.filter($0).first != nil } }
print(lend { $0 > 1 })
let c: @convention(c) (Int32) -> Int32 = { $0 + 1 }
print(c(4))
