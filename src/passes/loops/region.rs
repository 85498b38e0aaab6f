//! One loop in the form that the loop passes take.
//!
//! Invariant: a region stays valid while other loops that do not hold it are edited.

use rustc_hash::FxHashSet;

use super::copy::{self, Blocks};
use crate::analysis::Loop;
use crate::passes::edit::Editor;
use crate::sil::{BlockId, Body, Builder, InstId, Op, ValueId};

/// Loops nested deeper than this are left alone, as each level visits those within it again.
const DEPTH_LIMIT: usize = 8;

pub(super) struct Region {
    /// The one block outside that leads to the header. It ends in a `br`.
    pub(super) preheader: BlockId,
    pub(super) header: BlockId,
    /// The one block that leads back to the header. It ends in a `br`.
    pub(super) latch: BlockId,
    /// In reverse post-order.
    pub(super) blocks: Blocks,
    /// The blocks that each full iteration passes through.
    pub(super) unconditional: FxHashSet<BlockId>,
    pub(super) is_innermost: bool,
}

/// The loops of a function without ownership, inner ones first, and whether it took a change to give them their form.
pub(super) fn regions(editor: &mut Editor<'_>) -> (Vec<Region>, bool) {
    if editor.body.has_ownership {
        return (Vec::new(), false);
    }
    let mut changed = editor.normalize();
    for (_, info) in editor.loops().iter() {
        let incoming = editor.body.incoming(info.header).iter();
        let (back, entries): (Vec<_>, Vec<_>) =
            incoming.partition(|&&it| info.latches.contains(&editor.body.block_of(it)));
        changed |= funnel(editor, info.header, &back) | funnel(editor, info.header, &entries);
    }
    let loops = editor.loops();
    let shallow = loops.iter().map(|(_, info)| info).filter(|info| info.depth <= DEPTH_LIMIT);
    (shallow.filter_map(|info| Region::new(editor, info)).collect(), changed)
}

/// Leads several jumps to a block through one new block.
fn funnel(editor: &mut Editor<'_>, target: BlockId, jumps: &[InstId]) -> bool {
    let &[_, .., last] = jumps else { return false };
    let block = editor.body.add_block_after(editor.body.block_of(last));
    let args = editor.copy_args(target, block);
    Builder::at_end(editor.types, editor.body, block).br(target, &args);
    jumps.iter().for_each(|&jump| editor.body.redirect(jump, target, block));
    editor.forget_control_flow();
    true
}

impl Region {
    fn new(editor: &mut Editor<'_>, info: &Loop) -> Option<Self> {
        let (header, latch, dominators) = (info.header, *info.latches.first()?, editor.dominators());
        let preheader = editor.body.predecessors(header).find(|&it| it != latch)?;
        let unconditional = info.blocks.iter().copied().filter(|&it| dominators.dominates(it, latch)).collect();
        let blocks = info.blocks.iter().copied().collect();
        Some(Self { preheader, header, latch, blocks, unconditional, is_innermost: info.is_innermost })
    }

    pub(super) fn insts(&self, body: &Body) -> Vec<InstId> {
        copy::insts(body, &self.blocks)
    }

    pub(super) fn holds(&self, body: &Body, inst: InstId) -> bool {
        self.blocks.contains(&body.block_of(inst))
    }

    pub(super) fn is_invariant(&self, body: &Body, value: ValueId) -> bool {
        body.defining_block(value).is_none_or(|block| !self.blocks.contains(&block))
    }

    /// The `br` into the loop, before which hoisted code goes.
    pub(super) fn entry(&self, body: &Body) -> InstId {
        body.terminator(self.preheader)
    }

    /// What an argument of the header is in the first iteration.
    pub(super) fn initial(&self, body: &Body, phi: ValueId) -> ValueId {
        body.operand(self.entry(body), body.value_index(phi))
    }

    /// What an argument of the header is in the following iteration.
    pub(super) fn next(&self, body: &Body, phi: ValueId) -> ValueId {
        body.operand(body.terminator(self.latch), body.value_index(phi))
    }

    /// Whether the block may branch out of the loop.
    pub(super) fn is_left_from(&self, body: &Body, block: BlockId) -> bool {
        let branch = body.terminator(block);
        let condition = body.operands(branch).first().filter(|_| body.op(branch) == Op::CondBr);
        let taken = condition.and_then(|&it| body.int_constant(it)).map(|it| usize::from(it == 0));
        let mut successors = body.successors(block).enumerate();
        successors.any(|(side, it)| taken.is_none_or(|taken| taken == side) && !self.blocks.contains(&it))
    }

    /// The blocks just outside the loop that it leads to. Each has one predecessor.
    pub(super) fn exits(&self, body: &Body) -> Vec<BlockId> {
        self.blocks.iter().flat_map(|&block| body.successors(block)).filter(|it| !self.blocks.contains(it)).collect()
    }
}
