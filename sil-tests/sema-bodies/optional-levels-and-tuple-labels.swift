// A user's operators that differ in a level of optional rank as `??` does, and tuples convert by their labels.

infix operator ???: NilCoalescingPrecedence
func ??? <T>(value: T?, fallback: T) -> T { value ?? fallback }
func ??? <T>(value: T?, fallback: T?) -> T? { value ?? fallback }

let (none, one): (Int?, Int?) = (nil, 1)
print((none ??? one) as Any, none ??? 2, none ??? one ??? 3, (none ??? none) as Any)

func noisy(_ value: Int) -> Int {
    print("made", value)
    return value
}

func bounds() -> (low: Int, high: Int) { (high: noisy(9), low: noisy(1)) }
let swapped: (high: Int, low: Int?) = bounds()
let mixed: (Int, b: String, c: Double) = (b: "x", 4, 0.5)
print(bounds(), swapped, mixed)
