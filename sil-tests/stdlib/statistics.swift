// Summary statistics as extensions of Collection.
import Foundation

extension Collection where Element: BinaryFloatingPoint {
    var mean: Element { isEmpty ? .nan : reduce(0, +) / Element(count) }
    var variance: Element {
        let m = mean
        return map { ($0 - m) * ($0 - m) }.reduce(0, +) / Element(count - 1)
    }
    func quantile(_ q: Element) -> Element {
        let ordered = sorted()
        let position = q * Element(count - 1)
        let low = Int(position.rounded(.down)), high = Swift.min(low + 1, count - 1)
        return ordered[low] + (position - Element(low)) * (ordered[high] - ordered[low])
    }
}
let data = [2.5, 3.1, 4.8, 1.2, 9.9, 5.5, 7.3, 0.4, 6.6]
print(data.mean, data.variance.squareRoot(), data.quantile(0.5), data.quantile(0.9))
print(data[2...5].mean, data.map(Float.init).mean, [Double]().mean)
let moving = (0...data.count - 3).map { data[$0..<$0 + 3].mean }
print(moving.map { String(format: "%5.2f", $0) }.joined(separator: ","))
var bins = [Int](repeating: 0, count: 5)
data.forEach { bins[min(Int($0 / 2), 4)] += 1 }
for (i, n) in bins.enumerated() { print("\(2 * i)-\(2 * i + 2)\t" + String(repeating: "#", count: n)) }
print(zip(data, data.dropFirst()).map { abs($1 - $0) }.max()!)
