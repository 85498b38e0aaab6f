//! Terminators, checks, and the order of blocks.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_entity::SecondaryMap;

use super::{Translator, malformed, nothing, unsupported};
use crate::base::OrderedMap;
use crate::codegen::emitter::{Scalars, block_arguments};
use crate::codegen::{Lowered, refuse};
use crate::sil::{BlockId, Body, InstId, Op};

/// The blocks that `starts` reach without passing a `yield`.
pub(super) fn reverse_post_order(body: &Body, starts: &[BlockId]) -> Vec<BlockId> {
    let (mut order, mut is_seen) = (Vec::new(), SecondaryMap::<BlockId, bool>::new());
    let mut stack: Vec<_> = starts.iter().map(|&block| (block, false)).collect();
    while let Some((block, is_finished)) = stack.pop() {
        if is_finished {
            order.push(block);
        } else if !std::mem::replace(&mut is_seen[block], true) {
            stack.push((block, true));
            if body.op(body.terminator(block)) != Op::Yield {
                stack.extend(body.successors(block).map(|successor| (successor, false)));
            }
        }
    }
    order.reverse();
    order
}

impl Translator<'_, '_, '_> {
    pub(super) fn terminator(&mut self, inst: InstId) -> Lowered<()> {
        let successors: Vec<_> = self.body.successors(self.body.block_of(inst)).collect();
        match (self.body.op(inst), &successors[..]) {
            (Op::Unreachable, _) => self.unreachable(inst),
            (Op::Return | Op::Unwind, _) if self.end_coroutine() => {}
            (Op::Return, _) => {
                let results = self.operand(inst, 0)?;
                self.return_results(&results)?;
            }
            (Op::Throw | Op::ThrowAddr, _) => self.throw(inst)?,
            (Op::Yield, _) => self.suspend(inst)?,
            (Op::Br, &[target]) => {
                let arguments = self.concatenate(self.body.operands(inst))?;
                self.jump(target, &arguments)?;
            }
            (Op::CondBr, &[first, second]) => self.cond_br(inst, [first, second])?,
            (Op::SwitchEnum | Op::SwitchEnumAddr, _) => self.switch_enum(inst)?,
            (Op::SwitchValue, _) => self.switch_value(inst, &successors)?,
            (Op::TryApply, &[normal, error]) => self.try_apply(inst, normal, error)?,
            (Op::CheckedCastBr, &[success, failure]) => self.checked_cast_br(inst, success, failure)?,
            (op, _) => return unsupported(op),
        }
        Ok(())
    }

    /// After a call that does not return, nothing more is needed.
    fn unreachable(&mut self, inst: InstId) {
        if self.body.previous_inst(inst).is_some_and(|previous| self.body.op(previous) == Op::Apply) {
            return self.out.unreachable();
        }
        let trap = self.out.trap_block("unreachable code was reached");
        self.out.jump(trap, &[]);
    }

    /// The block for `target`, if it takes these scalars.
    fn destination(&mut self, target: BlockId, arguments: &[Value]) -> Lowered<Block> {
        let block = self.block(target)?;
        let types = |values: &[Value]| values.iter().map(|&value| self.out.type_of(value)).collect::<Vec<_>>();
        if types(self.out.builder.block_params(block)) != types(arguments) {
            return refuse("the arguments of a branch do not have the layouts that its block takes");
        }
        Ok(block)
    }

    /// A block without arguments may ignore what a terminator offers it.
    pub(super) fn jump(&mut self, target: BlockId, arguments: &[Value]) -> Lowered<()> {
        let arguments = if self.body.args(target).is_empty() { &[] } else { arguments };
        let block = self.destination(target, arguments)?;
        self.out.jump(block, arguments);
        Ok(())
    }

    fn cond_br(&mut self, inst: InstId, targets: [BlockId; 2]) -> Lowered<()> {
        let condition = self.scalar(inst, 0)?;
        let mut edge = |nth: usize| {
            let arguments = self.concatenate(&self.body.operands(inst)[self.body.branch_operand_range(inst, nth)])?;
            Ok((self.destination(targets[nth], &arguments)?, block_arguments(&arguments)))
        };
        let (then, otherwise) = (edge(0)?, edge(1)?);
        // Cranelift lays out the second successor first, so that must be the one that stays in the loop.
        if self.heat.loop_depth(targets[0]) > self.heat.loop_depth(targets[1]) {
            let negated = self.out.negate(condition);
            self.out.ins().brif(negated, otherwise.0, &otherwise.1, then.0, &then.1);
        } else {
            self.out.ins().brif(condition, then.0, &then.1, otherwise.0, &otherwise.1);
        }
        Ok(())
    }

    fn switch_enum(&mut self, inst: InstId) -> Lowered<()> {
        let (layout, value) = (self.operand_layout(inst, 0)?, self.operand(inst, 0)?);
        let case = self.case_of_operand(inst)?;
        let mut targets = vec![None; layout.payloads.len()];
        let (mut edges, mut default) = (Vec::new(), None);
        for (label, successor) in self.body.switch_cases(inst) {
            let index = label.map(|label| self.case_index(&layout, Some(label), inst)).transpose()?;
            let has_arguments = !self.body.args(successor).is_empty();
            let block = if has_arguments { self.out.continuation() } else { self.block(successor)? };
            *index.map_or(&mut default, |index| &mut targets[index]) = Some(block);
            edges.extend(has_arguments.then_some((block, index, successor)));
        }
        let targets =
            targets.into_iter().map(|it| it.or(default).unwrap_or_else(|| self.out.trap_block("unexpected enum case")));
        let targets: Vec<_> = targets.collect();
        self.out.branch_on_case(case, &targets);
        for (block, index, successor) in edges {
            self.out.switch_to(block);
            let argument = index.map_or_else(|| value.clone(), |index| self.out.enum_payload(&layout, index, &value));
            self.jump(successor, &argument)?;
        }
        Ok(())
    }

    fn switch_value(&mut self, inst: InstId, successors: &[BlockId]) -> Lowered<()> {
        let (value, case_count) = (self.scalar(inst, 0)?, self.body.operands(inst).len() - 1);
        let default = match successors.get(case_count) {
            Some(&default) => self.destination(default, &[])?,
            None => self.out.trap_block("unexpected value in a switch"),
        };
        let (mut cases, mask) = (OrderedMap::default(), u128::MAX >> (128 - self.out.type_of(value).bits()));
        for (index, &successor) in successors.iter().take(case_count).enumerate() {
            let (case, target) = (self.scalar(inst, index + 1)?, self.destination(successor, &[])?);
            match self.out.constant(case).map(|constant| constant as u128 & mask) {
                Some(constant) => _ = cases.entry(constant).or_insert(target),
                None if self.out.type_of(case) != self.out.type_of(value) => return malformed(Op::SwitchValue),
                None => {
                    let (is_match, next) = (self.out.ins().icmp(IntCC::Equal, value, case), self.out.continuation());
                    self.out.branch(is_match, target, next);
                    self.out.switch_to(next);
                }
            }
        }
        self.out.branch_on_constant(value, cases, default);
        Ok(())
    }

    fn checked_cast_br(&mut self, inst: InstId, success: BlockId, failure: BlockId) -> Lowered<()> {
        let (value, target) = (self.operand(inst, 0)?, self.body.args(success).first());
        let Some(&target) = target else { return malformed(Op::CheckedCastBr) };
        let succeeds = self.cast_succeeds(inst, self.body.ty(target).ty)?;
        let edges = [self.out.continuation(), self.out.continuation()];
        self.out.branch(succeeds, edges[0], edges[1]);
        for (edge, successor) in edges.into_iter().zip([success, failure]) {
            self.out.switch_to(edge);
            self.jump(successor, &value)?;
        }
        Ok(())
    }

    pub(super) fn cond_fail(&mut self, inst: InstId) -> Lowered<Scalars> {
        let condition = self.scalar(inst, 0)?;
        self.out.trap_if(condition, self.body.str_imm(inst).map_or("a runtime check failed", |text| text.as_str()));
        nothing()
    }
}
