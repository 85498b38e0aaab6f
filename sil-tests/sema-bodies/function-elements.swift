// An associated type may be equal to a function type.
func total<S: Sequence>(_ terms: S) -> Int where S.Element == () -> Int {
    var sum = 0
    for term in terms { sum += term() }
    return sum + terms.map { $0() }.reduce(0, +)
}
print(total([{ 1 }, { 2 }]))
