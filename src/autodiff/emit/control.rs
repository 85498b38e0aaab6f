//! Control flow. Each piece starts at the end of an unfinished block, and leaves the builder at the end of another.

use super::Emitter;
use crate::base::Symbol;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Op, Position, ValueId};
use crate::types::TypeId;

impl Emitter<'_, '_> {
    pub(crate) fn if_else(
        &mut self,
        condition: ValueId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (done, second, first) = (self.b.new_block(), self.b.new_block(), self.b.new_block());
        self.b.cond_br(condition, first, second);
        self.b.move_to_end(first);
        then(self);
        self.b.br(done, &[]);
        self.b.move_to_end(second);
        otherwise(self);
        self.b.br(done, &[]);
        self.b.move_to_end(done);
    }

    /// Branches to the target at the position `selector`; of two, to the first if it is true.
    pub(crate) fn switch(&mut self, selector: ValueId, targets: &[BlockId]) {
        // Each edge gets a block of its own, as OSSA allows no critical ones.
        let home = self.b.block();
        let edge = |&target| {
            let block = self.b.new_block();
            self.b.move_to_end(block);
            self.b.br(target, &[]);
            block
        };
        let edges: Vec<_> = targets.iter().map(edge).collect();
        self.b.move_to_end(home);
        match edges[..] {
            [if_true, if_false] => self.b.cond_br(selector, if_true, if_false),
            [ref cases @ .., default] => {
                let ty = self.b.type_of(selector);
                let cases: Vec<_> = cases.iter().zip(0..).map(|(&block, at)| (self.b.integer(ty, at), block)).collect();
                self.b.switch_value(selector, &cases, default)
            }
            [] => self.b.unreachable(),
        };
    }

    /// Runs `each` for the indices below `count`.
    pub(crate) fn for_each_index(&mut self, count: ValueId, each: impl FnOnce(&mut Self, ValueId)) {
        let (done, step, header) = (self.b.new_block(), self.b.new_block(), self.b.new_block());
        let (index, zero) = (self.b.owned_arg(header, TypeId::INT64), self.int(0));
        self.b.br(header, &[zero]);
        self.b.move_to_end(header);
        let is_more = self.b.compare(Builtin::CmpSlt, index, count);
        self.b.cond_br(is_more, step, done);
        self.b.move_to_end(step);
        each(self, index);
        let one = self.int(1);
        let next = self.b.arithmetic(Builtin::Add, &[index, one]);
        self.b.br(header, &[next]);
        self.b.move_to_end(done);
    }

    pub(crate) fn trap(&mut self, message: &str) {
        let always = self.b.integer(TypeId::INT1, 1);
        self.b.cond_fail(always, Symbol::new(message));
        self.b.unreachable();
    }

    /// Leaves the function with one `throw`.
    pub(crate) fn merge_throws(&mut self) {
        let throws: Vec<_> = self.b.body.all_insts().filter(|&inst| self.b.body.op(inst) == Op::Throw).collect();
        let [first, _, ..] = throws[..] else { return };
        let merged = self.b.new_block();
        let error = self.b.owned_arg(merged, self.b.type_of(self.b.body.operand(first, 0)));
        for throw in throws {
            self.b.position = Position::Before(throw);
            self.b.br(merged, &[self.b.body.operand(throw, 0)]);
            self.b.body.remove(throw);
        }
        self.b.move_to_end(merged);
        self.b.effect(Op::Throw, &[error], &[]);
    }
}
