// CRC-32, base 64 and a bit set.
let table: [UInt32] = (0..<256).map { n in (0..<8).reduce(UInt32(n)) { c, _ in c & 1 == 1 ? 0xEDB88320 ^ (c >> 1) : c >> 1 } }
func crc(_ text: String) -> UInt32 { ~text.utf8.reduce(~UInt32(0)) { table[Int(($0 ^ UInt32($1)) & 0xFF)] ^ ($0 >> 8) } }
print(String(crc("123456789"), radix: 16, uppercase: true))
let alphabet = Array("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".utf8)
func base64(_ bytes: [UInt8]) -> String {
    var out: [UInt8] = []
    for start in stride(from: 0, to: bytes.count, by: 3) {
        let chunk = bytes[start..<min(start + 3, bytes.count)]
        let word = chunk.reduce(0) { $0 << 8 | Int($1) } << (8 * (3 - chunk.count))
        for k in 0..<4 { out.append(k <= chunk.count ? alphabet[word >> (18 - 6 * k) & 63] : UInt8(ascii: "=")) }
    }
    return String(decoding: out, as: UTF8.self)
}
print(base64(Array("héllo w".utf8)))
struct BitSet: Sequence {
    var words = [UInt64](repeating: 0, count: 2)
    subscript(i: Int) -> Bool {
        get { words[i / 64] >> (i % 64) & 1 != 0 }
        set { if newValue { words[i / 64] |= 1 << (i % 64) } else { words[i / 64] &= ~(1 << (i % 64)) } }
    }
    func makeIterator() -> some IteratorProtocol<Int> { (0..<128).lazy.filter { self[$0] }.makeIterator() }
}
var primes = BitSet()
for n in 2..<100 { primes[n] = true }
for n in 2...9 where primes[n] { for m in stride(from: n * n, through: 99, by: n) { primes[m] = false } }
print(Array(primes.suffix(4)), primes.words.map(\.nonzeroBitCount), primes.words[1].leadingZeroBitCount)
print(UInt16(0x1234).byteSwapped, Int8(truncatingIfNeeded: 200), UInt8(clamping: -4), Int("-ff", radix: 16)!, UInt64.max, Int.min)
