// Lloyd's algorithm on SIMD points.
typealias P = SIMD3<Double>
func squaredDistance(_ a: P, _ b: P) -> Double { ((a - b) * (a - b)).sum() }
let points: [P] = (0..<30).map { i in
    let t = Double(i)
    return P(t.truncatingRemainder(dividingBy: 3) * 5, Double(i * 7 % 5) / 4, -t / 30) + 0.5
}
var centres = Array(points.prefix(3))
for round in 1... {
    let groups = Dictionary(grouping: points) { p in centres.indices.min { squaredDistance(centres[$0], p) < squaredDistance(centres[$1], p) }! }
    let moved = centres.indices.map { groups[$0]!.reduce(.zero, +) / Double(groups[$0]!.count) }
    if moved == centres { print("settled after", round); break }
    centres = moved
}
centres.forEach { print(($0 * 1000).rounded(.toNearestOrEven) / 1000) }
let low = points.reduce(P(repeating: .infinity), pointwiseMin), high = points.reduce(P(repeating: -.infinity), pointwiseMax)
print(low, high.max(), any(low .< 0), SIMD3<Float>(high), high.clamped(lowerBound: .zero, upperBound: .one))
var v: SIMD4<Int32> = [1, 2, 3, 4]
v.w = v[0] &* 9
print(v &<< 1, v.wrappedSum())
