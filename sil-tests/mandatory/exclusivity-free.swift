// RUN: adc compile -Onone -emit-sil %s | FileCheck %s --implicit-check-not Simultaneous
// Where no call can lead to a second access, nothing is checked.

final class Table { var rows = [3, 1, 2], weights = [0, 5, 4, 3] }
var total = 0
let table = Table()
table.rows.sort { table.weights[$0] < table.weights[$1] }
for row in table.rows { total += row }
// CHECK: sil {{.*}}@main
print(total)
