// The library's printing is what grows, but the error is at the user's call.
indirect enum Nest<T> { case leaf(T), deeper(Nest<[T]>) }
print(Nest.leaf(1)) // ERROR: more than the limit of 64 levels
