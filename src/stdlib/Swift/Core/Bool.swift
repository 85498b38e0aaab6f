// Truth values.

struct Bool {
    var _value: Builtin.Int1
}

extension Bool: _ExpressibleByBuiltinBooleanLiteral, ExpressibleByBooleanLiteral, Hashable, LosslessStringConvertible {
    typealias BooleanLiteralType = Bool

    @_transparent init(_builtinBooleanLiteral value: Builtin.Int1) { self = Bool(_value: value) }
    @_transparent init(booleanLiteral value: Bool) { self = value }
    init() { self = false }
    init(_ value: Bool) { self = value }

    init?(_ description: String) {
        if description != "true" && description != "false" { return nil }
        self = description == "true"
    }

    @_transparent static prefix func ! (operand: Bool) -> Bool {
        let one: Bool = true
        return Bool(_value: Builtin.xor_Int1(operand._value, one._value))
    }

    @_transparent static func == (lhs: Bool, rhs: Bool) -> Bool {
        Bool(_value: Builtin.cmp_eq_Int1(lhs._value, rhs._value))
    }

    @_transparent static func && (lhs: Bool, rhs: @autoclosure () throws -> Bool) rethrows -> Bool {
        if lhs { return try rhs() }
        return false
    }

    @_transparent static func || (lhs: Bool, rhs: @autoclosure () throws -> Bool) rethrows -> Bool {
        if lhs { return true }
        return try rhs()
    }

    /// `&&` without a branch.
    @_transparent func _and(_ other: Bool) -> Bool { Bool(_value: Builtin.and_Int1(_value, other._value)) }
    /// `||` without a branch.
    @_transparent func _or(_ other: Bool) -> Bool { Bool(_value: Builtin.or_Int1(_value, other._value)) }

    mutating func toggle() { self = !self }
    func hash(into hasher: inout Hasher) { hasher._mix(self ? 1 : 0) }
    var description: String { self ? "true" : "false" }
}
