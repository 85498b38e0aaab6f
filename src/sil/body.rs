//! A function's blocks, instructions and values, and the ways to read them.
//!
//! Invariant: use lists and predecessors are exact. An ID is never reused, so a removed entity can still be asked
//! whether it is live.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use super::{Imm, Op, Ownership};
use crate::base::{Span, define_id};
use crate::types::{SignatureId, SilType};

define_id!(BlockId, "bb");
define_id!(InstId, "inst");
define_id!(ValueId, "v");
define_id!(
    /// A place in the pool of operands.
    SlotId,
    "slot"
);

/// One operand of one instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Use {
    pub(crate) inst: InstId,
    pub(crate) index: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Def {
    Result(InstId),
    Argument(BlockId),
    /// `undef`. Also stands in for a value that is used before it is made, until `replace_all_uses`.
    Undef,
}

/// In the order in which they print. `@guaranteed` is here for the dialects that spell it out after `@reborrow`.
pub(super) const ARGUMENT_ATTRIBUTES: [&str; 8] = [
    "noImplicitCopy",
    "_eagerMove",
    "_lexical",
    "closureCapture",
    "reborrow",
    "pointer_escape",
    "inferredImmutable",
    "guaranteed",
];

#[derive(Clone)]
pub(super) struct ValueData {
    pub(super) ty: SilType,
    pub(super) def: Def,
    /// Meaningful for block arguments only.
    pub(super) ownership: Ownership,
    /// For a block argument, a bit for each of the `ARGUMENT_ATTRIBUTES` that it was written with.
    pub(super) attributes: u8,
    pub(super) first_use: PackedOption<SlotId>,
}

#[derive(Clone)]
pub(super) struct InstData {
    pub(super) op: Op,
    pub(super) imms: SmallVec<[Imm; 1]>,
    pub(super) first_operand: u32,
    pub(super) operand_count: u32,
    /// Results have consecutive IDs.
    pub(super) first_result: u32,
    pub(super) result_count: u32,
    pub(super) span: Span,
    /// `None` once removed.
    pub(super) block: PackedOption<BlockId>,
    pub(super) previous: PackedOption<InstId>,
    pub(super) next: PackedOption<InstId>,
}

/// An operand's place in the use list of its value.
#[derive(Clone, Copy)]
pub(super) struct UseLink {
    pub(super) inst: InstId,
    pub(super) previous: PackedOption<SlotId>,
    pub(super) next: PackedOption<SlotId>,
}

#[derive(Clone, Default)]
pub(super) struct BlockData {
    pub(super) args: SmallVec<[ValueId; 4]>,
    /// The terminators that lead here, once for each edge.
    pub(super) incoming: SmallVec<[InstId; 4]>,
    pub(super) first: PackedOption<InstId>,
    pub(super) last: PackedOption<InstId>,
    pub(super) previous: PackedOption<BlockId>,
    pub(super) next: PackedOption<BlockId>,
    pub(super) is_live: bool,
    pub(super) span: Span,
}

#[derive(Clone)]
pub(crate) struct Body {
    /// What the generic parameters in this body's types belong to.
    pub(crate) signature: SignatureId,
    /// `[ossa]`.
    pub(crate) has_ownership: bool,
    pub(super) values: PrimaryMap<ValueId, ValueData>,
    pub(super) insts: PrimaryMap<InstId, InstData>,
    pub(super) blocks: PrimaryMap<BlockId, BlockData>,
    pub(super) operands: Vec<ValueId>,
    pub(super) links: PrimaryMap<SlotId, UseLink>,
    pub(super) first_block: PackedOption<BlockId>,
    pub(super) last_block: PackedOption<BlockId>,
    pub(super) live_insts: usize,
}

impl Body {
    /// A body without blocks.
    pub(crate) fn new(signature: SignatureId, has_ownership: bool) -> Self {
        Self {
            signature,
            has_ownership,
            values: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            operands: Vec::new(),
            links: PrimaryMap::new(),
            first_block: None.into(),
            last_block: None.into(),
            live_insts: 0,
        }
    }

    /// The first block. Its arguments are the function's.
    pub(crate) fn entry(&self) -> BlockId {
        self.first_block.expect("a finished body has a block")
    }

