// With its checks hoisted, a loop still does all that comes before the first failure.
// TRAPS: Index out of range

@inline(never) func fill(_ a: inout [Int], from b: [Int]) {
    for i in 0..<a.count {
        a[i] = b[i] + b[0]
        print(a[i])
    }
}

var a = [0, 0, 0]
fill(&a, from: [1, 2])
