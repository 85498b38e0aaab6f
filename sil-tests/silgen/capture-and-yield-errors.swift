var kept: () -> Void = {}
func keep(_ lent: () -> Void) {
    kept = { lent() } // ERROR: escaping closure captures non-escaping parameter 'lent'
}

struct Early {
    var count = 0
    var read: () -> Int = { 0 }
    init() {
        read = { self.count } // ERROR: escaping closure captures mutating 'self' parameter
    }
}

struct Yielding {
    var stored = 0
    var never: Int {
        _read {} // ERROR: accessor must yield before returning
    }
    var sometimes: Int {
        get { stored }
        _modify { if stored > 0 { yield &stored } } // ERROR: accessor must yield on all paths before returning
    }
    var twice: Int {
        _read {
            yield 1
            yield 2 // ERROR: accessor must not yield more than once
        }
    }
}
