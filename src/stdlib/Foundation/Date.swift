// Points in time, without calendars or time zones.

typealias TimeInterval = Double

struct Date: Strideable, Hashable, CustomStringConvertible {
    typealias Stride = Double
    /// Since the start of 2001.
    var timeIntervalSinceReferenceDate: Double
}

extension Date {
    init() { self.init(timeIntervalSince1970: Double(_now(wallClock: true)) / 1e9) }
    init(timeIntervalSince1970 time: Double) { self.init(timeIntervalSinceReferenceDate: time - 978_307_200) }
    init(timeIntervalSinceNow interval: Double) { self = Date() + interval }
    init(timeInterval: Double, since date: Date) { self = date + timeInterval }

    static var now: Date { Date() }
    static var distantPast: Date { Date(timeIntervalSinceReferenceDate: -63_114_076_800) }
    static var distantFuture: Date { Date(timeIntervalSinceReferenceDate: 63_113_904_000) }
    var timeIntervalSinceNow: Double { timeIntervalSince(Date()) }
    var timeIntervalSince1970: Double { timeIntervalSinceReferenceDate + 978_307_200 }

    func timeIntervalSince(_ date: Date) -> Double {
        timeIntervalSinceReferenceDate - date.timeIntervalSinceReferenceDate
    }

    func distance(to other: Date) -> Double { other.timeIntervalSince(self) }
    func advanced(by interval: Double) -> Date { self + interval }
    func addingTimeInterval(_ interval: Double) -> Date { self + interval }
    mutating func addTimeInterval(_ interval: Double) { self += interval }
    func hash(into hasher: inout Hasher) { hasher.combine(timeIntervalSinceReferenceDate) }

%for op in == <
    static func ${op} (lhs: Date, rhs: Date) -> Bool {
        lhs.timeIntervalSinceReferenceDate ${op} rhs.timeIntervalSinceReferenceDate
    }
%end
%for op in + -
    static func ${op} (lhs: Date, rhs: Double) -> Date {
        Date(timeIntervalSinceReferenceDate: lhs.timeIntervalSinceReferenceDate ${op} rhs)
    }
    static func ${op}= (lhs: inout Date, rhs: Double) { lhs = lhs ${op} rhs }
%end

    /// `2001-01-01 00:00:00 +0000`
    var description: String {
        var time = Int(timeIntervalSince1970.rounded(FloatingPointRoundingRule.down))
        // Room for C's `struct tm`, which starts with the second, the minute, the hour, the day, the month and the year.
        var parts = SIMD16<Int32>()
        _ = _gmtime(Builtin.addressof(&time), Builtin.addressof(&parts))
        let fields: [any CVarArg] = [parts[5] + 1900, parts[4] + 1, parts[3], parts[2], parts[1], parts[0]]
        return String(format: "%04d-%02d-%02d %02d:%02d:%02d +0000", arguments: fields)
    }
}

@_silgen_name("gmtime_r") func _gmtime(_ time: Builtin.RawPointer, _ parts: Builtin.RawPointer) -> Builtin.RawPointer
