// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/integers.out
// The generic integer operations, at the edges of each type.
func probe<T: FixedWidthInteger>(_: T.Type) {
    let edges: [T] = [.min, .min + 1, 0, 1, 7, .max - 1, .max]
    var hash = 0
    func note(_ values: Any...) { for value in values { for byte in "\(value)".utf8 { hash = hash &* 31 &+ Int(byte) } } }
    for a in edges {
        note(a.magnitude, a.signum(), ~a, a.byteSwapped, a.leadingZeroBitCount, a.trailingZeroBitCount, a.nonzeroBitCount)
        note(Int8(clamping: a), UInt16(truncatingIfNeeded: a), Int(exactly: a) as Any, UInt32(exactly: a) as Any)
        note(Double(a), Float(a), Float(exactly: a) as Any, String(a, radix: 2), T(String(a)) as Any, T(String(a) + "0") as Any)
        for shift in [-200, -7, -1, 0, 3, T.bitWidth - 1, T.bitWidth, Int.min] { note(a << shift, a >> shift, a &<< shift) }
        for b in edges {
            note(a &+ b, a &* b, a.subtractingReportingOverflow(b), a.multipliedFullWidth(by: b), a.isMultiple(of: b))
            note(a.dividedReportingOverflow(by: b), a.remainderReportingOverflow(dividingBy: b))
        }
        note(a < -1 as Int, a == UInt64.max, a > Int8(3))
    }
    for x in [-0.5, -1, 127, 128, 255.5, 0x1p63, -0x1p63, 0x1p64, .nan] { note(T(exactly: x) as Any) }
    print(T.self, T.min, T.max, hash, Array(stride(from: T.max - 4, through: T.max, by: 3)), Array((T.max - 1)...T.max))
}
probe(Int.self)
probe(Int8.self)
probe(UInt8.self)
probe(UInt64.self)
print(Int(-9.99), UInt8(255.9), UInt8([-0.9][0]), Int(-0x1p63), UInt64(0x1p63), Int32(Float(-2_147_483_648)))
print(-7 / 2, -7 % 2, -8 >> 1, 1 << 64, Array(stride(from: 5 as UInt8, through: 0, by: -2)), Int("12a", radix: 11) as Any)
