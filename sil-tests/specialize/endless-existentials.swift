protocol Layer {
    func left() -> any Layer
    func right() -> any Layer
}
extension Layer {
    func left() -> any Layer { Left<Self>() }
    func right() -> any Layer { Right<Self>() }
}
struct Left<Inner>: Layer {}
struct Right<Inner>: Layer {}

var layer: any Layer = Left<Int>()
layer = layer.left().right() // ERROR: more than the limit of 1000 nested generic types
