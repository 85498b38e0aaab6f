// Seeded Monte Carlo estimates and a shuffled deck.
import Foundation

struct SplitMix: RandomNumberGenerator {
    var state: UInt64
    mutating func next() -> UInt64 {
        state &+= 0x9E3779B97F4A7C15
        var z = state
        z = (z ^ (z >> 30)) &* 0xBF58476D1CE4E5B9
        z = (z ^ (z >> 27)) &* 0x94D049BB133111EB
        return z ^ (z >> 31)
    }
}
var rng = SplitMix(state: 7)
let hits = (0..<5000).filter { _ in hypot(Double.random(in: -1...1, using: &rng), .random(in: -1..<1, using: &rng)) < 1 }.count
print(4 * Double(hits) / 5000)
func gaussian(using g: inout some RandomNumberGenerator) -> Double {
    sqrt(-2 * log(Double.random(in: Double.ulpOfOne..<1, using: &g))) * cos(2 * .pi * Double.random(in: 0..<1, using: &g))
}
print(String(format: "%+.6f %e", gaussian(using: &rng), gaussian(using: &rng)))
enum Suit: Character, CaseIterable { case spades = "♠", hearts = "♥", clubs = "♣" }
var deck = Suit.allCases.flatMap { suit in (1...4).map { "\($0)\(suit.rawValue)" } }
deck.shuffle(using: &rng)
print(deck, deck.randomElement(using: &rng)!)
print((0..<6).map { _ in Int.random(in: 1...6, using: &rng) }, Bool.random(using: &rng), Float.random(in: 0..<1, using: &rng))
print(UInt8.random(in: 0...255, using: &rng), (0.0..<1.0).contains(Double.random(in: 0..<1)))
