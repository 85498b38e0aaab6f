// Conway's game on a set of live cells.
struct Cell: Hashable, Comparable {
    let x: Int, y: Int
    var neighbours: [Cell] {
        (-1...1).flatMap { dx in (-1...1).compactMap { dy in dx == 0 && dy == 0 ? nil : Cell(x: x + dx, y: y + dy) } }
    }
    static func < (a: Cell, b: Cell) -> Bool { (a.y, a.x) < (b.y, b.x) }
}
func step(_ live: Set<Cell>) -> Set<Cell> {
    let counts = live.flatMap(\.neighbours).reduce(into: [:]) { $0[$1, default: 0] += 1 }
    return Set(counts.filter { $0.value == 3 || ($0.value == 2 && live.contains($0.key)) }.keys)
}
let picture = [".#.", "..#", "###"]
var world = Set<Cell>()
for (y, row) in picture.enumerated() {
    for (x, mark) in row.enumerated() where mark == "#" { world.insert(Cell(x: x, y: y)) }
}
let history = Array(sequence(first: world, next: step).prefix(9))
for y in 0..<5 { print(String((0..<6).map { history[8].contains(Cell(x: $0, y: y)) ? "#" : "." })) }
print(history.map(\.count), history[4].sorted().first!, history[0].isDisjoint(with: history[8]))
print(history[0].intersection(history[1]).sorted(), Set(history).count)
