// The innermost scope that has a name hides the others, and the program's declarations hide the library's.
func abs(_ x: String) -> String { "|\(x)|" }
func max<T: Comparable>(_ x: T, _ y: T) -> T { x }
struct Result { var value = 1 }
extension Array { var isEmpty: Bool { true } }
print(abs("x"), abs(-2), max(1, 2), Swift.max(1, 2), Result().value, [1].isEmpty, [1].count)

enum Geometry {
    typealias Scalar = Double
    struct Point { var x: Scalar }
}
extension Geometry.Point.Polar { var twice: Double { radius * 2 } }
extension Geometry.Point { struct Polar { var radius: Double } }
extension [Int] { var total: Int { reduce(0, +) } }
extension Sequence<String> { var shouted: [String] { map { $0 + "!" } } }
print(Geometry.Point.Polar(radius: 2).twice, [1, 2].total, ["a"].shouted)

func parity(_ n: Int) -> String {
    func isEven(_ n: Int) -> Bool { n == 0 || isOdd(n - 1) }
    func isOdd(_ n: Int) -> Bool { n != 0 && isEven(n - 1) }
    if isEven(n) {
        struct Label: CustomStringConvertible { var description: String { "even" } }
        return "\(Label())"
    }
    enum Label { case odd }
    return "\(Label.odd)"
}
print(parity(4), parity(5))

precedencegroup Power { higherThan: MultiplicationPrecedence associativity: right }
precedencegroup Loose { lowerThan: AdditionPrecedence higherThan: ComparisonPrecedence }
infix operator ^^ : Power
infix operator |> : Loose
func ^^ (base: Int, power: Int) -> Int { (0..<power).reduce(1) { product, _ in product * base } }
func |> (value: Int, function: (Int) -> Int) -> Int { function(value) }
print(2 * 2 ^^ 3 ^^ 2, 1 + 2 |> { $0 * 10 })
