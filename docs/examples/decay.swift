import _Differentiation

func simulate(_ rate: Double, steps: Int) -> Double {
    var level = 1.0
    var elapsed = 0.0
    for _ in 0..<steps {
        elapsed += 0.1
        if level > 0.2 {
            level -= rate * level * level
        }
    }
    return level * elapsed
}

print(gradient(at: 0.3) { simulate($0, steps: 20) })
