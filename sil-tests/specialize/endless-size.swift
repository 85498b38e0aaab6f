func double<T>(_ value: T, _ depth: Int) -> Int {
    depth == 0 ? 0 : double((value, value), depth - 1) // ERROR: more than the limit of 10000 parts
}
print(double(1, 3))
