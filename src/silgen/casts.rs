//! `is`, `as?` and `as!`. Every cast goes through memory, at the most general abstraction of both types.

use super::cleanups::Exit;
use super::emitter::Emitter;
use super::values::Value;
use crate::sema::tree::{CastKind, Expr};
use crate::sil::{Flag, Imm, Op, ValueId};
use crate::types::TypeId;

impl<'t> Emitter<'_, 't> {
    pub(super) fn cast(
        &mut self,
        kind: CastKind,
        operand: &'t Expr,
        target: TypeId,
        ty: TypeId,
        into: Option<ValueId>,
    ) -> Value {
        if kind == CastKind::Forced {
            return self.scoped(ty, into, |this, _| {
                let value = this.expr(operand);
                this.checked_cast(value, operand.ty, target, None)
            });
        }
        let (join, failure) = (self.begin_join(ty, into), self.exit());
        self.join_with(join, |this, into| {
            let value = this.expr(operand);
            let value = this.checked_cast(value, operand.ty, target, Some(failure));
            if kind == CastKind::Test { this.boolean(true) } else { this.some(value, into) }
        });
        self.resume(failure.block);
        self.join_with(
            join,
            |this, into| if kind == CastKind::Test { this.boolean(false) } else { this.none(ty, into) },
        );
        self.end_join(join)
    }

    /// Casts between formal types. A failure leaves, or traps if there is no exit.
    pub(super) fn checked_cast(&mut self, value: Value, from: TypeId, to: TypeId, failure: Option<Exit>) -> Value {
        let (from, to) = (self.formal(from), self.formal(to));
        let result = self.temporary(self.types.lower_opaque(to));
        let source = self.coerce(value, self.types.lower_opaque(from));
        let source = self.in_own_memory(source);
        let (operands, types) = ([self.forward(source), result], [Imm::Formal(from), Imm::Formal(to)]);
        if let Some(failure) = failure {
            let (success, mismatch) = (self.new_block(), self.new_block());
            let imms = [Imm::Flag(Flag::TakeAlways), types[0], types[1], Imm::Block(success), Imm::Block(mismatch)];
            self.b.effect(Op::CheckedCastAddrBr, &operands, &imms);
            self.enter(mismatch);
            self.jump(failure, &[]);
            self.resume(success);
        } else {
            self.b.effect(Op::UnconditionalCheckedCastAddr, &operands, &types);
        }
        let result = self.own(result);
        let result = self.loaded(result);
        self.coerce(result, self.lower(to))
    }
}
