// A persistent search tree, and a trie.
indirect enum Tree<Key: Comparable> {
    case leaf, node(Tree, Key, Tree)
    func inserting(_ key: Key) -> Tree {
        guard case let .node(left, own, right) = self else { return .node(.leaf, key, .leaf) }
        return key < own ? .node(left.inserting(key), own, right) : key > own ? .node(left, own, right.inserting(key)) : self
    }
    var height: Int { if case let .node(l, _, r) = self { 1 + Swift.max(l.height, r.height) } else { 0 } }
}
extension Tree: Sequence {
    func makeIterator() -> AnyIterator<Key> {
        var stack: [Tree] = [], current = self
        return AnyIterator {
            while case let .node(left, _, _) = current { stack.append(current); current = left }
            guard case let .node(_, key, right)? = stack.popLast() else { return nil }
            current = right
            return key
        }
    }
}
let tree = [5, 2, 8, 1, 9, 3, 5].reduce(Tree.leaf) { $0.inserting($1) }
print(Array(tree), tree.height, tree.contains(3), tree.prefix(while: { $0 < 4 }), tree.lazy.map { $0 * $0 }.first { $0 > 10 }!)
print(Tree.leaf.inserting("a"))
struct Trie {
    var children: [Character: Trie] = [:]
    var ends = false
    mutating func insert(_ word: Substring) {
        if let first = word.first { children[first, default: Trie()].insert(word.dropFirst()) } else { ends = true }
    }
    func words(_ prefix: String = "") -> [String] {
        (ends ? [prefix] : []) + children.sorted { $0.key < $1.key }.flatMap { $0.value.words(prefix + String($0.key)) }
    }
}
var trie = Trie()
for word in ["tea", "ten", "to", "inn", "in"] { trie.insert(word[...]) }
print(trie.words(), trie.children["t"]?.children["e"]?.words("te") ?? [])
