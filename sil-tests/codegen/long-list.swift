// Freeing a chain of a million objects, or of closures, takes little stack.
final class Link {
    var next: Link?
    weak var previous: Link?
    static var freed = 0
    deinit { Link.freed += 1 }
}
var head: Link? = nil
var chain: () -> Int = { 0 }
for _ in 0..<1_000_000 {
    let link = Link()
    link.next = head
    head?.previous = link
    head = link
    let rest = chain
    chain = { rest() + 1 }
}
head = nil
chain = { 7 }
print(Link.freed, chain())
