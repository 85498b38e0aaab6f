// An observer that writes to its own global does not set itself off.

var level = 0 {
    didSet { if level < 5 { level += 1 } }
}
level = 1
print(level)
