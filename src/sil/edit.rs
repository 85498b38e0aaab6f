//! The primitive edits of a body. Each keeps use lists and predecessors exact; none checks types.

use cranelift_entity::{EntityRef, EntitySet};
use smallvec::SmallVec;

use super::body::{BlockData, InstData, SlotId, UseLink, ValueData};
use super::{BlockId, Body, Def, Imm, InstId, Op, Ownership, Use, ValueId};
use crate::base::Span;
use crate::types::SilType;

/// Where an instruction goes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Position {
    Before(InstId),
    End(BlockId),
}

impl Body {
    /// Adds an empty block at the end.
    pub(crate) fn add_block(&mut self) -> BlockId {
        let block = self.blocks.push(BlockData::default());
        self.link_block(block, self.last_block.expand());
        block
    }

    pub(crate) fn add_block_after(&mut self, previous: BlockId) -> BlockId {
        let block = self.blocks.push(BlockData::default());
        self.link_block(block, Some(previous));
        block
    }

    /// Changes only the order of the text. With no `previous`, the block becomes the entry.
    pub(crate) fn move_block_after(&mut self, block: BlockId, previous: Option<BlockId>) {
        if previous != Some(block) {
            self.unlink_block(block);
            self.link_block(block, previous);
        }
    }

    /// Removes a block with its instructions. Uses of its values elsewhere are the caller's to remove.
    pub(crate) fn remove_block(&mut self, block: BlockId) {
        while let Some(inst) = self.last_inst(block) {
            self.remove(inst);
        }
        self.unlink_block(block);
    }

