// Dynamic programming over any two collections, and a few string puzzles.
func distance<A: Collection, B: Collection>(_ a: A, _ b: B) -> Int where A.Element == B.Element, A.Element: Equatable {
    var row = Array(0...b.count)
    for (i, x) in a.enumerated() {
        var next = [i + 1]
        for (j, y) in b.enumerated() { next.append(min(row[j + 1] + 1, next[j] + 1, row[j] + (x == y ? 0 : 1))) }
        row = next
    }
    return row.last!
}
print(distance("kitten", "sitting"), distance([1, 2, 3], 2...4), distance("café", "cafe\u{301}"))
extension StringProtocol {
    var isPalindrome: Bool {
        let letters = lowercased().filter { $0.isLetter || $0.isNumber }
        return letters.elementsEqual(letters.reversed())
    }
    subscript(offset: Int) -> Character { self[index(startIndex, offsetBy: offset)] }
}
print("A man, a plan, a canal: Panama".isPalindrome, "swift".dropFirst()[2])
func caesar(_ text: String, by shift: UInt32) -> String {
    String(text.unicodeScalars.map { ("a"..."z").contains($0) ? Character(UnicodeScalar(($0.value - 97 + shift) % 26 + 97)!) : Character($0) })
}
print(caesar("hello, world", by: 13))
var runs: [(Character, Int)] = []
for c in "aaabccdddd" { if runs.last?.0 == c { runs[runs.count - 1].1 += 1 } else { runs.append((c, 1)) } }
print(runs.map { "\($1)\($0)" }.joined(), runs)
var s = "key = value # note"
if let hash = s.firstIndex(of: "#") { s.removeSubrange(hash...) }
s.insert(contentsOf: "my ", at: s.startIndex)
let equals = s.firstIndex(of: "=")!
print([s[..<equals], s[s.index(after: equals)...]], s.count, "🇫🇷👍🏽é".count)
