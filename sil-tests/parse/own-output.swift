// RUN: adc compile -emit-silgen %s -o %t.sil
// RUN: FileCheck %s --check-prefix=SIL < %t.sil
// RUN: adc run %t.sil | FileCheck %s

// SIL:      protocol Shape {
// SIL-NEXT:   var area: Double { get }
protocol Shape { var area: Double { get } }

// SIL:      struct Square : Shape {
// SIL-NEXT:   @_hasStorage var side: Double { get set }
struct Square: Shape {
    var side = 3.0
    var area: Double { side * side }
}

func doubled(_ shape: some Shape) -> some Shape {
    // SIL: struct Twice_local{{[0-9]+}}
    struct Twice: Shape { let area: Double }
    return Twice(area: 2 * shape.area)
}

// CHECK: 18.0
print(doubled(Square()).area)
