// Overlapping accesses, beside their nearest neighbours that are allowed.
struct Pair {
    var left = 0, right = 0
    var both: Int { get { left } set { left = newValue } }
    mutating func update(_ change: () -> Int) { left = change() }
}
func accesses(_ values: inout [Int]) {
    var pair = Pair()
    swap(&pair.left, &pair.right)
    swap(&pair.left, &pair.left) // ERROR: overlapping accesses to 'pair.left'
    swap(&pair.both, &pair.right) // ERROR: overlapping accesses to 'pair'
    swap(&values[0], &values[1]) // ERROR: overlapping accesses to 'values'
    pair.update { pair.right } // ERROR: overlapping accesses to 'pair'
    pair.update { values[0] }
    withUnsafeMutablePointer(to: &pair.left) { $0.pointee = pair.right }
    values.append(values.count)
}
