// A function without a body calls the one that defines its symbol, wherever that is.
@_silgen_name("answer") func before() -> Int
@_silgen_name("answer") func answer() -> Int { 42 }
@_silgen_name("answer") func after() -> Int
print(before(), answer(), after())