    /// In the order of the text.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.first_block.expand(), |&block| self.blocks[block].next.expand())
    }

    pub(crate) fn is_block_live(&self, block: BlockId) -> bool {
        self.blocks[block].is_live
    }

    /// The block's label, if it was parsed.
    pub(crate) fn block_span(&self, block: BlockId) -> Span {
        self.blocks[block].span
    }

    pub(crate) fn args(&self, block: BlockId) -> &[ValueId] {
        &self.blocks[block].args
    }

    /// The terminators that lead to a block, once for each edge.
    pub(crate) fn incoming(&self, block: BlockId) -> &[InstId] {
        &self.blocks[block].incoming
    }

    /// Once for each edge.
    pub(crate) fn predecessors(&self, block: BlockId) -> impl ExactSizeIterator<Item = BlockId> {
        self.incoming(block).iter().map(|&terminator| self.block_of(terminator))
    }

    pub(crate) fn single_predecessor(&self, block: BlockId) -> Option<BlockId> {
        if let [terminator] = *self.incoming(block) { Some(self.block_of(terminator)) } else { None }
    }

    /// Once for each edge, in the order of the text.
    pub(crate) fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        let imms = self.last_inst(block).map_or(&[][..], |last| self.imms(last));
        imms.iter().filter_map(|imm| if let Imm::Block(successor) = *imm { Some(successor) } else { None })
    }

    pub(crate) fn insts(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub(crate) fn insts_reversed(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.last_inst(block), |&inst| self.previous_inst(inst))
    }

    /// Every instruction, in the order of the text.
    pub(crate) fn all_insts(&self) -> impl Iterator<Item = InstId> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// How many instructions there are now.
    pub(crate) fn size(&self) -> usize {
        self.live_insts
    }

    /// More than the index of any value.
    pub(crate) fn value_bound(&self) -> usize {
        self.values.len()
    }

    /// A side table with room for each value.
    pub(crate) fn value_table<T: Clone + Default>(&self) -> SecondaryMap<ValueId, T> {
        let mut table = SecondaryMap::new();
        table.resize(self.values.len());
        table
    }

    pub(crate) fn first_inst(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].first.expand()
    }

    pub(crate) fn last_inst(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].last.expand()
    }

    /// The last instruction of a finished block.
    pub(crate) fn terminator(&self, block: BlockId) -> InstId {
        self.last_inst(block).expect("a finished block has a terminator")
    }

    pub(crate) fn next_inst(&self, inst: InstId) -> Option<InstId> {
        self.insts[inst].next.expand()
    }

    pub(crate) fn previous_inst(&self, inst: InstId) -> Option<InstId> {
        self.insts[inst].previous.expand()
    }

    pub(crate) fn is_live(&self, inst: InstId) -> bool {
        self.insts[inst].block.is_some()
    }

    pub(crate) fn block_of(&self, inst: InstId) -> BlockId {
        self.insts[inst].block.expect("a live instruction is in a block")
    }

    #[inline]
    pub(crate) fn op(&self, inst: InstId) -> Op {
        self.insts[inst].op
    }

    pub(crate) fn span(&self, inst: InstId) -> Span {
        self.insts[inst].span
    }

    #[inline]
    pub(crate) fn imms(&self, inst: InstId) -> &[Imm] {
        &self.insts[inst].imms
    }

    /// In the order of the text: `store` has the value, then the address; a call has the callee first.
    #[inline]
    pub(crate) fn operands(&self, inst: InstId) -> &[ValueId] {
        let data = &self.insts[inst];
        &self.operands[data.first_operand as usize..][..data.operand_count as usize]
    }

    pub(crate) fn operand(&self, inst: InstId, index: usize) -> ValueId {
        self.operands(inst)[index]
    }

    /// Does not borrow the body.
    pub(crate) fn results(&self, inst: InstId) -> impl DoubleEndedIterator<Item = ValueId> + ExactSizeIterator + use<> {
        let data = &self.insts[inst];
        (data.first_result as usize..(data.first_result + data.result_count) as usize).map(ValueId::new)
    }

    /// The first result of an instruction that has one.
    pub(crate) fn result(&self, inst: InstId) -> ValueId {
        self.results(inst).next().expect("the instruction has a result")
    }

    #[inline]
    pub(crate) fn ty(&self, value: ValueId) -> SilType {
        self.values[value].ty
    }

    /// Whether a block argument was written with an attribute such as `reborrow` or `closureCapture`.
    pub(crate) fn has_attribute(&self, arg: ValueId, name: &str) -> bool {
        ARGUMENT_ATTRIBUTES
            .iter()
            .position(|&it| it == name)
            .is_some_and(|bit| self.values[arg].attributes >> bit & 1 != 0)
    }

    pub(crate) fn def(&self, value: ValueId) -> Def {
        self.values[value].def
    }

    pub(crate) fn defining_inst(&self, value: ValueId) -> Option<InstId> {
        if let Def::Result(inst) = self.def(value) { Some(inst) } else { None }
    }

    /// The instruction that gives the value, if it is an `op`.
    pub(crate) fn defined_by(&self, value: ValueId, op: Op) -> Option<InstId> {
        self.defining_inst(value).filter(|&inst| self.op(inst) == op)
    }

    /// `None` for `undef`.
    pub(crate) fn defining_block(&self, value: ValueId) -> Option<BlockId> {
        match self.def(value) {
            Def::Result(inst) => self.insts[inst].block.expand(),
            Def::Argument(block) => Some(block),
            Def::Undef => None,
        }
    }

    /// Which result of its instruction, or which argument of its block, the value is.
    pub(crate) fn value_index(&self, value: ValueId) -> usize {
        match self.def(value) {
            Def::Result(inst) => value.index() - self.insts[inst].first_result as usize,
            Def::Argument(block) => self.args(block).iter().take_while(|&&arg| arg != value).count(),
            Def::Undef => 0,
        }
    }

    /// The most recently added first.
    pub(crate) fn uses(&self, value: ValueId) -> impl Iterator<Item = Use> {
        let slots =
            std::iter::successors(self.values[value].first_use.expand(), |&slot| self.links[slot].next.expand());
        slots.map(|slot| {
            let inst = self.links[slot].inst;
            Use { inst, index: slot.index() - self.insts[inst].first_operand as usize }
        })
    }

    /// Once for each use.
    pub(crate) fn users(&self, value: ValueId) -> impl Iterator<Item = InstId> {
        self.uses(value).map(|it| it.inst)
    }

    pub(crate) fn is_used(&self, value: ValueId) -> bool {
        self.values[value].first_use.is_some()
    }

    pub(crate) fn single_use(&self, value: ValueId) -> Option<Use> {
        let mut uses = self.uses(value);
        uses.next().filter(|_| uses.next().is_none())
    }

    /// Which operands of a `br` or `cond_br` are the arguments for its `successor`th successor. Empty for any other
    /// terminator, whose successors get their arguments from the instruction itself.
    pub(crate) fn branch_operand_range(&self, terminator: InstId, successor: usize) -> std::ops::Range<usize> {
        let count = self.operands(terminator).len();
        let first_false = || 1 + self.int_imm(terminator).unwrap_or(0) as usize;
        match (self.op(terminator), successor) {
            (Op::Br, _) => 0..count,
            (Op::CondBr, 0) => 1..first_false(),
            (Op::CondBr, _) => first_false()..count,
            _ => 0..0,
        }
    }

    /// The block argument that an operand of a `br` or `cond_br` is passed to.
    pub(crate) fn branch_target(&self, operand: Use) -> Option<ValueId> {
        self.successors(self.block_of(operand.inst)).enumerate().find_map(|(nth, successor)| {
            let range = self.branch_operand_range(operand.inst, nth);
            range.contains(&operand.index).then(|| self.args(successor).get(operand.index - range.start).copied())?
        })
    }

    /// The operands of branches that feed a block argument. Empty if it is no phi.
    pub(crate) fn phi_inputs(&self, arg: ValueId) -> SmallVec<[Use; 4]> {
        let mut inputs = SmallVec::new();
        let Def::Argument(block) = self.def(arg) else { return inputs };
        let position = self.value_index(arg);
        for &inst in self.incoming(block) {
            for (nth, successor) in self.successors(self.block_of(inst)).enumerate() {
                let index = self.branch_operand_range(inst, nth).nth(position).filter(|_| successor == block);
                let is_repeat = |input: &Use| self.op(inst) == Op::CondBr && inputs.contains(input);
                let input = index.map(|index| Use { inst, index }).filter(|input| !is_repeat(input));
                inputs.extend(input);
            }
        }
        inputs
    }
}
