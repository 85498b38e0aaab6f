// An associated type stays what an existential fixes it to, and is otherwise erased.
protocol Store<Item> {
    associatedtype Item: Comparable
    var items: [Item] { get set }
}
struct Numbers: Store { var items = [3, 1] }

var fixed: any Store<Int> = Numbers()
fixed.items.append(9)
let open: any Store = fixed
print(fixed.items.map { $0 + 1 }, open.items.count)