    /// Removes the blocks that the entry does not reach, and gives whether there were any.
    pub(crate) fn remove_unreachable_blocks(&mut self) -> bool {
        let (mut reached, mut pending) = (EntitySet::new(), vec![self.entry()]);
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(self.successors(block));
            }
        }
        let unreached: Vec<_> = self.blocks().filter(|&block| !reached.contains(block)).collect();
        unreached.iter().for_each(|&block| self.remove_block(block));
        !unreached.is_empty()
    }

    fn link_block(&mut self, block: BlockId, previous: Option<BlockId>) {
        let link = previous.map_or(&mut self.first_block, |previous| &mut self.blocks[previous].next);
        let next = std::mem::replace(link, block.into());
        *next.expand().map_or(&mut self.last_block, |next| &mut self.blocks[next].previous) = block.into();
        let data = &mut self.blocks[block];
        (data.previous, data.next, data.is_live) = (previous.into(), next, true);
    }

    fn unlink_block(&mut self, block: BlockId) {
        let BlockData { previous, next, .. } = self.blocks[block];
        *previous.expand().map_or(&mut self.first_block, |previous| &mut self.blocks[previous].next) = next;
        *next.expand().map_or(&mut self.last_block, |next| &mut self.blocks[next].previous) = previous;
        self.blocks[block].is_live = false;
    }

    /// Moves `inst` and all after it to a new block, and leaves the old one without a terminator.
    pub(crate) fn split_block_before(&mut self, inst: InstId) -> BlockId {
        let block = self.add_block_after(self.block_of(inst));
        let mut next = Some(inst);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.move_inst(inst, Position::End(block));
        }
        block
    }

    /// The predecessors' branches are the caller's to extend.
    pub(crate) fn add_arg(&mut self, block: BlockId, ty: SilType, ownership: Ownership) -> ValueId {
        self.insert_arg(block, self.args(block).len(), ty, ownership)
    }

    pub(crate) fn insert_arg(&mut self, block: BlockId, index: usize, ty: SilType, ownership: Ownership) -> ValueId {
        let arg = self.add_value(ty, Def::Argument(block), ownership);
        self.blocks[block].args.insert(index, arg);
        arg
    }

    /// Removes a block argument, and the operand for it from each branch to the block.
    pub(crate) fn remove_arg(&mut self, arg: ValueId) {
        let Def::Argument(block) = self.def(arg) else { return };
        // Last first, as one `cond_br` may feed it twice.
        for input in self.phi_inputs(arg).into_iter().rev() {
            let mut operands = self.operands(input.inst).to_vec();
            operands.remove(input.index);
            if self.branch_operand_range(input.inst, 0).contains(&input.index) {
                self.adjust_true_argument_count(input.inst, -1);
            }
            self.set_operands(input.inst, &operands);
        }
        self.blocks[block].args.retain(|other| *other != arg);
    }

    /// Adds an argument to each edge of a `br` or `cond_br` that leads to `target`.
    pub(crate) fn add_branch_operand(&mut self, branch: InstId, target: BlockId, value: ValueId) {
        if self.op(branch) == Op::Br {
            return self.push_operand(branch, value);
        }
        let successors: SmallVec<[BlockId; 2]> = self.successors(self.block_of(branch)).collect();
        for (nth, _) in successors.into_iter().enumerate().filter(|&(_, successor)| successor == target) {
            let mut operands = self.operands(branch).to_vec();
            operands.insert(self.branch_operand_range(branch, nth).end, value);
            self.adjust_true_argument_count(branch, i64::from(nth == 0));
            self.set_operands(branch, &operands);
        }
    }

    /// Takes constant time on average, as a long list of operands moves to where it has spare slots after it.
    fn push_operand(&mut self, inst: InstId, value: ValueId) {
        let index = self.operands(inst).len();
        if self.links.get(self.slot(Use { inst, index })).is_none_or(|next| next.inst != inst) {
            self.set_operands(inst, &[self.operands(inst), &[value]].concat());
            return (0..index / 2).for_each(|_| _ = self.add_slot(inst, value));
        }
        self.insts[inst].operand_count += 1;
        self.link_use(self.slot(Use { inst, index }), value);
    }

    fn adjust_true_argument_count(&mut self, branch: InstId, change: i64) {
        for imm in &mut self.insts[branch].imms {
            if let Imm::Int(count) = imm {
                *count += change;
            }
        }
    }

    /// A fresh `undef`.
    pub(crate) fn undef(&mut self, ty: SilType) -> ValueId {
        self.add_value(ty, Def::Undef, Ownership::None)
    }

    fn add_value(&mut self, ty: SilType, def: Def, ownership: Ownership) -> ValueId {
        self.values.push(ValueData { ty, def, ownership, attributes: 0, first_use: None.into() })
    }

    pub(crate) fn set_type(&mut self, value: ValueId, ty: SilType) {
        self.values[value].ty = ty;
    }

    pub(crate) fn set_arg_ownership(&mut self, arg: ValueId, ownership: Ownership) {
        self.values[arg].ownership = ownership;
    }

    pub(crate) fn insert(
        &mut self,
        position: Position,
        op: Op,
        operands: &[ValueId],
        imms: &[Imm],
        results: &[SilType],
        span: Span,
    ) -> InstId {
        let inst = self.insts.push(InstData {
            op,
            imms: SmallVec::from_slice(imms),
            first_operand: self.operands.len() as u32,
            operand_count: operands.len() as u32,
            first_result: self.values.len() as u32,
            result_count: results.len() as u32,
            span,
            block: None.into(),
            previous: None.into(),
            next: None.into(),
        });
        for &ty in results {
            self.add_value(ty, Def::Result(inst), Ownership::None);
        }
        self.link_inst(inst, position);
        for &operand in operands {
            let slot = self.add_slot(inst, operand);
            self.link_use(slot, operand);
        }
        self.link_successors(inst, imms);
        inst
    }

    /// The slot is in no use list yet.
    fn add_slot(&mut self, inst: InstId, value: ValueId) -> SlotId {
        self.operands.push(value);
        self.links.push(UseLink { inst, previous: None.into(), next: None.into() })
    }

    /// Removes an instruction. Uses of its results are the caller's to remove or replace.
    pub(crate) fn remove(&mut self, inst: InstId) {
        self.set_operands(inst, &[]);
        self.set_imms(inst, &[]);
        self.unlink_inst(inst);
    }

    /// Replaces the one result of an instruction, and removes it.
    pub(crate) fn replace(&mut self, inst: InstId, value: ValueId) {
        self.replace_all_uses(self.result(inst), value);
        self.remove(inst);
    }

    pub(crate) fn move_inst(&mut self, inst: InstId, position: Position) {
        if position != Position::Before(inst) {
            self.unlink_inst(inst);
            self.link_inst(inst, position);
        }
    }

    pub(crate) fn after(&self, inst: InstId) -> Position {
        self.next_inst(inst).map_or(Position::End(self.block_of(inst)), Position::Before)
    }

    pub(crate) fn start_of(&self, block: BlockId) -> Position {
        self.first_inst(block).map_or(Position::End(block), Position::Before)
    }

    fn link_inst(&mut self, inst: InstId, position: Position) {
        let (block, next) = match position {
            Position::Before(next) => (self.block_of(next), Some(next)),
            Position::End(block) => (block, None),
        };
        let link = next.map_or(&mut self.blocks[block].last, |next| &mut self.insts[next].previous);
        let previous = std::mem::replace(link, inst.into());
        *previous.expand().map_or(&mut self.blocks[block].first, |it| &mut self.insts[it].next) = inst.into();
        let data = &mut self.insts[inst];
        (data.block, data.previous, data.next) = (block.into(), previous, next.into());
        self.live_insts += 1;
    }

    fn unlink_inst(&mut self, inst: InstId) {
        let block = self.block_of(inst);
        let InstData { previous, next, .. } = self.insts[inst];
        *previous.expand().map_or(&mut self.blocks[block].first, |previous| &mut self.insts[previous].next) = next;
        *next.expand().map_or(&mut self.blocks[block].last, |next| &mut self.insts[next].previous) = previous;
        self.insts[inst].block = None.into();
        self.live_insts -= 1;
    }

    /// Turns an instruction into another with the same results.
    pub(crate) fn set_op(&mut self, inst: InstId, op: Op) {
        self.insts[inst].op = op;
    }

    pub(crate) fn set_imms(&mut self, inst: InstId, imms: &[Imm]) {
        for old in std::mem::replace(&mut self.insts[inst].imms, SmallVec::from_slice(imms)) {
            if let Imm::Block(successor) = old {
                let incoming = &mut self.blocks[successor].incoming;
                if let Some(at) = incoming.iter().rposition(|&other| other == inst) {
                    incoming.remove(at);
                }
            }
        }
        self.link_successors(inst, imms);
    }

    fn link_successors(&mut self, inst: InstId, imms: &[Imm]) {
        for &imm in imms {
            if let Imm::Block(successor) = imm {
                self.blocks[successor].incoming.push(inst);
            }
        }
    }

    /// Rewrites each immediate, and drops those for which `map` gives `None`.
    pub(crate) fn map_imms(&mut self, inst: InstId, map: impl FnMut(Imm) -> Option<Imm>) {
        let imms: SmallVec<[Imm; 4]> = self.imms(inst).iter().copied().filter_map(map).collect();
        if *imms != *self.imms(inst) {
            self.set_imms(inst, &imms);
        }
    }

    /// Makes each edge of a terminator that leads to `old` lead to `new`.
    pub(crate) fn redirect(&mut self, terminator: InstId, old: BlockId, new: BlockId) {
        self.map_imms(terminator, |imm| Some(if imm == Imm::Block(old) { Imm::Block(new) } else { imm }));
    }

    pub(crate) fn set_operands(&mut self, inst: InstId, operands: &[ValueId]) {
        let InstData { first_operand, operand_count, .. } = self.insts[inst];
        (first_operand..first_operand + operand_count).for_each(|slot| self.unlink_use(SlotId::new(slot as usize)));
        if operands.len() > operand_count as usize {
            self.insts[inst].first_operand = self.operands.len() as u32;
            operands.iter().for_each(|&operand| _ = self.add_slot(inst, operand));
        }
        self.insts[inst].operand_count = operands.len() as u32;
        for (index, &value) in operands.iter().enumerate() {
            self.link_use(self.slot(Use { inst, index }), value);
        }
    }

    pub(crate) fn set_operand(&mut self, operand: Use, value: ValueId) {
        let slot = self.slot(operand);
        self.unlink_use(slot);
        self.link_use(slot, value);
    }

    pub(crate) fn replace_all_uses(&mut self, old: ValueId, new: ValueId) {
        while let Some(slot) = self.values[old].first_use.expand().filter(|_| old != new) {
            self.unlink_use(slot);
            self.link_use(slot, new);
        }
    }

    fn slot(&self, operand: Use) -> SlotId {
        SlotId::new(self.insts[operand.inst].first_operand as usize + operand.index)
    }

    fn link_use(&mut self, slot: SlotId, value: ValueId) {
        self.operands[slot.index()] = value;
        let next = std::mem::replace(&mut self.values[value].first_use, slot.into());
        (self.links[slot].previous, self.links[slot].next) = (None.into(), next);
        if let Some(next) = next.expand() {
            self.links[next].previous = slot.into();
        }
    }

    fn unlink_use(&mut self, slot: SlotId) {
        let UseLink { previous, next, .. } = self.links[slot];
        let head = &mut self.values[self.operands[slot.index()]].first_use;
        *previous.expand().map_or(head, |previous| &mut self.links[previous].next) = next;
        if let Some(next) = next.expand() {
            self.links[next].previous = previous;
        }
    }
}
