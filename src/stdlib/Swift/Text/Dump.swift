// `dump`: the parts of a value, one to a line.

/// Prints a value as an outline. An object that is met again is not expanded again.
@discardableResult
func dump<T>(_ value: T, name: String? = nil, indent: Int = 0, maxDepth: Int = Int.max, maxItems: Int = Int.max) -> T {
    var outline = _Outline(objects: [], room: maxItems)
    outline.add(value, name: name, indent: indent, depth: maxDepth)
    return value
}

struct _Outline {
    /// The identities of the objects met so far.
    var objects: [Int]
    /// How many more items may be printed.
    var room: Int

    mutating func add(_ value: Any, name: String?, indent: Int, depth: Int) {
        if room <= 0 { return }
        let mirror = Mirror(reflecting: value)
        var text: String = (name._isNil ? "" : name! + ": ") + _summary(value, mirror)
        var isNew: Bool = true
        if mirror.displayStyle == Mirror.DisplayStyle.class, let object = value as? AnyObject {
            let earlier: Int? = objects.firstIndex(of: _identity(of: object))
            text += " #" + (earlier ?? objects.count).description
            isNew = earlier._isNil
            if isNew { objects.append(_identity(of: object)) }
        }
        add(text, mirror, expands: isNew, indent: indent, depth: depth)
    }

    mutating func add(_ text: String, _ mirror: Mirror, expands: Bool, indent: Int, depth: Int) {
        let children: [Mirror.Child] = mirror._parts.children
        let bullet: String = children.isEmpty && mirror.superclassMirror._isNil ? "- " : (depth <= 0 ? "▹ " : "▿ ")
        _printLine(bullet + text, indent: indent)
        room -= 1
        if !expands || depth <= 0 { return }
        if room > 0, let parent = mirror.superclassMirror {
            let name: String = _typeName(parent.subjectType, qualified: true)
            add("super: " + name, parent, expands: true, indent: indent + 2, depth: depth - 1)
        }
        for index in children.indices {
            if room <= 0 {
                let left: Int = children.count - index
                let noun: String = (index > 0 ? " more" : "") + (left == 1 ? " child" : " children")
                return _printLine("(" + left.description + noun + ")", indent: indent + 4)
            }
            add(children[index].value, name: children[index].label, indent: indent + 2, depth: depth - 1)
        }
    }
}

func _printLine(_ text: String, indent: Int) {
    _write(String(repeating: " ", count: indent) + text + "\n", to: _standardOutput())
}

func _summary(_ value: Any, _ mirror: Mirror) -> String {
    let count: String = mirror.children.count.description
    let plural: String = mirror.children.count == 1 ? "" : "s"
    guard let style = mirror.displayStyle else { return _debugDescribe(value) }
    switch style {
    case .optional: return _debugDescribe(value)
    case .collection: return count + " element" + plural
    case .set: return count + " member" + plural
    case .dictionary: return count + " key/value pair" + plural
    case .tuple: return "(" + count + " element" + plural + ")"
    case .struct, .class, .enum:
        if value is any CustomDebugStringConvertible || value is any CustomStringConvertible {
            return _debugDescribe(value)
        }
        let name: String = _typeName(mirror.subjectType, qualified: true)
        if style != .enum { return name }
        guard let label = mirror.children.first?.label else { return _debugDescribe(value) }
        return name + "." + label
    }
}
