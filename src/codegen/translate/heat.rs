//! Guesses how often each block runs, to lay out code and to choose how to call from it.

use cranelift_entity::SecondaryMap;

use crate::analysis::{Dominators, LoopId, Loops};
use crate::sil::{BlockId, Body, InstId, Module, Op};

#[derive(Clone, Copy, Default)]
struct BlockHeat {
    is_cold: bool,
    is_in_leaf_loop: bool,
    loop_depth: usize,
}

#[derive(Default)]
pub(super) struct Heat(SecondaryMap<BlockId, BlockHeat>);

impl Heat {
    /// `order` is a reverse post-order. Loops matter only to optimized code.
    pub(super) fn new(module: &Module, body: &Body, order: &[BlockId], finds_loops: bool) -> Self {
        let mut heat = Self::default();
        heat.find_cold_blocks(module, body, order);
        if finds_loops && order.len() > 1 {
            heat.find_loops(body, order);
        }
        heat
    }

    /// Whether the block leads only to a failure, or is reached only by an unlikely edge.
    pub(super) fn is_cold(&self, block: BlockId) -> bool {
        self.0[block].is_cold
    }

    /// Whether the block is in a loop that has no other inside it, and makes calls only from cold blocks.
    pub(super) fn is_in_leaf_loop(&self, block: BlockId) -> bool {
        self.0[block].is_in_leaf_loop
    }

    pub(super) fn loop_depth(&self, block: BlockId) -> usize {
        self.0[block].loop_depth
    }

    fn find_cold_blocks(&mut self, module: &Module, body: &Body, order: &[BlockId]) {
        for &block in order.iter().rev() {
            self.0[block].is_cold = match body.op(body.terminator(block)) {
                Op::Unreachable | Op::Throw | Op::ThrowAddr | Op::Unwind => true,
                Op::Return | Op::Yield => false,
                _ => body.successors(block).all(|successor| self.is_cold(successor)),
            };
        }
        // A function that always fails has no part that is colder than another.
        if order.first().is_some_and(|&entry| self.is_cold(entry)) {
            self.0.clear();
        }
        for &block in order.iter().skip(1) {
            let reallocates =
                |inst| body.direct_callee(inst).is_some_and(|it| module[it].has_semantics("array.reallocate"));
            let is_unlikely = |&branch: &InstId| {
                self.is_cold(body.block_of(branch)) || body.unlikely_successor(branch) == Some(block)
            };
            let is_cold = body.incoming(block).iter().all(is_unlikely)
                || (is_detour(body, block) && body.insts(block).any(reallocates));
            self.0[block].is_cold |= is_cold;
        }
    }

    fn find_loops(&mut self, body: &Body, order: &[BlockId]) {
        let loops = Loops::new(body, &Dominators::new(body));
        let mut has_calls = SecondaryMap::<LoopId, bool>::new();
        for &block in order.iter().filter(|&&block| !self.is_cold(block)) {
            if let Some(innermost) = loops.innermost(block) {
                has_calls[innermost] |=
                    body.insts(block).any(|inst| body.op(inst).is_call() || body.op(inst) == Op::AllocRef);
            }
        }
        for &block in order {
            self.0[block].is_in_leaf_loop =
                loops.innermost(block).is_some_and(|id| loops[id].is_innermost && !has_calls[id]);
            self.0[block].loop_depth = loops.depth(block);
        }
    }
}

/// Whether the block's successor can be reached without it.
fn is_detour(body: &Body, block: BlockId) -> bool {
    body.successors(block).all(|successor| body.single_predecessor(successor).is_none())
}
