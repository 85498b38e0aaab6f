// Where any type will do, literals keep their defaults as they do under swiftc.
struct Engine { var power = 1.5 }
let engine: Engine? = nil
let power: Double? = nil
print(7 / 2, 7 / 2.0, [1, 2].map { $0 / 2 })
print(power ?? 0, engine?.power ?? 0, engine.map { $0.power } ?? 0)
print(engine != nil ? 1.5 : 0, [1.5, 0], "\(engine?.power ?? 0)")
let scale: Float = 0.1
print([1, 2].map { $0 * scale }, [scale].reduce(0, +))
