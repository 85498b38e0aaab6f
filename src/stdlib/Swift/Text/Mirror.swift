// The parts of any value, at run time.

struct Mirror {
    typealias Child = (label: String?, value: Any)
    typealias Children = AnyCollection<(label: String?, value: Any)>

    enum DisplayStyle {
        case `struct`, `class`, `enum`, tuple, optional, collection, dictionary, set
    }

    let subjectType: Any.Type
    let children: Children
    let displayStyle: DisplayStyle?

    init(reflecting subject: Any) {
        var parts = _MirrorParts(style: nil, children: [])
        _visitChildren(of: subject, &parts)
        subjectType = type(of: subject)
        children = AnyCollection<(label: String?, value: Any)>(parts.children)
        displayStyle = parts.style
    }
}

/// `type(of:)`, for an `Any`.
func _innermostType(_ value: Any) -> Any.Type {
    var innermost = _InnermostType(found: Any.self)
    _visitChildren(of: value, &innermost)
    return innermost.found
}

struct _InnermostType: _ChildVisitor {
    var found: Any.Type

    mutating func visit<Child>(_ child: Child, label: Builtin.RawPointer) {
        found = type(of: child)
        if _kind(of: Child.self) == 6 { _visitChildren(of: child, &self) }
        if _kind(of: Child.self) == 7 { _visitChildren(of: child, &self) }
    }
}

/// A library type whose stored properties are not its parts.
protocol _OpaqueToMirrors {
    var _mirrorParts: _MirrorParts { get }
}

extension _OpaqueToMirrors {
    var _mirrorParts: _MirrorParts { _MirrorParts(style: nil, children: []) }
}

%for T in Bool Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64 Float Double String Substring Character
extension ${T}: _OpaqueToMirrors {}
%end

%for C in Array:collection ArraySlice:collection ContiguousArray:collection Set:set Dictionary:dictionary
extension ${C}: _OpaqueToMirrors {
    var _mirrorParts: _MirrorParts {
        var parts = _MirrorParts(style: Mirror.DisplayStyle.${C.1}, children: [])
        for element in self { parts.children.append((label: nil, value: element)) }
        return parts
    }
}

%end
/// Visits the value in an existential.
struct _MirrorParts: _ChildVisitor {
    var style: Mirror.DisplayStyle?
    var children: [(label: String?, value: Any)]

    mutating func visit<Subject>(_ subject: Subject, label: Builtin.RawPointer) {
        if _kind(of: Subject.self) == 6 { return }
        if _kind(of: Subject.self) == 7 { return _visitChildren(of: subject, &self) }
        if _kind(of: Subject.self) != 8, let opaque = subject as? any _OpaqueToMirrors {
            self = _parts(of: opaque)
            return
        }
        var fields = _MirrorFields(isCase: _kind(of: Subject.self) == 2 || _kind(of: Subject.self) == 8, children: [])
        _visitChildren(of: subject, &fields)
        children = fields.children
        let styles: [Mirror.DisplayStyle?] = [nil, .struct, .enum, .tuple, .class, nil, nil, nil, .optional]
        style = styles[_kind(of: Subject.self)]
    }
}

func _parts(of value: any _OpaqueToMirrors) -> _MirrorParts { value._mirrorParts }

struct _MirrorFields: _ChildVisitor {
    let isCase: Bool
    var children: [(label: String?, value: Any)]

    mutating func visit<Child>(_ child: Child, label: Builtin.RawPointer) {
        if isCase && _kind(of: Child.self) == 3 && child is Void { return }
        let name = String(_static: label)
        children.append((label: name.isEmpty ? "." + children.count.description : name, value: child))
    }
}

/// Prints a value as an outline. An object that is met again is not expanded again.
@discardableResult
func dump<T>(_ value: T, name: String? = nil, indent: Int = 0, maxDepth: Int = Int.max) -> T {
    var seen = Array<Int>()
    _dump(value, name: name, indent: indent, depth: maxDepth, seen: &seen)
    return value
}

func _dump(_ value: Any, name: String?, indent: Int, depth: Int, seen: inout [Int]) {
    let mirror = Mirror(reflecting: value)
    let count: Int = mirror.children.count
    var line: String = String(repeating: " ", count: indent) + (count == 0 ? "- " : (depth <= 0 ? "▹ " : "▿ "))
    if let label = name { line += label + ": " }
    line += _summary(value, mirror)
    var expands: Bool = depth > 0
    if mirror.displayStyle == Mirror.DisplayStyle.class, let object = value as? AnyObject {
        let earlier: Int? = seen.firstIndex(of: _identity(of: object))
        line += " #" + (earlier ?? seen.count).description
        if earlier._isNil { seen.append(_identity(of: object)) } else { expands = false }
    }
    _write(line + "\n", to: _standardOutput())
    if !expands { return }
    for child in mirror.children {
        _dump(child.value, name: child.label, indent: indent + 2, depth: depth - 1, seen: &seen)
    }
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
