// An assembler and an interpreter for a small stack machine.
enum Instruction: Equatable {
    case push(Int), jumpIfZero(to: Int), jump(to: Int), load(String), store(String), arithmetic(Character), show
    init?(_ line: some StringProtocol) {
        let parts = line.split(separator: " ", maxSplits: 1).map { String($0) }
        switch (parts.first, parts.dropFirst().first.flatMap { Int($0) }) {
        case ("push"?, let n?): self = .push(n)
        case ("jz"?, let n?): self = .jumpIfZero(to: n)
        case ("jmp"?, let n?): self = .jump(to: n)
        case ("load"?, nil): self = .load(parts[1])
        case ("store"?, nil): self = .store(parts[1])
        case ("show"?, _): self = .show
        case (let op?, nil) where op.count == 1 && "+-*".contains(op): self = .arithmetic(Character(op))
        default: return nil
        }
    }
}
let operations: [Character: (Int, Int) -> Int] = ["+": (+), "-": (-), "*": (*)]
let source = "push 1;store f;push 6;store n;load n;jz 15;load f;load n;*;store f;load n;push 1;-;store n;jmp 4;load f;show;oops"
let program = source.split(separator: ";").compactMap(Instruction.init)
var stack: [Int] = [], memory = [String: Int](), pc = 0, steps = 0
while program.indices.contains(pc) {
    defer { steps += 1 }
    pc += 1
    switch program[pc - 1] {
    case .push(let n): stack.append(n)
    case .jumpIfZero(let target): if stack.removeLast() == 0 { pc = target }
    case .jump(let target): pc = target
    case .load(let name): stack.append(memory[name] ?? 0)
    case .store(let name): memory.updateValue(stack.removeLast(), forKey: name)
    case .arithmetic(let op): let b = stack.removeLast(); stack[stack.count - 1] = operations[op]!(stack.last!, b)
    case .show: print(stack)
    }
}
print(steps, memory.sorted { $0.0 < $1.0 }, program[4...5], program.count)
