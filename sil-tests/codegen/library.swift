// RUN: adc compile -emit-header %s -o %t.h && FileCheck %s -check-prefix HEADER < %t.h
// RUN: adc compile -emit-library -static %s -o %t.a
// RUN: cc -include %t.h %S/Inputs/threads.c %t.a -lm -pthread -o %t.static && %t.static | FileCheck %s
// RUN: adc compile -emit-library %s -o %t.so
// RUN: cc -include %t.h %S/Inputs/threads.c %t.so -pthread -o %t.shared && %t.shared | FileCheck %s

// Four threads race to initialize a global, and then count references to it.
// CHECK: 4 threads agree on 1998000
// CHECK: -3 1

let table = Array(0..<1000)

// HEADER: intptr_t sum_of_table(int32_t, double (*)(double));
@_cdecl("sum_of_table")
public func sumOfTable(_ rounds: Int32, _ weight: @convention(c) (Double) -> Double) -> Int {
    var total = 0
    for _ in 0..<rounds {
        var copy = table
        copy[0] = 0
        total = copy.reduce(0) { $0 + Int(weight(Double($1))) }
    }
    return total
}

// HEADER: int8_t negate(int8_t const *, bool *);
@_cdecl("negate")
public func negate(_ value: UnsafePointer<Int8>, _ wasPositive: UnsafeMutablePointer<Bool>?) -> Int8 {
    wasPositive?.pointee = value.pointee > 0
    return -value.pointee
}
