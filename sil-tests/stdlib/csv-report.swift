// Parses comma-separated records, reports bad ones, and totals the rest.
import Foundation

enum ParseError: Error, CustomStringConvertible {
    case columns(line: Int, found: Int), number(String)
    var description: String {
        switch self {
        case let .columns(line, found): "line \(line) has \(found) columns"
        case .number(let text): "'\(text)' is not a number"
        }
    }
}
struct Sale { let region: String; let units: Int; let price: Double; var total: Double { Double(units) * price } }
func parse(_ line: Substring, number: Int) throws -> Sale {
    let fields = line.components(separatedBy: ",").map { $0.trimmingCharacters(in: .whitespaces) }
    guard fields.count == 3 else { throw ParseError.columns(line: number, found: fields.count) }
    guard let units = Int(fields[1]) else { throw ParseError.number(fields[1]) }
    guard let price = Double(fields[2]) else { throw ParseError.number(fields[2]) }
    return Sale(region: fields[0].capitalized, units: units, price: price)
}
let input = "north, 3, 2.50\nsouth,12,0.99\nnorth,x,1\n\neast,1\nsouth , 7 , 1e1"
let results = input.split(separator: "\n").enumerated().map { n, line in Result { try parse(line, number: n + 1) } }
for case .failure(let error) in results { print("skipped:", error) }
let sales = results.compactMap { try? $0.get() }
let totals = Dictionary(sales.map { ($0.region, $0.total) }, uniquingKeysWith: +)
for (region, total) in totals.sorted(by: { $0.value > $1.value }) {
    print(region.uppercased(), String(format: "%8.2f %03d%%", total, Int(100 * total / totals.values.reduce(0, +))))
}
print(sales[0], sales.allSatisfy { $0.units > 0 })
