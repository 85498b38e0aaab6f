// RUN: adc compile -emit-silgen %s | FileCheck %s
// Constants are values, variables are on the stack, and loops over ranges count directly.

// CHECK-LABEL: sil hidden [ossa] @$s4main5scaleyS2dF : $@convention(thin) (Double) -> Double
// CHECK-NOT:     alloc_
// CHECK:         [[BITS:%[0-9]+]] = float_literal $Builtin.FPIEEE64, 0x4004000000000000
// CHECK-NEXT:    struct $Double ([[BITS]]
// CHECK-NOT:     copy_value
// CHECK:       end sil function
func scale(_ x: Double) -> Double {
    let factor = 2.5
    return x * factor
}

// CHECK-LABEL: sil hidden [ossa] @$s4main5total
// CHECK:         alloc_stack $Int
// CHECK-NOT:     makeIterator
// CHECK:         builtin "cmp_slt_Int64"
// CHECK:         builtin "add_Int64"
// CHECK:       end sil function
func total(_ n: Int) -> Int {
    var sum = 0
    for i in 0..<n { sum += i }
    return sum
}

// CHECK-LABEL: sil hidden [ossa] @$s4main7borrows
// CHECK-NOT:     alloc_box
// CHECK:         partial_apply {{.*}}@inout_aliasable Int)
// CHECK:         convert_escape_to_noescape
func borrows() {
    var count = 0
    func bump() { count += 1 }
    [1].forEach { _ in bump() }
}

// CHECK-LABEL: sil hidden [ossa] @$s4main7escapes
// CHECK:         alloc_box ${ var Int }
func escapes() -> () -> Int {
    var count = 0
    return { count += 1; return count }
}
