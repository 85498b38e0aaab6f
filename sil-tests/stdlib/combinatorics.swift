// Permutations, combinations and memoized recursion.
extension Array {
    var permutations: [[Element]] {
        count <= 1 ? [self] : indices.flatMap { i -> [[Element]] in
            var rest = self
            let head = rest.remove(at: i)
            return rest.permutations.map { [head] + $0 }
        }
    }
    func chunked(_ size: Int) -> [[Element]] { stride(from: 0, to: count, by: size).map { Array(self[$0..<Swift.min($0 + size, count)]) } }
}
func combinations<T>(_ items: ArraySlice<T>, _ k: Int) -> [[T]] {
    guard k > 0 else { return [[]] }
    guard let first = items.first else { return [] }
    return combinations(items.dropFirst(), k - 1).map { [first] + $0 } + combinations(items.dropFirst(), k)
}
func memoize<In: Hashable, Out>(_ body: @escaping ((In) -> Out, In) -> Out) -> (In) -> Out {
    var cache: [In: Out] = [:]
    func run(_ x: In) -> Out {
        if let known = cache[x] { return known }
        let value = body(run, x)
        cache[x] = value
        return value
    }
    return run
}
print([1, 2, 3].permutations, combinations(["a", "b", "c", "d"], 2).map { $0.joined() }, Array(1...7).chunked(3))
let collatz: (Int) -> Int = memoize { recur, n in n == 1 ? 0 : 1 + recur(n.isMultiple(of: 2) ? n / 2 : 3 * n + 1) }
print((1..<1000).map { ($0, collatz($0)) }.max { $0.1 < $1.1 }!)
func gcd<T: BinaryInteger>(_ a: T, _ b: T) -> T { b == 0 ? a : gcd(b, a % b) }
print((1...20).reduce(1) { $0 / gcd($0, $1) * $1 }, gcd(UInt8(36), 120))
var queens = Array(0..<6).permutations.filter { q in q.indices.allSatisfy { i in (0..<i).allSatisfy { abs(q[i] - q[$0]) != i - $0 } } }
queens.removeAll { $0[0] > 2 }
print(queens, queens.map { $0.split(separator: 5).map(Array.init) })
