// Counts words, ranks them, and groups them by length and by anagram.
import Foundation

let text = """
    It was the best of times, it was the worst of times; it was the age of wisdom,
    it was the age of foolishness. Listen: silent enlist, tinsel inlets!
    """
let words = text.lowercased().split(whereSeparator: { !$0.isLetter }).map(String.init)
var counts: [String: Int] = [:]
for word in words { counts[word, default: 0] += 1 }
let ranked = counts.sorted { $0.value != $1.value ? $0.value > $1.value : $0.key < $1.key }
for (rank, entry) in ranked.prefix(5).enumerated() {
    print("\(rank + 1). \(entry.key.padding(toLength: 8, withPad: ".", startingAt: 0)) \(entry.value)")
}
let byLength = Dictionary(grouping: Set(words), by: \.count).mapValues { $0.sorted() }
for length in byLength.keys.sorted() { print(length, byLength[length]!.joined(separator: " ")) }
let anagrams = Dictionary(grouping: Set(words)) { String($0.sorted()) }.values.filter { $0.count > 1 }
print(anagrams.map { $0.sorted() })
print(String(format: "%.2f letters a word", Double(words.map(\.count).reduce(0, +)) / Double(words.count)))
print(words.max { $0.count < $1.count } ?? "none", words.contains("age"), words.firstIndex(of: "of") as Any)
