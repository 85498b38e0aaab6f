// Long loops whose gradients keep about the square root of their steps in memory. Each step runs twice.

/// Applies `step` to the state `steps` times. It is given the parameters, and the number of the step from 0.
func withCheckpoints<State: Differentiable, Parameters: Differentiable>(
    _ initial: State, parameters: Parameters, steps: Int,
    _ step: @escaping @differentiable(reverse) (State, Parameters, @noDerivative Int) -> State
) -> State {
    _run(initial, parameters, 0..<steps, step)
}

func _run<State: Differentiable, Parameters: Differentiable>(
    _ initial: State, _ parameters: Parameters, _ steps: Range<Int>,
    _ step: @differentiable(reverse) (State, Parameters, @noDerivative Int) -> State
) -> State {
    var state = initial
    for number in steps { state = step(state, parameters, number) }
    return state
}

/// Keeps the state at the start of each segment. The pullback runs one segment again at a time, from the last.
@derivative(of: withCheckpoints, wrt: (initial, parameters))
func _vjpWithCheckpoints<State: Differentiable, Parameters: Differentiable>(
    _ initial: State, parameters: Parameters, steps: Int,
    _ step: @escaping @differentiable(reverse) (State, Parameters, @noDerivative Int) -> State
) -> (value: State, pullback: (State.TangentVector) -> (State.TangentVector, Parameters.TangentVector)) {
    let all: Range<Int> = 0..<steps
    let length: Int = Int(Double(steps).squareRoot()) + 1
    var segments = Array<(start: State, steps: Range<Int>)>()
    var state = initial
    for first in stride(from: 0, to: steps, by: length) {
        let segment: Range<Int> = (first..<first + length).clamped(to: all)
        segments.append((start: state, steps: segment))
        state = _run(state, parameters, segment, step)
    }
    let checkpoints = segments
    return (value: state, pullback: { (seed: State.TangentVector) -> (State.TangentVector, Parameters.TangentVector) in
        var adjoint = seed
        var total = Parameters.TangentVector.zero
        for checkpoint in checkpoints.reversed() {
            let range: Range<Int> = checkpoint.steps
            let back = pullback(
                at: checkpoint.start, parameters, of: { (s: State, p: Parameters) -> State in _run(s, p, range, step) })
            let (earlier, share) = back(adjoint)
            adjoint = earlier
            total += share
        }
        return (adjoint, total)
    })
}
