// Paths that end where they may not, and captures that cannot work.
func sign(_ x: Int) -> Int {
    if x > 0 { return 1 }
} // ERROR: missing return in global function expected to return 'Int'
func endless() -> Int {
    while true {}
}
func stops(_ x: Int?) -> Int {
    guard let x else { fatalError() }
    guard x > 0 else {
        print(x)
    } // ERROR: 'guard' body must not fall through
    return x
}
func keep(_ x: inout Int) -> () -> Int {
    return { x } // ERROR: escaping closure captures 'inout' parameter 'x'
}
