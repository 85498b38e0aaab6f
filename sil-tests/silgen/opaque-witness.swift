// RUN: adc compile -emit-silgen -enable-sil-verify-all -o %t %s
// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/opaque-witness.out
// An opaque result that is the witness of an associated type.
struct Evens: Sequence {
    func makeIterator() -> some IteratorProtocol<Int> { stride(from: 0, to: 6, by: 2).makeIterator() }
}
func adder(_ n: Int) -> (some Sequence<Int>, Int) { ([n], n) }
print(Array(Evens()), Evens().map { $0 + 1 }, Array(adder(2).0))
