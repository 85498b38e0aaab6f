// The C library's mathematics, and a little of its I/O.
// Doubles call C directly, under the names whose derivatives the compiler knows.

%let trigonometry = sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
%for f in ${trigonometry} exp exp2 expm1 log log2 log10 log1p logb cbrt erf erfc tgamma lgamma
@_silgen_name("${f}") func ${f}(_ x: Double) -> Double
@_silgen_name("${f}f") func ${f}f(_ x: Float) -> Float
@_transparent func ${f}(_ x: Float) -> Float { ${f}f(x) }
%end

%for f in pow atan2 hypot fmin fmax fdim nextafter
@_silgen_name("${f}") func ${f}(_ x: Double, _ y: Double) -> Double
@_silgen_name("${f}f") func ${f}f(_ x: Float, _ y: Float) -> Float
@_transparent func ${f}(_ x: Float, _ y: Float) -> Float { ${f}f(x, y) }
%end

// These are operations of the number types, and most are single instructions.
%for f in sqrt:squareRoot() fabs:magnitude round:rounded() floor:_floor ceil:_ceiling trunc:_truncated rint:_nearestEven
@_transparent func ${f}(_ x: Double) -> Double { x.${f.1} }
@_transparent func ${f}f(_ x: Float) -> Float { x.${f.1} }
%end
%let rounding = floor:rounded(.down) ceil:rounded(.up) trunc:rounded(.towardZero) rint:rounded(.toNearestOrEven)
%for f in sqrt:squareRoot() fabs:magnitude round:rounded() ${rounding}
@_transparent func ${f}<T: FloatingPoint>(_ x: T) -> T { x.${f.1} }
%end
@_transparent func fmod<T: FloatingPoint>(_ x: T, _ y: T) -> T { x.truncatingRemainder(dividingBy: y) }
@_transparent func remainder<T: FloatingPoint>(_ x: T, _ y: T) -> T { x.remainder(dividingBy: y) }
@_transparent func copysign<T: FloatingPoint>(_ x: T, _ y: T) -> T { T(signOf: y, magnitudeOf: x) }
@_transparent func fma<T: FloatingPoint>(_ x: T, _ y: T, _ z: T) -> T { z.addingProduct(x, y) }

%for f in j0 j1 y0 y1 nearbyint
@_silgen_name("${f}") func ${f}(_ x: Double) -> Double
%end
func ilogb(_ x: Double) -> Int32 { _ilogb64(x) }
func lrint(_ x: Double) -> Int { Int(x._nearestEven) }
func lroundf(_ x: Float) -> Int { Int(x.rounded()) }
func labs(_ x: Int) -> Int { abs(x) }
func lround(_ x: Double) -> Int { Int(x.rounded()) }
func ldexp(_ x: Double, _ n: Int32) -> Double { _ldexp64(x, n) }
func scalbn<T: FloatingPoint>(_ x: T, _ n: Int) -> T {
    T(sign: FloatingPointSign.plus, exponent: T.Exponent(n), significand: x)
}

func modf<T: FloatingPoint>(_ x: T) -> (T, T) {
    let whole: T = x.rounded(FloatingPointRoundingRule.towardZero)
    return (whole, x - whole)
}

func frexp<T: BinaryFloatingPoint>(_ x: T) -> (T, Int) {
    if !x.isFinite || x.isZero { return (x, 0) }
    return (T(signOf: x, magnitudeOf: x.significand) / 2, Int(x.exponent) + 1)
}

@_transparent var M_PI: Double { 3.141592653589793 }
@_transparent var M_PI_2: Double { 1.5707963267948966 }
@_transparent var M_PI_4: Double { 0.7853981633974483 }
@_transparent var M_1_PI: Double { 0.3183098861837907 }
@_transparent var M_2_PI: Double { 0.6366197723675814 }
@_transparent var M_E: Double { 2.718281828459045 }
@_transparent var M_SQRT2: Double { 1.4142135623730951 }
@_transparent var M_SQRT1_2: Double { 0.7071067811865476 }
@_transparent var M_LN2: Double { 0.6931471805599453 }
@_transparent var M_LN10: Double { 2.302585092994046 }
@_transparent var M_LOG2E: Double { 1.4426950408889634 }
@_transparent var M_LOG10E: Double { 0.4342944819032518 }
@_transparent var M_2_SQRTPI: Double { 1.1283791670955126 }

%for F in DBL:Double FLT:Float
%for C in EPSILON:ulpOfOne MAX:greatestFiniteMagnitude MIN:leastNormalMagnitude
var ${F}_${C}: ${F.1} { ${F.1}.${C.1} }
%end
%end

// MARK: The process

var EXIT_SUCCESS: Int32 { 0 }
var EXIT_FAILURE: Int32 { 1 }
var CLOCKS_PER_SEC: Int { 1_000_000 }
var RAND_MAX: Int32 { Int32.max }

@_silgen_name("exit") func exit(_ status: Int32) -> Never
func abort() -> Never { _abortProgram() }
@_silgen_name("clock") func clock() -> Int
@_silgen_name("drand48") func drand48() -> Double
@_silgen_name("srand48") func srand48(_ seed: Int)
@_silgen_name("rand") func rand() -> Int32
@_silgen_name("srand") func srand(_ seed: UInt32)
@_silgen_name("putchar") @discardableResult func putchar(_ byte: Int32) -> Int32
@_silgen_name("usleep") @discardableResult func usleep(_ microseconds: UInt32) -> Int32
@_silgen_name("sleep") @discardableResult func sleep(_ seconds: UInt32) -> UInt32

func strlen(_ text: UnsafePointer<CChar>) -> Int { _strlen(text._rawValue) }
func atof(_ text: String) -> Double {
    text.withCString({ (start: UnsafePointer<CChar>) -> Double in _strtod(start._rawValue, _null) })
}
func atoi(_ text: String) -> Int32 {
    Int32(_bits: text.withCString({ (start: UnsafePointer<CChar>) -> Int in _atol(start._rawValue) }))
}

func time(_ result: UnsafeMutablePointer<Int>?) -> Int {
    let seconds: Int = _now(wallClock: true) / 1_000_000_000
    result?.pointee = seconds
    return seconds
}

@discardableResult
func memcpy(_ target: UnsafeMutableRawPointer, _ source: UnsafeRawPointer, _ count: Int) -> UnsafeMutableRawPointer {
    Builtin.copyArray(UInt8.self, target._rawValue, source._rawValue, count._word)
    return target
}

@discardableResult
func memset(_ target: UnsafeMutableRawPointer, _ byte: Int32, _ count: Int) -> UnsafeMutableRawPointer {
    target.initializeMemory(as: UInt8.self, repeating: UInt8(_bits: byte._bits), count: count)
    return target
}

@discardableResult
func puts(_ text: String) -> Int32 { fputs(text + "\n", stdout) }

var stdin: OpaquePointer { OpaquePointer(_rawValue: _standardInput()) }
var stdout: OpaquePointer { OpaquePointer(_rawValue: _standardOutput()) }
var stderr: OpaquePointer { OpaquePointer(_rawValue: _standardError()) }

@discardableResult
func fflush(_ stream: OpaquePointer?) -> Int32 { _fflush(stream?._rawValue ?? _null) }

@discardableResult
func fputs(_ text: String, _ stream: OpaquePointer) -> Int32 {
    _write(text, to: stream._rawValue)
    return 1
}
