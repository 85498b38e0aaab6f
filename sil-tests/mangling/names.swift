// RUN: adc compile -emit-silgen %s | FileCheck %s
// Each name is the one that swiftc 6.0.3 gives.

// A word and a whole type come back as abbreviations.
// CHECK-DAG: @$s4main5StateV4prey9predatorsACSd_SdtcfC :
struct State { var prey: Double, predators: Double }

// CHECK-DAG: @$s4main10countCallsyS2iF3fibL_yS2iF :
func countCalls(_ n: Int) -> Int {
    func fib(_ k: Int) -> Int { k < 2 ? k : fib(k - 1) + fib(k - 2) }
    return fib(n)
}

// CHECK-DAG: @$s4main5evens5belowQrSi_tF :
func evens(below limit: Int) -> some Sequence { stride(from: 0, to: limit, by: 2) }

// CHECK-DAG: @$s4main6LengthVAA5StageA2aDP3runy6OutputQz5InputQzFTW :
protocol Stage {
    associatedtype Input
    associatedtype Output
    func run(_ input: Input) -> Output
}
struct Length: Stage { func run(_ input: String) -> Int { input.count } }

// An associated type names its protocol only where its base has several.
// CHECK-DAG: @$sSMsSKRzrlE9partition2by5IndexSlQzSb7ElementSTQzKXE_tKF :
// CHECK-DAG: @$sSTsSQ7ElementRpzrlE6starts4withSbqd___tSTRd__AAQyd__ABRSlF :
// CHECK-DAG: @$sSD8grouping2bySDyxSay7ElementQyd__GGqd__n_xADKXEtKcAERs_STRd__lufC :
func library(_ numbers: inout [Int]) -> [Bool: [Int]] {
    _ = numbers.partition { $0 > 0 }
    return Dictionary(grouping: numbers) { [$0].starts(with: [1]) }
}

print(State(prey: 1, predators: 2))
