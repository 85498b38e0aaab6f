// What the checker rewrites: references, key paths, upcasts, interpolations and patterns.
struct Grid {
    var cells = [1, 2, 3]
    func scaled(by factor: Int) -> [Int] { cells.map { $0 * factor } }
}
var grid = Grid()
let bound = grid.scaled
var index = 0
let path = \Grid.cells[index]
index = 2
grid[keyPath: path] = 9
print(bound(2), Grid.scaled(by:)(grid)(1), [[4]].map(Grid.init).map(\.cells.count))

let nested: [String: [Int]]? = ["a": [1]]
let erased: [String: [Any]]? = nested
print(erased!)

extension String.StringInterpolation {
    mutating func appendInterpolation(twice value: Int) { appendLiteral("\(2 * value)") }
}
print("a \(twice: 2) b", [(1, 2)].map { left, right in left + right })

protocol Style { var name: String { get } }
struct Bold: Style { var name: String { "bold" } }
extension Style where Self == Bold { static var bold: Bold { Bold() } }
func name(of style: some Style) -> String { style.name }
let styles: [any Style] = [.bold]
print(name(of: .bold), name(of: styles[0]))

@dynamicMemberLookup struct Proxy {
    subscript<T>(dynamicMember path: KeyPath<Grid, T>) -> T { Grid()[keyPath: path] }
}
print(Proxy().cells)

func bump(_ pointer: UnsafeMutablePointer<Int>) { pointer.pointee += 1 }
bump(&index)
print(index)

let partial: PartialKeyPath<Grid> = \.cells
print(grid[keyPath: partial])
