// Observers on wrapped and lazy properties. Assigning the property within one calls them again.
@propertyWrapper
struct Doubled {
    var stored: Int
    init(wrappedValue: Int) { stored = wrappedValue * 2 }
    var wrappedValue: Int {
        get { stored }
        set { stored = newValue * 2 }
    }
}
struct Dial {
    @Doubled var level = 1 {
        willSet { print("will", newValue) }
        didSet {
            print("did", oldValue, level)
            if level > 10 { self.level = 0 }
        }
    }
}
var dial = Dial()
dial.level = 3
dial.level += 1
print(dial.level)

final class Cache {
    lazy var size = 4 { didSet { print("resized to", size) } }
}
let cache = Cache()
cache.size += 1
