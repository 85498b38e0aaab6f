//! The shape of the control flow: its edges, its exits, and the paths through a coroutine.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Checker, Flow};
use crate::sil::{BlockId, InstId, Op};
use crate::types::Coroutine;

/// Where a coroutine that yields once stands.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Phase {
    #[default]
    Starting,
    Resumed,
    Unwinding,
}

impl Checker<'_> {
    pub(super) fn check_control(&mut self, flow: &Flow) {
        if self.is_strict() {
            self.check_exits();
            self.body.blocks().for_each(|block| self.check_edges(block));
        }
        if self.ty.coroutine == Coroutine::YieldOnce {
            self.check_yields(flow);
        }
    }

    /// A function has at most one exit of each kind.
    fn check_exits(&mut self) {
        let (body, mut exits) = (self.body, smallvec::SmallVec::<[InstId; 4]>::new());
        for exit in body.blocks().map(|block| body.terminator(block)).filter(|&inst| is_exit(body.op(inst))) {
            match exits.iter().find(|&&earlier| body.op(earlier) == body.op(exit)) {
                Some(&earlier) => {
                    self.report(exit, format!("a function can have only one '{}'", body.op(exit).name()));
                    self.note(earlier, "the first is here");
                }
                None => exits.push(exit),
            }
        }
    }

    fn check_edges(&mut self, block: BlockId) {
        let (body, terminator) = (self.body, self.body.terminator(block));
        let mut successors = body.successors(block);
        let (Some(first), Some(second)) = (successors.next(), successors.next()) else { return };
        if body.op(terminator) == Op::CondBr && first == second {
            self.report(terminator, "the destinations of 'cond_br' must differ");
        } else if body.has_ownership && body.successors(block).any(|successor| body.incoming(successor).len() > 1) {
            let rule = "a destination of a terminator that has several can have no other predecessor";
            self.report(terminator, format!("a critical edge is not allowed in an [ossa] function: {rule}"));
        }
    }

    fn check_yields(&mut self, flow: &Flow) {
        let (body, mut phases) = (self.body, SecondaryMap::<BlockId, Phase>::new());
        for &block in flow.dominators.order() {
            let (terminator, phase) = (body.terminator(block), phases[block]);
            let complaint = match (body.op(terminator), phase) {
                (Op::Yield, Phase::Starting) => {
                    let after = body.successors(block).zip([Phase::Resumed, Phase::Unwinding]);
                    after.for_each(|(successor, phase)| phases[successor] = phase);
                    continue;
                }
                (Op::Yield, _) => "the coroutine has yielded already",
                (Op::Return, Phase::Starting) => "the coroutine returns before it yields",
                (Op::Return | Op::Throw | Op::ThrowAddr, Phase::Unwinding) => "this path must end in 'unwind'",
                (Op::Unwind, Phase::Starting | Phase::Resumed) => "'unwind' must follow the unwind edge of a 'yield'",
                _ => {
                    body.successors(block).for_each(|successor| phases[successor] = phase);
                    continue;
                }
            };
            self.report(terminator, complaint);
            return;
        }
    }

    pub(super) fn exiting_blocks(&self) -> EntitySet<BlockId> {
        let body = self.body;
        let mut exiting = EntitySet::new();
        let mut pending: Vec<_> = body.blocks().filter(|&block| is_exit(body.op(body.terminator(block)))).collect();
        while let Some(block) = pending.pop() {
            if exiting.insert(block) {
                pending.extend(body.predecessors(block));
            }
        }
        exiting
    }
}

/// Whether the instruction gives control back to the caller for good.
pub(super) fn is_exit(op: Op) -> bool {
    matches!(op, Op::Return | Op::Throw | Op::ThrowAddr | Op::Unwind)
}
