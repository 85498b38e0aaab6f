// Durations and clocks, to the nanosecond.

@_silgen_name("clock_gettime") func _clockGettime(_ clock: Int32, _ time: Builtin.RawPointer) -> Int32

/// Nanoseconds since a fixed moment: 1970 for the wall clock, else some time before the program began.
func _now(wallClock: Bool) -> Int {
    var time: (Int, Int) = (0, 0)
    _ = _clockGettime(wallClock ? 0 : (_isDarwin ? 6 : 1), Builtin.addressof(&time))
    return time.0 * 1_000_000_000 + time.1
}

struct Duration: AdditiveArithmetic, Comparable, Hashable, CustomStringConvertible {
    var _nanoseconds: Int

    static var zero: Duration { Duration(_nanoseconds: 0) }
%for unit in seconds:1_000_000_000 milliseconds:1_000_000 microseconds:1_000 nanoseconds:1
    static func ${unit}<T: BinaryInteger>(_ count: T) -> Duration { Duration(_nanoseconds: Int(count) * ${unit.1}) }
    static func ${unit}(_ count: Double) -> Duration { Duration(_nanoseconds: Int((count * ${unit.1}).rounded())) }
%end

    var components: (seconds: Int64, attoseconds: Int64) {
        (Int64(_nanoseconds / 1_000_000_000), Int64(_nanoseconds % 1_000_000_000 * 1_000_000_000))
    }

    var description: String { (Double(_nanoseconds) / 1e9).description + " seconds" }
    func hash(into hasher: inout Hasher) { hasher._mix(_nanoseconds) }

%for op in == <
    static func ${op} (lhs: Duration, rhs: Duration) -> Bool { lhs._nanoseconds ${op} rhs._nanoseconds }
%end
%for op in + -
    static func ${op} (lhs: Duration, rhs: Duration) -> Duration {
        Duration(_nanoseconds: lhs._nanoseconds ${op} rhs._nanoseconds)
    }
%end
%for op in * /
    static func ${op} (lhs: Duration, rhs: Int) -> Duration { Duration(_nanoseconds: lhs._nanoseconds ${op} rhs) }
    static func ${op} (lhs: Duration, rhs: Double) -> Duration {
        Duration.nanoseconds(Double(lhs._nanoseconds) ${op} rhs)
    }
%end
    static func / (lhs: Duration, rhs: Duration) -> Double { Double(lhs._nanoseconds) / Double(rhs._nanoseconds) }
}

struct ContinuousClock {
    struct Instant: Comparable {
        var _elapsed: Duration

        static var now: Instant { Instant(_elapsed: Duration(_nanoseconds: _now(wallClock: false))) }
        func advanced(by duration: Duration) -> Instant { Instant(_elapsed: _elapsed + duration) }
        func duration(to other: Instant) -> Duration { other._elapsed - _elapsed }
        static func == (lhs: Instant, rhs: Instant) -> Bool { lhs._elapsed == rhs._elapsed }
        static func < (lhs: Instant, rhs: Instant) -> Bool { lhs._elapsed < rhs._elapsed }
        static func + (lhs: Instant, rhs: Duration) -> Instant { lhs.advanced(by: rhs) }
        static func - (lhs: Instant, rhs: Instant) -> Duration { rhs.duration(to: lhs) }
    }

    init() {}
    static var now: Instant { Instant.now }
    var now: Instant { Instant.now }

    func measure(_ work: () throws -> Void) rethrows -> Duration {
        let start = Instant.now
        try work()
        return start.duration(to: Instant.now)
    }
}

typealias SuspendingClock = ContinuousClock
