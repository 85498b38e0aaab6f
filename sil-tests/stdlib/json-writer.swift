// A JSON value built from literals, and written with indentation.
enum JSON: ExpressibleByStringLiteral, ExpressibleByIntegerLiteral, ExpressibleByFloatLiteral, ExpressibleByArrayLiteral,
    ExpressibleByDictionaryLiteral, ExpressibleByBooleanLiteral, ExpressibleByNilLiteral, Equatable
{
    case null, bool(Bool), number(Double), string(String), array([JSON]), object([String: JSON])
    init(stringLiteral value: String) { self = .string(value) }
    init(integerLiteral value: Int) { self = .number(Double(value)) }
    init(floatLiteral value: Double) { self = .number(value) }
    init(booleanLiteral value: Bool) { self = .bool(value) }
    init(nilLiteral: ()) { self = .null }
    init(arrayLiteral elements: JSON...) { self = .array(elements) }
    init(dictionaryLiteral elements: (String, JSON)...) { self = .object(Dictionary(uniqueKeysWithValues: elements)) }

    subscript(key: String) -> JSON? {
        if case let .object(fields) = self { return fields[key] }
        return nil
    }
    func text(_ depth: Int = 0) -> String {
        let pad = String(repeating: "  ", count: depth + 1)
        switch self {
        case .null: return "null"
        case .bool(let b): return "\(b)"
        case .number(let x) where x == x.rounded(): return String(Int(x))
        case .number(let x): return String(x)
        case .string(let s): return s.debugDescription
        case .array(let items): return "[" + items.map { $0.text(depth) }.joined(separator: ", ") + "]"
        case .object(let fields):
            let lines = fields.sorted { $0.key < $1.key }.map { "\(pad)\"\($0.key)\": \($0.value.text(depth + 1))" }
            return "{\n" + lines.joined(separator: ",\n") + "\n" + pad.dropLast(2) + "}"
        }
    }
}
let doc: JSON = ["name": "rod \"A\"", "size": [1, 2.5, 3], "ok": true, "inner": ["depth": 2, "none": nil]]
print(doc.text())
print(doc["inner"]?["depth"] == 2, doc["missing"] == nil, doc["size"]!)
