//! The builtins on numbers and vectors. Each function gives `None` for operands that its builtin does not take.
//!
//! Invariant: a `Builtin.Int1` is a byte that holds 0 or 1.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64, I128};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Type, Value};
use smallvec::smallvec;

use super::Translator;
use crate::codegen::emitter::{Emitter, Scalars};
use crate::codegen::values::Layout;
use crate::sil::builtin::Builtin::{self, *};
use crate::sil::{InstId, Op};
use crate::types::TypeId;

impl Translator<'_, '_, '_> {
    pub(super) fn arithmetic(
        &mut self,
        inst: InstId,
        builtin: Builtin,
        operands: &[Value],
        result: &Layout,
    ) -> Option<Scalars> {
        let ty = result.scalars.first()?.ty;
        let value = match (builtin, operands) {
            (
                SAddOverflow | SSubOverflow | SMulOverflow | UAddOverflow | USubOverflow | UMulOverflow,
                &[left, right, _],
            ) => {
                let is_checked = self.is_flag_used(inst);
                return self.out.overflowing(builtin, left, right, is_checked);
            }
            (SToSCheckedTrunc | SToUCheckedTrunc | UToSCheckedTrunc | UToUCheckedTrunc, _) => {
                return self.out.checked_truncation(builtin, operands, ty);
            }
            (Xor, &[bit, one]) if result.ty == TypeId::INT1 && self.out.constant(one) == Some(1) => {
                self.out.negate(bit)
            }
            (FAdd | FMul | Fma | FMulAdd, [_, _, ..]) => {
                let operands = self.out.constant_last(operands);
                self.out.operate(builtin, &operands)?
            }
            (SDiv | UDiv | SRem | URem, &[dividend, divisor]) if ty == I64 => self
                .out
                .divide_by_constant(builtin, dividend, divisor)
                .or_else(|| self.out.operate(builtin, operands))?,
            (Expect | AssumeNonNegative, &[value, ..]) => value,
            (Select, &[condition, left, right]) => self.out.ins().select(condition, left, right),
            (InsertElement, &[vector, value, lane]) => self.out.insert_lane(vector, value, lane)?,
            (ExtractElement, &[vector, lane]) => {
                let lane = self.out.lane_index(vector, lane)?;
                self.out.ins().extractlane(vector, lane)
            }
            (SExt | SExtOrBitCast, &[bit]) if self.operand_type(inst, 0) == TypeId::INT1 => {
                let extended = self.out.resize(bit, ty, false);
                self.out.ins().ineg(extended)
            }
            _ => self.out.convert(builtin, operands, ty).or_else(|| self.out.operate(builtin, operands))?,
        };
        let may_set_high_bits = matches!(builtin, Trunc | TruncOrBitCast | Add | Sub);
        Some(smallvec![if may_set_high_bits && result.ty == TypeId::INT1 {
            self.out.ins().band_imm_u(value, 1)
        } else {
            value
        }])
    }

    fn is_flag_used(&self, inst: InstId) -> bool {
        let body = self.body;
        body.users(body.result(inst)).any(|user| {
            body.op(user) != Op::TupleExtract || (body.int_imm(user) != Some(0) && body.is_used(body.result(user)))
        })
    }
}

impl Emitter<'_, '_> {
    fn operate(&mut self, builtin: Builtin, operands: &[Value]) -> Option<Value> {
        let ty = self.type_of(*operands.first()?);
        let is_uniform = operands.iter().all(|&operand| self.type_of(operand) == ty);
        match ty.lane_type().is_float() {
            true if is_uniform => self.float_operation(builtin, operands, ty),
            false if is_uniform || matches!(builtin, Ctlz | Cttz) => self.integer_operation(builtin, operands, ty),
            _ => None,
        }
    }

    fn integer_operation(&mut self, builtin: Builtin, operands: &[Value], ty: Type) -> Option<Value> {
        let ins = self.ins();
        Some(match (builtin, operands) {
            (Ctlz, &[value, ..]) => ins.clz(value),
            (Cttz, &[value, ..]) => ins.ctz(value),
            (Ctpop, &[value]) => ins.popcnt(value),
            (Bswap, &[value]) if ty == I8 => value,
            (Bswap, &[value]) => ins.bswap(value),
            (SDiv | UDiv | SRem | URem | UMulHigh | SMulHigh, _) if ty == I128 || ty.is_vector() => return None,
            (_, &[left, right]) => match builtin {
                Add => ins.iadd(left, right),
                Sub => ins.isub(left, right),
                Mul => ins.imul(left, right),
                And => ins.band(left, right),
                Or => ins.bor(left, right),
                Xor => ins.bxor(left, right),
                Shl => ins.ishl(left, right),
                AShr => ins.sshr(left, right),
                LShr => ins.ushr(left, right),
                SDiv => ins.sdiv(left, right),
                UDiv => ins.udiv(left, right),
                SRem => ins.srem(left, right),
                URem => ins.urem(left, right),
                UMulHigh => ins.umulhi(left, right),
                SMulHigh => ins.smulhi(left, right),
                _ => ins.icmp(integer_condition(builtin)?, left, right),
            },
            _ => return None,
        })
    }

