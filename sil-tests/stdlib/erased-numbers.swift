// As `AnyHashable`, numbers of different types are equal if their values are.
import Foundation

let numbers: [AnyHashable] = [1, 1.0, UInt8(1), Float(1), -1, -1.0, 0.5, Float(0.5), 0.1, Float(0.1), UInt.max, true, "1"]
print(Set(numbers).count, numbers.map { number in numbers.firstIndex(of: number)! })
print(numbers.map { type(of: $0.base) }, AnyHashable(Double.nan) == AnyHashable(Double.nan), AnyHashable(-0.0) == AnyHashable(0))

var names = ["a"]
print(exchange(&names, with: ["b"]), names, strlen("h\u{e9}"))
