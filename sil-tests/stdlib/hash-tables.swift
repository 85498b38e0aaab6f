// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/hash-tables.out
// Random insertions and removals, with colliding keys, against a plain array.
struct Key: Hashable {
    let number: Int
    func hash(into hasher: inout Hasher) { hasher.combine(number % 17) }
}
var state = 1
func random(_ limit: Int) -> Int {
    state = (state * 1_103_515_245 + 12345) % (1 << 31)
    return (state >> 8) % limit
}
var model = [[Int]?](repeating: nil, count: 90)
var table: [Key: [Int]] = [:]
var set = Set<Int>()
var agreed = 0
for step in 0..<4000 {
    let n = random(90), key = Key(number: n), before = table
    let old = model[n]
    switch random(6) {
    case 0: table[key] = [step]; model[n] = [step]
    case 1: table[key, default: []].append(step); model[n] = (old ?? []) + [step]
    case 2: table[key]?.append(step); model[n]?.append(step)
    case 3: table.removeValue(forKey: key); model[n] = nil
    case 4: _ = table[key].take(); model[n] = nil
    default: swap(&table[key], &model[n]); table[key] = model[n]
    }
    if model[n] == nil { set.remove(n) } else { set.insert(n) }
    let probe = random(90)
    if table[Key(number: probe)] == model[probe], before[key] == old, set.contains(probe) == (model[probe] != nil), set.count == table.count { agreed += 1 }
}
print(agreed, table.count, table.keys.map(\.number).sorted() == set.sorted(), table.values.map(\.count).reduce(0, +))
let small: Set = [1, 2, 3]
print(small.union(3...5).sorted(), small.subtracting([2]).sorted(), small.symmetricDifference([3, 4]).sorted())
print(small.isStrictSubset(of: [1, 2, 3, 4]), small.isSuperset(of: [1, 1]), Set([small, [3, 2, 1]]).count, [Set([1])])
print(["a": 1].merging(["a": 2], uniquingKeysWith: max), ["a": "1", "b": "x"].compactMapValues { Int($0) }, [Int: Int](), ["k": [1.5]].values)
