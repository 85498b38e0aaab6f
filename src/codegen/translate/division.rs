//! Divides 64-bit integers by a constant with a multiplication, after Granlund and Montgomery.
//!
//! For a divisor `d` of `l` bits, the multiplier is `2^(n + l) / d + 1`, where `n` is the width of the dividend's
//! magnitude. It has one bit too many for a word, which adding the dividend makes up for.

use cranelift_codegen::ir::{InstBuilder, Value};

use crate::codegen::emitter::Emitter;
use crate::sil::builtin::Builtin;

impl Emitter<'_, '_> {
    /// `None` unless the divisor is a constant above 1.
    pub(super) fn divide_by_constant(&mut self, builtin: Builtin, dividend: Value, divisor: Value) -> Option<Value> {
        let constant = self.constant(divisor).filter(|&constant| constant > 1)? as u64;
        let bits = i64::from(constant.next_power_of_two().trailing_zeros());
        let quotient = match builtin {
            Builtin::UDiv | Builtin::URem if constant.is_power_of_two() => self.ins().ushr_imm_u(dividend, bits),
            Builtin::UDiv | Builtin::URem => {
                let multiplier = self.word(((1_u128 << (64 + bits)) / u128::from(constant) + 1) as i64);
                let high = self.ins().umulhi(dividend, multiplier);
                let excess = self.ins().isub(dividend, high);
                let half = self.ins().ushr_imm_u(excess, 1);
                let sum = self.ins().iadd(high, half);
                self.ins().ushr_imm_u(sum, bits - 1)
            }
            _ if constant.is_power_of_two() => {
                let sign = self.ins().sshr_imm_u(dividend, 63);
                let bias = self.ins().ushr_imm_u(sign, 64 - bits);
                let biased = self.ins().iadd(dividend, bias);
                self.ins().sshr_imm_u(biased, bits)
            }
            _ => {
                let multiplier = self.word(((1_u128 << (63 + bits)) / u128::from(constant) + 1) as i64);
                let high = self.ins().smulhi(dividend, multiplier);
                let sum = self.ins().iadd(high, dividend);
                let (floor, sign) = (self.ins().sshr_imm_u(sum, bits - 1), self.ins().sshr_imm_u(dividend, 63));
                self.ins().isub(floor, sign)
            }
        };
        if matches!(builtin, Builtin::SDiv | Builtin::UDiv) {
            return Some(quotient);
        }
        let multiple = self.ins().imul(quotient, divisor);
        Some(self.ins().isub(dividend, multiple))
    }
}
