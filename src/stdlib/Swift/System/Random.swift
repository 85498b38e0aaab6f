// Random values. From the same generator, these draw the same values as Swift's library.

protocol RandomNumberGenerator {
    mutating func next() -> UInt64
}

extension RandomNumberGenerator {
    @_disfavoredOverload
    mutating func next<T: FixedWidthInteger & UnsignedInteger>() -> T {
        let bits: UInt64 = next()
        return T(_bits: bits._bits)
    }

    /// Lemire's method: the high half of a product, redrawn when the low half shows that it would be biased.
    mutating func next<T: FixedWidthInteger & UnsignedInteger>(upperBound: T) -> T {
        Builtin.condfail_message((upperBound == T.zero)._value, "upperBound cannot be zero.")
        while true {
            let bits: UInt64 = next()
            let product = T(_bits: bits._bits).multipliedFullWidth(by: upperBound)
            let low = T(_bits: product.low._bits)
            if low >= upperBound || low >= (T.zero &- upperBound) % upperBound { return product.high }
        }
    }
}

@_silgen_name("getentropy") func _getentropy(_ buffer: Builtin.RawPointer, _ length: Int) -> Int32

func _seedFromSystem() -> UInt64 {
    var seed = UInt64(_bits: _now(wallClock: true))
    _ = _getentropy(Builtin.addressof(&seed), 8)
    return seed
}

var _systemRandomState: UInt64 = _seedFromSystem()

/// SplitMix64, seeded by the system. It is not for cryptography.
struct SystemRandomNumberGenerator: RandomNumberGenerator {
    init() {}

    mutating func next() -> UInt64 {
        _systemRandomState = _systemRandomState &+ 0x9E37_79B9_7F4A_7C15
        var mixed: UInt64 = _systemRandomState
        mixed = (mixed ^ (mixed &>> 30)) &* 0xBF58_476D_1CE4_E5B9
        mixed = (mixed ^ (mixed &>> 27)) &* 0x94D0_49BB_1331_11EB
        return mixed ^ (mixed &>> 31)
    }
}

extension FixedWidthInteger {
    static func random<T: RandomNumberGenerator>(in range: Range<Self>, using generator: inout T) -> Self {
        Builtin.condfail_message(range.isEmpty._value, "Can't get random value with an empty range")
        let span = Magnitude(_bits: range.upperBound._bits &- range.lowerBound._bits)
        return Self(_bits: range.lowerBound._bits &+ generator.next(upperBound: span)._bits)
    }

    static func random<T: RandomNumberGenerator>(in range: ClosedRange<Self>, using generator: inout T) -> Self {
        let span = Magnitude(_bits: range.upperBound._bits &- range.lowerBound._bits &+ 1)
        if span._bits != 0 { return Self(_bits: range.lowerBound._bits &+ generator.next(upperBound: span)._bits) }
        let bits: UInt64 = generator.next()
        return Self(_bits: bits._bits)
    }
}

extension BinaryFloatingPoint where RawSignificand: FixedWidthInteger {
    /// The point that is `step` steps of half an ulp of one along the way from `lower` to `upper`.
    static func _point(_ step: Int, from lower: Self, to upper: Self) -> Self {
        let span: Self = upper - lower
        Builtin.condfail_message((!span.isFinite)._value, "There is no uniform distribution on an infinite range")
        return span * (Self(step) * (Self.ulpOfOne / 2)) + lower
    }

    static func random<T: RandomNumberGenerator>(in range: Range<Self>, using generator: inout T) -> Self {
        Builtin.condfail_message(range.isEmpty._value, "Can't get random value with an empty range")
        while true {
            let bits: UInt64 = generator.next()
            let step: Int = bits._bits & ((2 &<< Self.significandBitCount) - 1)
            let value: Self = _point(step, from: range.lowerBound, to: range.upperBound)
            if value != range.upperBound { return value }
        }
    }

    static func random<T: RandomNumberGenerator>(in range: ClosedRange<Self>, using generator: inout T) -> Self {
        let steps: Int = 2 &<< Self.significandBitCount
        let step: Int = generator.next(upperBound: RawSignificand(_bits: steps + 1))._bits
        return step == steps ? range.upperBound : _point(step, from: range.lowerBound, to: range.upperBound)
    }
}

%for P in FixedWidthInteger BinaryFloatingPoint
%if ${P} == FixedWidthInteger
extension FixedWidthInteger {
%else
extension BinaryFloatingPoint where RawSignificand: FixedWidthInteger {
%end
%for R in Range ClosedRange
    static func random(in range: ${R}<Self>) -> Self {
        var generator = SystemRandomNumberGenerator()
        return Self.random(in: range, using: &generator)
    }
%end
}

%end
extension Bool {
    static func random<T: RandomNumberGenerator>(using generator: inout T) -> Bool {
        let bits: UInt64 = generator.next()
        return (bits._bits &>> 17) & 1 == 0
    }

    static func random() -> Bool {
        var generator = SystemRandomNumberGenerator()
        return Bool.random(using: &generator)
    }
}

extension Collection {
    func randomElement<T: RandomNumberGenerator>(using generator: inout T) -> Element? {
        if isEmpty { return .none }
        return .some(self[index(startIndex, offsetBy: Int.random(in: 0..<count, using: &generator))])
    }

    func randomElement() -> Element? {
        var generator = SystemRandomNumberGenerator()
        return randomElement(using: &generator)
    }
}

extension Sequence {
    func shuffled<T: RandomNumberGenerator>(using generator: inout T) -> [Element] {
        var result = Array<Element>(self)
        result.shuffle(using: &generator)
        return result
    }

    func shuffled() -> [Element] {
        var generator = SystemRandomNumberGenerator()
        return shuffled(using: &generator)
    }
}

extension MutableCollection where Self: RandomAccessCollection {
    mutating func shuffle<T: RandomNumberGenerator>(using generator: inout T) {
        var position = startIndex
        var remaining = count
        while remaining > 1 {
            swapAt(position, index(position, offsetBy: Int.random(in: 0..<remaining, using: &generator)))
            formIndex(after: &position)
            remaining -= 1
        }
    }

    mutating func shuffle() {
        var generator = SystemRandomNumberGenerator()
        shuffle(using: &generator)
    }
}
