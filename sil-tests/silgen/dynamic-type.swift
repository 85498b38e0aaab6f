// RUN: adc run -Onone %s | FileCheck %s
// The type of an `Any` goes into an `Any` again, which must not make the set of boxed types endless.

let value: Any = 3
// CHECK: Int
print(type(of: value))
