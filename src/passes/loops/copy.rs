//! Copies a set of blocks within its function.
//!
//! Invariant: the set is in reverse post-order, so a value is copied before its uses.

use rustc_hash::FxHashMap;

use crate::base::OrderedSet;
use crate::passes::edit::{Editor, opens_type, repair_uses};
use crate::sil::{BlockId, Body, Imm, InstId, Op, Ownership, Position, Use, ValueId};

pub(super) type Blocks = OrderedSet<BlockId>;
/// Values, each with its uses outside the blocks that define them.
pub(super) type LiveOut = Vec<(ValueId, Vec<Use>)>;

pub(super) fn insts(body: &Body, blocks: &Blocks) -> Vec<InstId> {
    blocks.iter().flat_map(|&block| body.insts(block)).collect()
}

pub(super) fn live_out(body: &Body, blocks: &Blocks) -> LiveOut {
    let args = blocks.iter().flat_map(|&block| body.args(block).iter().copied());
    let values = args.chain(insts(body, blocks).into_iter().flat_map(|inst| body.results(inst)));
    let is_outside = |operand: &Use| !blocks.contains(&body.block_of(operand.inst));
    let with_uses = values.map(|value| (value, body.uses(value).filter(is_outside).collect::<Vec<_>>()));
    with_uses.filter(|(_, uses)| !uses.is_empty()).collect()
}

pub(super) fn can_copy(editor: &Editor<'_>, blocks: &Blocks) -> bool {
    let body = &*editor.body;
    let can_pass = |value| !body.ty(value).is_address && editor.fits_in_values(body.ty(value).ty);
    insts(body, blocks).into_iter().all(|it| !opens_type(body.op(it)) && body.op(it) != Op::BeginApply)
        && live_out(body, blocks).into_iter().all(|(value, _)| can_pass(value))
}

#[derive(Default)]
pub(super) struct Copy {
    pub(super) blocks: FxHashMap<BlockId, BlockId>,
    values: FxHashMap<ValueId, ValueId>,
}

impl Copy {
    /// A copy, laid out after `previous`, that leaves by the same exits. Nothing enters it yet, and `merge` must follow.
    pub(super) fn new(editor: &mut Editor<'_>, blocks: &Blocks, mut previous: BlockId) -> Self {
        let mut copy = Self::default();
        for &block in blocks {
            previous = editor.body.add_block_after(previous);
            let args = editor.copy_args(block, previous);
            copy.values.extend(editor.body.args(block).iter().copied().zip(args));
            copy.blocks.insert(block, previous);
        }
        for inst in insts(editor.body, blocks) {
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

    fn value(&self, original: ValueId) -> ValueId {
        self.values.get(&original).copied().unwrap_or(original)
    }
}

/// Makes the code after the blocks take its values from whichever copy ran. `live_out` is from before the copying.
pub(super) fn merge(editor: &mut Editor<'_>, blocks: &Blocks, copies: &[Copy], live_out: LiveOut) {
    let blocks = blocks.iter().flat_map(|block| copies.iter().map(|copy| copy.blocks[block]).chain([*block]));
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
