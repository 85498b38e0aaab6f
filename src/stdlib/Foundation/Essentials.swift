// The part of Foundation that Swift keeps in FoundationEssentials: dates, errors, comparators and a few string methods.

typealias TimeInterval = Double
typealias CGFloat = Double

struct Date: Comparable, Hashable {
    var timeIntervalSince1970: Double

    init() { timeIntervalSince1970 = Double(_now(wallClock: true)) / 1e9 }
    init(timeIntervalSince1970: Double) { self.timeIntervalSince1970 = timeIntervalSince1970 }
    init(timeIntervalSinceNow interval: Double) { self = Date().addingTimeInterval(interval) }

    static var now: Date { Date() }
    var timeIntervalSinceNow: Double { timeIntervalSince(Date()) }
    var timeIntervalSinceReferenceDate: Double { timeIntervalSince1970 - 978_307_200 }
    func timeIntervalSince(_ date: Date) -> Double { timeIntervalSince1970 - date.timeIntervalSince1970 }
    func distance(to other: Date) -> Double { other.timeIntervalSince(self) }
    func addingTimeInterval(_ interval: Double) -> Date {
        Date(timeIntervalSince1970: timeIntervalSince1970 + interval)
    }
    func hash(into hasher: inout Hasher) { hasher.combine(timeIntervalSince1970) }
    static func == (lhs: Date, rhs: Date) -> Bool { lhs.timeIntervalSince1970 == rhs.timeIntervalSince1970 }
    static func < (lhs: Date, rhs: Date) -> Bool { lhs.timeIntervalSince1970 < rhs.timeIntervalSince1970 }
}

protocol LocalizedError: Error {
    var errorDescription: String? { get }
}

extension LocalizedError {
    var errorDescription: String? { nil }
}

extension Error {
    var localizedDescription: String {
        if let localized = self as? any LocalizedError, let text = localized.errorDescription { return text }
        return "The operation could not be completed. (" + _typeName(type(of: self), qualified: true) + " error 1.)"
    }
}

extension String {
    struct CompareOptions: OptionSet {
        typealias RawValue = UInt
        typealias Element = String.CompareOptions
        typealias ArrayLiteralElement = String.CompareOptions
        let rawValue: UInt

        static var caseInsensitive: CompareOptions { CompareOptions(rawValue: 1) }
        static var literal: CompareOptions { CompareOptions(rawValue: 2) }
        static var backwards: CompareOptions { CompareOptions(rawValue: 4) }
        static func == (lhs: CompareOptions, rhs: CompareOptions) -> Bool { lhs.rawValue == rhs.rawValue }
    }
}

extension StringProtocol {
    func components<T: StringProtocol>(separatedBy separator: T) -> [String] {
        if separator.isEmpty { return [_text] }
        let parts: [SubSequence] = split(separator: separator._text, omittingEmptySubsequences: false)
        return parts.map({ (part: SubSequence) -> String in part._text })
    }
}

// MARK: Sorting by key paths

enum SortOrder {
    case forward
    case reverse
}

struct KeyPathComparator<Compared> {
    let _precedes: (Compared, Compared) -> Bool

    init<Value: Comparable>(_ keyPath: KeyPath<Compared, Value>, order: SortOrder = .forward) {
        let key: (Compared) -> Value = keyPath._get
        _precedes = {
            (a: Compared, b: Compared) -> Bool in order == SortOrder.forward ? key(a) < key(b) : key(b) < key(a)
        }
    }
}

extension Sequence {
    func sorted(using comparator: KeyPathComparator<Element>) -> [Element] { sorted(by: comparator._precedes) }

    /// The first comparator that tells two elements apart decides.
    func sorted(using comparators: [KeyPathComparator<Element>]) -> [Element] {
        sorted(by: { (a: Element, b: Element) -> Bool in
            for comparator in comparators {
                if comparator._precedes(a, b) { return true }
                if comparator._precedes(b, a) { return false }
            }
            return false
        })
    }
}

extension Array {
    mutating func sort(using comparator: KeyPathComparator<Element>) { self = sorted(using: comparator) }
    mutating func sort(using comparators: [KeyPathComparator<Element>]) { self = sorted(using: comparators) }
}
