// Short vectors, as plain structs of scalars, so that they are optimized and differentiated like any other.

protocol SIMDScalar: Hashable {
    associatedtype SIMDMaskScalar: SIMDScalar & FixedWidthInteger & SignedInteger
    init()
}

%for T in integers
extension ${T}: SIMDScalar {
%if ${T.sign} == s
    typealias SIMDMaskScalar = ${T}
%else
    typealias SIMDMaskScalar = ${T.twin}
%end
}

%end
%for F in floats
extension ${F}: SIMDScalar {
    typealias SIMDMaskScalar = Int${F.bits}
}

%end
protocol SIMDStorage {
    associatedtype Scalar: Hashable
    init()
    var scalarCount: Int { get }
    subscript(index: Int) -> Scalar { get set }
}

protocol SIMD<Scalar>: SIMDStorage, Hashable, CustomStringConvertible, ExpressibleByArrayLiteral {
    associatedtype MaskStorage: SIMD where MaskStorage.Scalar: FixedWidthInteger & SignedInteger

    init(_all value: Scalar)
    func _combined(_ other: Self, _ combine: (Scalar, Scalar) -> Scalar) -> Self
    /// Folds from the first lane to the last.
    func _folded(_ combine: (Scalar, Scalar) -> Scalar) -> Scalar
}

extension SIMD {
    init(repeating value: Scalar) { self.init(_all: value) }
    init(arrayLiteral scalars: Scalar...) { self.init(scalars) }

    init<S: Sequence>(_ scalars: S) where S.Element == Scalar {
        self.init()
        let all = Array<Scalar>(scalars)
        Builtin.condfail_message((all.count > scalarCount)._value, "Too many elements in sequence.")
        Builtin.condfail_message((all.count < scalarCount)._value, "Not enough elements in sequence.")
        for lane in indices { self[lane] = all[lane] }
    }

    static var scalarCount: Int { Self().scalarCount }
    var indices: Range<Int> { 0..<scalarCount }
    var description: String {
        _typeName(Self.self, qualified: false) + _lanesText(self.indices.map({ (lane: Int) -> Scalar in self[lane] }))
    }

    func hash(into hasher: inout Hasher) {
        for lane in indices { hasher.combine(self[lane]) }
    }

    func _mapped(_ transform: (Scalar) -> Scalar) -> Self {
        _combined(self, { (x: Scalar, _: Scalar) -> Scalar in transform(x) })
    }

    func _tested(_ other: Self, _ test: (Scalar, Scalar) -> Bool) -> SIMDMask<MaskStorage> {
        var mask = SIMDMask<MaskStorage>()
        for lane in indices { mask[lane] = test(self[lane], other[lane]) }
        return mask
    }

    static func == (a: Self, b: Self) -> Bool {
        for lane in a.indices where a[lane] != b[lane] { return false }
        return true
    }

%for op in == !=
    static func .${op} (a: Self, b: Self) -> SIMDMask<MaskStorage> {
        a._tested(b, { (x: Scalar, y: Scalar) -> Bool in x ${op} y })
    }
    static func .${op} (a: Self, b: Scalar) -> SIMDMask<MaskStorage> { a .${op} Self(_all: b) }
    static func .${op} (a: Scalar, b: Self) -> SIMDMask<MaskStorage> { Self(_all: a) .${op} b }
%end

    func replacing(with other: Self, where mask: SIMDMask<MaskStorage>) -> Self {
        var result = self
        for lane in indices where mask[lane] { result[lane] = other[lane] }
        return result
    }

    func replacing(with other: Scalar, where mask: SIMDMask<MaskStorage>) -> Self {
        replacing(with: Self(_all: other), where: mask)
    }
    mutating func replace(with other: Self, where mask: SIMDMask<MaskStorage>) {
        self = replacing(with: other, where: mask)
    }
    mutating func replace(with other: Scalar, where mask: SIMDMask<MaskStorage>) {
        self = replacing(with: other, where: mask)
    }
}

