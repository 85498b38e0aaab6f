// Arrays, strings and other pointers as pointer arguments. What they point into outlives the call.

@_silgen_name("strlen") func length(_ text: UnsafePointer<CChar>) -> Int

@inline(never) func sum(_ start: UnsafePointer<Double>, _ count: Int) -> Double {
    let reuse = [Double](repeating: -100, count: count)
    return (0..<count).reduce(reuse[0] + 100) { $0 + start[$1] }
}
func firstByte(_ start: UnsafeRawPointer?) -> UInt8? { start?.load(as: UInt8.self) }

func main(count: Int) {
    let constants = (1...count).map(Double.init)
    var variables = constants.map { $0 * 2 }
    print(sum(constants, count), sum([1, 2], 2), sum(constants.map { -$0 }, count), sum(&variables, count))
    print(length("four"), length("\(count) words"), firstByte("A") as Any, firstByte([7, 8] as [UInt8]) as Any, firstByte(nil) as Any)

    let memory = UnsafeMutableBufferPointer<Int>.allocate(capacity: 2)
    memory.initialize(repeating: 5)
    print(Array(UnsafeBufferPointer(start: memory.baseAddress, count: 2)), Array(UnsafeBufferPointer(start: memory.baseAddress!, count: 1)))
    memory.deallocate()
    print(withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 4) { $0.count })
}
main(count: 3)
