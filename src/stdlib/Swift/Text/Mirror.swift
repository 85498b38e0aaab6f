// The parts of any value, at run time.

struct Mirror: CustomStringConvertible {
    typealias Child = (label: String?, value: Any)
    typealias Children = AnyCollection<(label: String?, value: Any)>

    enum DisplayStyle {
        case `struct`, `class`, `enum`, tuple, optional, collection, dictionary, set
    }

    let subjectType: Any.Type
    let _parts: _MirrorParts

    init(reflecting subject: Any) {
        var parts = _MirrorParts(style: nil, children: [])
        _visitChildren(of: subject, &parts)
        subjectType = type(of: subject)
        _parts = parts
    }

    init(_type: Any.Type, parts: _MirrorParts) {
        subjectType = _type
        _parts = parts
    }

    init<Subject>(_ subject: Subject, children: KeyValuePairs<String, Any>, displayStyle: DisplayStyle? = nil) {
        var parts = _MirrorParts(style: displayStyle, children: [])
        for child in children { parts.children.append((label: child.key, value: child.value)) }
        self.init(_type: Subject.self, parts: parts)
    }

    init<Subject, C: Collection>(_ subject: Subject, unlabeledChildren: C, displayStyle: DisplayStyle? = nil) {
        self.init(_type: Subject.self, parts: _MirrorParts(style: displayStyle, elements: unlabeledChildren))
    }

    var children: Children { Children(_parts.children) }
    var displayStyle: DisplayStyle? { _parts.style }
    var superclassMirror: Mirror? { _parts.superclass.first }
    var description: String { "Mirror for " + _typeName(subjectType, qualified: false) }
}

protocol CustomReflectable {
    var customMirror: Mirror { get }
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
    var _mirrorParts: _MirrorParts { _MirrorParts(style: Mirror.DisplayStyle.${C.1}, elements: self) }
}

%end
/// Visits the value in an existential.
struct _MirrorParts: _ChildVisitor {
    var style: Mirror.DisplayStyle?
    var children: [(label: String?, value: Any)]
    /// One at most.
    var superclass: [Mirror] = []

    mutating func visit<Subject>(_ subject: Subject, label: Builtin.RawPointer) {
        if _kind(of: Subject.self) == 6 { return }
        if _kind(of: Subject.self) == 7 { return _visitChildren(of: subject, &self) }
        if _kind(of: Subject.self) != 8, let opaque = subject as? any _OpaqueToMirrors {
            self = _parts(of: opaque)
            return
        }
        if _kind(of: Subject.self) != 8, let custom = subject as? any CustomReflectable {
            self = _customParts(of: custom)
            return
        }
        addFields(of: subject)
    }

    mutating func addFields<Subject>(of subject: Subject) {
        var ancestor = _SuperclassMirror(mirrors: [])
        _visitSuperclass(of: subject, &ancestor)
        superclass = ancestor.mirrors
        var fields = _MirrorFields(isCase: _kind(of: Subject.self) == 2 || _kind(of: Subject.self) == 8, children: [])
        _visitChildren(of: subject, &fields)
        children = fields.children
        let styles: [Mirror.DisplayStyle?] = [nil, .struct, .enum, .tuple, .class, nil, nil, nil, .optional]
        style = styles[_kind(of: Subject.self)]
    }
}

extension _MirrorParts {
    init<S: Sequence>(style: Mirror.DisplayStyle?, elements: S) {
        self.init(style: style, children: [])
        for element in elements { children.append((label: nil, value: element)) }
    }
}

func _parts(of value: any _OpaqueToMirrors) -> _MirrorParts { value._mirrorParts }
func _customParts(of value: any CustomReflectable) -> _MirrorParts { value.customMirror._parts }

struct _SuperclassMirror: _ChildVisitor {
    var mirrors: [Mirror]

    mutating func visit<Class>(_ object: Class, label: Builtin.RawPointer) {
        var parts = _MirrorParts(style: nil, children: [])
        parts.addFields(of: object)
        mirrors.append(Mirror(_type: Class.self, parts: parts))
    }
}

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
    let count: Int = mirror.children.count + mirror._parts.superclass.count
    var line: String = _bullet(indent: indent, count: count, depth: depth)
    if let label = name { line += label + ": " }
    line += _summary(value, mirror)
    var expands: Bool = depth > 0
    if mirror.displayStyle == Mirror.DisplayStyle.class, let object = value as? AnyObject {
        let earlier: Int? = seen.firstIndex(of: _identity(of: object))
        line += " #" + (earlier ?? seen.count).description
        if earlier._isNil { seen.append(_identity(of: object)) } else { expands = false }
    }
    _write(line + "\n", to: _standardOutput())
    if expands { _dumpParts(mirror, indent: indent, depth: depth, seen: &seen) }
}

func _bullet(indent: Int, count: Int, depth: Int) -> String {
    String(repeating: " ", count: indent) + (count == 0 ? "- " : (depth <= 0 ? "▹ " : "▿ "))
}

func _dumpParts(_ mirror: Mirror, indent: Int, depth: Int, seen: inout [Int]) {
    if let parent = mirror.superclassMirror {
        let count: Int = parent.children.count + parent._parts.superclass.count
        let bullet: String = _bullet(indent: indent + 2, count: count, depth: depth - 1)
        _write(bullet + "super: " + _typeName(parent.subjectType, qualified: true) + "\n", to: _standardOutput())
        if depth > 1 { _dumpParts(parent, indent: indent + 2, depth: depth - 1, seen: &seen) }
    }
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
