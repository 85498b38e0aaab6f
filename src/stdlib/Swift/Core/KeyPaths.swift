// Key paths, as closures that read and write.

/// What tells apart the key paths of one root type.
struct _KeyPathRoute {
    /// The members on the way to the value, such as `.rows.subscript(_:).name`.
    let members: String
    /// The arguments of the subscripts among them.
    var indices: [AnyHashable]

    static func + (first: _KeyPathRoute, next: _KeyPathRoute) -> _KeyPathRoute {
        _KeyPathRoute(members: first.members + next.members, indices: first.indices + next.indices)
    }
}

class AnyKeyPath: Hashable, CustomDebugStringConvertible {
    let _root: Any.Type
    final var _route: _KeyPathRoute

    init(_root: Any.Type, route: _KeyPathRoute) {
        self._root = _root
        _route = route
    }

    class var _types: (root: Any.Type, value: Any.Type) { (Any.self, Any.self) }
    static var rootType: Any.Type { _types.root }
    static var valueType: Any.Type { _types.value }

    /// Nil for a value of another type than the root.
    func _read(_ root: Any) -> Any? { nil }

    static func == (lhs: AnyKeyPath, rhs: AnyKeyPath) -> Bool {
        lhs._root == rhs._root && lhs._route.members == rhs._route.members && lhs._route.indices == rhs._route.indices
    }

    final func hash(into hasher: inout Hasher) {
        hasher.combine(_route.members)
        hasher.combine(_route.indices)
    }

    final var debugDescription: String {
        "\\" + _typeName(_root, qualified: false) + (_route.members.isEmpty ? ".self" : _route.members)
    }
}

class PartialKeyPath<Root>: AnyKeyPath {
    init(_partial route: _KeyPathRoute) { super.init(_root: Root.self, route: route) }

    func _readAny(_ root: Root) -> Any { fatalError("a partial key path has no accessors") }
}

class KeyPath<Root, Value>: PartialKeyPath<Root> {
    let _get: (Root) -> Value

    init(_route: _KeyPathRoute, get: @escaping (Root) -> Value) {
        _get = get
        super.init(_partial: _route)
    }

    override class var _types: (root: Any.Type, value: Any.Type) { (Root.self, Value.self) }
    override func _readAny(_ root: Root) -> Any { _get(root) }

    override func _read(_ root: Any) -> Any? {
        guard let root = root as? Root else { return nil }
        return .some(_get(root))
    }

    final func _getter<Appended>(then path: KeyPath<Value, Appended>) -> (Root) -> Appended {
        { (root: Root) -> Appended in path._get(self._get(root)) }
    }

    final func appending<Appended>(path: KeyPath<Value, Appended>) -> KeyPath<Root, Appended> {
        KeyPath<Root, Appended>(_route: _route + path._route, get: _getter(then: path))
    }

    final func appending<Appended>(
        path: ReferenceWritableKeyPath<Value, Appended>
    ) -> ReferenceWritableKeyPath<Root, Appended> {
        ReferenceWritableKeyPath<Root, Appended>(
            _route: _route + path._route, get: _getter(then: path),
            set: { (root: inout Root, value: Appended) -> Void in
                var middle: Value = self._get(root)
                path._set(&middle, value)
            })
    }
}

class WritableKeyPath<Root, Value>: KeyPath<Root, Value> {
    let _set: (inout Root, Value) -> Void

    init(_route: _KeyPathRoute, get: @escaping (Root) -> Value, set: @escaping (inout Root, Value) -> Void) {
        _set = set
        super.init(_route: _route, get: get)
    }

    final func _setter<Appended>(then path: WritableKeyPath<Value, Appended>) -> (inout Root, Appended) -> Void {
        { (root: inout Root, value: Appended) -> Void in
            var middle: Value = self._get(root)
            path._set(&middle, value)
            self._set(&root, middle)
        }
    }

