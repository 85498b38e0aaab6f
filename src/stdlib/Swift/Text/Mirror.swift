// The parts of any value, at run time.

// Kinds, as `_reflectionKind` numbers them.
%let enum = 2
%let tuple = 3
%let metatype = 6
%let existential = 7
%let optional = 8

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
        if _kind(of: Child.self) == ${metatype} { _visitChildren(of: child, &self) }
        if _kind(of: Child.self) == ${existential} { _visitChildren(of: child, &self) }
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
        if _kind(of: Subject.self) == ${metatype} { return }
        if _kind(of: Subject.self) == ${existential} { return _visitChildren(of: subject, &self) }
        if _kind(of: Subject.self) != ${optional}, let opaque = subject as? any _OpaqueToMirrors {
            self = _parts(of: opaque)
            return
        }
        if _kind(of: Subject.self) != ${optional}, let custom = subject as? any CustomReflectable {
            self = _customParts(of: custom)
            return
        }
        addFields(of: subject)
    }

    mutating func addFields<Subject>(of subject: Subject) {
        var ancestor = _SuperclassMirror(mirrors: [])
        _visitSuperclass(of: subject, &ancestor)
        superclass = ancestor.mirrors
        let isCase: Bool = _kind(of: Subject.self) == ${enum} || _kind(of: Subject.self) == ${optional}
        var fields = _MirrorFields(isCase: isCase, children: [])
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
        if isCase && _kind(of: Child.self) == ${tuple} && child is Void { return }
        let name = String(_static: label)
        children.append((label: name.isEmpty ? "." + children.count.description : name, value: child))
    }
}
