// The program starts at the `main` of the type that is marked so, which may come from a protocol.
protocol Command { static var name: String { get } }
extension Command { static func main() throws { print(name) } }
@main struct Tool: Command { static let name = "tool" }
