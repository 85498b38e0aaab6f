// A derived tangent has a property for each differentiable one, and can be extended.
import _Differentiation

@propertyWrapper struct Logged<Value> { var wrappedValue: Value }
struct Layer: Differentiable {
    var weights: [Double]
    @Logged var bias: Float
    @noDerivative var name = "layer"
}
struct Network: Differentiable {
    var layers: [Layer]
    var gain: Double?
}
extension Layer.TangentVector { var size: Int { weights.base.count } }

var layer = Layer(weights: [1, 2], bias: 3)
let step = Layer.TangentVector(weights: [0.5, 0.25], bias: 1)
layer.move(by: step.scaled(by: 2) + .zero)
print(layer.weights, layer.bias, step.size, step.dot(step))

let direction = Network.TangentVector(layers: .init([step, step]), gain: .init(2))
print(direction.scaled(by: 2).dot(direction), direction.dot(.zero))

// One that is its own vector space is its own tangent.
struct Offset: Differentiable, AdditiveArithmetic { var x, y: Double }
print(Offset.TangentVector.self)

struct Tree: Differentiable {
    var value: Double
    var children: [Tree]
}
var tree = Tree(value: 1, children: [Tree(value: 2, children: [])])
tree.move(by: .init(value: 1, children: .init([.init(value: 3, children: .zero)])))
print(tree.value, tree.children[0].value)

// A method of the user's replaces the derived one, and an enclosing tangent still has its own.
struct Inner: Differentiable { var x: Double }
extension Inner.TangentVector { func scaled(by name: String) -> String { name } }
struct Outer: Differentiable { var inner: Inner }
print(Inner.TangentVector.zero.scaled(by: "own"), Outer.TangentVector(inner: .init(x: 2)).scaled(by: 3).inner.x)
