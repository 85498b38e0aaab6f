//! Literals, builtins and checks.

use smallvec::SmallVec;

use super::{Builder, subs_imm};
use crate::base::Symbol;
use crate::sil::builtin::Builtin;
use crate::sil::{Flag, Imm, Op, ValueId};
use crate::types::{BuiltinType, FloatKind, SilType, SubsId, TypeId};

impl Builder<'_> {
    /// A literal of a builtin integer type, wrapped to its width.
    pub(crate) fn integer(&mut self, ty: TypeId, value: i64) -> ValueId {
        let spare_bits = match self.types.as_builtin(ty) {
            Some(BuiltinType::Integer(bits)) => 64_u16.saturating_sub(bits),
            _ => 0,
        };
        self.value(Op::IntegerLiteral, &[], &[Imm::Int(value << spare_bits >> spare_bits)], SilType::object(ty))
    }

    /// A literal of `Builtin.FPIEEE32` or `Builtin.FPIEEE64`.
    pub(crate) fn float(&mut self, ty: TypeId, value: f64) -> ValueId {
        let is_single = self.types.as_builtin(ty) == Some(BuiltinType::Float(FloatKind::F32));
        let bits = if is_single { u64::from((value as f32).to_bits()) } else { value.to_bits() };
        self.value(Op::FloatLiteral, &[], &[Imm::Float(bits)], SilType::object(ty))
    }

    /// A pointer to UTF-8 text with a NUL after it.
    pub(crate) fn string(&mut self, text: Symbol) -> ValueId {
        let imms = [Imm::Flag(Flag::Utf8), Imm::Str(text)];
        self.value(Op::StringLiteral, &[], &imms, SilType::object(TypeId::RAW_POINTER))
    }

    pub(crate) fn builtin(&mut self, name: Symbol, subs: SubsId, operands: &[ValueId], result: TypeId) -> ValueId {
        let imms: SmallVec<[Imm; 2]> = [Imm::Str(name)].into_iter().chain(subs_imm(subs)).collect();
        self.value(Op::Builtin, operands, &imms, SilType::object(result))
    }

    /// An operation whose result has the type of its first operand.
    pub(crate) fn arithmetic(&mut self, op: Builtin, operands: &[ValueId]) -> ValueId {
        let ty = self.type_of(operands[0]);
        self.builtin(op.name(self.types.as_builtin(ty).as_slice()), SubsId::EMPTY, operands, ty)
    }

    pub(crate) fn compare(&mut self, op: Builtin, left: ValueId, right: ValueId) -> ValueId {
        let name = op.name(self.types.as_builtin(self.type_of(left)).as_slice());
        self.builtin(name, SubsId::EMPTY, &[left, right], TypeId::INT1)
    }

    /// A conversion between builtin types, such as `sext` or `fptrunc`.
    pub(crate) fn cast(&mut self, op: Builtin, value: ValueId, to: TypeId) -> ValueId {
        let types: Vec<_> = [self.type_of(value), to].into_iter().filter_map(|ty| self.types.as_builtin(ty)).collect();
        self.builtin(op.name(&types), SubsId::EMPTY, &[value], to)
    }

    pub(crate) fn cond_fail(&mut self, condition: ValueId, message: Symbol) {
        self.effect(Op::CondFail, &[condition], &[Imm::Str(message)]);
    }
}
