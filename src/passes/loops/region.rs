//! One loop in the form that the loop passes take, and the ways to copy it.
//!
//! Invariant: a region stays valid while other loops that do not hold it are edited.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Loop;
use crate::base::OrderedSet;
use crate::passes::edit::{Editor, opens_type, repair_uses};
use crate::sil::{BlockId, Body, Builder, Imm, InstId, Op, Ownership, Position, Use, ValueId};

/// Loops nested deeper than this are left alone, as each level visits those within it again.
const DEPTH_LIMIT: usize = 8;

pub(super) struct Region {
    /// The one block outside that leads to the header. It ends in a `br`.
    pub(super) preheader: BlockId,
    pub(super) header: BlockId,
    /// The one block that leads back to the header. It ends in a `br`.
    pub(super) latch: BlockId,
    /// In reverse post-order.
    pub(super) blocks: OrderedSet<BlockId>,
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
        self.blocks.iter().flat_map(|&block| body.insts(block)).collect()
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

    fn values(&self, body: &Body) -> Vec<ValueId> {
        let args = self.blocks.iter().flat_map(|&block| body.args(block).iter().copied());
        args.chain(self.insts(body).into_iter().flat_map(|inst| body.results(inst))).collect()
    }

    /// The loop's values that are used after it, with those uses.
    pub(super) fn live_out(&self, body: &Body) -> Vec<(ValueId, Vec<Use>)> {
        let outside = |value| (value, body.uses(value).filter(|it| !self.holds(body, it.inst)).collect::<Vec<_>>());
        self.values(body).into_iter().map(outside).filter(|(_, uses)| !uses.is_empty()).collect()
    }

    pub(super) fn can_copy(&self, editor: &Editor<'_>) -> bool {
        let body = &*editor.body;
        let can_pass = |value| !body.ty(value).is_address && editor.fits_in_values(body.ty(value).ty);
        self.insts(body).into_iter().all(|it| !opens_type(body.op(it)) && body.op(it) != Op::BeginApply)
            && self.live_out(body).into_iter().all(|(value, _)| can_pass(value))
    }

    /// A copy of the loop that leaves by the same exits. Nothing enters it yet, and `merge_copies` must follow.
    pub(super) fn copy(&self, editor: &mut Editor<'_>) -> Copy {
        let mut copy = Copy::default();
        let mut previous = self.preheader;
        for &block in &self.blocks {
            previous = editor.body.add_block_after(previous);
            let args = editor.copy_args(block, previous);
            copy.values.extend(editor.body.args(block).iter().copied().zip(args));
            copy.blocks.insert(block, previous);
        }
        for inst in self.insts(editor.body) {
            let position = Position::End(copy.blocks[&editor.body.block_of(inst)]);
            let new = editor.duplicate(inst, position, |it| copy.value(it));
            copy.values.extend(editor.body.results(inst).zip(editor.body.results(new)));
            editor.body.map_imms(new, |imm| match imm {
                Imm::Block(block) => Some(Imm::Block(copy.blocks.get(&block).copied().unwrap_or(block))),
                other => Some(other),
            });
        }
        copy
    }

    /// Makes the code after the loop take its values from whichever copy ran. `live_out` is from before the copying.
    pub(super) fn merge_copies(&self, editor: &mut Editor<'_>, copies: &[Copy], live_out: Vec<(ValueId, Vec<Use>)>) {
        let blocks = self.blocks.iter().flat_map(|block| copies.iter().map(|copy| copy.blocks[block]).chain([*block]));
        for terminator in blocks.map(|block| editor.body.terminator(block)).collect::<Vec<_>>() {
            if editor.body.op(terminator) != Op::Br {
                editor.split_edges(terminator);
            }
        }
        for (value, uses) in live_out {
            let Some(block) = editor.body.defining_block(value) else { continue };
            let copied = copies.iter().map(|copy| (copy.blocks[&block], copy.value(value)));
            let versions: Vec<_> = copied.chain([(block, value)]).collect();
            repair_uses(editor.body, &versions, &uses, Ownership::None);
        }
        editor.forget_control_flow();
    }
}

#[derive(Default)]
pub(super) struct Copy {
    pub(super) blocks: FxHashMap<BlockId, BlockId>,
    values: FxHashMap<ValueId, ValueId>,
}

impl Copy {
    pub(super) fn value(&self, original: ValueId) -> ValueId {
        self.values.get(&original).copied().unwrap_or(original)
    }
}
