// Casts of references to class-bound existentials, and to and from AnyHashable.
protocol Pet: AnyObject { var name: String { get }; func twin() -> Self }
class Animal {}
final class Cat: Animal, Pet {
    var name = "cat"
    func twin() -> Self { self }
}
struct Leash { weak var pet: (any Pet)? }
for animal in [Animal(), Cat()] {
    let leash = Leash(pet: animal as? any Pet)
    print(leash.pet?.twin().name ?? "none", leash.pet is Cat, type(of: animal) is any Pet.Type)
}
print((Cat() as Animal as! any Pet).name)
let keys: [AnyHashable] = [AnyHashable(1), AnyHashable("two")]
for key in keys { print(key as? Int ?? 0, key is String) }
for value in [3, { 4 }] as [Any] { print(value as? AnyHashable == AnyHashable(3)) }
