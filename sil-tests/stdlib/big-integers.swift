// Arbitrary-precision naturals in base 10^9.
struct Natural: ExpressibleByIntegerLiteral, CustomStringConvertible, Comparable {
    private static let base: UInt64 = 1_000_000_000
    private var limbs: [UInt32]
    init(integerLiteral value: UInt32) { limbs = [value] }
    private init(limbs: [UInt32]) {
        self.limbs = limbs
        while self.limbs.count > 1, self.limbs.last == 0 { self.limbs.removeLast() }
    }
    static func + (a: Natural, b: Natural) -> Natural {
        var out: [UInt32] = [], carry: UInt64 = 0
        for i in 0..<max(a.limbs.count, b.limbs.count) {
            carry += UInt64(i < a.limbs.count ? a.limbs[i] : 0) + UInt64(b.limbs.indices.contains(i) ? b.limbs[i] : 0)
            out.append(UInt32(carry % base))
            carry /= base
        }
        return Natural(limbs: out + [UInt32(carry)])
    }
    static func * (a: Natural, b: Natural) -> Natural {
        var out = Array(repeating: UInt64(0), count: a.limbs.count + b.limbs.count + 1)
        for (i, x) in a.limbs.enumerated() {
            for (j, y) in b.limbs.enumerated() {
                let (q, r) = (out[i + j] + UInt64(x) * UInt64(y)).quotientAndRemainder(dividingBy: base)
                out[i + j] = r
                out[i + j + 1] += q
            }
        }
        return Natural(limbs: out.map { UInt32($0) })
    }
    static func < (a: Natural, b: Natural) -> Bool {
        a.limbs.count != b.limbs.count ? a.limbs.count < b.limbs.count : a.limbs.reversed().lexicographicallyPrecedes(b.limbs.reversed())
    }
    var description: String {
        limbs.dropLast().reversed().reduce(String(limbs.last!)) { text, limb in
            let digits = String(limb)
            return text + String(repeating: "0", count: 9 - digits.count) + digits
        }
    }
}
let factorial = (1...30).reduce(1 as Natural) { $0 * Natural(integerLiteral: UInt32($1)) }
var (a, b): (Natural, Natural) = (0, 1)
for _ in 0..<150 { (a, b) = (b, a + b) }
print(factorial, a, a < factorial, a == a, max(a, b))
print(factorial.description.compactMap(\.wholeNumberValue).reduce(0, +))
