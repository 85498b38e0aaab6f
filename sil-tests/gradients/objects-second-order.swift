// The key of a shadow cell is the property's address, and taking that must leave the outer derivative alone.
import _Differentiation

final class Cell { var value = 0.0 }
@inline(never) func cube(_ cell: Cell) -> Double { cell.value * cell.value * cell.value }

func f(_ x: Double) -> Double {
    let cell = Cell()
    cell.value = x
    return cube(cell)
}

print(derivative(at: 2) { gradient(at: $0, of: f) }, gradient(at: 2) { gradient(at: $0, of: f) })
print(derivative(at: 2) { derivative(at: $0, of: f) }, gradient(at: 2) { differential(at: $0, of: f)(1) })
