import _Differentiation

@differentiable(reverse, wrt: y) // ERROR: unknown parameter name 'y'
func unknown(_ x: Double) -> Double { x }

@differentiable(reverse, wrt: (b, a)) // ERROR: parameters must be specified in original order
func order(_ a: Double, _ b: Double) -> Double { a }

@differentiable(reverse, wrt: self) // ERROR: 'self' parameter is only applicable to instance methods
func free(_ x: Double) -> Double { x }

@differentiable(reverse, wrt: 1) // ERROR: parameter index is larger than total number of parameters
func index(_ x: Double) -> Double { x }

@differentiable(reverse) // ERROR: no differentiation parameters could be inferred
func unconstrained<T>(_ x: T) -> T { x }

@differentiable(reverse where T: Differentiable)
func constrained<T>(_ x: T) -> T { x }

@differentiable(reverse) // ERROR: cannot differentiate void function 'silent'
func silent(_ x: Double) {}

@differentiable(reverse) // ERROR: can only differentiate functions with results that conform to 'Differentiable'
func positive(_ x: Double) -> Bool { x > 0 }

func counts(_ f: @differentiable(reverse) (Double, Int) -> Double) {} // ERROR: parameter type 'Int' does not conform to 'Differentiable'
func tests(_ f: @differentiable(reverse) (Double) -> Bool) {} // ERROR: result type 'Bool' does not conform to 'Differentiable'
func skips(_ f: @differentiable(reverse) (Double, @noDerivative Int) -> Double) {}

func double(_ x: Double) -> Double { 2 * x }

@derivative(of: triple) // ERROR: cannot find 'triple' in scope
func absent(_ x: Double) -> (value: Double, pullback: (Double) -> Double) { (x, { $0 }) }

@derivative(of: double) // ERROR: second element must have label 'pullback:' or 'differential:'
func mislabelled(_ x: Double) -> (value: Double, slope: (Double) -> Double) { (x, { $0 }) }

@derivative(of: double) // ERROR: function result's 'differential' type does not match 'double'
func mistyped(_ x: Double) -> (value: Double, differential: (Float) -> Double) { (x, { _ in 0 }) }

struct Spring: Differentiable {
    var length: Double

    @derivative(of: length) // ERROR: cannot register derivative for stored property 'length'
    func stored() -> (value: Double, pullback: (Double) -> TangentVector) { fatalError() }
}

enum Choice: Differentiable { case left, right } // ERROR: type 'Choice' does not conform to protocol 'Differentiable'

protocol Curve {
    func value(_ x: Double) -> Double
    func height(_ x: Double) -> Double
}
extension Curve {
    @derivative(of: value) // ERROR: cannot register derivative for protocol requirement 'value'
    func valueSlope(_ x: Double) -> (value: Double, pullback: (Double) -> Double) { (x, { $0 }) }

    func height(_ x: Double) -> Double { x }

    @derivative(of: height)
    func heightSlope(_ x: Double) -> (value: Double, pullback: (Double) -> Double) { (x, { $0 }) }
}

@derivative(of: double) // ERROR: the derivative of 'double' cannot throw
func throwing(_ x: Double) throws -> (value: Double, pullback: (Double) -> Double) { (x, { $0 }) }
