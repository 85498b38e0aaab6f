// What derivative code calls in the library. The compiler finds each function by its semantics.

@_semantics("tangent.zero")
func _zeroTangent<T: AdditiveArithmetic>() -> T { T.zero }

@_semantics("tangent.add")
func _addTangent<T: AdditiveArithmetic>(_ sum: inout T, _ addend: T) { sum = sum + addend }

/// The position among `cells` of the shadow cell for an address. A new address gets a zero.
///
/// `table` is an open-addressed hash table of pairs: an address, which is never 0, and its position.
@_semantics("tangent.shadow_index")
func _shadowIndex<T>(_ address: Int, _ table: inout [Int], _ cells: inout [T], _ zero: T) -> Int {
    if 4 &* cells.count >= table.count { _growShadowTable(&table) }
    let slot = _shadowSlot(address, table)
    if table[slot] == 0 {
        table[slot] = address
        table[slot &+ 1] = cells.count
        cells.append(zero)
    }
    return table[slot &+ 1]
}

func _shadowSlot(_ address: Int, _ table: [Int]) -> Int {
    let mask = table.count &- 2
    var slot = ((address &* 0x2545_F491_4F6C_DD1D) &>> 24) & mask
    while table[slot] != 0 && table[slot] != address { slot = (slot &+ 2) & mask }
    return slot
}

func _growShadowTable(_ table: inout [Int]) {
    let old = table
    table = [Int](repeating: 0, count: old.count == 0 ? 16 : 2 &* old.count)
    var at = 0
    while at < old.count {
        if old[at] != 0 {
            let slot = _shadowSlot(old[at], table)
            table[slot] = old[at]
            table[slot &+ 1] = old[at &+ 1]
        }
        at = at &+ 2
    }
}

@_silgen_name("log")
func _digammaLog(_ x: Double) -> Double

@_silgen_name("tan")
func _digammaTan(_ x: Double) -> Double

/// The derivative of `lgamma`: by reflection, then by recurrence up to where the asymptotic series is exact.
@_semantics("tangent.digamma")
func _digamma(_ value: Double) -> Double {
    var x = value
    var result: Double = 0
    if x <= 0 {
        result = -Double.pi / _digammaTan(Double.pi * x)
        x = 1 - x
    }
    while x < 16 {
        result -= 1 / x
        x += 1
    }
    let r: Double = 1 / (x * x)
    var series: Double = r / 132 - 1 / 240
    series = series * r + 1 / 252
    series = series * r - 1 / 120
    series = series * r + 1 / 12
    return result + _digammaLog(x) - 0.5 / x - series * r
}
