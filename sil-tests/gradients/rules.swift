// Every rule in the table of partial derivatives, in both modes, against central differences.
import _Differentiation
import Glibc

func rule(_ index: Int, _ x: Double, _ y: Double) -> Double {
    switch index {
    case 0: return sin(x)
    case 1: return cos(x)
    case 2: return tan(x)
    case 3: return asin(x)
    case 4: return acos(x)
    case 5: return atan(x)
    case 6: return sinh(x)
    case 7: return cosh(x)
    case 8: return tanh(x)
    case 9: return asinh(x)
    case 10: return atanh(x)
    case 11: return exp(x)
    case 12: return exp2(x)
    case 13: return expm1(x)
    case 14: return log(x)
    case 15: return log2(x)
    case 16: return log10(x)
    case 17: return log1p(x)
    case 18: return sqrt(x)
    case 19: return cbrt(x)
    case 20: return erf(x)
    case 21: return erfc(x)
    case 22: return lgamma(x)
    case 23: return tgamma(x)
    case 24: return fabs(x)
    case 25: return acosh(y)
    case 26: return lgamma(-x)
    case 27: return atan2(x, y)
    case 28: return pow(x, y)
    case 29: return hypot(x, y)
    case 30: return copysign(x, y)
    case 31: return fmin(x, y)
    case 32: return fmax(x, y)
    case 33: return fdim(y, x)
    case 34: return fmod(y, x)
    case 35: return remainder(y, x)
    case 36: return x + y
    case 37: return x - y
    case 38: return x * y
    case 39: return x / y
    case 40: return -x
    case 41: return fma(x, y, x)
    case 42: return x.squareRoot()
    case 43: return abs(-x)
    case 44: return y.truncatingRemainder(dividingBy: x)
    case 45: return floor(y) * x
    case 46: return y.rounded() * x
    default: return Double(sin(Float(x)) * pow(Float(y), Float(x)))
    }
}

var wrong: [Int] = []
for index in 0...47 {
    let f: @differentiable(reverse) (Double, Double) -> Double = { rule(index, $0, $1) }
    let (x, y, h) = (0.37, 1.61, 1e-3)
    let expected = (f(x + h, y + 2 * h) - f(x - h, y - 2 * h)) / (2 * h)
    let (byX, byY) = gradient(at: x, y, of: f)
    for found in [byX + 2 * byY, differential(at: x, y, of: f)(1, 2)] where !(abs(found - expected) < 1e-3) {
        wrong.append(index)
    }
}
print(wrong)
