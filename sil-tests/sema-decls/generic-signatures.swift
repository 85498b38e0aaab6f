// RUN: adc compile -emit-silgen %s | FileCheck %s
// Signatures are minimized and ordered as swiftc 6.0.3 does it: the names below are its own.
import _Differentiation
protocol Named {}
protocol Owner: AnyObject {}
class Base: Named {}

// CHECK-DAG: @$s4main7impliedyyxSLRzSHRzlF :
func implied<T: Equatable & Hashable & Comparable>(_: T) {}

// CHECK-DAG: @$s4main7orderedyyxSTRz16_Differentiation14DifferentiableRzAA5NamedRzlF :
func ordered<T: Named & Differentiable & Sequence>(_: T) {}

// CHECK-DAG: @$s4main8inferredyySDyxq_GSHRzr0_lF :
func inferred<K, V>(_: [K: V]) {}

// CHECK-DAG: @$s4main8anchoredyyxSlRzAA5Named7ElementRpzSi5IndexRtzlF :
func anchored<S: Collection>(_: S) where S.SubSequence.Iterator.Element: Named, S.Indices.Element == Int {}

// CHECK-DAG: @$s4main7chainedyyx_q_q0_tSTRzSTR_STR0_7ElementQy_ACRtzACQy0_ADRSr1_lF :
func chained<A: Sequence, B: Sequence, C: Sequence>(_: A, _: B, _: C) where C.Element == A.Element, B.Element == A.Element {}

// CHECK-DAG: @$s4main8shortestyyx_q_tSTRzAA5NamedR_7ElementQzRs_r0_lF :
func shortest<S: Sequence, T>(_: S, _: T) where S.Element == T, S.Element: Named {}

// CHECK-DAG: @$s4main5fixedyyx_q_tSTRzSTR_Si7ElementRtzSiACRt_r0_lF :
func fixed<A: Sequence, B: Sequence>(_: A, _: B) where A.Element == B.Element, B.Element == Int, A.Element: Hashable {}

// CHECK-DAG: @$s4main10structuralyyx_q_tSTRzSTR_7ElementQy_ACRtzr0_lF :
func structural<S: Sequence, T: Sequence>(_: S, _: T) where [S.Element] == [T.Element] {}

// CHECK-DAG: @$s4main7tangentyyx16_Differentiation14DifferentiableRz13TangentVectorAcDPQzRszlF :
func tangent<T: Differentiable & AdditiveArithmetic>(_: T) where T.TangentVector == T {}

// CHECK-DAG: @$s4main7classesyyx_q_tAA4BaseCRbzAA5OwnerR_r0_lF :
func classes<T: Named & AnyObject, U: Owner & AnyObject>(_: T, _: U) where T: Base {}

// CHECK-DAG: @$s4main9anonymousyyx_q_t7ElementQy_RszSlR_r0_lF :
func anonymous<T>(_: T, _: some Collection<T>) {}

// CHECK-DAG: @$s4main6variedyyq_xYjrXE16_Differentiation14DifferentiableRzAcDR_r0_lF :
func varied<T, R>(_: @differentiable(reverse) (T) -> R) {}

// CHECK-DAG: @$s4main6nestedyyx_q_tSTRzSFR_q_Sg7ElementRtzr0_lF :
func nested<S: Sequence, T>(_: S, _: T) where S.Element == T?, T: FloatingPoint, T.Magnitude: Numeric {}

// CHECK-DAG: @$sSa4mainSlRzlE6memberyyqd__SkRz7ElementQzRsd__lF :
extension Array where Element: Collection { func member<T>(_: T) where T == Element.Element, Element: RandomAccessCollection {} }
