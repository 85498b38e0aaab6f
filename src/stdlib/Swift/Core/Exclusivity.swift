// The modifications in progress, in the few programs where another access might overlap one.

/// The compiler's number for a global, a property or a kind of box, and the address of the memory.
var _modifications: [(storage: Int, address: Int)] = []

func _modification(of storage: Builtin.Int64, at address: Builtin.RawPointer) -> Int? {
    var index: Int = _modifications.count
    while index > 0 {
        index -= 1
        let open = _modifications[index]
        if open.address == _address(address) && open.storage == Int(_value: storage) { return index }
    }
    return nil
}

@_semantics("access.is_being_modified")
func _isBeingModified(_ storage: Builtin.Int64, _ address: Builtin.RawPointer) -> Builtin.Int1 {
    (!_modification(of: storage, at: address)._isNil)._value
}

@_semantics("access.begin")
func _beginModification(_ storage: Builtin.Int64, _ address: Builtin.RawPointer) {
    _modifications.append((storage: Int(_value: storage), address: _address(address)))
}

@_semantics("access.end")
func _endModification(_ storage: Builtin.Int64, _ address: Builtin.RawPointer) {
    if let index = _modification(of: storage, at: address) { _modifications.remove(at: index) }
}