extension SIMD where Scalar: SIMDScalar {
%for V in 2 3 4 8
    /// The lanes that `index` names, each taken modulo the number of lanes.
    subscript<Index: FixedWidthInteger>(index: SIMD${V}<Index>) -> SIMD${V}<Scalar> {
        var result = SIMD${V}<Scalar>()
        for lane in 0..<${V} { result[lane] = self[Int(index[lane]) % scalarCount] }
        return result
    }
%end
}

/// `(1, 2, 3)`
func _lanesText<T>(_ lanes: [T]) -> String {
    let list: String = lanes.description
    return "(" + list._bytes(1, list._length - 1) + ")"
}

extension SIMD where Scalar: Comparable {
%for op in < <= > >=
    static func .${op} (a: Self, b: Self) -> SIMDMask<MaskStorage> {
        a._tested(b, { (x: Scalar, y: Scalar) -> Bool in x ${op} y })
    }
    static func .${op} (a: Self, b: Scalar) -> SIMDMask<MaskStorage> { a .${op} Self(_all: b) }
    static func .${op} (a: Scalar, b: Self) -> SIMDMask<MaskStorage> { Self(_all: a) .${op} b }
%end
%for f in min max
    func ${f}() -> Scalar { _folded({ (x: Scalar, y: Scalar) -> Scalar in Swift.${f}(x, y) }) }
%end

    func clamped(lowerBound: Self, upperBound: Self) -> Self {
        pointwiseMin(upperBound, pointwiseMax(lowerBound, self))
    }
    mutating func clamp(lowerBound: Self, upperBound: Self) {
        self = clamped(lowerBound: lowerBound, upperBound: upperBound)
    }
}

%for f in Min:min Max:max
func pointwise${f}<T: SIMD>(_ a: T, _ b: T) -> T where T.Scalar: Comparable {
    a._combined(b, { (x: T.Scalar, y: T.Scalar) -> T.Scalar in ${f.1}(x, y) })
}

%end
%for K in FloatingPoint:+:-:*:/ FixedWidthInteger:&+:&-:&*:/
extension SIMD where Scalar: ${K} {
    static var zero: Self { Self(_all: Scalar.zero) }
    static var one: Self { Self(_all: 1) }

%for op in ${K.1} ${K.2} ${K.3} ${K.4}
    static func ${op} (a: Self, b: Self) -> Self { a._combined(b, { (x: Scalar, y: Scalar) -> Scalar in x ${op} y }) }
    static func ${op} (a: Self, b: Scalar) -> Self {
        a._combined(Self(_all: b), { (x: Scalar, y: Scalar) -> Scalar in x ${op} y })
    }
    static func ${op} (a: Scalar, b: Self) -> Self {
        Self(_all: a)._combined(b, { (x: Scalar, y: Scalar) -> Scalar in x ${op} y })
    }
    static func ${op}= (a: inout Self, b: Self) {
        a = a._combined(b, { (x: Scalar, y: Scalar) -> Scalar in x ${op} y })
    }
    static func ${op}= (a: inout Self, b: Scalar) {
        a = a._combined(Self(_all: b), { (x: Scalar, y: Scalar) -> Scalar in x ${op} y })
    }
%end
}

%end
extension SIMD where Scalar: FixedWidthInteger {
%for op in % & | ^ &<< &>>
    static func ${op} (a: Self, b: Self) -> Self { a._combined(b, { (x: Scalar, y: Scalar) -> Scalar in x ${op} y }) }
    static func ${op} (a: Self, b: Scalar) -> Self {
        a._combined(Self(_all: b), { (x: Scalar, y: Scalar) -> Scalar in x ${op} y })
    }
    static func ${op}= (a: inout Self, b: Self) { a = a ${op} b }
    static func ${op}= (a: inout Self, b: Scalar) { a = a ${op} b }
%end
    static prefix func ~ (a: Self) -> Self { a._mapped({ (x: Scalar) -> Scalar in ~x }) }
%for count in leadingZeroBitCount trailingZeroBitCount nonzeroBitCount
    var ${count}: Self { _mapped({ (x: Scalar) -> Scalar in Scalar(_bits: x.${count}) }) }
%end
    func wrappedSum() -> Scalar { _folded({ (x: Scalar, y: Scalar) -> Scalar in x &+ y }) }
}

