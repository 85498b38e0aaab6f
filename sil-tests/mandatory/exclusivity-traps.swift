// RUN: adc compile -Onone -enable-sil-verify-all %s -o %t.Onone
// RUN: adc compile -O -enable-sil-verify-all %s -o %t.O
// RUN: for level in Onone O; do for test in 0 1 2 3 4 5 6 7; do %t.$level $test 2>&1 || true; done | FileCheck %s; done

struct Pair {
    var first = 1, second = 2
    mutating func change(_ body: () -> Void) { body() }
    static var shared = Pair()
}
class Base { var pair = Pair() }
class Derived: Base { override var pair: Pair { didSet {} } }
final class Lists { var byKey = [0: [1]] }

var step = 1
func add(to number: inout Int) { number += step }
func call(_ number: inout Int, _ body: () -> Void) { body() }
func same<T>(_ value: T) -> T { value }

switch CommandLine.arguments[1] {
// CHECK: Simultaneous accesses to '{{.*}}step{{.*}}', but modification requires exclusive access
case "0": add(to: &step)
// CHECK: Simultaneous accesses to '{{.*}}shared{{.*}}'
case "1": Pair.shared.change { print(Pair.shared.first) }
// CHECK: Simultaneous accesses to 'pair'
case "2":
    let object = Base()
    object.pair.change { same(object).pair.second = 3 }
// CHECK: Simultaneous accesses to 'byKey'
case "3":
    let lists = Lists()
    lists.byKey[0]?.append(same(lists).byKey.count)
// CHECK: Simultaneous accesses to 'pair'
case "4":
    let object = Base()
    swap(&object.pair.first, &same(object).pair.second)
// CHECK: Simultaneous accesses to a captured variable
case "5":
    var count = 0
    let closures = [{ count += 1 }]
    call(&count, closures[0])
// CHECK: Simultaneous accesses to 'byKey'
case "6":
    let lists = Lists()
    lists.byKey[1, default: [same(lists).byKey.count]].append(1)
// CHECK-NOT: Simultaneous
// CHECK: no conflict
default: print("no conflict")
}
