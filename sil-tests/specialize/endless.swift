func nest<T>(_ value: T, _ depth: Int) -> Int {
    depth == 0 ? 0 : nest([value], depth - 1) // ERROR: more than the limit of 64 levels
}
print(nest(1, 3))
