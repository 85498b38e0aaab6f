// The error type of a function argument becomes that of the call.
enum Fault: Error { case full }
func push() throws(Fault) -> Int { throw .full }

func twice<E: Error>(_ body: () throws(E) -> Int) throws(E) -> Int { try body() + body() }
func caught<E: Error>(_ body: () throws(E) -> Int) -> Result<Int, E> {
    do { return .success(try body()) } catch { return .failure(error) }
}

print(twice { 2 })
do { print(try twice(push)) } catch { print(error == .full) }
print(type(of: caught { () throws(Fault) in try push() }), type(of: caught { try push() }))
