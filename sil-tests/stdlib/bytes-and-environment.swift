// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/bytes-and-environment.out
// Data, the environment, a missing file, comparators and full-width division.
import Foundation

var data = Data("hé".utf8)
data.append(33)
print(data, Array(data), String(data: data, encoding: .utf8) as Any, String(bytes: data.prefix(2), encoding: .utf8) as Any)
print(ProcessInfo.processInfo.environment["ADC_NO_SUCH_VARIABLE"] as Any, (try? String(contentsOfFile: "no such file", encoding: .utf8)) as Any)
let rows = [(name: "b", size: 1), (name: "a", size: 2), (name: "c", size: 2)]
print(rows.sorted(using: [KeyPathComparator(\.size, order: .reverse), KeyPathComparator(\.name)]).map(\.name))
print(UInt64.max.dividingFullWidth((UInt64.max - 1, 5)), Int8(-7).dividingFullWidth((-2, 3)), Int(7).dividingFullWidth((-1, UInt.max - 99)))
print([1, 2, 3, 4].firstRange(of: [3, 4]) as Any, [1, 2].contains([2, 1]), 0.75.significandWidth, atof("2.5x"))
