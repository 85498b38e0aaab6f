// Generic SIL is differentiated before it is specialized, and still gives the right gradient.
// RUN: adc compile -emit-silgen %s -o %t.raw.sil
// RUN: adc-sil-opt -differentiation %t.raw.sil -o %t.differentiated.sil
// RUN: adc-sil-opt -sil-combine -generic-specializer -loadable-address %t.differentiated.sil -o %t.sil
// RUN: adc run -Onone %t.sil | FileCheck %s
import _Differentiation

@differentiable(reverse)
func cube<T: Differentiable & FloatingPoint>(_ x: T) -> T where T.TangentVector == T { x * x * x }

// CHECK: true
print(gradient(at: 2.0) { cube($0) } == 12)
