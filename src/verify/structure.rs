//! Blocks, dominance, and the instructions that each stage allows.

use super::Checker;
use crate::analysis::Dominators;
use crate::sil::{Def, Imm, InstId, Op, Stage};

impl Checker<'_> {
    /// What the other checks take for granted.
    pub(super) fn check_blocks(&mut self) {
        let body = self.body;
        if body.blocks().next().is_none() {
            self.findings.report(self.module[self.id].span, "a function body must have a block");
        }
        for block in body.blocks() {
            let terminator = body.insts(block).find(|&inst| body.op(inst).is_terminator());
            match (terminator.map(|terminator| body.next_inst(terminator)), body.last_inst(block)) {
                (Some(None), _) => {}
                (Some(Some(next)), _) => _ = self.report(next, "an instruction follows the terminator of its block"),
                (None, Some(last)) => _ = self.report(last, "the block ends without a terminator"),
                (None, None) => _ = self.report_block(block, "the block is empty; it needs a terminator"),
            }
            body.insts(block).for_each(|inst| self.check_references(inst));
        }
    }

    fn check_references(&mut self, inst: InstId) {
        let body = self.body;
        for imm in body.imms(inst) {
            let complaint = match *imm {
                Imm::Block(block) if !body.is_block_live(block) => "the destination is not a block of the function",
                Imm::Block(block) if block == body.entry() => "the entry block cannot be a destination",
                Imm::Function(function) if self.module.is_removed(function) => "the function is not in the module",
                _ => continue,
            };
            self.report(inst, complaint);
        }
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            let is_defined = match body.def(operand) {
                Def::Result(definition) => body.is_live(definition),
                Def::Argument(block) => body.is_block_live(block),
                Def::Undef => true,
            };
            if !is_defined {
                self.report(inst, format!("operand {index} of '{}' is no longer defined", body.op(inst).name()));
            }
        }
    }

    /// In a block that is never reached, only the order of its own instructions matters.
    pub(super) fn check_dominance(&mut self, dominators: &Dominators) {
        let body = self.body;
        let mut is_defined = body.value_table::<bool>();
        let unreached = body.blocks().filter(|&block| !dominators.is_reachable(block));
        for block in dominators.order().iter().copied().chain(unreached) {
            body.args(block).iter().for_each(|&argument| is_defined[argument] = true);
            for inst in body.insts(block) {
                let is_available = |value| match body.defining_block(value) {
                    Some(home) if home == block => is_defined[value],
                    Some(home) => dominators.dominates(home, block) || !dominators.is_reachable(block),
                    None => true,
                };
                if let Some(index) = body.operands(inst).iter().position(|&operand| !is_available(operand)) {
                    self.report(inst, format!("the definition of operand {index} does not dominate this use"));
                    if let Some(definition) = body.defining_inst(body.operand(inst, index)) {
                        self.note(definition, "it is defined here");
                    }
                }
                body.results(inst).for_each(|result| is_defined[result] = true);
            }
        }
    }

    pub(super) fn check_stage(&mut self, inst: InstId) {
        if self.module.stage != Stage::Raw && self.body.is_raw_only(inst) {
            let message = match self.body.op(inst) {
                Op::BeginAccess => "an access can have '[unknown]' enforcement only in raw SIL".to_owned(),
                op => format!("'{}' is allowed only in raw SIL", op.name()),
            };
            self.report(inst, message);
        }
    }
}