    /// A negated comparison becomes the opposite one, which a branch can use without making its result.
    pub(super) fn negate(&mut self, bit: Value) -> Value {
        match self.definition(bit) {
            Some(InstructionData::IntCompare { cond, args, .. }) => {
                self.ins().icmp(cond.complement(), args[0], args[1])
            }
            Some(InstructionData::FloatCompare { cond, args, .. }) => {
                self.ins().fcmp(cond.complement(), args[0], args[1])
            }
            _ => self.is_zero(bit),
        }
    }

    /// Only a second operand can be read straight from the pool of constants.
    fn constant_last(&self, operands: &[Value]) -> Scalars {
        let mut operands = Scalars::from(operands);
        if matches!(
            self.definition(operands[0]),
            Some(InstructionData::UnaryIeee32 { .. } | InstructionData::UnaryIeee64 { .. })
        ) {
            operands.swap(0, 1);
        }
        operands
    }

    fn float_operation(&mut self, builtin: Builtin, operands: &[Value], ty: Type) -> Option<Value> {
        let has_fma = self.unit.target.isa.has_native_fma();
        let ins = self.ins();
        Some(match (builtin, operands) {
            (FNeg, &[value]) => ins.fneg(value),
            (FAbs, &[value]) => ins.fabs(value),
            (Sqrt, &[value]) => ins.sqrt(value),
            (Floor, &[value]) => ins.floor(value),
            (Ceil, &[value]) => ins.ceil(value),
            (FTrunc, &[value]) => ins.trunc(value),
            (Rint, &[value]) => ins.nearest(value),
            (Round, [_]) => self.call_libm("round", operands, ty)?,
            (FRem, [_, _]) => self.call_libm("fmod", operands, ty)?,
            (FMulAdd, &[left, right, addend]) if !has_fma => {
                let product = ins.fmul(left, right);
                self.ins().fadd(product, addend)
            }
            (Fma | FMulAdd, &[left, right, addend]) => ins.fma(left, right, addend),
            (FAdd, &[left, right]) => ins.fadd(left, right),
            (FSub, &[left, right]) => ins.fsub(left, right),
            (FMul, &[left, right]) => ins.fmul(left, right),
            (FDiv, &[left, right]) => ins.fdiv(left, right),
            (CopySign, &[left, right]) => ins.fcopysign(left, right),
            (_, &[left, right]) => ins.fcmp(float_condition(builtin)?, left, right),
            _ => return None,
        })
    }

    fn call_libm(&mut self, name: &str, operands: &[Value], ty: Type) -> Option<Value> {
        let suffix = [(F64, ""), (F32, "f")].into_iter().find(|&(other, _)| other == ty)?.1;
        Some(self.call_libc(&format!("{name}{suffix}"), operands, Some(ty))[0])
    }

    fn convert(&mut self, builtin: Builtin, operands: &[Value], to: Type) -> Option<Value> {
        let from = self.type_of(*operands.first()?);
        let are_integers = from.is_int() && to.is_int();
        Some(match (builtin, operands) {
            (Trunc | TruncOrBitCast | ZExt | ZExtOrBitCast | PtrToInt | IntToPtr, &[value]) if are_integers => {
                self.resize(value, to, false)
            }
            (SExt | SExtOrBitCast, &[value]) if are_integers => self.resize(value, to, true),
            (Bitcast, &[value]) if from.bits() == to.bits() => self.bitcast(value, to),
            (SIToFP | UIToFP, &[value]) if from.is_int() && from != I128 && to.is_float() => {
                let wide = self.resize(value, I64, builtin == SIToFP);
                let is_signed = builtin == SIToFP || from != I64;
                if is_signed { self.ins().fcvt_from_sint(to, wide) } else { self.ins().fcvt_from_uint(to, wide) }
            }
            (FPToSI | FPToUI, &[value]) if from.is_float() && to.is_int() && to != I128 => {
                let (ins, wide) = (self.ins(), if to == I64 { I64 } else { I32 });
                let value = if builtin == FPToSI {
                    ins.fcvt_to_sint_sat(wide, value)
                } else {
                    ins.fcvt_to_uint_sat(wide, value)
                };
                self.resize(value, to, false)
            }
            (FPExt, &[value]) if (from, to) == (F32, F64) => self.ins().fpromote(to, value),
            (FPTrunc, &[value]) if (from, to) == (F64, F32) => self.ins().fdemote(to, value),
            (FPTrunc, &[double, single]) => {
                if to == F32 {
                    single
                } else {
                    double
                }
            }
            (IntLiteralToFP, &[_, _, nearest]) => {
                if to == F32 {
                    self.ins().fdemote(to, nearest)
                } else {
                    nearest
                }
            }
            _ => return None,
        })
    }

