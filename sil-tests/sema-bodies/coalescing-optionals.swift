// With an optional on its right, `??` gives that optional when the left is nil.
struct Point { var x = 1 }
let none: Int? = nil, one: Int? = 1, point: Point? = Point(), table = ["a": 1]

let results = [none ?? one, none ?? point?.x, none ?? none ?? one, table["b"] ?? table["a"]]
let plain = none ?? one, searched = none ?? [0, 1].first { $0 > 0 }, last = none ?? none ?? 1
print(results, plain as Any, searched as Any, last)
if let found = none ?? one.map({ $0 + 1 }) { print(found) }

let chain = none ?? none ?? none ?? none ?? none ?? none ?? none ?? none ?? none ?? none ?? none ?? none ?? one
print(chain as Any)