extension SIMD where Scalar: FloatingPoint {
    static prefix func - (a: Self) -> Self { a._mapped({ (x: Scalar) -> Scalar in Scalar.zero - x }) }
    func squareRoot() -> Self { _mapped({ (x: Scalar) -> Scalar in x.squareRoot() }) }
    func rounded(_ rule: FloatingPointRoundingRule) -> Self { _mapped({ (x: Scalar) -> Scalar in x.rounded(rule) }) }
    func sum() -> Scalar { _folded({ (x: Scalar, y: Scalar) -> Scalar in x + y }) }
    func min() -> Scalar { _folded({ (x: Scalar, y: Scalar) -> Scalar in Scalar.minimum(x, y) }) }
    func max() -> Scalar { _folded({ (x: Scalar, y: Scalar) -> Scalar in Scalar.maximum(x, y) }) }
    mutating func formSquareRoot() { self = squareRoot() }
    mutating func round(_ rule: FloatingPointRoundingRule) { self = rounded(rule) }
%for T in Self:Self Scalar:Self Self:Scalar
    mutating func addProduct(_ a: ${T}, _ b: ${T.1}) { self = addingProduct(a, b) }
%end
    func addingProduct(_ a: Scalar, _ b: Self) -> Self { addingProduct(Self(_all: a), b) }
    func addingProduct(_ a: Self, _ b: Scalar) -> Self { addingProduct(a, Self(_all: b)) }

    func addingProduct(_ a: Self, _ b: Self) -> Self {
        var result = self
        for lane in indices { result[lane] = self[lane].addingProduct(a[lane], b[lane]) }
        return result
    }
}

%for K in FixedWidthInteger BinaryFloatingPoint
%if ${K} == FixedWidthInteger
extension SIMD where Scalar: FixedWidthInteger {
%else
extension SIMD where Scalar: BinaryFloatingPoint, Scalar.RawSignificand: FixedWidthInteger {
%end
%for R in Range ClosedRange
    static func random<T: RandomNumberGenerator>(in range: ${R}<Scalar>, using generator: inout T) -> Self {
        var result = Self()
        for lane in result.indices { result[lane] = Scalar.random(in: range, using: &generator) }
        return result
    }

    static func random(in range: ${R}<Scalar>) -> Self {
        var generator = SystemRandomNumberGenerator()
        return Self.random(in: range, using: &generator)
    }
%end
}

%end
struct SIMDMask<Storage: SIMD>: Equatable, CustomStringConvertible
where Storage.Scalar: FixedWidthInteger & SignedInteger {
    /// -1 in each lane that is true.
    var _storage: Storage
}

extension SIMDMask {
    init() { self.init(_storage: Storage()) }
    init(repeating value: Bool) { self.init(_storage: Storage(_all: Storage.Scalar(_bits: value ? -1 : 0))) }
    var scalarCount: Int { _storage.scalarCount }
    var indices: Range<Int> { _storage.indices }
    var _lanes: [Bool] { indices.map({ (lane: Int) -> Bool in self[lane] }) }
    var description: String { _typeName(SIMDMask<Storage>.self, qualified: false) + _lanesText(_lanes) }

    subscript(index: Int) -> Bool {
        get { _storage[index]._bits != 0 }
        set { _storage[index] = Storage.Scalar(_bits: newValue ? -1 : 0) }
    }

    static func == (a: SIMDMask<Storage>, b: SIMDMask<Storage>) -> Bool { a._storage == b._storage }
    static prefix func .! (a: SIMDMask<Storage>) -> SIMDMask<Storage> { a .^ SIMDMask<Storage>(repeating: true) }
%for op in & | ^
    static func .${op} (a: SIMDMask<Storage>, b: SIMDMask<Storage>) -> SIMDMask<Storage> {
        SIMDMask<Storage>(_storage: a._storage ${op} b._storage)
    }
%end
}

func any<Storage>(_ mask: SIMDMask<Storage>) -> Bool { mask._storage.wrappedSum()._bits != 0 }
func all<Storage>(_ mask: SIMDMask<Storage>) -> Bool { mask._storage.wrappedSum()._bits == 0 - mask.scalarCount }
