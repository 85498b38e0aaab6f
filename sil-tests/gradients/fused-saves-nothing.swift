// RUN: adc compile -Onone -emit-sil %s | FileCheck %s --implicit-check-not 'global_addr @adc_tape_count'
// RUN: adc compile -O -emit-sil %s | FileCheck %s --implicit-check-not 'global_addr @adc_tape_count'
// CHECK: @main
import _Differentiation

func orbit(_ x: Double, turns: Int) -> Double {
    var y = x
    for _ in 0..<turns { y = y > 1 ? y * x : y + x }
    return turns > 10 ? orbit(y, turns: turns / 2) : y
}

func newton(_ f: @differentiable(reverse) (Double) -> Double, from start: Double) -> Double {
    var x = start
    for _ in 0..<5 { x -= f(x) / derivative(at: x, of: f) }
    return x
}

let turns = CommandLine.arguments.count
let slope = derivative(of: { (x: Double) in orbit(x, turns: turns) })
print(derivative(at: 0.5) { orbit($0, turns: turns) }, newton({ orbit($0, turns: turns) }, from: 2), slope(1))
