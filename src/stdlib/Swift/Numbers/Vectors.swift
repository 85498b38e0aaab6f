// The sizes of SIMD vectors. The small ones name their lanes; each larger one is two halves.

%for V in 2 3 4
struct SIMD${V}<Scalar: SIMDScalar> {
    var x: Scalar
    var y: Scalar
%if ${V} != 2
    var z: Scalar
%end
%if ${V} == 4
    var w: Scalar
%end
}

%end
extension SIMD2 {
    @_transparent init(_ v0: Scalar, _ v1: Scalar) { self.init(x: v0, y: v1) }
    @_transparent init(_all v: Scalar) { self.init(x: v, y: v) }

    func _combined(_ other: SIMD2<Scalar>, _ f: (Scalar, Scalar) -> Scalar) -> SIMD2<Scalar> {
        SIMD2<Scalar>(x: f(x, other.x), y: f(y, other.y))
    }

    func _folded(_ f: (Scalar, Scalar) -> Scalar) -> Scalar { f(x, y) }
    func _lane(_ index: Int) -> Scalar { index == 0 ? x : y }
    mutating func _setLane(_ index: Int, _ value: Scalar) { if index == 0 { x = value } else { y = value } }
}

extension SIMD3 {
    @_transparent init(_ v0: Scalar, _ v1: Scalar, _ v2: Scalar) { self.init(x: v0, y: v1, z: v2) }
    @_transparent init(_all v: Scalar) { self.init(x: v, y: v, z: v) }
    init(_ xy: SIMD2<Scalar>, _ z: Scalar) { self.init(x: xy.x, y: xy.y, z: z) }

    func _combined(_ other: SIMD3<Scalar>, _ f: (Scalar, Scalar) -> Scalar) -> SIMD3<Scalar> {
        SIMD3<Scalar>(x: f(x, other.x), y: f(y, other.y), z: f(z, other.z))
    }

    func _folded(_ f: (Scalar, Scalar) -> Scalar) -> Scalar { f(f(x, y), z) }
    func _lane(_ index: Int) -> Scalar { index == 0 ? x : (index == 1 ? y : z) }

    mutating func _setLane(_ index: Int, _ value: Scalar) {
        if index == 0 { x = value } else if index == 1 { y = value } else { z = value }
    }
}

extension SIMD4 {
    @_transparent init(_ v0: Scalar, _ v1: Scalar, _ v2: Scalar, _ v3: Scalar) { self.init(x: v0, y: v1, z: v2, w: v3) }
    @_transparent init(_all v: Scalar) { self.init(x: v, y: v, z: v, w: v) }
    init(_ xyz: SIMD3<Scalar>, _ w: Scalar) { self.init(x: xyz.x, y: xyz.y, z: xyz.z, w: w) }
    init(lowHalf: SIMD2<Scalar>, highHalf: SIMD2<Scalar>) {
        self.init(x: lowHalf.x, y: lowHalf.y, z: highHalf.x, w: highHalf.y)
    }

%for H in lowHalf:x:y highHalf:z:w evenHalf:x:z oddHalf:y:w
    var ${H}: SIMD2<Scalar> {
        get { SIMD2<Scalar>(x: ${H.1}, y: ${H.2}) }
        set {
            ${H.1} = newValue.x
            ${H.2} = newValue.y
        }
    }

%end
    func _combined(_ other: SIMD4<Scalar>, _ f: (Scalar, Scalar) -> Scalar) -> SIMD4<Scalar> {
        SIMD4<Scalar>(x: f(x, other.x), y: f(y, other.y), z: f(z, other.z), w: f(w, other.w))
    }

    func _folded(_ f: (Scalar, Scalar) -> Scalar) -> Scalar { f(f(f(x, y), z), w) }
    func _lane(_ index: Int) -> Scalar { index < 2 ? (index == 0 ? x : y) : (index == 2 ? z : w) }