    @_disfavoredOverload
    final func appending<Appended>(path: WritableKeyPath<Value, Appended>) -> WritableKeyPath<Root, Appended> {
        WritableKeyPath<Root, Appended>(
            _route: _route + path._route, get: _getter(then: path), set: _setter(then: path))
    }
}

final class ReferenceWritableKeyPath<Root, Value>: WritableKeyPath<Root, Value> {
    override init(_route: _KeyPathRoute, get: @escaping (Root) -> Value, set: @escaping (inout Root, Value) -> Void) {
        super.init(_route: _route, get: get, set: set)
    }
}

// What a key path literal becomes.

func _makeKeyPath<Root, Value>(
    id: String, indices: [AnyHashable] = [], get: @escaping (Root) -> Value
) -> KeyPath<Root, Value> {
    KeyPath<Root, Value>(_route: _KeyPathRoute(members: id, indices: indices), get: get)
}

func _makeWritableKeyPath<Root, Value>(
    id: String, indices: [AnyHashable] = [], get: @escaping (Root) -> Value, set: @escaping (inout Root, Value) -> Void
) -> WritableKeyPath<Root, Value> {
    WritableKeyPath<Root, Value>(_route: _KeyPathRoute(members: id, indices: indices), get: get, set: set)
}

func _makeReferenceWritableKeyPath<Root, Value>(
    id: String, indices: [AnyHashable] = [], get: @escaping (Root) -> Value, set: @escaping (Root, Value) -> Void
) -> ReferenceWritableKeyPath<Root, Value> {
    ReferenceWritableKeyPath<Root, Value>(
        _route: _KeyPathRoute(members: id, indices: indices), get: get,
        set: { (root: inout Root, value: Value) -> Void in set(root, value) })
}

// What the `keypath` instruction becomes. The spelling is a C string.

@_semantics("keypath.KeyPath")
func _instantiateKeyPath<Root, Value>(
    _ spelling: Builtin.RawPointer, _ get: @escaping (Root) -> Value
) -> KeyPath<Root, Value> {
    KeyPath<Root, Value>(_route: _KeyPathRoute(members: String(_static: spelling), indices: []), get: get)
}

%for K in WritableKeyPath ReferenceWritableKeyPath
@_semantics("keypath.${K}")
func _instantiate${K}<Root, Value>(
    _ spelling: Builtin.RawPointer, _ get: @escaping (Root) -> Value, _ set: @escaping (inout Root, Value) -> Void
) -> ${K}<Root, Value> {
    ${K}<Root, Value>(_route: _KeyPathRoute(members: String(_static: spelling), indices: []), get: get, set: set)
}

%end
@_semantics("keypath.add_index")
func _addIndex<Root, Value, Index: Hashable>(to path: KeyPath<Root, Value>, _ index: Index) {
    path._route.indices.append(AnyHashable(index))
}

@_silgen_name("swift_getAtAnyKeyPath")
func _getAtAnyKeyPath<Root>(root: Root, keyPath: AnyKeyPath) -> Any? { keyPath._read(root) }

@_silgen_name("swift_getAtPartialKeyPath")
func _getAtPartialKeyPath<Root>(root: Root, keyPath: PartialKeyPath<Root>) -> Any { keyPath._readAny(root) }

@_silgen_name("swift_getAtKeyPath")
func _getAtKeyPath<Root, Value>(root: Root, keyPath: KeyPath<Root, Value>) -> Value { keyPath._get(root) }

@_silgen_name("swift_setAtWritableKeyPath")
func _setAtWritableKeyPath<Root, Value>(root: inout Root, keyPath: WritableKeyPath<Root, Value>, value: __owned Value) {
    keyPath._set(&root, value)
}

@_silgen_name("swift_setAtReferenceWritableKeyPath")
func _setAtReferenceWritableKeyPath<Root, Value>(
    root: Root, keyPath: ReferenceWritableKeyPath<Root, Value>, value: __owned Value
) {
    var reference = root
    keyPath._set(&reference, value)
}
