// Any value as text: `print`, interpolation and `String(describing:)`.

protocol CustomStringConvertible {
    var description: String { get }
}

protocol LosslessStringConvertible: CustomStringConvertible {
    init?(_ description: String)
}

protocol CustomDebugStringConvertible {
    var debugDescription: String { get }
}

protocol TextOutputStream {
    mutating func write(_ string: String)
}

protocol TextOutputStreamable {
    func write<Target: TextOutputStream>(to target: inout Target)
}

%for f in print:_describe debugPrint:_debugDescribe
@_semantics("autodiff.nonvarying")
func ${f}(_ items: Any..., separator: String = " ", terminator: String = "\n") {
    _write(_${f}Text(items, separator, terminator), to: _standardOutput())
}

@_semantics("autodiff.nonvarying")
func ${f}<Target: TextOutputStream>(
    _ items: Any..., separator: String = " ", terminator: String = "\n", to output: inout Target
) {
    output.write(_${f}Text(items, separator, terminator))
}

func _${f}Text(_ items: [Any], _ separator: String, _ terminator: String) -> String {
    var text: String = ""
    var index: Int = 0
    while index < items._getCount() {
        if index > 0 { text.append(separator) }
        text.append(${f.1}(items._getElement(index)))
        index = index &+ 1
    }
    text.append(terminator)
    return text
}

%end
extension String {
    init<Subject>(describing instance: Subject) { self = _describe(instance) }
    init<Subject>(reflecting subject: Subject) { self = _debugDescribe(subject) }

    @_disfavoredOverload
    init<Subject: CustomStringConvertible>(describing instance: Subject) { self = _describe(instance) }
}

struct DefaultStringInterpolation: StringInterpolationProtocol, TextOutputStream, CustomStringConvertible {
    typealias StringLiteralType = String
    var _text: String

    @_transparent init(literalCapacity: Int, interpolationCount: Int) { _text = "" }
    var description: String { _text }
    mutating func write(_ string: String) { _text.append(string) }
    mutating func appendLiteral(_ literal: String) { _text.append(literal) }

    @_semantics("autodiff.opaque")
    mutating func appendInterpolation<T>(_ value: T) { _text.append(_describe(value)) }

    // swiftc's SIL calls these.
    @_disfavoredOverload @_semantics("autodiff.opaque")
    mutating func appendInterpolation<T: CustomStringConvertible>(_ value: T) { _text.append(_describe(value)) }
    @_disfavoredOverload @_semantics("autodiff.opaque")
    mutating func appendInterpolation<T: TextOutputStreamable>(_ value: T) { _text.append(_describe(value)) }
    @_disfavoredOverload @_semantics("autodiff.opaque")
    mutating func appendInterpolation<T: CustomStringConvertible & TextOutputStreamable>(_ value: T) {
        _text.append(_describe(value))
    }
    @_disfavoredOverload
    mutating func appendInterpolation(_ value: Any.Type) { _text.append(_typeName(value, qualified: false)) }
}

// MARK: Reflection

// Kinds, as `_reflectionKind` numbers them.
%let enum = 2
%let tuple = 3
%let class = 4
%let function = 5
%let metatype = 6
%let existential = 7
%let optional = 8

/// The compiler writes this for each concrete type: 1 for a struct, 2 an enum, 3 a tuple, 4 a class, 5 a function,
/// 6 a metatype, 7 an existential, 8 an optional, and 0 for anything else.
@_semantics("reflection.kind") func _reflectionKind<T>(_: T.Type) -> Builtin.Int64

protocol _ChildVisitor {
    mutating func visit<Child>(_ child: Child, label: Builtin.RawPointer)
}

/// The compiler writes this too. It visits the fields of a struct or a tuple, the payload of an enum under the name of
/// its case, or the value in an existential or an existential metatype.
@_semantics("reflection.children") func _visitChildren<T, V: _ChildVisitor>(of value: T, _ visitor: inout V)

/// And this, which visits an object as an instance of its superclass, if it has one.
@_semantics("reflection.superclass") func _visitSuperclass<T, V: _ChildVisitor>(of value: T, _ visitor: inout V)

@_silgen_name("adc_type_name") func _typeNameText(_ type: Any.Type, _ qualified: Bool) -> Builtin.RawPointer

func _typeName(_ type: Any.Type, qualified: Bool = true) -> String { String(_static: _typeNameText(type, qualified)) }

@_transparent func _kind<T>(of type: T.Type) -> Int { Int(_value: _reflectionKind(T.self)) }

