// Casts through optionals, existentials, class hierarchies, collections, tuples and metatypes.
protocol Named { var name: String { get } }
class Animal {}
class Dog: Animal, Named { var name: String { "dog" } }
final class Puppy: Dog { override var name: String { "puppy" } }
struct Problem: Error, Named { let name: String }
final class Fault: Error {}

func cast<S, T>(_ value: S, to _: T.Type) -> T? { value as? T }

for animal in [Animal(), Dog(), Puppy()] {
    print((animal as? any Named)?.name ?? "unnamed", animal is Dog, cast(animal, to: Puppy.self) != nil)
}
let values: [Any] = [Optional(3) as Any, Int?.none as Any, [1, "two"] as [Any], [1, 2] as [Any], (1, "x"), Puppy.self]
for value in values {
    print(cast(value, to: Int.self) ?? -1, value is Int?, (value as? [Int]) ?? [], value is (Any, String), value is Animal.Type)
}
for error in [Problem(name: "problem"), Fault()] as [any Error] {
    print(error is Fault, (error as? any Named)?.name ?? "unnamed", (error as Any) is any Error, type(of: error))
}
print(cast(["a": 1] as [String: Any], to: [String: Int].self) ?? [:], cast(Dog() as AnyObject, to: Animal.self) is Dog)
