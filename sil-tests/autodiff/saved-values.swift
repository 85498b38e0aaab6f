// What a reverse half is saved. Indices, loop invariants and the elements of an unchanged array are not.
// RUN: adc compile -Onone -emit-sil %s | FileCheck %s
import _Differentiation

// Only the running product goes on a tape.
// CHECK: {{^}}sil {{.*}}_reverse : $@convention(thin)
// CHECK-SAME: Builtin.FPIEEE64, @inout Array<Double>, @guaranteed Array<Builtin.FPIEEE64>, @inout Builtin.Int64) ->
func product(_ values: [Double], _ scale: Double) -> Double {
    var product = 1.0
    for index in 0..<values.count { product *= values[index] * (1 / scale) }
    return product
}

let slopes = gradient(at: [2, 3], 4, of: product)
