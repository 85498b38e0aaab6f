// Dispatch's clock.

struct DispatchTime: Comparable {
    let uptimeNanoseconds: UInt64

    static func now() -> DispatchTime { DispatchTime(uptimeNanoseconds: UInt64(_now(wallClock: false))) }
    var rawValue: UInt64 { uptimeNanoseconds }
    static func == (lhs: DispatchTime, rhs: DispatchTime) -> Bool { lhs.uptimeNanoseconds == rhs.uptimeNanoseconds }
    static func < (lhs: DispatchTime, rhs: DispatchTime) -> Bool { lhs.uptimeNanoseconds < rhs.uptimeNanoseconds }
}
