// RUN: adc compile -emit-silgen -enable-sil-verify-all -o %t %s
// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/class-dispatch.out
// Overrides whose types differ from their slots', dynamic Self, and conformances that subclasses inherit.
protocol Named { init(); static var label: String { get }; func copy() -> Self; var size: Int { get set } }
extension Named { func describe() -> String { "\(Self.label) \(Self.self) \(size)" } }
class Source<T>: Named {
    var size = 1
    required init() {}
    class var label: String { "source" }
    func next(_ seed: T) -> T? { nil }
    func wrap<U>(_ value: U) -> [U] { [value] }
    func copy() -> Self { Self() }
    subscript(index: Int) -> T? { get { nil } set { print("ignored") } }
}
class Counter: Source<Int> {
    var cells: [Int?] = [0]
    override var size: Int { didSet { print("size", oldValue, size) } }
    override class var label: String { "counter of " + super.label }
    override func next(_ seed: Int) -> Int { seed + 1 }
    override func wrap<U>(_ value: U) -> [U] { super.wrap(value) + [value] }
    override subscript(index: Int) -> Int? { get { cells[index] } set { cells[index] = newValue } }
}
func grow<T: Named>(_ value: inout T) -> T { value.size += 1; return T().copy() }
for source in [Source<Int>(), Counter()] {
    source.size *= 3
    source[0]? += 5
    print(source.next(1) as Any, source.wrap("x"), source[0] as Any, type(of: source.copy()), source.describe())
}
var counter = Counter()
print(grow(&counter).describe(), counter.next(4))
let all: [any Named] = [counter, Source<String>()]
print(all.map { type(of: $0).label }, all.map { $0.copy().size })

protocol Delegate: AnyObject { var count: Int { get set } }
final class Listener: Delegate { var count = 0 }
struct Sender { weak var delegate: (any Delegate)? }
func send() {
    let listener = Listener()
    let sender = Sender(delegate: listener)
    sender.delegate?.count += 2
    let bump = { [unowned listener] in listener.count += 1 }
    bump()
    print(listener.count, sender.delegate === listener)
}
send()
