// TRAPS: stack overflow
// RUN: adc run %s 2> %t; test $? = 132 && grep 'stack overflow: the recursion is too deep' %t
func depth(_ n: Int) -> Int { n < 0 ? 0 : depth(n + 1) ^ depth(n + 2) }
print("before")
print(depth(0))
