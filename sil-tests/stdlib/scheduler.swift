// Intervals, option sets and a topological sort.
struct Days: OptionSet, CustomStringConvertible {
    let rawValue: UInt8
    static let monday = Days(rawValue: 1 << 0), wednesday = Days(rawValue: 1 << 2), saturday = Days(rawValue: 1 << 5)
    static let working: Days = [.monday, .wednesday]
    var description: String { String(rawValue, radix: 2) }
}
var days: Days = .working
days.insert(.saturday)
days.remove(.monday)
print(days, days.isSuperset(of: .working), days.intersection(.working), Days().isEmpty)
let meetings = [9..<11, 13..<14, 10..<12, 14..<15, 17..<18].sorted { $0.lowerBound < $1.lowerBound }
let merged = meetings.reduce(into: [Range<Int>]()) { all, next in
    if let last = all.last, last.upperBound >= next.lowerBound { all[all.endIndex - 1] = last.lowerBound..<max(last.upperBound, next.upperBound) } else { all.append(next) }
}
print(merged, merged.map(\.count), merged[0].overlaps(11...20), merged[0].clamped(to: 10..<20))
var needs: [String: Set<String>] = ["link": ["compile", "assets"], "compile": ["fetch"], "assets": ["fetch"], "fetch": [], "ship": ["link"]]
var order: [[String]] = []
while case let ready = needs.filter({ $0.value.isEmpty }).keys.sorted(), !ready.isEmpty {
    order.append(ready)
    for task in ready { needs[task] = nil }
    for task in needs.keys { needs[task]?.subtract(ready) }
}
print(order, Array(order.joined()), needs)
enum Priority: Int, Comparable, CaseIterable {
    case low = 1, normal, urgent = 10
    static func < (a: Self, b: Self) -> Bool { a.rawValue < b.rawValue }
}
print(Priority.allCases.max()!, Priority(rawValue: 2) as Any, Priority.allCases.map(\.rawValue))
