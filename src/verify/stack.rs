//! Stack discipline.
//!
//! Invariant: an allocation has the same ones below it on every path, so the top names the whole stack.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::control::is_exit;
use super::{Checker, Flow};
use crate::sil::{BlockId, Flag, InstId, Op};
use crate::types::Coroutine;

type Top = Option<InstId>;

impl Checker<'_> {
    /// Stops at the first defect, after which the stack is anyone's guess.
    pub(super) fn check_stack(&mut self, flow: &Flow) {
        let body = self.body;
        let is_stack_work = |inst| self.allocates_on_stack(inst) || self.deallocates_stack(inst);
        if !body.blocks().any(|block| body.insts(block).any(is_stack_work)) {
            return;
        }
        let mut below = FxHashMap::<InstId, Top>::default();
        let mut at_entry = SecondaryMap::<BlockId, Option<Top>>::new();
        for &block in flow.dominators.order() {
            let mut top = at_entry[block].flatten();
            for inst in body.insts(block) {
                if self.allocates_on_stack(inst) {
                    below.insert(inst, top.replace(inst));
                } else if self.deallocates_stack(inst) {
                    let Some(allocation) = self.deallocated_by(inst) else { continue };
                    if top != Some(allocation) {
                        let is_live = std::iter::successors(top, |inst| below[inst]).any(|live| live == allocation);
                        return self.report_misplaced_deallocation(inst, top.filter(|_| is_live));
                    }
                    top = below[&allocation];
                }
            }
            let terminator = body.terminator(block);
            if let Some(leaked) = top.filter(|_| is_exit(body.op(terminator))) {
                self.report(leaked, "the stack allocation is never deallocated");
                return self.note(terminator, "the function exits here");
            }
            for successor in body.successors(block) {
                let other = *at_entry[successor].get_or_insert(top);
                if other != top && flow.exiting.contains(successor) {
                    let is_extra =
                        |&inst: &InstId| !std::iter::successors(other, |inst| below[inst]).any(|live| live == inst);
                    let Some(extra) = top.filter(is_extra).or(other) else { continue };
                    self.report(extra, "the stack allocation is deallocated on some paths, and not on others");
                    return self.note(terminator, "the paths meet after this");
                }
            }
        }
    }

    fn report_misplaced_deallocation(&mut self, inst: InstId, later: Top) {
        match later {
            Some(later) => {
                self.report(inst, "stack allocations must be deallocated in reverse order");
                self.note(later, "this one is more recent, and still live");
            }
            None => _ = self.report(inst, "the operand is not a live stack allocation"),
        }
    }

    fn builtin_named(&self, inst: InstId, names: &[&str]) -> bool {
        self.body.str_imm(inst).is_some_and(|name| names.contains(&name.as_str()))
    }

    fn allocates_on_stack(&self, inst: InstId) -> bool {
        let body = self.body;
        match body.op(inst) {
            Op::AllocStack | Op::AllocVector | Op::AllocPack | Op::AllocPackMetadata => true,
            Op::AllocRef | Op::AllocRefDynamic => body.has_flag(inst, Flag::Stack),
            Op::PartialApply => body.has_flag(inst, Flag::OnStack) && !body.has_ownership,
            Op::BeginApply => {
                body.callee_type(self.types, inst).is_some_and(|callee| callee.coroutine == Coroutine::YieldOnce2)
            }
            Op::Builtin => self.builtin_named(inst, &["stackAlloc", "unprotectedStackAlloc"]),
            _ => false,
        }
    }

    fn deallocates_stack(&self, inst: InstId) -> bool {
        match self.body.op(inst) {
            Op::DeallocStack | Op::DeallocStackRef | Op::DeallocPack | Op::DeallocPackMetadata => true,
            Op::DeallocRef => self.body.has_flag(inst, Flag::Stack),
            Op::Builtin => self.builtin_named(inst, &["stackDealloc"]),
            _ => false,
        }
    }

    /// The instruction that the operand comes from, or the deallocation itself if there is none. `None` if it needs no check.
    fn deallocated_by(&self, inst: InstId) -> Option<InstId> {
        let body = self.body;
        let mut value = *body.operands(inst).first()?;
        body.defining_block(value)?;
        while let Some(wrapper) =
            body.defining_inst(value).filter(|&it| matches!(body.op(it), Op::MarkDependence | Op::MoveValue))
        {
            value = body.operand(wrapper, 0);
        }
        // Swift 5 deallocated a closure on the stack in OSSA too, where it is now only destroyed.
        let is_closure = body.has_ownership && body.defined_by(value, Op::PartialApply).is_some();
        body.defining_inst(value).or(Some(inst)).filter(|_| !is_closure)
    }
}
