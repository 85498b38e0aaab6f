// RUN: adc compile -emit-silgen %s | FileCheck %s
// Symbols and lowered types are swiftc's.

// CHECK-DAG: @$s4main1AC1sACSS_tcfC : $@convention(method) (@owned String, @thick A.Type) -> @owned A {
// CHECK-DAG: @$s4main1AC1sACSS_tcfc : $@convention(method) (@owned String, @owned A) -> @owned A {
// CHECK-DAG: @$s4main1AC1fyxxlF : $@convention(method) <T> (@in_guaranteed T, @guaranteed A) -> @out T {
// CHECK-DAG: @$s4main1ACfd : $@convention(method) (@guaranteed A) -> @owned Builtin.NativeObject {
class A {
    init(s: String) {}
    func f<T>(_ t: T) -> T { t }
}

protocol P { associatedtype E; var v: E { get set } }

// CHECK-DAG: @$s4main1SVAA1PA2aDP1v1EQzvgTW : $@convention(witness_method: P) (@in_guaranteed S) -> @out Int {
// CHECK-DAG: @$s4main1SVAA1PA2aDP1v1EQzvsTW : $@convention(witness_method: P) (@in Int, @inout S) -> () {
// CHECK-DAG: @$s4main1SV1tSaySiGvau : $@convention(thin) () -> Builtin.RawPointer {
struct S: P {
    var v: Int
    static var t = [1]
}

// CHECK-DAG: sil {{.*}}@add_one : $@convention(c) (Double) -> Double {
@_cdecl("add_one") func addOne(_ x: Double) -> Double { x + 1 }

// CHECK: sil_vtable A {
// CHECK: sil_witness_table hidden S: P module main {
