// RUN: adc compile -emit-silgen -enable-sil-verify-all -o %t %s
// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/short-circuits.out
// `&&`, `||` and `??` evaluate their right sides only when they must, as values and as conditions.
struct Failure: Error {}
func trace(_ name: String, _ value: Bool) -> Bool { print(name, terminator: " "); return value }
func fail() throws -> Bool { throw Failure() }
for a in [false, true] {
    for b in [false, true] {
        print(trace("a", a) && trace("b", b), trace("a", a) || trace("b", b))
        if trace("a", a) && trace("b", b) || trace("c", !a) && (trace("d", b) || trace("e", a)) { print("yes") } else { print("no") }
    }
    print((try? a && fail()) as Any)
}
func either<T>(_ first: T?, _ second: T?, _ last: T) -> (T?, T) { (first ?? second, first ?? second ?? last) }
let nested: Int?? = .some(nil)
print(either(nil, "b", "c"), either(1, nil, 3), either(nil, nil, [0]), (nested ?? 5) as Any)
