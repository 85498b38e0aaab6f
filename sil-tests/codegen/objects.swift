// The same input gives the same bytes, on any number of cores.
// RUN: adc compile -g -c %s -o %t.first.o && env RAYON_NUM_THREADS=1 adc compile -g -c %s -o %t.second.o
// RUN: cmp %t.first.o %t.second.o
// RUN: grep -c debug_line %t.first.o && grep -c eh_frame %t.first.o && grep -c 'halve(_:)' %t.first.o

// RUN: adc compile -g -c -target aarch64-unknown-linux-gnu %s -o %t.o && od -An -tx1 -N20 -w20 %t.o | FileCheck %s -check-prefix ELF
// ELF: 7f 45 4c 46 {{.*}} b7 00
// RUN: adc compile -g -c -target arm64-apple-macosx %s -o %t.o && od -An -tx1 -N8 %t.o | FileCheck %s -check-prefix ARM-MAC
// ARM-MAC: cf fa ed fe 0c 00 00 01
// RUN: adc compile -c -target x86_64-apple-darwin -target-cpu haswell %s -o %t.o && od -An -tx1 -N8 %t.o | FileCheck %s -check-prefix X86-MAC
// X86-MAC: cf fa ed fe 07 00 00 01

// RUN: not adc compile -c -target riscv64-unknown-linux-gnu %s 2>&1 | FileCheck %s -check-prefix TARGET
// TARGET: error: unsupported target 'riscv64-unknown-linux-gnu'
// RUN: not adc compile -c -target-cpu abacus %s 2>&1 | FileCheck %s -check-prefix CPU
// CPU: error: unknown CPU 'abacus'

// RUN: adc compile -emit-clif %s | FileCheck %s -check-prefix CLIF
// CLIF-LABEL: {{^}}; $s4main5halveyS2dF
// CLIF:       (f64) -> f64, i64 tail {
// CLIF:       {{fmul|fdiv}}
@inline(never) func halve(_ x: Double) -> Double { x / 2 }
print(halve(Double(CommandLine.arguments.count)) > 0)
