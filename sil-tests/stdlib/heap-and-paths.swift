// A generic heap, and A* on a grid.
struct Heap<Element> {
    private(set) var items: [Element] = []
    let precedes: (Element, Element) -> Bool
    init(by precedes: @escaping (Element, Element) -> Bool) { self.precedes = precedes }
    mutating func push(_ item: Element) {
        items.append(item)
        var i = items.count - 1
        while i > 0 && precedes(items[i], items[(i - 1) / 2]) { items.swapAt(i, (i - 1) / 2); i = (i - 1) / 2 }
    }
    mutating func pop() -> Element? {
        guard !items.isEmpty else { return nil }
        items.swapAt(0, items.count - 1)
        defer {
            var i = 0
            while let c = [2 * i + 1, 2 * i + 2].filter({ $0 < items.count }).min(by: { precedes(items[$0], items[$1]) }),
                precedes(items[c], items[i]) { items.swapAt(i, c); i = c }
        }
        return items.popLast()
    }
}
let maze = ["S..#....", ".#.#.##.", ".#...#..", ".####.#.", "......#G"].map(Array.init)
typealias Point = SIMD2<Int>
let goal = Point(7, 4)
var best: [Point: Int] = [.zero: 0]
var open = Heap<(cost: Int, at: Point)> { $0.cost < $1.cost }
open.push((0, .zero))
search: while let (_, here) = open.pop() {
    for move in [Point(1, 0), Point(-1, 0), Point(0, 1), Point(0, -1)] {
        let next = here &+ move
        guard maze.indices ~= next.y, maze[0].indices ~= next.x, maze[next.y][next.x] != "#" else { continue }
        let cost = best[here]! + 1
        if cost < best[next] ?? .max {
            best[next] = cost
            if next == goal { break search }
            open.push((cost + abs(goal.x - next.x) + abs(goal.y - next.y), next))
        }
    }
}
print(best[goal] ?? -1, goal)
var numbers = Heap<Double>(by: >)
[3, 1.5, 9, -2].forEach { numbers.push($0) }
print(Array(AnyIterator { numbers.pop() }))
