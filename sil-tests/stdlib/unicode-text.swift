// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/unicode-text.out
// Characters, views and comparison beyond ASCII.
import Foundation

for text in ["a\r\nb", "e\u{301}\u{323}x", "🇫🇷🇩🇪🇯", "👨‍👩‍👧 ✌️", "한\u{1112}\u{1161}\u{11AB}", "Straße ÀΩ"] {
    print(text.count, text.utf8.count, text.utf16.count, text.unicodeScalars.count, text.reversed().map(\.utf8.count), text.uppercased().utf8.count)
}
print("é" == "e\u{301}", Set(["ñ", "n\u{303}", "n"]).count, ["b", "a", "B", "é", "ab", ""].sorted(), "e\u{301}".hasPrefix("e"))
print("aZ9 é½\n$+!".map { [$0.isLetter, $0.isUppercase, $0.isNumber, $0.isWhitespace, $0.isPunctuation, $0.isSymbol].firstIndex(of: true) ?? -1 })
debugPrint("tab\t\"q\" \\ \0 \u{1b} é", Character("'"), "é".unicodeScalars.first!, 1.5, "x".first as Any)
print(String(decoding: [104, 0xFF, 0xC3, 0xA9], as: UTF8.self), Character("f").hexDigitValue as Any, Character("é").asciiValue as Any)
let line = "one, two,, three"
print(line.split(separator: ", "), line.components(separatedBy: ","), line.replacing("t", with: "T"), line.contains("two"))
print(line.range(of: "T", options: [.caseInsensitive, .backwards]).map { line[$0.lowerBound...] } ?? "", line.capitalized)
print(line.components(separatedBy: CharacterSet.letters.inverted), line.trimmingCharacters(in: .letters), line.prefix(3) == "one")
var grown = "ab"
let held = grown
grown += grown
grown.insert("-", at: grown.index(grown.startIndex, offsetBy: 2))
print(held, grown, grown.remove(at: grown.startIndex), grown, "\(Optional(grown) as Any) \(grown.utf8.map { $0 })")
