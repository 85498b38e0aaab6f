//! Evaluates builtins whose operands are constants.
//!
//! Invariant: the result is what the machine would give. What would trap, or is undefined, is left to run.

use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin;
use crate::sil::{Imm, InstId, Op, ValueId};
use crate::types::{BuiltinType, FloatKind, TypeId};

enum Constant {
    /// Wrapped to the result's width when it is emitted.
    Int(i128),
    Float(f64),
    /// A result and whether it overflowed.
    Checked(i128, bool),
}

impl From<bool> for Constant {
    fn from(value: bool) -> Self {
        Self::Int(-i128::from(value))
    }
}

/// An integer constant, read both ways.
#[derive(Clone, Copy)]
struct Integer {
    signed: i128,
    unsigned: i128,
    bits: u32,
}

impl Editor<'_> {
    /// The width of a builtin integer type of at most 64 bits.
    pub(in crate::passes) fn integer_width(&self, ty: TypeId) -> Option<u32> {
        match self.types.as_builtin(ty)? {
            BuiltinType::Integer(bits @ ..=64) => Some(bits.into()),
            BuiltinType::Word => Some(64),
            _ => None,
        }
    }

    pub(in crate::passes) fn is_wide_integer(&self, value: ValueId) -> bool {
        !self.body.ty(value).is_address && self.integer_width(self.body.ty(value).ty) == Some(64)
    }

    /// The value of a single- or double-precision literal.
    pub(in crate::passes) fn float_constant(&self, value: ValueId) -> Option<f64> {
        let bits = self.body.float_imm(self.body.defined_by(value, Op::FloatLiteral)?)?;
        match self.types.as_builtin(self.body.ty(value).ty)? {
            BuiltinType::Float(FloatKind::F32) => Some(f32::from_bits(bits as u32).into()),
            BuiltinType::Float(FloatKind::F64) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }
}

fn integer(editor: &Editor<'_>, value: ValueId) -> Option<Integer> {
    let signed = match *editor.body.imms(editor.body.defined_by(value, Op::IntegerLiteral)?).first()? {
        Imm::Int(small) => small.into(),
        Imm::BigInt(digits) => digits.as_str().parse().ok()?,
        _ => return None,
    };
    let ty = editor.body.ty(value).ty;
    if editor.types.as_builtin(ty) == Some(BuiltinType::IntLiteral) {
        return Some(Integer { signed, unsigned: signed, bits: 128 });
    }
    let bits = editor.integer_width(ty)?;
    Some(Integer { signed: signed << (128 - bits) >> (128 - bits), unsigned: signed & ((1 << bits) - 1), bits })
}

pub(super) fn builtin(editor: &mut Editor<'_>, inst: InstId, builtin: Builtin) -> Option<()> {
    let ty = editor.body.ty(editor.body.results(inst).next()?).ty;
    let first = editor.types.as_tuple(ty).map_or(Some(ty), |elements| Some(elements.first()?.ty))?;
    let constant = match *editor.body.operands(inst) {
        [_] if builtin == Builtin::IsPod => is_pod(editor, inst),
        [operand] => unary(editor, builtin, operand, first),
        [left, right, ..] => match (integer(editor, left), integer(editor, right)) {
            (Some(left), Some(right)) if left.bits <= 64 => binary_integer(builtin, left, right),
            _ => binary_float(builtin, editor.float_constant(left)?, editor.float_constant(right)?),
        },
        [] => None,
    }?;
    let is_float = matches!(editor.types.as_builtin(first), Some(BuiltinType::Float(FloatKind::F32 | FloatKind::F64)));
    let is_integer = editor.integer_width(first).is_some();
    let mut builder = editor.before(inst);
    let value = match constant {
        Constant::Float(value) if is_float && !value.is_nan() => builder.float(ty, value),
        Constant::Int(value) if is_integer => builder.integer(ty, value as i64),
        Constant::Checked(value, overflows) if is_integer => {
            let parts = [builder.integer(first, value as i64), builder.integer(TypeId::INT1, -i64::from(overflows))];
            builder.aggregate(ty, &parts)
        }
        _ => return None,
    };
    editor.replace(inst, value);
    Some(())
}

fn is_pod(editor: &Editor<'_>, inst: InstId) -> Option<Constant> {
    let ty = *editor.types.list(editor.body.subs(inst)).first().filter(|&&ty| editor.types.is_concrete(ty))?;
    let properties = editor.types.properties(editor.types.lower_opaque(ty), editor.body.signature);
    (!properties.is_uncertain).then(|| properties.is_trivial.into())
}

fn checked(value: i128, bits: u32, is_signed: bool) -> Constant {
    let range = if is_signed { -(1 << (bits - 1))..1 << (bits - 1) } else { 0..1_i128 << bits };
    Constant::Checked(value, !range.contains(&value))
}

