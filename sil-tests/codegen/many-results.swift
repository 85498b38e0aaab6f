// More arguments and results than there are registers, also through closures and errors.
struct Wide { var a, b, c, d, e, f, g, h, i, j: Int; var x, y, z: Double; var name: String }
struct Odd: Error { let value: Int }

@inline(never) func make(_ n: Int) throws -> (Wide, Double, Int) {
    if n % 2 == 1 { throw Odd(value: n) }
    return (Wide(a: n, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: 10, x: 0.5, y: 1.5, z: 2.5, name: "w\(n)"), 4.5, -n)
}
@inline(never) func twice(_ step: (Wide) -> Wide, _ start: Wide) -> Wide { step(step(start)) }

for n in 1...2 {
    do {
        let (wide, real, integer) = try make(n)
        let result = twice({ var next = $0; next.j += wide.a; next.z *= real; next.name += wide.name; return next }, wide)
        print(result.j, result.z, result.name, integer)
    } catch let error as Odd {
        print("odd", error.value)
    }
}
