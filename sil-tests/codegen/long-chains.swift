// Freeing a long chain of any kind takes little stack, and runs each `deinit` before those of the links behind it.

final class Link {
    static var expected = 0
    let number: Int
    let next: Link?

    init(_ number: Int, before next: Link?) { (self.number, self.next) = (number, next) }

    deinit {
        precondition(number == Link.expected)
        Link.expected += 1
    }
}
indirect enum List { case end, item(List) }
final class Tree { var children: [Tree] = [] }
struct Wrapper { var inner: Any }

func free<T>(chainFrom last: T, length: Int = 1_000_000, _ link: (Int, T) -> T) {
    var chain = last
    for number in (0..<length).reversed() { chain = link(number, chain) }
}

free(chainFrom: nil) { Link($0, before: $1) }
print(Link.expected)
free(chainFrom: List.end) { .item($1) }
free(chainFrom: Wrapper(inner: 0)) { Wrapper(inner: $1) }
free(chainFrom: Tree()) { _, child in
    let parent = Tree()
    parent.children = [child]
    return parent
}
print("freed")
