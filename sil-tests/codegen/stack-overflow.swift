// TRAPS: stack overflow
func depth(_ n: Int) -> Int { n < 0 ? 0 : depth(n + 1) ^ depth(n + 2) }
print("before")
print(depth(0))
