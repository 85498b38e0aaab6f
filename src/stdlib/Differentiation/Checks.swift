// `-check-derivatives`: the differential operators compare their derivatives with central differences.
//
// Each argument is moved along one fixed pseudo-random direction, so a check costs a few calls of the function,
// however many numbers the argument holds.

/// Where an operator was called.
struct _Site {
    let file: StaticString
    let line: Int
    let column: Int
}

// MARK: The numbers in a value

/// Collects the floating-point numbers in a value, and may replace them.
struct _ScalarWalk {
    var found: [Double] = []
    /// If set, number `i` becomes this multiple of `_weight(i)`.
    var scale: Double? = nil
    var hasFloat = false
    /// Moving a copy of an object would move the caller's too.
    var hasObject = false

    mutating func next(_ number: Double) -> Double {
        found.append(number)
        guard let scale = scale else { return number }
        return scale * _weight(found.count - 1)
    }

    mutating func visit<T>(_ value: inout T) {
        if let container = value as? any _HasScalars {
            var changed: any _HasScalars = container
            changed._walk(&self)
            value = changed as! T
        } else if _kind(of: T.self) == 1 || _kind(of: T.self) == 3 {
            let copy: T = value
            withUnsafeMutablePointer(to: &value) { (pointer: UnsafeMutablePointer<T>) -> Void in
                var fields = _FieldWalk(walk: self, base: UnsafeMutableRawPointer(pointer), offset: 0)
                _visitChildren(of: copy, &fields)
                self = fields.walk
            }
        } else if _kind(of: T.self) == 4 && value is any Differentiable {
            hasObject = true
        }
    }
}

/// Reflection only reads, so each field is found again by its offset.
struct _FieldWalk: _ChildVisitor {
    var walk: _ScalarWalk
    let base: UnsafeMutableRawPointer
    var offset: Int

    mutating func visit<Child>(_ child: Child, label: Builtin.RawPointer) {
        let alignment = MemoryLayout<Child>.alignment
        offset = (offset + alignment - 1) / alignment * alignment
        walk.visit(&(base + offset).assumingMemoryBound(to: Child.self).pointee)
        offset += MemoryLayout<Child>.size
    }
}

protocol _HasScalars {
    mutating func _walk(_ walk: inout _ScalarWalk)
}

extension Double: _HasScalars {
    mutating func _walk(_ walk: inout _ScalarWalk) { self = walk.next(self) }
}

extension Float: _HasScalars {
    mutating func _walk(_ walk: inout _ScalarWalk) {
        walk.hasFloat = true
        self = Float(walk.next(Double(self)))
    }
}

extension Array: _HasScalars {
    mutating func _walk(_ walk: inout _ScalarWalk) {
        for index in 0..<count { walk.visit(&self[index]) }
    }
}

extension Optional: _HasScalars {
    mutating func _walk(_ walk: inout _ScalarWalk) {
        guard var wrapped = self else { return }
        walk.visit(&wrapped)
        self = .some(wrapped)
    }
}

func _scalars<T>(of value: T) -> _ScalarWalk {
    var copy: T = value
    var walk = _ScalarWalk()
    walk.visit(&copy)
    return walk
}

/// Between 0.5 and 1.5, spread by the golden ratio so that errors in two numbers do not cancel.
func _weight(_ index: Int) -> Double {
    let turns = Double(index) * 0.6180339887498949 + 0.5
    return 0.5 + turns - Double(Int(turns))
}

/// A tangent of the same shape, whose numbers are multiples of the weights.
func _weights<T>(like shape: T, times scale: Double) -> T {
    var tangent: T = shape
    var walk = _ScalarWalk()
    walk.scale = scale
    walk.visit(&tangent)
    return tangent
}

func _weightedSum<T>(of value: T) -> Double {
    let numbers: [Double] = _scalars(of: value).found
    var sum: Double = 0
    for index in 0..<numbers.count { sum += numbers[index] * _weight(index) }
    return sum
}

/// A tangent with as many of the value's numbers as can be told.
func _tangent<T: Differentiable>(like value: T) -> T.TangentVector {
    if let same = value as? T.TangentVector { return same }
    if let array = value as? [Double] { return Array<Double>.DifferentiableView(array) as! T.TangentVector }
    if let array = value as? [Float] { return Array<Float>.DifferentiableView(array) as! T.TangentVector }
    return T.TangentVector.zero
}

// MARK: The comparison

