func make() -> some Any { Holder() } // ERROR: has infinite size
struct Holder { var held = make() }
