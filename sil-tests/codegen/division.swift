// Division by a constant agrees with division by the same number when it is not known.
@inline(never) func hidden(_ value: Int) -> Int { CommandLine.arguments.count > 100 ? 1 : value }

@inline(__always) func agrees(_ x: Int, _ divisor: Int) -> Bool {
    let unsigned = UInt(bitPattern: x), unknown = hidden(divisor)
    return x / divisor == x / unknown && x % divisor == x % unknown
        && unsigned / UInt(divisor) == unsigned / UInt(unknown) && unsigned % UInt(divisor) == unsigned % UInt(unknown)
}

var dividends = [Int.min, Int.min + 1, Int.max - 1, Int.max] + Array(-30...30)
var state = 1
for shift in 0..<2000 {
    state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
    dividends.append(state >> (shift % 64))
}
print(dividends.allSatisfy { agrees($0, 2) && agrees($0, 3) && agrees($0, 7) && agrees($0, 10) && agrees($0, 4096) })
print(dividends.allSatisfy { agrees($0, 1_000_000_007) && agrees($0, 1 << 62 + 1) && agrees($0, Int.max) })
