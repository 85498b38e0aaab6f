// RUN: adc compile -parse %s
// Forms that a parser easily gets wrong. Only their syntax is valid.
import func Glibc.sin

infix operator ** : Power
prefix operator √
precedencegroup Power { associativity: right higherThan: MultiplicationPrecedence, AdditionPrecedence }

func ==<T: Equatable>(a: Box<T>, b: Box<T>) -> Bool { a.value == b.value }
prefix func √ (x: Double) -> Double { x.squareRoot() }
func apply(_ body: @escaping (inout [Int], Int...) throws -> Void, in range: Range<Int> = 0..<3) rethrows {}

@derivative(of: Double.+, wrt: (0, 1)) func plus() {}
@derivative(of: Box<Int>.subscript(_:).set, wrt: self) func setter() {}
@derivative(of: value.get) func getter() {}
@differentiable(reverse, wrt: x where T: Differentiable) func generic<T>(x: T) {}
let function: @differentiable(reverse) (Double, @noDerivative Int) -> Double, bare: @differentiable (Float) -> Float

final class Box<Value>: @unchecked Sendable where Value: Equatable {
    private(set) weak var next: Box<Box<Value>>?
    @Clamped(to: 0...1) var level = 0.5 { didSet(old) { print(old) } }
    var size: Int { set.count }
    var `default`: [String: (Int, name: String)?] = [:]
    class func make() -> Self { .init() }
    required init?<S>(_ other: S) {}
    subscript(row row: Int, _ column: Int) -> Value { _read { yield value } nonmutating _modify { yield &value } }
    #if os(Windows)
    this is not parsed
    #elseif canImport(Foundation) && !DEBUG && swift(>=5.9)
    deinit {}
    #else
    nor is this
    #endif
}

indirect enum Tree { case leaf(Int), node(left: Tree, _ right: Tree), empty }

let nested = Array<Array<Int>>(), closures = [(Int) -> Int](), shapes = [any Shape]()
let compared = a<b, shifted = a >> b, tuple = pair.0.1, hex = 0x1.8p-2 + 0xff.magnitude + 1_000e3
let chain = a?.b![0]?.c ?? d ? try? e as? F : -g
let paths = (\Box.next?.level, \.[0], \[Int].count, \.self)
let sum = values.reduce(0, +), sorted = values.sorted(by: >), named = Box.make(x:_:)
let text = "a \("b \(c + (d), radix: 2)") \u{1F600}" + #"\n "quoted" \#(x)"# + """
    first \
      second "\(x)"

    """
load { [weak self, y = x] (a: Int, _) throws -> Int in a } onFailure: { $0 + $1 }
let choice = if flag { 1 } else if other { 2 } else { 3 }

outer: for case let (x?, .some(.leaf(y))) in values[1...] where x > y {
    for z in values.map { $0 * 2 } { if z > 0 { continue outer } }
    switch x {
    case 0, ..<(-1), is Int: fallthrough
    case let n as Int where n > 0, Tree.node(left: _, let n): break
    @unknown default: return
    }
    guard let self, var w = f(), case .leaf = w, #available(macOS 13, *) else { throw Failure.bad }
    repeat { x -= 1 } while x > 0
    do { try run() } catch let error as Failure where error.isBad, Failure.worse {} catch {}
}
