// With many cleanups pending, the ways out of a function share them. Each still runs once, last first.

struct Stop: Error {}
final class Note {
    let name: Int
    init(_ name: Int) { self.name = name }
    deinit { print(name, terminator: " ") }
}

func leave(at exit: Int) throws -> [Int] {
    func step(_ number: Int) throws -> Note? {
        if exit == -number { throw Stop() }
        return exit == number ? nil : Note(number)
    }
    guard let n1 = try step(1) else { return [1] }; defer { print("d\(n1.name)", terminator: " ") }
    guard let n2 = try step(2) else { return [2] }; defer { print("d\(n2.name)", terminator: " ") }
    guard let n3 = try step(3) else { return [3] }; defer { print("d\(n3.name)", terminator: " ") }
    guard let n4 = try step(4) else { return [4] }; defer { print("d\(n4.name)", terminator: " ") }
    guard let n5 = try step(5) else { return [5] }; defer { print("d\(n5.name)", terminator: " ") }
    guard let n6 = try step(6) else { return [6] }; defer { print("d\(n6.name)", terminator: " ") }
    guard let n7 = try step(7) else { return [7] }; defer { print("d\(n7.name)", terminator: " ") }
    guard let n8 = try step(8) else { return [8] }; defer { print("d\(n8.name)", terminator: " ") }
    guard let n9 = try step(9) else { return [9] }; defer { print("d\(n9.name)", terminator: " ") }
    guard let n10 = try step(10) else { return [10] }; defer { print("d\(n10.name)", terminator: " ") }
    guard let n11 = try step(11) else { return [11] }; defer { print("d\(n11.name)", terminator: " ") }
    guard let n12 = try step(12) else { return [12] }; defer { print("d\(n12.name)", terminator: " ") }
    guard let n13 = try step(13) else { return [13] }; defer { print("d\(n13.name)", terminator: " ") }
    guard let n14 = try step(14) else { return [14] }; defer { print("d\(n14.name)", terminator: " ") }
    guard let n15 = try step(15) else { return [15] }; defer { print("d\(n15.name)", terminator: " ") }
    guard let n16 = try step(16) else { return [16] }; defer { print("d\(n16.name)", terminator: " ") }
    guard let n17 = try step(17) else { return [17] }; defer { print("d\(n17.name)", terminator: " ") }
    guard let n18 = try step(18) else { return [18] }; defer { print("d\(n18.name)", terminator: " ") }
    guard let n19 = try step(19) else { return [19] }; defer { print("d\(n19.name)", terminator: " ") }
    guard let n20 = try step(20) else { return [20] }; defer { print("d\(n20.name)", terminator: " ") }
    return []
}

for exit in [2, 9, 17, 20, 21, -9, -18] { print((try? leave(at: exit)) as Any) }
