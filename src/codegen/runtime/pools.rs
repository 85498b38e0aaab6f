//! The memory of objects. An optimized program keeps a list of free blocks for each small size.
//!
//! The word before an object holds its size class, or 0 if it came straight from `malloc`. Blocks are cut from slabs
//! that are never given back. Other programs use `malloc` for everything, which suits threads and memory checkers.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{Runtime, State};
use crate::codegen::emitter::Emitter;

/// Blocks differ in size by this much, and objects are aligned to it.
const GRAIN: u32 = 16;
const PREFIX_BYTES: u32 = 8;
const LARGEST_CLASS: u32 = 64;
pub(super) const FREE_LISTS_BYTES: u32 = (LARGEST_CLASS + 1) * 8;
const SLAB_BYTES: u32 = 64 << 10;

/// Settings for glibc's `mallopt`. Without them each gradient unmaps its tapes, and the next one faults them back in.
const MALLOC_SETTINGS: [(i64, i64); 2] = [(M_TRIM_THRESHOLD, 1 << 30), (M_MMAP_THRESHOLD, 32 << 20)];
const M_TRIM_THRESHOLD: i64 = -1;
const M_MMAP_THRESHOLD: i64 = -3;

impl Emitter<'_, '_> {
    fn has_pools(&self) -> bool {
        self.unit.options.optimize && !self.unit.options.check_leaks && !self.unit.is_threaded()
    }

    pub(super) fn tune_malloc(&mut self) {
        if self.has_pools() && self.unit.target.has_glibc() {
            for (setting, value) in MALLOC_SETTINGS {
                let arguments = [self.integer(I32, setting), self.integer(I32, value)];
                self.call_libc("mallopt", &arguments, Some(I32));
            }
        }
    }

    pub(super) fn allocate_object_memory(&mut self, size: Value) -> Value {
        self.call_runtime(if self.has_pools() { Runtime::TakeBlock } else { Runtime::Allocate }, &[size])[0]
    }

    /// Frees the memory of an object, whatever is left in it.
    pub(crate) fn free_object(&mut self, object: Value) {
        if self.has_pools() { _ = self.call_runtime(Runtime::ReturnBlock, &[object]) } else { self.free(object) }
    }

    fn size_class(&mut self, size: Value) -> Value {
        let rounded = self.offset(size, PREFIX_BYTES + GRAIN - 1);
        self.ins().ushr_imm_u(rounded, i64::from(GRAIN.trailing_zeros()))
    }

    fn free_list(&mut self, class: Value) -> Value {
        let (lists, offset) = (self.state_address(State::FreeLists), self.ins().ishl_imm_u(class, 3));
        self.ins().iadd(lists, offset)
    }

    fn prefix(&mut self, object: Value) -> Value {
        self.ins().iadd_imm_s(object, -i64::from(PREFIX_BYTES))
    }

    pub(super) fn define_take_block(&mut self, size: Value) {
        let (small, reuse, cut) = (self.block(), self.block(), self.cold_block());
        let class = self.size_class(size);
        let is_large = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, class, i64::from(LARGEST_CLASS));
        self.branch(is_large, cut, small);
        self.switch_to(small);
        let list = self.free_list(class);
        let first = self.load_word(list, 0);
        self.branch(first, reuse, cut);
        self.switch_to(reuse);
        let rest = self.load_word(first, 0);
        self.store(rest, list, 0);
        self.return_(&[first]);
        self.switch_to(cut);
        self.tail_call_runtime(Runtime::CutBlock, &[class]);
    }

    pub(super) fn define_cut_block(&mut self, class: Value) {
        let (small, large) = (self.block(), self.block());
        let bytes = self.ins().imul_imm_u(class, i64::from(GRAIN));
        let is_large = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, class, i64::from(LARGEST_CLASS));
        self.branch(is_large, large, small);

        self.switch_to(large);
        let padded = self.offset(bytes, GRAIN);
        let memory = self.allocate(padded);
        self.store_integer(I64, 0, memory, GRAIN - PREFIX_BYTES);
        let object = self.offset(memory, GRAIN);
        self.return_(&[object]);

        self.switch_to(small);
        let room = self.read_state(State::SlabRoom);
        let is_full = self.ins().icmp(IntCC::UnsignedLessThan, room, bytes);
        self.when_rarely(is_full, Self::add_slab);
        // Blocks are cut from the end, and the first word of the slab links it to the one before.
        let (slab, room) = (self.read_state(State::Slab), self.read_state(State::SlabRoom));
        let room = self.ins().isub(room, bytes);
        self.write_state(State::SlabRoom, room);
        let block = self.ins().iadd(slab, room);
        self.store(class, block, GRAIN - PREFIX_BYTES);
        let object = self.offset(block, GRAIN);
        self.return_(&[object]);
    }

    fn add_slab(&mut self) {
        let (size, room) = (self.word(SLAB_BYTES.into()), self.word((SLAB_BYTES - GRAIN).into()));
        let (slab, previous) = (self.allocate(size), self.read_state(State::Slab));
        self.store(previous, slab, 0);
        self.write_state(State::Slab, slab);
        self.write_state(State::SlabRoom, room);
    }

    pub(super) fn define_return_block(&mut self, object: Value) {
        let (small, large, prefix) = (self.block(), self.cold_block(), self.prefix(object));
        let class = self.load_word(prefix, 0);
        self.branch(class, small, large);
        self.switch_to(small);
        let list = self.free_list(class);
        let rest = self.load_word(list, 0);
        self.store(rest, object, 0);
        self.store(object, list, 0);
        self.return_(&[]);
        self.switch_to(large);
        let memory = self.ins().iadd_imm_s(object, -i64::from(GRAIN));
        self.free(memory);
        self.return_(&[]);
    }
}
