// RUN: adc compile -typecheck -verify %s
// Chains flatten, `??` unwraps as far as it can, and `T!` is forced only when it must be.

/// An `inout` argument admits no conversion, so this holds only if the types are the same.
func check<T>(_ value: inout T, _: T.Type) {}

class Base {
    var x = 0
    required init() {}
    func copy() -> Self { self }
}
class Derived: Base {}
enum Color: Int { case red, green, blue }

func optionals(a: Int?, b: Int??, d: [String: [Int]], base: Base?, c: Color?) {
    var p = a ?? 0; check(&p, Int.self)
    var q = a ?? a; check(&q, Int?.self)
    var r = a ?? a ?? 3; check(&r, Int.self)
    var s = d["x"]?.first; check(&s, Int?.self)
    var t = d["x"]?.count ?? -1; check(&t, Int.self)
    var u = (b ?? nil) ?? 1; check(&u, Int.self)
    var v = a.map { $0 + 1 }.flatMap(Color.init); check(&v, Color?.self)
    var w = base?.copy(); check(&w, Base?.self)
    var x = Derived().copy(); check(&x, Derived.self)
    _ = a == nil || nil != a || a == 1 || c == .red || c == nil || base === base || base == nil
    base?.x = 1
    base?.x += 1
    var iuo: Int! = 3
    iuo += 1
    var y = iuo; check(&y, Int?.self)
    var z = iuo + 1; check(&z, Int.self)
    let any: Any = a as Any
    if let n = any as? Int, n > 0, case 1...5 = n { print(n) }
    let e: Double? = 1
    let f: Float? = a == nil ? nil : 2
    print(e as Any, f as Any, [], [1, "a"], [:] as [Int: Int])
    switch c { case .red: break; case .green?, .blue?: break; case nil: break }
}
