// Memberwise initializers, and the conformances that need no code.
import _Differentiation

struct Settings: Hashable {
    var name: String
    var retries = 3
    var limit: Int?
    let version = 2
    var `default` = false
}
print(Settings(name: "a"), Settings(name: "a", retries: 3) == Settings(name: "a", limit: nil))
print(Set([Settings(name: "a"), Settings(name: "a"), Settings(name: "b", default: true)]).count)

enum Size: Comparable, Hashable { case small, medium(Int), large(width: Int, height: Int) }
print([Size.large(width: 1, height: 2), .medium(5), .small, .large(width: 1, height: 0), .medium(4)].sorted().map { "\($0)" })

enum Level: Int, CaseIterable { case low = -1, middle, high = 0x10, `default` }
print(Level.allCases.map(\.rawValue), Level(rawValue: 17) == .default, Level(rawValue: 5) == nil)
enum Unit: String { case metre = "m", second }
enum Ratio: Double { case half = 0.5, whole = 1, twice }
enum Mark: Character { case plus = "+" }
print(Unit.metre.rawValue, Unit.second.rawValue, Ratio.twice.rawValue, Mark(rawValue: "+") != nil)

indirect enum Tree<Value> { case leaf(Value), fork(Tree, Tree) }
extension Tree: Equatable where Value: Equatable {}
print(Tree.fork(.leaf(1), .leaf(2)) == .fork(.leaf(1), .leaf(2)), Tree.leaf(1) == .leaf(2))

struct Money: AdditiveArithmetic {
    var cents: Int
    init(dollars: Int) { cents = dollars * 100 }
}
var money = Money.zero + Money(dollars: 3)
money -= Money(dollars: 1)
print(money)
