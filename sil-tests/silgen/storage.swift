// RUN: adc compile -emit-silgen -enable-sil-verify-all -o %t %s
// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/storage.out
// Writeback order, coroutine accessors, and local, wrapped and static storage.
struct Failure: Error {}
struct Cell {
    var raw = [1]
    var logged: [Int] {
        get { print("get"); return raw }
        set { print("set", newValue); raw = newValue }
    }
    var lent: [Int] {
        _read { print("read"); yield raw }
        _modify { print("modify"); defer { print("done") }; yield &raw }
    }
    static var shared = Cell() { didSet { print("shared", shared.raw) } }
}
func change(_ values: inout [Int], fails: Bool) throws {
    values.append(2)
    if fails { throw Failure() }
}
var cell = Cell()
try? change(&cell.logged, fails: true)
try? change(&cell.lent, fails: true)
cell.lent = [7]
print(cell.lent[0])
Cell.shared.logged[0] += 1
(cell.raw[0], Cell.shared.raw) = (3, [])

@propertyWrapper struct Doubled<T: Numeric> {
    var stored: T
    init(wrappedValue: T) { print("wrap"); stored = wrappedValue }
    var wrappedValue: T { get { stored * 2 } set { print("store"); stored = newValue } }
}
struct Settings<T: Numeric> {
    @Doubled var level: T
    let name: String
    init(_ level: T) { self.level = level; name = "s"; self.level = level + 1 }
}
final class Model {
    @Doubled var weight: Double
    init() { weight = 1; weight = 2 }
}
print(Settings(4).level, Model().weight)

func locals() -> () -> Int {
    var total = 0 { didSet { print("total", total) } }
    var twice: Int { total * 2 }
    lazy var late = twice + 1
    func add(_ n: Int) { total += n; if n > 1 { add(n - 1) } }
    add(2)
    print(late)
    return { add(1); return twice }
}
print(locals()())

protocol Shape { var side: Int { get set }; mutating func grow() }
struct Square: Shape { var side = 1; mutating func grow() { side *= 2 } }
var shapes: [any Shape] = [Square()]
shapes[0].grow()
shapes[0].side += 1
var maybe: (any Shape)? = shapes[0]
maybe?.grow()
print(shapes, maybe!.side)
let deferred: Int
if shapes.isEmpty { deferred = 0 } else { deferred = 1 }
print(deferred)