fn unary(editor: &Editor<'_>, builtin: Builtin, operand: ValueId, to: TypeId) -> Option<Constant> {
    use Builtin as B;
    let is_single = editor.types.as_builtin(to) == Some(BuiltinType::Float(FloatKind::F32));
    if let Some(Integer { signed, unsigned, .. }) = integer(editor, operand) {
        let to_float = |value: i128| Constant::Float(if is_single { (value as f32).into() } else { value as f64 });
        return Some(match builtin {
            B::Trunc | B::TruncOrBitCast | B::SExt | B::SExtOrBitCast | B::AssumeNonNegative => Constant::Int(signed),
            B::ZExt | B::ZExtOrBitCast => Constant::Int(unsigned),
            B::Ctpop => Constant::Int(unsigned.count_ones().into()),
            B::SToSCheckedTrunc => checked(signed, editor.integer_width(to)?, true),
            B::SToUCheckedTrunc => checked(signed, editor.integer_width(to)?, false),
            B::UToSCheckedTrunc => checked(unsigned, editor.integer_width(to)?, true),
            B::UToUCheckedTrunc => checked(unsigned, editor.integer_width(to)?, false),
            B::SIToFP | B::IntLiteralToFP => to_float(signed),
            B::UIToFP => to_float(unsigned),
            B::Bitcast if is_single => Constant::Float(f32::from_bits(unsigned as u32).into()),
            B::Bitcast => Constant::Float(f64::from_bits(unsigned as u64)),
            _ => return None,
        });
    }
    let Some(value) = editor.float_constant(operand) else {
        return extended(editor, operand, is_single).filter(|_| builtin == B::FPTrunc);
    };
    Some(match builtin {
        B::FNeg => Constant::Float(-value),
        B::FAbs => Constant::Float(value.abs()),
        B::Sqrt => Constant::Float(value.sqrt()),
        B::FPExt | B::FPTrunc => Constant::Float(value),
        B::FPToSI if value.abs() < f64::from(1 << (editor.integer_width(to)? - 1).min(30)) => {
            Constant::Int(value as i128)
        }
        _ => return None,
    })
}

/// An 80-bit literal, rounded once to single or double precision.
fn extended(editor: &Editor<'_>, operand: ValueId, to_single: bool) -> Option<Constant> {
    (editor.types.as_builtin(editor.body.ty(operand).ty)? == BuiltinType::Float(FloatKind::F80)).then_some(())?;
    let bits = match *editor.body.imms(editor.body.defined_by(operand, Op::FloatLiteral)?).first()? {
        Imm::WideFloat(digits) => u128::from_str_radix(digits.as_str().trim_start_matches("0x"), 16).ok()?,
        Imm::Float(bits) => bits.into(),
        _ => return None,
    };
    let wide = X87DoubleExtended::from_bits(bits);
    Some(Constant::Float(if to_single {
        f32::from_bits(FloatConvert::<Single>::convert(wide, &mut false).value.to_bits() as u32).into()
    } else {
        f64::from_bits(FloatConvert::<Double>::convert(wide, &mut false).value.to_bits() as u64)
    }))
}

fn binary_integer(builtin: Builtin, left: Integer, right: Integer) -> Option<Constant> {
    use Builtin as B;
    let ((a, b), (x, y), bits) = ((left.signed, right.signed), (left.unsigned, right.unsigned), left.bits);
    let shift = || u32::try_from(y).ok().filter(|&count| count < bits);
    Some(match builtin {
        B::Add => Constant::Int(a + b),
        B::Sub => Constant::Int(a - b),
        B::Mul => Constant::Int(a * b),
        B::And => Constant::Int(a & b),
        B::Or => Constant::Int(a | b),
        B::Xor => Constant::Int(a ^ b),
        B::Shl => Constant::Int(a << shift()?),
        B::AShr => Constant::Int(a >> shift()?),
        B::LShr => Constant::Int(x >> shift()?),
        B::SDiv => Constant::Int(a.checked_div(b)?),
        B::SRem => Constant::Int(a.checked_rem(b)?),
        B::UDiv => Constant::Int(x.checked_div(y)?),
        B::URem => Constant::Int(x.checked_rem(y)?),
        B::SAddOverflow => checked(a + b, bits, true),
        B::SSubOverflow => checked(a - b, bits, true),
        B::SMulOverflow => checked(a * b, bits, true),
        B::UAddOverflow => checked(x + y, bits, false),
        B::USubOverflow => checked(x - y, bits, false),
        B::UMulOverflow => checked(x.checked_mul(y)?, bits, false),
        B::Expect => Constant::Int(a),
        B::CmpEq => (a == b).into(),
        B::CmpNe => (a != b).into(),
        B::CmpSlt => (a < b).into(),
        B::CmpSle => (a <= b).into(),
        B::CmpSgt => (a > b).into(),
        B::CmpSge => (a >= b).into(),
        B::CmpUlt => (x < y).into(),
        B::CmpUle => (x <= y).into(),
        B::CmpUgt => (x > y).into(),
        B::CmpUge => (x >= y).into(),
        _ => return None,
    })
}

/// Single precision is exact too: a double has more than twice its digits, so rounding twice changes nothing.
fn binary_float(builtin: Builtin, a: f64, b: f64) -> Option<Constant> {
    use Builtin as B;
    let order = a.partial_cmp(&b)?;
    Some(match builtin {
        B::FAdd => Constant::Float(a + b),
        B::FSub => Constant::Float(a - b),
        B::FMul => Constant::Float(a * b),
        B::FDiv => Constant::Float(a / b),
        B::FCmpOeq => order.is_eq().into(),
        B::FCmpUne => order.is_ne().into(),
        B::FCmpOlt => order.is_lt().into(),
        B::FCmpOle => order.is_le().into(),
        B::FCmpOgt => order.is_gt().into(),
        B::FCmpOge => order.is_ge().into(),
        _ => return None,
    })
}
