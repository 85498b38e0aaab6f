// The views of a substring share its string's indices.
import Foundation

let text = "añb 😀10"
let tail = text.dropFirst(2)
print(text[tail.utf8.firstIndex(of: 32)!...], String(tail.unicodeScalars.dropLast(2)), String(tail.utf8.prefix(3)) as Any)
print(String(decoding: Array(text.utf16), as: UTF16.self), text.unicodeScalars.filter(\.properties.isAlphabetic).count)
print(text[text.rangeOfCharacter(from: .decimalDigits)!], text.commonPrefix(with: "añc"))
print("a10".compare("a9").rawValue, "a10".compare("a9", options: .numeric).rawValue, "B".caseInsensitiveCompare("b").rawValue)
print(Data("adc!".utf8).base64EncodedString(), Date(timeIntervalSince1970: 1e9) + 60)
