// `get()` throws the result's own type of failure, and nothing if that is `Never`.
enum Fault: Error { case bad, worse }
func sure(_ r: Result<Int, Never>) -> Int { r.get() }
func typed(_ r: Result<Int, Fault>) throws(Fault) -> Int { try r.get() + 1 }
print(sure(.success(1)))
func f() { do { print(try Result<Int, Fault>.failure(.worse).get()) } catch { switch error { case .bad: print("bad"); case .worse: print("worse") } } }
f()
print((try? typed(.failure(.bad))) as Any, try Result { 1 }.get())
