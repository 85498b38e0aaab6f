// RUN: adc compile -emit-silgen -enable-sil-verify-all -o %t %s
// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/struct-initializers.out
// Initial values run unless an initializer delegates or takes the property, and `self` may be assigned as a whole.
func traced(_ value: Int) -> Int { print("initial", value); return value }
struct Range2 {
    var low = traced(1)
    var high: Int
}
extension Range2 {
    init(ordered high: Int) {
        self.high = high
        if high < low { self = Range2(low: high, high: low) }
    }
    init(point: Int) { self.init(low: point, high: point) }
}
func absurd(_ never: Never) -> Int {}
print(Range2(ordered: 0), Range2(point: 3))
