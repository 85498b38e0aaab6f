// A type marked @main takes the place of top-level code, and globals are then initialized on first use.
typealias Table = Dictionary
let sizes: Table<String, Int> = { print("initializing"); return ["small": 1] }()

@main
struct Program {
    static func main() {
        print("started")
        print(sizes)
    }
}
