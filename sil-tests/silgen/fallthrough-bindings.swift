// A case that is fallen into takes its variables from those of the same names. A literal condition decides the flow.
enum Token { case word(String, Int), name(String), other(Any), end }

func describe<T>(_ token: Token, _ extra: T?) {
    switch token {
    case .word(var text, let count):
        text += "!"
        print("word", text, count)
        if count > 1 { let text = 0; print(text); fallthrough }
    case .name(let text) where text.isEmpty, .name(let text):
        print("name", text)
        fallthrough
    case .other, .end:
        print("done")
    }
    switch (extra, extra) {
    case (let first?, _): print(first); fallthrough
    case (nil, let first?): print(first)
    default: break
    }
}
describe(.word("a", 1), Int?.none)
describe(.word("b", 2), [1])
describe(.name("c"), "x")

func once(_ count: Int) -> Int {
    let result: Int
    repeat {
        if count > 100 { result = 1; break }
        result = 2
    } while false
    while false || count < 0 && false { print("never") }
    guard true, !false else { return 0 }
    return false ? 0 : result
}
print(once(0), once(200))
