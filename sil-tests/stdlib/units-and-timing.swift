// Phantom units, a property wrapper, key paths and clocks.
import Foundation

protocol LengthUnit { static var metres: Double { get }; static var symbol: String { get } }
enum Metre: LengthUnit { static let metres = 1.0, symbol = "m" }
enum Foot: LengthUnit { static let metres = 0.3048, symbol = "ft" }
struct Length<U: LengthUnit>: AdditiveArithmetic, Strideable, CustomStringConvertible {
    var value: Double
    static var zero: Self { Self(value: 0) }
    static func + (a: Self, b: Self) -> Self { Self(value: a.value + b.value) }
    static func - (a: Self, b: Self) -> Self { Self(value: a.value - b.value) }
    func distance(to other: Self) -> Double { other.value - value }
    func advanced(by n: Double) -> Self { Self(value: value + n) }
    func converted<V>(to _: V.Type) -> Length<V> { .init(value: value * U.metres / V.metres) }
    var description: String { "\(value, places: 2) \(U.symbol)" }
}
extension DefaultStringInterpolation {
    mutating func appendInterpolation(_ x: Double, places: Int) { appendLiteral(String(format: "%.\(places)f", x)) }
}
print(stride(from: Length<Foot>.zero, to: Length(value: 9), by: 3).map { $0.converted(to: Metre.self) })
@propertyWrapper struct Clamped<Value: Comparable> {
    private var value: Value
    let range: ClosedRange<Value>
    init(wrappedValue: Value, _ range: ClosedRange<Value>) { self.range = range; value = min(max(wrappedValue, range.lowerBound), range.upperBound) }
    var wrappedValue: Value { get { value } set { value = min(max(newValue, range.lowerBound), range.upperBound) } }
}
struct Mixer { @Clamped(0...1) var gain = 0.5; var pan = 0.0; var name = "main" }
var mixer = Mixer()
for path in [\Mixer.gain, \.pan] { mixer[keyPath: path] += 0.75 }
print(mixer.gain, mixer.pan, mixer[keyPath: \.name.count])
let began = Date(), tick = DispatchTime.now()
let elapsed = ContinuousClock().measure { _ = (0..<1000).reduce(0, +) }
print(elapsed < .seconds(5), Date().timeIntervalSince(began) >= 0, DispatchTime.now().uptimeNanoseconds >= tick.uptimeNanoseconds)
print(Duration.milliseconds(1500) * 2, CommandLine.arguments.count)
