// Values that may be missing, and outcomes that may be failures.

enum Optional<Wrapped> {
    case none
    case some(Wrapped)
}

extension Optional: ExpressibleByNilLiteral {
    @_transparent init(nilLiteral: ()) { self = .none }
    @_transparent init(_ some: Wrapped) { self = .some(some) }

    @_transparent var _isNil: Bool {
        switch self {
        case .none: return true
        case .some: return false
        }
    }

    var unsafelyUnwrapped: Wrapped { self! }

    func map<U>(_ transform: (Wrapped) throws -> U) rethrows -> U? {
        guard let value = self else { return .none }
        return .some(try transform(value))
    }

    func flatMap<U>(_ transform: (Wrapped) throws -> U?) rethrows -> U? {
        guard let value = self else { return .none }
        return try transform(value)
    }

    mutating func take() -> Wrapped? {
        let taken = self
        self = .none
        return taken
    }

    @_transparent static func ~= (lhs: _OptionalNilComparisonType, rhs: Wrapped?) -> Bool { rhs._isNil }
    @_transparent static func == (lhs: Wrapped?, rhs: _OptionalNilComparisonType) -> Bool { lhs._isNil }
    @_transparent static func != (lhs: Wrapped?, rhs: _OptionalNilComparisonType) -> Bool { !lhs._isNil }
    @_transparent static func == (lhs: _OptionalNilComparisonType, rhs: Wrapped?) -> Bool { rhs._isNil }
    @_transparent static func != (lhs: _OptionalNilComparisonType, rhs: Wrapped?) -> Bool { !rhs._isNil }
}

/// The type of `nil` when it is compared with an optional that need not be `Equatable`.
struct _OptionalNilComparisonType: ExpressibleByNilLiteral {
    @_transparent init(nilLiteral: ()) {}
}

extension Optional: Equatable where Wrapped: Equatable {
    static func == (lhs: Wrapped?, rhs: Wrapped?) -> Bool {
        guard let left = lhs else { return rhs._isNil }
        guard let right = rhs else { return false }
        return left == right
    }
}

extension Optional: Hashable where Wrapped: Hashable {
    func hash(into hasher: inout Hasher) {
        hasher._mix(_isNil ? 0 : 1)
        if let value = self { value.hash(into: &hasher) }
    }
}

extension Optional: CustomDebugStringConvertible {
    var debugDescription: String {
        guard let value = self else { return "nil" }
        return "Optional(" + _debugDescribe(value) + ")"
    }
}

// Swift's names for these mention `~Copyable`.
@_silgen_name("$ss2qqoiyxxSgn_xyKXKtKRi_zlF")
@_transparent func ?? <T>(optional: __owned T?, defaultValue: @autoclosure () throws -> T) rethrows -> T {
    if let value = optional { return value }
    return try defaultValue()
}

@_silgen_name("$ss2qqoiyxSgABn_AByKXKtKRi_zlF")
@_transparent func ?? <T>(optional: __owned T?, defaultValue: @autoclosure () throws -> T?) rethrows -> T? {
    if let value = optional { return .some(value) }
    return try defaultValue()
}

enum Result<Success, Failure: Error> {
    case success(Success)
    case failure(Failure)

    func get() throws(Failure) -> Success {
        switch self {
        case .success(let value): return value
        case .failure(let error): throw error
        }
    }

    @_silgen_name("$ss6ResultO3mapyAByqd__q_Gqd__xXERi_d__lF")
    func map<NewSuccess>(_ transform: (Success) -> NewSuccess) -> Result<NewSuccess, Failure> {
        switch self {
        case .success(let value): return .success(transform(value))
        case .failure(let error): return .failure(error)
        }
    }

    func mapError<NewFailure: Error>(_ transform: (Failure) -> NewFailure) -> Result<Success, NewFailure> {
        switch self {
        case .success(let value): return .success(value)
        case .failure(let error): return .failure(transform(error))
        }
    }

    func flatMap<NewSuccess>(_ transform: (Success) -> Result<NewSuccess, Failure>) -> Result<NewSuccess, Failure> {
        switch self {
        case .success(let value): return transform(value)
        case .failure(let error): return .failure(error)
        }
    }

    func flatMapError<NewFailure: Error>(
        _ transform: (Failure) -> Result<Success, NewFailure>
    ) -> Result<Success, NewFailure> {
        switch self {
        case .success(let value): return .success(value)
        case .failure(let error): return transform(error)
        }
    }
}

extension Result where Failure == any Error {
    init(catching body: () throws -> Success) {
        do {
            self = .success(try body())
        } catch {
            self = .failure(error)
        }
    }
}

extension Result: Equatable where Success: Equatable, Failure: Equatable {
    static func == (lhs: Result<Success, Failure>, rhs: Result<Success, Failure>) -> Bool {
        switch (lhs, rhs) {
        case (.success(let left), .success(let right)): return left == right
        case (.failure(let left), .failure(let right)): return left == right
        default: return false
        }
    }
}

extension Result: Hashable where Success: Hashable, Failure: Hashable {
    func hash(into hasher: inout Hasher) {
        switch self {
        case .success(let value): hasher.combine(value)
        case .failure(let error): hasher.combine(error)
        }
    }
}