// Existentials are opened in these three alone, as each opening costs a case for every type that is ever boxed.
func _customText(_ value: any CustomStringConvertible) -> String { value.description }
func _debugText(_ value: any CustomDebugStringConvertible) -> String { value.debugDescription }

func _streamedText(_ value: any TextOutputStreamable) -> String {
    var text: String = ""
    value.write(to: &text)
    return text
}

@_semantics("autodiff.opaque")
func _describe<T>(_ value: T) -> String {
    if _kind(of: T.self) == ${existential} {
        var contents = _PlainContents(text: "")
        _visitChildren(of: value, &contents)
        return contents.text
    }
    if _kind(of: T.self) == ${optional} { return _debugDescribe(value) }
    // These print the sign of a NaN, which their descriptions leave out.
    if let number = value as? Double { return number.debugDescription }
    if let number = value as? Float { return number.debugDescription }
    if let custom = value as? any CustomStringConvertible { return _customText(custom) }
    if let custom = value as? any TextOutputStreamable { return _streamedText(custom) }
    if let custom = value as? any CustomDebugStringConvertible { return _debugText(custom) }
    return _describeStructure(value, qualified: false)
}

@_semantics("autodiff.opaque")
func _debugDescribe<T>(_ value: T) -> String {
    if _kind(of: T.self) == ${existential} {
        var contents = _DebugContents(text: "")
        _visitChildren(of: value, &contents)
        return contents.text
    }
    if let custom = value as? any CustomDebugStringConvertible { return _debugText(custom) }
    if let custom = value as? any CustomStringConvertible { return _customText(custom) }
    return _describeStructure(value, qualified: true)
}

func _describeStructure<T>(_ value: T, qualified: Bool) -> String {
    if _kind(of: T.self) == ${class} { return _typeName(type(of: value), qualified: true) }
    if _kind(of: T.self) == ${function} { return "(Function)" }
    if _kind(of: T.self) == ${metatype} { return _typeName(Builtin.reinterpretCast(value), qualified: qualified) }
    if _kind(of: T.self) == ${enum} {
        var payload = _CaseText(text: qualified ? _typeName(T.self, qualified: true) + "." : "")
        _visitChildren(of: value, &payload)
        return payload.text
    }
    var fields = _FieldsText(text: "")
    _visitChildren(of: value, &fields)
    let name: String = _kind(of: T.self) == ${tuple} ? "" : _typeName(T.self, qualified: qualified)
    return name + "(" + fields.text + ")"
}

%for V in _PlainContents:_describe _DebugContents:_debugDescribe
struct ${V}: _ChildVisitor {
    var text: String

    mutating func visit<Child>(_ child: Child, label: Builtin.RawPointer) { text = ${V.1}(child) }
}

%end
struct _FieldsText: _ChildVisitor {
    var text: String

    mutating func visit<Child>(_ child: Child, label: Builtin.RawPointer) { add(_debugDescribe(child), label: label) }

    mutating func add(_ value: String, label: Builtin.RawPointer) {
        let name = String(_static: label)
        if !text.isEmpty { text.append(", ") }
        text.append(name)
        if !name.isEmpty { text.append(": ") }
        text.append(value)
    }
}

struct _CaseText: _ChildVisitor {
    var text: String

    mutating func visit<Child>(_ child: Child, label: Builtin.RawPointer) {
        text.append(String(_static: label))
        if _kind(of: Child.self) != ${tuple} {
            text.append("(" + _debugDescribe(child) + ")")
        } else if !(child is Void) {
            text.append(_debugDescribe(child))
        }
    }
}

@_semantics("autodiff.opaque")
func _describeElements<S: Sequence>(_ elements: S) -> String {
    var text: String = "["
    var separator: String = ""
    for element in elements {
        text.append(separator)
        text.append(_debugDescribe(element))
        separator = ", "
    }
    text.append("]")
    return text
}

@_semantics("autodiff.opaque")
func _describePairs<S: Sequence, Key, Value>(_ pairs: S) -> String where S.Element == (key: Key, value: Value) {
    var text: String = ""
    for pair in pairs {
        text.append(text.isEmpty ? "[" : ", ")
        text.append(_debugDescribe(pair.key) + ": " + _debugDescribe(pair.value))
    }
    return text.isEmpty ? "[:]" : text + "]"
}

/// An argument of `String(format:)`.
protocol CVarArg {
    var _formatArgument: _FormatArgument { get }
}

enum _FormatArgument {
    case integer(Int)
    case real(Double)
    case text(String)
}
