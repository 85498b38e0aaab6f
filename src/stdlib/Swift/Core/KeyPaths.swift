// Key paths, as closures that read and write. Two are equal when they spell the same path.

class AnyKeyPath: Hashable, CustomDebugStringConvertible {
    let _id: String

    init(_id: String) { self._id = _id }

    static func == (lhs: AnyKeyPath, rhs: AnyKeyPath) -> Bool { lhs._id == rhs._id }
    final func hash(into hasher: inout Hasher) { _id.hash(into: &hasher) }
    final var debugDescription: String { _id }

    /// The spelling of this path followed by another, which loses its root.
    final func _spelling(followedBy next: AnyKeyPath) -> String {
        _id + String(next._id.drop(while: { (character: Character) -> Bool in character != "." }))
    }
}

class PartialKeyPath<Root>: AnyKeyPath {
    init(_partial id: String) { super.init(_id: id) }

    func _readAny(_ root: Root) -> Any { fatalError("a partial key path has no accessors") }
}

class KeyPath<Root, Value>: PartialKeyPath<Root> {
    let _get: (Root) -> Value

    init(_id: String, get: @escaping (Root) -> Value) {
        _get = get
        super.init(_partial: _id)
    }

    override func _readAny(_ root: Root) -> Any { _get(root) }

    final func appending<Appended>(path: KeyPath<Value, Appended>) -> KeyPath<Root, Appended> {
        KeyPath<Root, Appended>(
            _id: _spelling(followedBy: path), get: { (root: Root) -> Appended in path._get(self._get(root)) })
    }
}

class WritableKeyPath<Root, Value>: KeyPath<Root, Value> {
    let _set: (inout Root, Value) -> Void

    init(_id: String, get: @escaping (Root) -> Value, set: @escaping (inout Root, Value) -> Void) {
        _set = set
        super.init(_id: _id, get: get)
    }

    final func appending<Appended>(path: WritableKeyPath<Value, Appended>) -> WritableKeyPath<Root, Appended> {
        WritableKeyPath<Root, Appended>(
            _id: _spelling(followedBy: path),
            get: { (root: Root) -> Appended in path._get(self._get(root)) },
            set: { (root: inout Root, value: Appended) -> Void in
                var middle: Value = self._get(root)
                path._set(&middle, value)
                self._set(&root, middle)
            })
    }
}

final class ReferenceWritableKeyPath<Root, Value>: WritableKeyPath<Root, Value> {
    override init(_id: String, get: @escaping (Root) -> Value, set: @escaping (inout Root, Value) -> Void) {
        super.init(_id: _id, get: get, set: set)
    }
}

func _makeKeyPath<Root, Value>(id: String, get: @escaping (Root) -> Value) -> KeyPath<Root, Value> {
    KeyPath<Root, Value>(_id: id, get: get)
}

func _makeWritableKeyPath<Root, Value>(
    id: String, get: @escaping (Root) -> Value, set: @escaping (inout Root, Value) -> Void
) -> WritableKeyPath<Root, Value> {
    WritableKeyPath<Root, Value>(_id: id, get: get, set: set)
}

func _makeReferenceWritableKeyPath<Root, Value>(
    id: String, get: @escaping (Root) -> Value, set: @escaping (Root, Value) -> Void
) -> ReferenceWritableKeyPath<Root, Value> {
    ReferenceWritableKeyPath<Root, Value>(
        _id: id, get: get, set: { (root: inout Root, value: Value) -> Void in set(root, value) })
}

// What the `keypath` instruction becomes. The spelling is a C string.

@_semantics("keypath.KeyPath")
func _instantiateKeyPath<Root, Value>(
    _ spelling: Builtin.RawPointer, _ get: @escaping (Root) -> Value
) -> KeyPath<Root, Value> {
    KeyPath<Root, Value>(_id: String(_static: spelling), get: get)
}

%for K in WritableKeyPath ReferenceWritableKeyPath
@_semantics("keypath.${K}")
func _instantiate${K}<Root, Value>(
    _ spelling: Builtin.RawPointer, _ get: @escaping (Root) -> Value, _ set: @escaping (inout Root, Value) -> Void
) -> ${K}<Root, Value> {
    ${K}<Root, Value>(_id: String(_static: spelling), get: get, set: set)
}

%end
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
