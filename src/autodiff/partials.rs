//! The one table of partial derivatives, for floating-point builtins and the C maths library.
//!
//! Each entry is linear in the seed, so it serves forward and reverse mode alike.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10};
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::sil::builtin::Builtin;

/// An expression over one operation's operands and result.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    /// The tangent that is being scaled.
    Seed,
    Operand(usize),
    Result,
    Constant(f64),
    Builtin(Builtin, Vec<Term>),
    /// A function of the C maths library, by its name for `double`.
    Call(&'static str, Vec<Term>),
}

impl Term {
    /// Calls `visit` with each `Operand` and `Result` in it.
    pub(crate) fn for_each_input(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::Operand(_) | Self::Result => visit(self),
            Self::Builtin(_, terms) | Self::Call(_, terms) => terms.iter().for_each(|term| term.for_each_input(visit)),
            Self::Seed | Self::Constant(_) => {}
        }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $builtin:ident)*) => {$(
        impl $operator for Term {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::Builtin(Builtin::$builtin, vec![self, other])
            }
        }
    )*};
}

operators!(Add add FAdd Sub sub FSub Mul mul FMul Div div FDiv);

impl Neg for Term {
    type Output = Self;

    fn neg(self) -> Self {
        Self::Builtin(Builtin::FNeg, vec![self])
    }
}

const D: Term = Term::Seed;
const A: Term = Term::Operand(0);
const B: Term = Term::Operand(1);
const R: Term = Term::Result;
const ZERO: Term = Term::Constant(0.0);
const ONE: Term = Term::Constant(1.0);

fn call(name: &'static str, argument: Term) -> Term {
    Term::Call(name, vec![argument])
}

fn sqrt(term: Term) -> Term {
    Term::Builtin(Builtin::Sqrt, vec![term])
}

fn sign(term: Term) -> Term {
    Term::Builtin(Builtin::CopySign, vec![ONE, term])
}

fn choose(comparison: Builtin, [left, right]: [Term; 2], if_true: Term, if_false: Term) -> Term {
    Term::Builtin(Builtin::Select, vec![Term::Builtin(comparison, vec![left, right]), if_true, if_false])
}

/// The operands that the result varies with, each with the seed times its partial derivative.
pub(crate) type Partials = Vec<(usize, Term)>;

fn in_order<const N: usize>(terms: [Term; N]) -> Option<Partials> {
    Some(terms.into_iter().enumerate().collect())
}

pub(crate) fn of_builtin(builtin: Builtin) -> Option<Partials> {
    let select = |if_true, if_false| Term::Builtin(Builtin::Select, vec![A, if_true, if_false]);
    match builtin {
        Builtin::FAdd => in_order([D, D]),
        Builtin::FSub => in_order([D, -D]),
        Builtin::FMul => in_order([D * B, D * A]),
        Builtin::FDiv => in_order([D / B, -(D / B * R)]),
        Builtin::FRem => of_function("fmod"),
        Builtin::FNeg => in_order([-D]),
        Builtin::Fma => in_order([D * B, D * A, D]),
        Builtin::FAbs => in_order([D * sign(A)]),
        Builtin::CopySign => in_order([D * sign(A) * sign(B)]),
        Builtin::Sqrt => in_order([D / (R + R)]),
        // The emitters convert a tangent to the type that it is added to.
        Builtin::FPExt | Builtin::FPTrunc => in_order([D]),
        Builtin::Floor | Builtin::Ceil | Builtin::FTrunc | Builtin::Rint | Builtin::Round => in_order([]),
        Builtin::Select => Some(vec![(1, select(D, ZERO)), (2, select(ZERO, D))]),
        _ => None,
    }
}

/// For a C function, by its name for `double` or for `float`.
pub(crate) fn of_c_function(name: &str) -> Option<Partials> {
    of_function(name).or_else(|| of_function(name.strip_suffix('f')?))
}

fn of_function(name: &str) -> Option<Partials> {
    use Builtin::{FCmpOeq, FCmpOgt};
    let gaussian = || D * Term::Constant(FRAC_2_SQRT_PI) * call("exp", -(A * A));
    let selected = || in_order([choose(FCmpOeq, [R, A], D, ZERO), choose(FCmpOeq, [R, A], ZERO, D)]);
    match name {
        "sin" => in_order([D * call("cos", A)]),
        "cos" => in_order([-(D * call("sin", A))]),
        "tan" => in_order([D * (ONE + R * R)]),
        "asin" => in_order([D / sqrt(ONE - A * A)]),
        "acos" => in_order([-(D / sqrt(ONE - A * A))]),
        "atan" => in_order([D / (ONE + A * A)]),
        "atan2" => in_order([D * B / (A * A + B * B), -(D * A / (A * A + B * B))]),
        "sinh" => in_order([D * call("cosh", A)]),
        "cosh" => in_order([D * call("sinh", A)]),
        "tanh" => in_order([D * (ONE - R * R)]),
        "asinh" => in_order([D / sqrt(A * A + ONE)]),
        "acosh" => in_order([D / sqrt(A * A - ONE)]),
        "atanh" => in_order([D / (ONE - A * A)]),
        "exp" => in_order([D * R]),
        "exp2" => in_order([D * R * Term::Constant(LN_2)]),
        "exp10" => in_order([D * R * Term::Constant(LN_10)]),
        "expm1" => in_order([D * call("exp", A)]),
        "log" => in_order([D / A]),
        "log2" => in_order([D / (A * Term::Constant(LN_2))]),
        "log10" => in_order([D / (A * Term::Constant(LN_10))]),
        "log1p" => in_order([D / (ONE + A)]),
        "pow" => in_order([
            // x^0 is constant, even where x^-1 is infinite.
            D * choose(FCmpOeq, [B, ZERO], ZERO, B * Term::Call("pow", vec![A, B - ONE])),
            D * R * call("log", choose(FCmpOgt, [A, ZERO], A, ONE)),
        ]),
        "sqrt" => of_builtin(Builtin::Sqrt),
        "cbrt" => in_order([D / (Term::Constant(3.0) * R * R)]),
        "hypot" => in_order([D * A / R, D * B / R]),
        "erf" => in_order([gaussian()]),
        "erfc" => in_order([-gaussian()]),
        "lgamma" => in_order([D * call(DIGAMMA, A)]),
        "tgamma" => in_order([D * R * call(DIGAMMA, A)]),
        "fabs" => of_builtin(Builtin::FAbs),
        "copysign" => of_builtin(Builtin::CopySign),
        "fma" => of_builtin(Builtin::Fma),
        "fmin" | "fmax" => selected(),
        "fdim" => in_order([choose(FCmpOgt, [A, B], D, ZERO), choose(FCmpOgt, [A, B], -D, ZERO)]),
        "fmod" | "remainder" => in_order([D, D * Term::Builtin(Builtin::Rint, vec![(R - A) / B])]),
        "nextafter" => in_order([D]),
        "floor" | "ceil" | "trunc" | "round" | "rint" | "nearbyint" | "logb" => in_order([]),
        _ => None,
    }
}

/// Not in C: the library has it under these semantics, for `Double`.
pub(crate) const DIGAMMA: &str = "tangent.digamma";
