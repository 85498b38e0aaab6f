// RUN: adc compile -typecheck -verify %s
// Types flow into and out of closures, of one expression or of several statements.

/// An `inout` argument admits no conversion, so this holds only if the types are the same.
func check<T>(_ value: inout T, _: T.Type) {}

protocol Shape { var area: Double { get } }
struct Circle: Shape { var area = 3.0 }
struct Square: Shape { var area = 1.0 }

func closures(words: [String], xs: [Double], opts: [Int?], circles: [Circle]) {
    var a = words.reduce(into: [:]) { $0[$1, default: 0] += 1 }; check(&a, [String: Int].self)
    var b = xs.reduce(0) { $0 + $1 * $1 }; check(&b, Double.self)
    var c = circles.reduce(0) { $0 + $1.area }; check(&c, Double.self)
    var d = xs.reduce(0) { sum, x in
        let y = x * x
        return sum + y
    }
    check(&d, Double.self)
    var e = words.reduce(into: []) { $0.append($1.count) }; check(&e, [Int].self)
    var f = opts.compactMap { $0 }; check(&f, [Int].self)
    var g = words.compactMap { w -> Int? in
        guard w.count > 1 else { return nil }
        return w.count
    }
    check(&g, [Int].self)
    var h = zip(xs, xs).map(*).reduce(0, +); check(&h, Double.self)
    var i = xs.enumerated().map { Double($0) * $1 }; check(&i, [Double].self)
    var j = xs.enumerated().max { $0.element < $1.element }?.offset; check(&j, Int?.self)
    var k = words.map(\.count).filter { $0 > 1 }.sorted(by: >).first ?? 0; check(&k, Int.self)
    var l = { (x: Int) in x * 2 }; check(&l, ((Int) -> Int).self)
    var m = (0..<3).map { i in (0..<3).map { j in i == j ? 1.0 : 0 } }; check(&m, [[Double]].self)
    var n = words.flatMap { $0 }; check(&n, [Character].self)
    var o = Dictionary(grouping: words) { $0.count }.mapValues(\.count); check(&o, [Int: Int].self)
    var p = xs.map { x in if x > 0 { "p" } else { "n" } }; check(&p, [String].self)
    var q = words.reduce([]) { $0 + [$1] }; check(&q, [String].self)
    var r = xs.lazy.map { $0 * 2 }.filter { $0 > 1 }.reduce(0, +); check(&r, Double.self)
    let shapes: [any Shape] = circles.map { $0 } + [Square()]
    var s = shapes.map(\.area).max() ?? .zero; check(&s, Double.self)
    let up: [Shape] = circles
    _ = up
    var t = xs.sorted().dropFirst().map { Int($0) }.map(String.init).joined(separator: ","); check(&t, String.self)
    var u = words.reduce(into: [:]) { counts, w in
        counts[w.count, default: 0.0] += 1
        print(w)
    }
    check(&u, [Int: Double].self)
    xs.forEach { print($0) }
    var total = 0.0
    xs.forEach { total += $0 }
    var set = Set<Int>()
    opts.forEach { set.insert($0 ?? 0) }
    let v: Int = { fatalError() }()
    _ = v
}

// The argument of an opaque result guides what is returned.
func steps() -> some Sequence<(index: Int, value: Double)> { (0..<3).map { ($0, 1) } }

func roll(using generator: inout any RandomNumberGenerator) -> Int? { [1, 2].randomElement(using: &generator) }

struct Unmakeable { init?() { nil } }

// When no default of the literal suits the statements, they decide its type.
var sum = [1, 2].reduce(0) { sum, count in
    let weight = Float(count)
    return sum + weight
}
check(&sum, Float.self)
