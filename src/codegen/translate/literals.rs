//! The bits of literals.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, I128};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::{Translator, malformed, one};
use crate::codegen::Lowered;
use crate::codegen::emitter::Scalars;
use crate::sil::{Body, Imm, InstId, Op};
use crate::types::{BuiltinType, FloatKind, Types};

/// One entry for each scalar of an `integer_literal` or a `float_literal`.
pub(crate) fn literal_bits(types: &Types, body: &Body, inst: InstId) -> Lowered<Vec<u128>> {
    let ty = types.as_builtin(body.ty(body.result(inst)).ty);
    let bits = body.imms(inst).iter().find_map(|&imm| match imm {
        Imm::Int(value) => Some(integer_bits(ty?, value.into(), value as f64)),
        Imm::BigInt(digits) => {
            let nearest: f64 = digits.as_str().parse().ok()?;
            Some(integer_bits(ty?, digits.as_str().parse().unwrap_or(nearest as i128), nearest))
        }
        Imm::Float(bits) if ty != Some(BuiltinType::Float(FloatKind::F80)) => Some(vec![bits.into()]),
        Imm::Float(bits) => Some(extended_bits(bits.into())),
        Imm::WideFloat(digits) => {
            u128::from_str_radix(digits.as_str().trim_start_matches("0x"), 16).ok().map(extended_bits)
        }
        _ => None,
    });
    bits.map_or_else(|| malformed(body.op(inst)), Ok)
}

fn integer_bits(ty: BuiltinType, value: i128, nearest: f64) -> Vec<u128> {
    match ty {
        BuiltinType::IntLiteral => vec![value as u128, (value >> 64) as u128, nearest.to_bits().into()],
        BuiltinType::Integer(1) => vec![value as u128 & 1],
        _ => vec![value as u128],
    }
}

fn extended_bits(bits: u128) -> Vec<u128> {
    let extended = X87DoubleExtended::from_bits(bits);
    let (double, single): (Double, Single) = (extended.convert(&mut false).value, extended.convert(&mut false).value);
    vec![double.to_bits(), single.to_bits()]
}

impl Translator<'_, '_, '_> {
    pub(super) fn literal(&mut self, inst: InstId) -> Lowered<Scalars> {
        if self.body.op(inst) == Op::StringLiteral {
            return one(self.out.string(self.body.str_imm(inst).unwrap_or_default().as_str()));
        }
        let (layout, bits) = (self.out.layout(self.result_type(inst))?, literal_bits(self.types, self.body, inst)?);
        Ok(layout.scalar_types().zip(bits).map(|(ty, bits)| self.constant(ty, bits)).collect())
    }

    fn constant(&mut self, ty: Type, bits: u128) -> Value {
        match ty {
            F32 => self.out.ins().f32const(Ieee32::with_bits(bits as u32)),
            F64 => self.out.ins().f64const(Ieee64::with_bits(bits as u64)),
            I128 => {
                let (low, high) = (self.out.word(bits as i64), self.out.word((bits >> 64) as i64));
                self.out.ins().iconcat(low, high)
            }
            _ if ty.is_vector() => {
                let lane = self.constant(ty.lane_type(), bits);
                self.out.ins().splat(ty, lane)
            }
            _ => self.out.integer(ty, bits as i64),
        }
    }
}