    fn overflowing(&mut self, builtin: Builtin, left: Value, right: Value, is_checked: bool) -> Option<Scalars> {
        let ty = self.type_of(left);
        if !ty.is_int() || self.type_of(right) != ty || (ty == I128 && matches!(builtin, SMulOverflow | UMulOverflow)) {
            return None;
        }
        let plain = match builtin {
            SAddOverflow | UAddOverflow => Add,
            SSubOverflow | USubOverflow => Sub,
            _ => Mul,
        };
        if !is_checked {
            return Some(smallvec![self.integer_operation(plain, &[left, right], ty)?, self.zero(I8)]);
        }
        // With a constant step the result is only compared, which Cranelift fuses with the branch.
        if let Some(step) = self.constant(right).filter(|_| ty == I64 && matches!(builtin, SAddOverflow | SSubOverflow))
        {
            let result = self.integer_operation(plain, &[left, right], ty)?;
            let wrapped = if (step >= 0) == (plain == Add) { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
            return Some(smallvec![result, self.ins().icmp(wrapped, result, left)]);
        }
        let (result, overflowed) = match builtin {
            SAddOverflow => self.ins().sadd_overflow(left, right),
            UAddOverflow => self.ins().uadd_overflow(left, right),
            SSubOverflow => self.ins().ssub_overflow(left, right),
            USubOverflow => self.ins().usub_overflow(left, right),
            SMulOverflow => self.ins().smul_overflow(left, right),
            _ => self.ins().umul_overflow(left, right),
        };
        Some(smallvec![result, overflowed])
    }

    /// The truncated value, and whether it differs from the original.
    fn checked_truncation(&mut self, builtin: Builtin, operands: &[Value], to: Type) -> Option<Scalars> {
        let wide = match *operands {
            [low, high, _] => self.ins().iconcat(low, high),
            [value] => self.resize(value, I128, matches!(builtin, SToSCheckedTrunc | SToUCheckedTrunc)),
            _ => return None,
        };
        let narrow = self.resize(wide, to, false);
        let restored = self.resize(narrow, I128, matches!(builtin, SToSCheckedTrunc | UToSCheckedTrunc));
        Some(smallvec![narrow, self.ins().icmp(IntCC::NotEqual, wide, restored)])
    }

    fn lane_index(&self, vector: Value, lane: Value) -> Option<u8> {
        let ty = self.type_of(vector);
        u8::try_from(self.constant(lane)?).ok().filter(|&lane| ty.is_vector() && u32::from(lane) < ty.lane_count())
    }

    /// A vector with the same value in each lane becomes a `splat`.
    fn insert_lane(&mut self, vector: Value, value: Value, lane: Value) -> Option<Value> {
        let (ty, lane) = (self.type_of(vector), self.lane_index(vector, lane)?);
        let (mut filled, mut inner) = (1_u32 << lane, vector);
        while let Some(InstructionData::TernaryImm8 { opcode: Opcode::Insertlane, args, imm }) = self.definition(inner)
            && args[1] == value
        {
            (filled, inner) = (filled | 1 << imm, args[0]);
        }
        let is_full = filled.count_ones() == ty.lane_count();
        Some(if is_full { self.ins().splat(ty, value) } else { self.ins().insertlane(vector, value, lane) })
    }
}

fn integer_condition(builtin: Builtin) -> Option<IntCC> {
    Some(match builtin {
        CmpEq | IsSameMetatype => IntCC::Equal,
        CmpNe => IntCC::NotEqual,
        CmpSlt => IntCC::SignedLessThan,
        CmpSle => IntCC::SignedLessThanOrEqual,
        CmpSgt => IntCC::SignedGreaterThan,
        CmpSge => IntCC::SignedGreaterThanOrEqual,
        CmpUlt => IntCC::UnsignedLessThan,
        CmpUle => IntCC::UnsignedLessThanOrEqual,
        CmpUgt => IntCC::UnsignedGreaterThan,
        CmpUge => IntCC::UnsignedGreaterThanOrEqual,
        _ => return None,
    })
}

fn float_condition(builtin: Builtin) -> Option<FloatCC> {
    Some(match builtin {
        FCmpOeq => FloatCC::Equal,
        FCmpOne => FloatCC::OrderedNotEqual,
        FCmpOlt => FloatCC::LessThan,
        FCmpOle => FloatCC::LessThanOrEqual,
        FCmpOgt => FloatCC::GreaterThan,
        FCmpOge => FloatCC::GreaterThanOrEqual,
        FCmpOrd => FloatCC::Ordered,
        FCmpUeq => FloatCC::UnorderedOrEqual,
        FCmpUne => FloatCC::NotEqual,
        FCmpUlt => FloatCC::UnorderedOrLessThan,
        FCmpUle => FloatCC::UnorderedOrLessThanOrEqual,
        FCmpUgt => FloatCC::UnorderedOrGreaterThan,
        FCmpUge => FloatCC::UnorderedOrGreaterThanOrEqual,
        FCmpUno => FloatCC::Unordered,
        _ => return None,
    })
}