    mutating func _setLane(_ index: Int, _ value: Scalar) {
        if index == 0 { x = value } else if index == 1 { y = value } else if index == 2 { z = value } else { w = value }
    }
}

%for V in 8:4 16:8 32:16 64:32
struct SIMD${V}<Scalar: SIMDScalar> {
    var lowHalf: SIMD${V.1}<Scalar>
    var highHalf: SIMD${V.1}<Scalar>
}

extension SIMD${V} {
    init(_all v: Scalar) { self.init(lowHalf: SIMD${V.1}<Scalar>(_all: v), highHalf: SIMD${V.1}<Scalar>(_all: v)) }

    func _combined(_ other: SIMD${V}<Scalar>, _ f: (Scalar, Scalar) -> Scalar) -> SIMD${V}<Scalar> {
        SIMD${V}<Scalar>(lowHalf: lowHalf._combined(other.lowHalf, f), highHalf: highHalf._combined(other.highHalf, f))
    }

    func _folded(_ f: (Scalar, Scalar) -> Scalar) -> Scalar {
        var result: Scalar = lowHalf._folded(f)
        for lane in 0..<${V.1} { result = f(result, highHalf._lane(lane)) }
        return result
    }

%for H in evenHalf oddHalf
    var ${H}: SIMD${V.1}<Scalar> { SIMD${V.1}<Scalar>(lowHalf: lowHalf.${H}, highHalf: highHalf.${H}) }
%end
    func _lane(_ index: Int) -> Scalar { index < ${V.1} ? lowHalf._lane(index) : highHalf._lane(index &- ${V.1}) }

    mutating func _setLane(_ index: Int, _ value: Scalar) {
        if index < ${V.1} { lowHalf._setLane(index, value) } else { highHalf._setLane(index &- ${V.1}, value) }
    }

%if ${V} == 8
    init(
        _ v0: Scalar, _ v1: Scalar, _ v2: Scalar, _ v3: Scalar, _ v4: Scalar, _ v5: Scalar, _ v6: Scalar, _ v7: Scalar
    ) {
        self.init(lowHalf: SIMD4<Scalar>(v0, v1, v2, v3), highHalf: SIMD4<Scalar>(v4, v5, v6, v7))
    }
%else
    init(_ v0: Scalar, _ v1: Scalar, _ rest: Scalar...) { self.init([v0, v1] + rest) }
%end
}

%end
%for V in 2 3 4 8 16 32 64
extension SIMD${V}: SIMD {
    typealias ArrayLiteralElement = Scalar
    typealias MaskStorage = SIMD${V}<Scalar.SIMDMaskScalar>

    init() { self.init(_all: Scalar()) }
    @_transparent var scalarCount: Int { ${V} }

    subscript(index: Int) -> Scalar {
        get {
            Builtin.condfail_message(index._isOutside(${V})._value, "Index out of range")
            return _lane(index)
        }
        set {
            Builtin.condfail_message(index._isOutside(${V})._value, "Index out of range")
            _setLane(index, newValue)
        }
    }
}

extension SIMD${V} where Scalar: BinaryFloatingPoint {
%for K in FixedWidthInteger BinaryFloatingPoint
    init<Other: ${K}>(_ other: SIMD${V}<Other>) {
        self.init()
        for lane in 0..<${V} { self[lane] = Scalar(other[lane]) }
    }
%end
}

extension SIMD${V} where Scalar: FixedWidthInteger {
    init<Other: BinaryFloatingPoint>(_ other: SIMD${V}<Other>, rounding rule: FloatingPointRoundingRule = .towardZero) {
        self.init()
        for lane in 0..<${V} { self[lane] = Scalar(other[lane].rounded(rule)) }
    }

%for label in truncatingIfNeeded clamping
    init<Other: FixedWidthInteger>(${label} other: SIMD${V}<Other>) {
        self.init()
        for lane in 0..<${V} { self[lane] = Scalar(${label}: other[lane]) }
    }
%end
}

%end
