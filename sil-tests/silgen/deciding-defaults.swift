// A default value may decide the generic arguments of a call that leaves it out.
protocol Style { var name: String { get } }
struct Plain: Style { let name = "plain" }
struct Bold: Style { let name = "bold" }
extension Style where Self == Plain { static var plain: Plain { Plain() } }

func count<C: Collection>(_ items: C = [0, 1]) -> Int { items.count }
func render(_ text: String, style: some Style = Plain()) -> String { "\(style.name) \(text)" }
func same<T>(_ value: T = 42) -> T { value }
func literal<T: BinaryFloatingPoint>(_ value: T, by factor: T = 2) -> T { value * factor }

struct Label<S: Style> {
    let style: S
    init(style: S = Plain()) { self.style = style }
}

print(count(), count("abc"), render("a"), render("b", style: Bold()))
print(same(), same("text"), literal(Float(1.5)))
print(Label().style.name, Label(style: Bold()).style.name, type(of: Label()))
