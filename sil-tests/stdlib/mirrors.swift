// RUN: adc run -Onone -check-leaks %s | diff - %S/Inputs/mirrors.out
// The children of each kind of value, through Mirror and dump.
struct Config { var name = "a"; var sizes = [1, 2]; var seed: Int? = nil; var pair = (1.5, flag: true) }
enum Step { case stop, move(by: Int), turn(Double) }
final class Link { var value = 1; var next: Link? }
let mirror = Mirror(reflecting: Config())
print(mirror.subjectType, mirror.displayStyle == .struct, mirror.children.map { "\($0.label!)=\($0.value)" })
dump(Config(seed: 3))
dump([Step.stop, .move(by: 2), .turn(0.5)], name: "steps")
dump(["k": Set([1])], maxDepth: 2)
let link = Link()
link.next = link
dump(link)
link.next = nil
