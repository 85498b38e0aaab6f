// What sets share, and sets of bits.

protocol SetAlgebra<Element>: Equatable, ExpressibleByArrayLiteral {
    associatedtype Element
    init()
    func contains(_ member: Element) -> Bool
    __consuming func union(_ other: __owned Self) -> Self
    __consuming func intersection(_ other: Self) -> Self
    __consuming func symmetricDifference(_ other: __owned Self) -> Self
    @discardableResult mutating func insert(
        _ newMember: __owned Element
    ) -> (inserted: Bool, memberAfterInsert: Element)
    @discardableResult mutating func remove(_ member: Element) -> Element?
    @discardableResult mutating func update(with newMember: __owned Element) -> Element?
    mutating func formUnion(_ other: __owned Self)
    mutating func formIntersection(_ other: Self)
    mutating func formSymmetricDifference(_ other: __owned Self)
    func subtracting(_ other: Self) -> Self
    mutating func subtract(_ other: Self)
    func isSubset(of other: Self) -> Bool
    func isSuperset(of other: Self) -> Bool
    func isDisjoint(with other: Self) -> Bool
    var isEmpty: Bool { get }
}

extension SetAlgebra {
    init<S: Sequence>(_ sequence: __owned S) where S.Element == Element {
        self.init()
        for element in sequence { insert(element) }
    }

    var isEmpty: Bool { self == Self() }
    func subtracting(_ other: Self) -> Self { intersection(symmetricDifference(other)) }
    mutating func subtract(_ other: Self) { self = subtracting(other) }
    func isSubset(of other: Self) -> Bool { intersection(other) == self }
    func isSuperset(of other: Self) -> Bool { other.isSubset(of: self) }
    func isStrictSubset(of other: Self) -> Bool { self != other && isSubset(of: other) }
    func isStrictSuperset(of other: Self) -> Bool { other.isStrictSubset(of: self) }
    func isDisjoint(with other: Self) -> Bool { intersection(other).isEmpty }
}

extension SetAlgebra where Element == ArrayLiteralElement {
    init(arrayLiteral: Element...) { self.init(arrayLiteral) }
}

protocol OptionSet: SetAlgebra, RawRepresentable {
    associatedtype Element = Self
    init(rawValue: RawValue)
}

extension OptionSet {
%for f in union:formUnion intersection:formIntersection symmetricDifference:formSymmetricDifference
    func ${f}(_ other: Self) -> Self {
        var result = self
        result.${f.1}(other)
        return result
    }
%end
}

extension OptionSet where Element == Self {
    func contains(_ member: Self) -> Bool { isSuperset(of: member) }

    @discardableResult
    mutating func insert(_ newMember: Self) -> (inserted: Bool, memberAfterInsert: Self) {
        let isNew: Bool = !contains(newMember)
        formUnion(newMember)
        return (isNew, newMember)
    }

    @discardableResult
    mutating func remove(_ member: Self) -> Self? {
        let common: Self = intersection(member)
        subtract(member)
        return common.isEmpty ? nil : common
    }

    @discardableResult
    mutating func update(with newMember: Self) -> Self? {
        let common: Self = intersection(newMember)
        formUnion(newMember)
        return common.isEmpty ? nil : common
    }
}

extension OptionSet where RawValue: FixedWidthInteger {
    init() { self.init(rawValue: RawValue.zero) }
%for f in formUnion:| formIntersection:& formSymmetricDifference:^
    mutating func ${f}(_ other: Self) { self = Self(rawValue: rawValue ${f.1} other.rawValue) }
%end
}
