// A program's own BinaryInteger, wider than any of the library's, gets the protocol's defaults and conversions.

struct Wide: SignedInteger {
    /// Two's complement, lowest word first.
    var words: [UInt]
    var bitWidth: Int { 192 }
    var trailingZeroBitCount: Int { (0..<192).first { words[$0 / 64] >> ($0 % 64) & 1 == 1 } ?? 192 }
    var isBelowZero: Bool { words[2] >> 63 == 1 }
    var magnitude: Wide { isBelowZero ? 0 - self : self }

    init(words: [UInt]) { self.words = words }
    init(integerLiteral value: Int) { self.init(truncatingIfNeeded: value) }
    init<T: BinaryInteger>(truncatingIfNeeded source: T) {
        words = Array((Array(source.words) + Array(repeating: source < 0 ? UInt.max : 0, count: 3)).prefix(3))
    }
    init<T: BinaryInteger>(_ source: T) { self.init(truncatingIfNeeded: source) }
    init<T: BinaryInteger>(clamping source: T) { self.init(truncatingIfNeeded: source) }
    init?<T: BinaryInteger>(exactly source: T) { self.init(truncatingIfNeeded: source) }
    init<T: BinaryFloatingPoint>(_ source: T) { self.init(Int(source)) }
    init?<T: BinaryFloatingPoint>(exactly source: T) { self.init(source) }

    static func == (lhs: Wide, rhs: Wide) -> Bool { lhs.words == rhs.words }
    static func < (lhs: Wide, rhs: Wide) -> Bool { (lhs - rhs).isBelowZero }
    static prefix func ~ (x: Wide) -> Wide { Wide(words: x.words.map { ~$0 }) }
    static func - (lhs: Wide, rhs: Wide) -> Wide { lhs + ~rhs + 1 }

    static func + (lhs: Wide, rhs: Wide) -> Wide {
        var carry: UInt = 0
        return Wide(words: zip(lhs.words, rhs.words).map { left, right in
            let (partial, first) = left.addingReportingOverflow(right)
            let (sum, second) = partial.addingReportingOverflow(carry)
            carry = first || second ? 1 : 0
            return sum
        })
    }

    func has(bit: Int) -> Bool { words[bit / 64] >> (bit % 64) & 1 == 1 }

    static func * (lhs: Wide, rhs: Wide) -> Wide {
        (0..<192).reversed().reduce(0) { (product: Wide, bit: Int) in product + product + (rhs.has(bit: bit) ? lhs : 0) }
    }

    static func / (lhs: Wide, rhs: Wide) -> Wide {
        let (dividend, divisor) = (lhs.magnitude, rhs.magnitude)
        var (quotient, rest): (Wide, Wide) = (0, 0)
        for bit in (0..<192).reversed() {
            (quotient, rest) = (quotient + quotient, rest + rest + (dividend.has(bit: bit) ? 1 : 0))
            if rest >= divisor { (quotient, rest) = (quotient + 1, rest - divisor) }
        }
        return lhs.isBelowZero == rhs.isBelowZero ? quotient : 0 - quotient
    }

    static func % (lhs: Wide, rhs: Wide) -> Wide { lhs - lhs / rhs * rhs }
    static func *= (lhs: inout Wide, rhs: Wide) { lhs = lhs * rhs }
    static func /= (lhs: inout Wide, rhs: Wide) { lhs = lhs / rhs }
    static func %= (lhs: inout Wide, rhs: Wide) { lhs = lhs % rhs }
    static func &= (lhs: inout Wide, rhs: Wide) { lhs.words = zip(lhs.words, rhs.words).map { $0 & $1 } }
    static func |= (lhs: inout Wide, rhs: Wide) { lhs.words = zip(lhs.words, rhs.words).map { $0 | $1 } }
    static func ^= (lhs: inout Wide, rhs: Wide) { lhs.words = zip(lhs.words, rhs.words).map { $0 ^ $1 } }
    static func <<= <T: BinaryInteger>(lhs: inout Wide, rhs: T) { for _ in 0..<Int(rhs) { lhs += lhs } }
    static func >>= <T: BinaryInteger>(lhs: inout Wide, rhs: T) { for _ in 0..<Int(rhs) { lhs /= 2 } }
}

func factorial<T: BinaryInteger>(_ n: T) -> T { n < 2 ? 1 : n * factorial(n - 1) }

let large = factorial(Wide(25)), edge = Wide(1) << 63
print(large, -large, String(large, radix: 16), large.signum(), (-large).signum(), large.isMultiple(of: 1_000_000))
print(Double(large), Float(-large), Double(edge), Double(Wide(-3)), Double((Wide(1) << 100) + (Wide(1) << 47) + 1))
print(Int(exactly: large) as Any, Int(exactly: edge) as Any, UInt64(edge), Int(clamping: -large), Int(-edge))
print(UInt8(truncatingIfNeeded: large + 300), large > Int.max, -large < Int.min, edge == UInt64(1) << 63, large & 0xFFFF_FFFF)
print(large.distance(to: large + 5), Array(large..<large + 2), 1 << large, -8 >> large)
