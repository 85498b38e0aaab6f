// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/float-text.out
// Printing, parsing and formatting of floats, on edge cases and on random bit patterns.
import Foundation

var state: UInt64 = 1
func bits() -> UInt64 {
    state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
    return state ^ (state >> 29)
}
/// Stands for many lines of output.
func digest(_ lines: [String]) -> UInt64 { lines.joined(separator: ";").utf8.reduce(0) { $0 &* 1_000_003 &+ UInt64($1) } }

print([0.0, -0.0, 1, 0.1, 1e-4, 9.9e-5, 1e15, 0x1p53, 0x1p53 + 2, 1e23, 5e-324, .leastNormalMagnitude, .infinity, -.infinity, .nan])
print([1e-45, 0.1, 16_777_216, 16_777_218, 1e-38, .leastNormalMagnitude, .pi, .ulpOfOne] as [Float])
print(digest((-1074...1023).map { "\(Double(sign: .plus, exponent: $0, significand: 1))" }))
print(digest((-149...127).map { "\(Float(sign: .plus, exponent: $0, significand: 1))" }))
let doubles = (0..<3000).map { _ in Double(bitPattern: bits()) }.filter(\.isFinite)
print(digest(doubles.map(\.description)), doubles.allSatisfy { Double($0.description) == $0 })
print(digest((0..<3000).map { _ in Float(bitPattern: UInt32(truncatingIfNeeded: bits())) }.filter(\.isFinite).map(\.description)))

let ordinary = (0..<200).map { _ in Double(Int(bits() % 2_000_001) - 1_000_000) / pow(10.0, Double(bits() % 12)) }
for format in ["%f", "%.0f", "%.2f", "%e", "%.0e", "%g", "%.3g", "%.12g", "%+010.3f", "%-12.4E|", "% G"] {
    print(format, digest((ordinary + doubles.prefix(30)).map { String(format: format, $0) }))
    print([0, 0.5, 1.5, 2.5, 0.125, 9.996, 0.00004, 999999.5, -.infinity].map { String(format: format, $0) }.joined(separator: " "))
}
print(String(format: "%d %5d|%-5d|%05d %+d %x %#X %o %c %% %ld %lu %.3d", 1, 42, 42, -42, 7, 255, 255, 8, 65, Int.min, UInt.max, 5))
print(String(format: "%d %x %@ %2$d", 1 << 33 + 5, -1, "text"), String(format: "%*.*f", 8, 2, Float(1.5)))
print(["1.5", "-.5", "1e", "", " 1", "1 ", "0x1p4", "inf", "1e999", "+2"].map { Double($0) }, Float("0.1") as Any)
