//! Places a function's stack allocations in one area, reusing the room of those that are deallocated.
//!
//! Invariant: room is reused only after the newest allocation is deallocated, so bad nesting wastes room but is safe.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Inst, InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value};
use cranelift_entity::SecondaryMap;

use crate::codegen::emitter::Emitter;
use crate::codegen::values::Layout;
use crate::sil::{BlockId, ValueId};

const ALIGN_SHIFT: u8 = 4;

#[derive(Clone, Copy)]
enum Area {
    Stack(StackSlot),
    /// A coroutine's, with the constant that gives its size.
    Heap {
        base: Value,
        size: Inst,
    },
}

struct Allocation {
    value: ValueId,
    end: u32,
    previous: Option<usize>,
}

#[derive(Default)]
pub(super) struct Frame {
    area: Option<Area>,
    /// Where the allocations start.
    reserved: u32,
    size: u32,
    allocations: Vec<Allocation>,
    newest: Option<usize>,
    newest_at_entry: SecondaryMap<BlockId, Option<usize>>,
}

impl Frame {
    /// Allocates the area on the heap, leaving its first bytes to the caller.
    pub(super) fn move_to_heap(&mut self, out: &mut Emitter<'_, '_>, reserved: u32) -> Value {
        let size = out.word(0);
        let base = out.allocate(size);
        self.area = Some(Area::Heap { base, size: out.builder.func.dfg.value_def(size).unwrap_inst() });
        (self.reserved, self.size) = (reserved, reserved);
        base
    }

    /// Room for `value`: `header` bytes, then the layout.
    pub(super) fn allocate(
        &mut self,
        out: &mut Emitter<'_, '_>,
        value: ValueId,
        header: u32,
        layout: &Layout,
    ) -> Value {
        let used = self.newest.map_or(self.reserved, |newest| self.allocations[newest].end);
        let offset = used.next_multiple_of(layout.align.max(8));
        let end = offset + header + layout.size.max(1);
        self.allocations.push(Allocation { value, end, previous: self.newest });
        (self.newest, self.size) = (Some(self.allocations.len() - 1), self.size.max(end));
        let area = self.area.get_or_insert_with(|| {
            Area::Stack(out.builder.create_sized_stack_slot(StackSlotData::new(
                StackSlotKind::ExplicitSlot,
                0,
                ALIGN_SHIFT,
            )))
        });
        match *area {
            Area::Stack(slot) => out.ins().stack_addr(I64, slot, offset as i32),
            Area::Heap { base, .. } => out.offset(base, offset),
        }
    }

    pub(super) fn deallocate(&mut self, value: ValueId) {
        if let Some(newest) = self.newest.map(|newest| &self.allocations[newest]).filter(|it| it.value == value) {
            self.newest = newest.previous;
        }
    }

    pub(super) fn enter(&mut self, block: BlockId) {
        self.newest = self.newest_at_entry[block];
    }

    /// Any predecessor will do: an allocation that a block uses is live in all of them.
    pub(super) fn leave(&mut self, successors: impl Iterator<Item = BlockId>) {
        successors.for_each(|successor| self.newest_at_entry[successor] = self.newest);
    }

    pub(super) fn finish(&self, out: &mut Emitter<'_, '_>) {
        match self.area {
            // The spill slots come next, and are written 16 bytes at a time.
            Some(Area::Stack(slot)) => {
                out.builder.func.sized_stack_slots[slot].size = self.size.next_multiple_of(1 << ALIGN_SHIFT)
            }
            Some(Area::Heap { size, .. }) => _ = out.builder.func.replace(size).iconst(I64, i64::from(self.size)),
            None => {}
        }
    }
}
