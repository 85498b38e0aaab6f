// The part of Foundation that Swift keeps in FoundationEssentials: errors, identifiers, comparators and a few string methods.

typealias CGFloat = Double

protocol LocalizedError: Error {
%for name in errorDescription failureReason recoverySuggestion helpAnchor
    var ${name}: String? { get }
%end
}

extension LocalizedError {
%for name in errorDescription failureReason recoverySuggestion helpAnchor
    var ${name}: String? { nil }
%end
}

extension Error {
    var localizedDescription: String {
        if let localized = self as? any LocalizedError, let text = localized.errorDescription { return text }
        return "The operation could not be completed. (" + _typeName(type(of: self), qualified: true) + " error 1.)"
    }
}

/// A random identifier, of version 4.
struct UUID: Hashable, CustomStringConvertible {
    let _high: UInt64
    let _low: UInt64

    init() {
        _high = UInt64.random(in: 0...UInt64.max) & ~0xF000 | 0x4000
        _low = UInt64.random(in: 0...UInt64.max) &>> 2 | 1 &<< 63
    }

    var description: String { uuidString }

    var uuidString: String {
        let parts: [any CVarArg] = [
            _high &>> 32, (_high &>> 16) & 0xFFFF, _high & 0xFFFF, _low &>> 48, _low & 0xFFFF_FFFF_FFFF,
        ]
        return String(format: "%08lX-%04lX-%04lX-%04lX-%012lX", arguments: parts)
    }
}

/// It has no values: it is here for the parameters that default to `nil`.
enum Locale {}

enum ComparisonResult: Int {
    case orderedAscending = -1, orderedSame, orderedDescending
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
        static var numeric: CompareOptions { CompareOptions(rawValue: 64) }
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
