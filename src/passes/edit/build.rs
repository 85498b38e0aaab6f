//! Sequences of instructions that several passes emit.

use crate::sil::builtin::Builtin;
use crate::sil::{Builder, InstId, Op, ValueId};
use crate::types::{BuiltinType, SilType, SubsId, TypeId};

impl Builder<'_> {
    pub(in crate::passes) fn not(&mut self, condition: ValueId) -> ValueId {
        let ones = self.integer(TypeId::INT1, -1);
        self.arithmetic(Builtin::Xor, &[condition, ones])
    }

    /// `value` plus a constant, wrapping.
    pub(in crate::passes) fn add_constant(&mut self, value: ValueId, constant: i64) -> ValueId {
        if constant == 0 {
            return value;
        }
        let constant = self.integer(self.type_of(value), constant);
        self.arithmetic(Builtin::Add, &[value, constant])
    }

    pub(in crate::passes) fn select(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
        let ty = self.type_of(if_true);
        let name = Builtin::Select.name(self.types.as_builtin(ty).as_slice());
        self.builtin(name, SubsId::EMPTY, &[condition, if_true, if_false], ty)
    }

    /// A signed sum, difference or product, and whether it overflowed.
    pub(in crate::passes) fn checked_arithmetic(
        &mut self,
        wrapping: Builtin,
        [left, right]: [ValueId; 2],
    ) -> (ValueId, ValueId) {
        let builtin = match wrapping {
            Builtin::Add => Builtin::SAddOverflow,
            Builtin::Sub => Builtin::SSubOverflow,
            _ => Builtin::SMulOverflow,
        };
        let (ty, reports) = (self.type_of(left), self.integer(TypeId::INT1, -1));
        let name = builtin.name(self.types.as_builtin(ty).as_slice());
        let pair = self.builtin(name, SubsId::EMPTY, &[left, right, reports], self.types.tuple([ty, TypeId::INT1]));
        (self.element(pair, 0), self.element(pair, 1))
    }

    /// The condition that two references are to one object.
    pub(in crate::passes) fn same_object(&mut self, one: ValueId, other: ValueId) -> ValueId {
        let [one, other] = [one, other].map(|reference| {
            let bits = self.convert(Op::UncheckedTrivialBitCast, reference, SilType::object(TypeId::RAW_POINTER));
            self.builtin(Builtin::PtrToInt.name(&[BuiltinType::Word]), SubsId::EMPTY, &[bits], TypeId::WORD)
        });
        self.compare(Builtin::CmpEq, one, other)
    }

    /// Ends a thunk: calls a function, and returns or throws as it does. Before either, `finish` cleans up. It is
    /// given the result, or `None` for an error, and gives what to return. Gives the call.
    pub(in crate::passes) fn forward_call(
        &mut self,
        callee: ValueId,
        args: &[ValueId],
        mut finish: impl FnMut(&mut Self, Option<ValueId>) -> Option<ValueId>,
    ) -> Option<InstId> {
        let ty = self.types.as_sil_function(self.type_of(callee))?;
        let (call, result) = if let Some(error) = ty.error {
            let failure = self.new_block();
            let success = self.new_block();
            let call = self.try_apply(callee, SubsId::EMPTY, args, [success, failure]);
            let thrown = (!error.is_indirect()).then(|| self.owned_arg(failure, error.ty));
            self.move_to_end(failure);
            finish(self, None);
            self.effect(if thrown.is_some() { Op::Throw } else { Op::ThrowAddr }, thrown.as_slice(), &[]);
            self.move_to_end(success);
            (call, self.owned_arg(success, ty.return_type(self.types)))
        } else {
            let result = self.apply(callee, SubsId::EMPTY, args);
            (self.body.defining_inst(result)?, result)
        };
        let result = finish(self, Some(result))?;
        self.return_(&[result]);
        Some(call)
    }
}
