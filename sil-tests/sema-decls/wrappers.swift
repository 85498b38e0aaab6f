// How a wrapper is initialized, and what its property allows.
@propertyWrapper
struct Bounded {
    var limit: Int
    var stored = 0
    init(limit: Int) { self.limit = limit }
    init(wrappedValue: Int, limit: Int) { (self.limit, stored) = (limit, min(wrappedValue, limit)) }
    var wrappedValue: Int {
        get { stored }
        set { stored = min(newValue, limit) }
    }
    var projectedValue: Bool { stored == limit }
}
@propertyWrapper
final class Shared<Value> {
    var wrappedValue: Value
    init(wrappedValue: Value) { self.wrappedValue = wrappedValue }
}

struct Tank {
    @Bounded(limit: 5) var empty: Int
    @Bounded(limit: 5) var full = 9
    @Shared var note: String?
    @Shared var owner: String
    @Shared static var count = 0
}
let tank = Tank(owner: "Ada")
tank.note = "set through a constant"
Tank.count += 1
print(tank.empty, tank.full, tank.$full, tank.note!, tank.owner, Tank.count, Tank(full: 2, owner: "").full)

class Pump {
    @Shared var rate: Double
    lazy var doubled = rate * 2
    init(rate: Double) { self.rate = rate }
}
let pump = Pump(rate: 2)
pump.rate += 1
print(pump.doubled)

func locals() {
    @Bounded(limit: 3) var level = 1
    level += 10
    lazy var report = { print("computing"); return level }()
    var total = 0 {
        willSet { print("to", newValue) }
        didSet { if total < 0 { total = oldValue } }
    }
    total = 4
    total = -1
    print($level, total)
    print(report, report)
}
locals()
