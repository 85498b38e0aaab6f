// Printing an integer links nothing that describes the structure of other kinds of type.
// RUN: adc compile -Onone -emit-sil %s | FileCheck %s
// CHECK-NOT: _describeStructure
// CHECK: sil{{.*}} @main
// CHECK-NOT: _describeStructure
print(1)
