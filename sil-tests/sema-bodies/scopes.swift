// Which variable a name means in local functions, closures and top-level code.
guard let limit = Int("12") else { fatalError() }
func doubledLimit() -> Int { limit * 2 }

func later(_ start: Int!) -> Int {
    func next() -> Int { base + 1 }
    let base = start + 1
    return next()
}

extension Array where Element == Int {
    func clamped() -> [Int] { map { Swift.min($0, 12) } }
}

enum Failure: Error { case empty }
func first(of values: [Int]) throws(Failure) -> Int {
    guard let first = values.first else { throw .empty }
    return first
}

print(doubledLimit(), later(1), [5, 50].clamped())
do { print(try first(of: [])) } catch { print(error == .empty) }
