//! Edits of control flow.

use smallvec::SmallVec;

use super::Editor;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Body, Builder, Imm, InstId, Op, Position, Use, ValueId};
use crate::types::{Contents, TypeId};

impl Body {
    /// Replaces a `br` by the contents of its target, which nothing else leads to.
    pub(crate) fn merge_successor(&mut self, branch: InstId, successor: BlockId) {
        let block = self.block_of(branch);
        for (index, arg) in self.args(successor).to_vec().into_iter().enumerate() {
            self.replace_all_uses(arg, self.operand(branch, index));
        }
        self.remove(branch);
        while let Some(inst) = self.first_inst(successor) {
            self.move_inst(inst, Position::End(block));
        }
        self.remove_block(successor);
    }
}

impl Editor<'_> {
    /// Leaves every block reachable, with arguments passed only by `br`, and entered either by `br`s alone or by one
    /// edge. Returns whether that took a change.
    pub(in crate::passes) fn normalize(&mut self) -> bool {
        // The dominators, which most passes need anyway, tell whether there is anything to look for.
        let reachable = self.dominators().order().len();
        let mut changed = reachable < self.body.blocks().count() && self.body.remove_unreachable_blocks();
        let terminators: Vec<_> = self.body.blocks().map(|block| self.body.terminator(block)).collect();
        for terminator in terminators {
            let op = self.body.op(terminator);
            let passes_arguments = op == Op::CondBr && self.body.operands(terminator).len() > 1;
            let is_shared = |block| self.body.incoming(block).len() > 1;
            if op != Op::Br && (passes_arguments || self.body.successors(self.body.block_of(terminator)).any(is_shared))
            {
                self.split_edges(terminator);
                changed = true;
            }
        }
        if changed {
            self.forget_control_flow();
        }
        changed
    }

    /// Gives each edge of a terminator that passes arguments, or that is not alone in its target, a block of its own.
    pub(in crate::passes) fn split_edges(&mut self, terminator: InstId) {
        let (block, span) = (self.body.block_of(terminator), self.body.span(terminator));
        let is_conditional = self.body.op(terminator) == Op::CondBr;
        let mut imms = self.body.imms(terminator).to_vec();
        let targets = imms.iter_mut().filter_map(|imm| if let Imm::Block(target) = imm { Some(target) } else { None });
        for (nth, target) in targets.enumerate() {
            let mut args = self.body.operands(terminator)[self.body.branch_operand_range(terminator, nth)].to_vec();
            if args.is_empty() && self.body.incoming(*target).len() == 1 {
                continue;
            }
            let edge = self.body.add_block_after(block);
            if !is_conditional {
                args = self.copy_args(*target, edge).to_vec();
            }
            Builder::at(self.types, self.body, Position::End(edge), span).br(*target, &args);
            *target = edge;
        }
        if is_conditional {
            let condition = self.body.operand(terminator, 0);
            self.body.set_operands(terminator, &[condition]);
            imms.iter_mut().filter(|imm| matches!(imm, Imm::Int(_))).for_each(|count| *count = Imm::Int(0));
        }
        self.body.set_imms(terminator, &imms);
    }

    /// Gives `to` arguments like those of `from`.
    pub(in crate::passes) fn copy_args(&mut self, from: BlockId, to: BlockId) -> SmallVec<[ValueId; 8]> {
        let args = self.body.args(from).to_vec();
        args.into_iter().map(|arg| self.body.add_arg(to, self.body.ty(arg), self.body.arg_ownership(arg))).collect()
    }

    /// Replaces a terminator by a `br`.
    pub(in crate::passes) fn jump(&mut self, terminator: InstId, target: BlockId, args: &[ValueId]) {
        self.before(terminator).br(target, args);
        self.erase(terminator);
    }

    /// The condition of the `cond_br` that alone leads to a block, and whether it holds there.
    pub(in crate::passes) fn entry_condition(&self, block: BlockId) -> Option<(ValueId, bool)> {
        let &[branch] = self.body.incoming(block) else { return None };
        let holds = self.body.successors(self.body.block_of(branch)).next() == Some(block);
        (self.body.op(branch) == Op::CondBr).then(|| (self.condition(branch), holds))
    }

    /// What a `cond_br` or `cond_fail` tests, without any hint of the outcome.
    pub(in crate::passes) fn condition(&self, inst: InstId) -> ValueId {
        let condition = self.body.operand(inst, 0);
        self.binary(condition).filter(|hint| hint.0 == Builtin::Expect).map_or(condition, |hint| hint.1)
    }

    /// Gives a `cond_br` or `cond_fail` a constant condition, unless it has one. A check that cannot fail goes.
    pub(in crate::passes) fn decide(&mut self, inst: InstId, holds: bool) -> bool {
        if self.body.op(inst) == Op::CondFail && !holds {
            self.body.remove(inst);
        } else if self.body.int_constant(self.body.operand(inst, 0)).is_none() {
            let constant = self.before(inst).integer(TypeId::INT1, -i64::from(holds));
            self.body.set_operand(Use { inst, index: 0 }, constant);
        } else {
            return false;
        }
        true
    }

    /// Whether the block's arguments come from `br`s, and so may be added and removed.
    pub(in crate::passes) fn has_phis(&self, block: BlockId) -> bool {
        let incoming = self.body.incoming(block);
        !incoming.is_empty() && incoming.iter().all(|&it| self.body.op(it) == Op::Br)
    }

    /// The places where control is just after an instruction.
    pub(in crate::passes) fn positions_after(&self, inst: InstId) -> SmallVec<[Position; 2]> {
        if self.body.op(inst).is_terminator() {
            self.body.successors(self.body.block_of(inst)).map(|block| self.body.start_of(block)).collect()
        } else {
            smallvec::smallvec![self.body.after(inst)]
        }
    }

    pub(in crate::passes) fn at_each_position_after(&mut self, inst: InstId, mut emit: impl FnMut(&mut Builder<'_>)) {
        let span = self.body.span(inst);
        for position in self.positions_after(inst) {
            emit(&mut Builder::at(self.types, self.body, position, span));
        }
    }

    /// Whether a slot for what is at an address could be allocated at the function's entry.
    pub(in crate::passes) fn can_have_function_slot(&self, address: ValueId) -> bool {
        !self.types.has(self.body.ty(address).ty, Contents::OPENED.and(Contents::UNDECLARED))
    }

    /// Makes a stack slot last for the whole function, where it nests properly with any other.
    pub(in crate::passes) fn hoist_stack_slot(&mut self, allocation: InstId) {
        let slot = self.body.result(allocation);
        self.remove_users(slot, Op::DeallocStack);
        self.body.move_inst(allocation, self.body.start_of(self.body.entry()));
        for exit in self.body.exits().collect::<Vec<_>>() {
            self.before(exit).dealloc_stack(slot);
        }
    }

    /// The copy of an instruction with other operands, put at `position`.
    pub(in crate::passes) fn duplicate(
        &mut self,
        inst: InstId,
        position: Position,
        map: impl FnMut(ValueId) -> ValueId,
    ) -> InstId {
        let body = &mut *self.body;
        let operands: SmallVec<[_; 4]> = body.operands(inst).iter().copied().map(map).collect();
        let imms: SmallVec<[_; 4]> = body.imms(inst).into();
        let results: SmallVec<[_; 2]> = body.results(inst).map(|result| body.ty(result)).collect();
        body.insert(position, body.op(inst), &operands, &imms, &results, body.span(inst))
    }
}
