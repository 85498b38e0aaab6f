// Dispatch's clock, and its parallel loop.

struct DispatchTime: Comparable {
    let uptimeNanoseconds: UInt64

    static func now() -> DispatchTime { DispatchTime(uptimeNanoseconds: UInt64(_now(wallClock: false))) }
    var rawValue: UInt64 { uptimeNanoseconds }
    static func == (lhs: DispatchTime, rhs: DispatchTime) -> Bool { lhs.uptimeNanoseconds == rhs.uptimeNanoseconds }
    static func < (lhs: DispatchTime, rhs: DispatchTime) -> Bool { lhs.uptimeNanoseconds < rhs.uptimeNanoseconds }
}

enum DispatchQueue {
    /// Runs the iterations in order, on the calling thread.
    static func concurrentPerform(iterations: Int, execute work: (Int) -> Void) {
        for iteration in 0..<iterations { work(iteration) }
    }
}
