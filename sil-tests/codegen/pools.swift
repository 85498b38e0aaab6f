// Objects of every size, freed and reused, keep their contents. The leak check would turn the pools off.
// RUN: adc run -O %s | FileCheck %s
// CHECK: true
var live: [[Int]] = Array(repeating: [], count: 97)
var isIntact = true
for turn in 0..<20_000 {
    let slot = turn * 31 % live.count
    isIntact = isIntact && live[slot].allSatisfy { $0 == live[slot].count }
    live[slot] = Array(repeating: turn % 150, count: turn % 150)
}
print(isIntact)