/// Stops the program unless `slope` is that of the weighted sum of `f`, along the weights of `shape`.
func _compare<T: Differentiable, R>(
    slope: Double, of f: (T) -> R, at x: T, value: R, along shape: T.TangentVector, argument: Int, site: _Site
) {
    let start: _ScalarWalk = _scalars(of: x)
    if start.hasObject { return }
    let isSingle: Bool = start.hasFloat || _scalars(of: value).hasFloat
    let steps: [Double] = isSingle ? [1e-1, 1e-2, 1e-3] : [1e-3, 1e-8, 1e-6]
    let (tolerance, rounding): (Double, Double) = isSingle ? (1e-2, 5e-7) : (1e-5, 1e-15)
    let middle: Double = _weightedSum(of: value)
    var central: Double = 0
    for step in steps {
        var (above, below) = (x, x)
        above.move(by: _weights(like: shape, times: step))
        below.move(by: _weights(like: shape, times: -step))
        let rise: Double = (_weightedSum(of: f(above)) - middle) / step
        let fall: Double = (middle - _weightedSum(of: f(below))) / step
        central = (rise + fall) / 2
        // At a kink, any slope between those of the two sides is right.
        let kink: Double = step == steps[2] ? abs(rise - fall) / 2 : 0
        if abs(slope - central) <= tolerance * abs(central) + rounding * abs(middle) / step + kink { return }
    }
    if !central.isFinite { return }
    _abort("\(site.file):\(site.line):\(site.column): error: the derivative for argument \(argument) disagrees with "
        + "central differences: along one direction it gives \(slope), and they give \(central)")
}

/// `f` is the function of one argument, with the others held still.
@_semantics("autodiff.nonvarying")
func _checkPullback<T: Differentiable, R: Differentiable>(
    _ pullback: (R.TangentVector) -> T.TangentVector, of f: (T) -> R, at x: T, value: R, argument: Int, site: _Site
) {
    let seed: R.TangentVector = _weights(like: _tangent(like: value), times: 1)
    if _scalars(of: seed).found.count != _scalars(of: value).found.count { return }
    let gradient: T.TangentVector = pullback(seed)
    _compare(slope: _weightedSum(of: gradient), of: f, at: x, value: value, along: gradient, argument: argument, site: site)
}

@_semantics("autodiff.nonvarying")
func _checkDifferential<T: Differentiable, R: Differentiable>(
    _ differential: (T.TangentVector) -> R.TangentVector, of f: (T) -> R, at x: T, value: R, argument: Int, site: _Site
) {
    let direction: T.TangentVector = _weights(like: _tangent(like: x), times: 1)
    let change: R.TangentVector = differential(direction)
    if _scalars(of: change).found.count != _scalars(of: value).found.count { return }
    _compare(slope: _weightedSum(of: change), of: f, at: x, value: value, along: direction, argument: argument, site: site)
}

// MARK: What the operators call in place of the builtins

func _checked_vjp<T: Differentiable, R: Differentiable>(
    _ f: @differentiable(reverse) (T) -> R, _ x: T, file: StaticString, line: Int, column: Int
) -> (R, (R.TangentVector) -> T.TangentVector) {
    let site = _Site(file: file, line: line, column: column)
    let (value, pullback) = Builtin.applyDerivative_vjp(f, x)
    _checkPullback(pullback, of: { f($0) }, at: x, value: value, argument: 1, site: site)
    return (value, pullback)
}

func _checked_jvp<T: Differentiable, R: Differentiable>(
    _ f: @differentiable(reverse) (T) -> R, _ x: T, file: StaticString, line: Int, column: Int
) -> (R, (T.TangentVector) -> R.TangentVector) {
    let site = _Site(file: file, line: line, column: column)
    let (value, differential) = Builtin.applyDerivative_jvp(f, x)
    _checkDifferential(differential, of: { f($0) }, at: x, value: value, argument: 1, site: site)
    return (value, differential)
}

%for N in 2 3
%if ${N} == 2
%let generics = T: Differentiable, U: Differentiable
%let params = _ x: T, _ y: U
%let types = T, U
%let tangents = T.TangentVector, U.TangentVector
%let args = x, y
%let each = x:1:0:$0,y:$0,.zero y:2:1:x,$0:.zero,$0
%else
%let generics = T: Differentiable, U: Differentiable, V: Differentiable
%let params = _ x: T, _ y: U, _ z: V
%let types = T, U, V
%let tangents = T.TangentVector, U.TangentVector, V.TangentVector
%let args = x, y, z
%let each = x:1:0:$0,y,z:$0,.zero,.zero y:2:1:x,$0,z:.zero,$0,.zero z:3:2:x,y,$0:.zero,.zero,$0
%end
func _checked_vjp_arity${N}<${generics}, R: Differentiable>(
    _ f: @differentiable(reverse) (${types}) -> R, ${params}, file: StaticString, line: Int, column: Int
) -> (R, (R.TangentVector) -> (${tangents})) {
    let site = _Site(file: file, line: line, column: column)
    let (value, pullback) = Builtin.applyDerivative_vjp_arity${N}(f, ${args})
%for A in ${each}
    _checkPullback({ pullback($0).${A.2} }, of: { f(${A.3}) }, at: ${A}, value: value, argument: ${A.1}, site: site)
%end
    return (value, pullback)
}

func _checked_jvp_arity${N}<${generics}, R: Differentiable>(
    _ f: @differentiable(reverse) (${types}) -> R, ${params}, file: StaticString, line: Int, column: Int
) -> (R, (${tangents}) -> R.TangentVector) {
    let site = _Site(file: file, line: line, column: column)
    let (value, differential) = Builtin.applyDerivative_jvp_arity${N}(f, ${args})
%for A in ${each}
    _checkDifferential({ differential(${A.4}) }, of: { f(${A.3}) }, at: ${A}, value: value, argument: ${A.1}, site: site)
%end
    return (value, differential)
}

%end
