//! Allocation and reference counts.
//!
//! An object starts with a descriptor, a strong count and a weak count. The strong references together hold one weak
//! one, so the memory of an instance is freed with the last weak reference. Nothing refers weakly to a box.
//!
//! Invariant: the strong count is positive exactly while the object is alive.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData, Value};

use super::descriptor::DESTROY;
use super::{Runtime, State, signature};
use crate::codegen::Lowered;
use crate::codegen::emitter::{Emitter, block_arguments};
use crate::codegen::values::{Count, Strength};
use crate::types::TypeId;

pub(crate) const HEADER_BYTES: u32 = 16;
const STRONG: u32 = 8;
const WEAK: u32 = 12;

/// The strong count of an object being destroyed. Its `deinit` may count it, but never back to zero.
const DYING: i64 = -(1 << 30);
/// The strong count of an object on the stack.
const IMMORTAL: i64 = 1 << 30;

/// Past this depth an object waits for the outermost release, so that a long list is freed in little stack.
const MAX_DESTROY_DEPTH: i64 = 512;

impl Emitter<'_, '_> {
    pub(crate) fn allocate(&mut self, size: Value) -> Value {
        self.call_runtime(Runtime::Allocate, &[size])[0]
    }

    pub(super) fn define_allocate(&mut self, size: Value) {
        let memory = self.call_libc("malloc", &[size], Some(I64))[0];
        let failed = self.is_zero(memory);
        self.trap_if(failed, "out of memory");
        self.note_allocations(1);
        self.return_(&[memory]);
    }

    pub(crate) fn free(&mut self, memory: Value) {
        self.call_libc("free", &[memory], None);
        self.note_allocations(-1);
    }

    fn note_allocations(&mut self, change: i64) {
        if self.unit.options.check_leaks {
            let live = self.read_state(State::LiveAllocations);
            let live = self.ins().iadd_imm_s(live, change);
            self.write_state(State::LiveAllocations, live);
        }
    }

    /// An object with one reference. The size includes the header.
    pub(crate) fn allocate_object(&mut self, descriptor: Value, size: Value) -> Value {
        let object = self.allocate_object_memory(size);
        self.store(descriptor, object, 0);
        self.store_integer(I64, (1 << 32) | 1, object, STRONG);
        object
    }

    /// An object for a value of the lowered type, which is left uninitialized.
    pub(super) fn allocate_box(&mut self, descriptor: Value, contents: TypeId) -> Lowered<Value> {
        let size = HEADER_BYTES + self.layout(contents)?.size;
        let size = self.word(size.into());
        Ok(self.allocate_object(descriptor, size))
    }

    /// Gives memory on the stack a header under which it can be counted, but is never destroyed.
    pub(crate) fn make_immortal(&mut self, object: Value) {
        self.store_integer(I32, IMMORTAL, object, STRONG);
    }

    /// Frees an instance whose fields are destroyed, once nothing refers to it weakly.
    pub(crate) fn deallocate_instance(&mut self, object: Value) {
        let strong = self.load(I32, object, STRONG);
        let gained = self.ins().iadd_imm_s(strong, -DYING - 1);
        let is_kept = self.ins().icmp_imm_s(IntCC::UnsignedLessThan, gained, -DYING / 2);
        self.trap_if(is_kept, "an object is still referred to at the end of its deinit");
        self.store_integer(I32, DYING, object, STRONG);
        self.count_object(Count::Release, Strength::Weak, object);
    }

    pub(crate) fn is_unique(&mut self, object: Value, may_be_null: bool) -> Value {
        let (done, count) = self.block_with([I32]);
        if may_be_null {
            let (present, zero) = (self.continuation(), self.zero(I32));
            self.ins().brif(object, present, &[], done, &block_arguments(&[zero]));
            self.switch_to(present);
        }
        let strong = self.load(I32, object, STRONG);
        self.jump(done, &[strong]);
        self.switch_to(done);
        self.ins().icmp_imm_u(IntCC::Equal, count[0], 1)
    }

    /// Counts a reference that is not null, inline.
    pub(crate) fn count_object(&mut self, count: Count, strength: Strength, object: Value) {
        let offset = if strength == Strength::Strong { STRONG } else { WEAK };
        let remaining = self.add_to_count(object, offset, if count == Count::Retain { 1 } else { -1 });
        if count == Count::Release {
            let is_last = self.is_zero(remaining);
            match strength {
                Strength::Strong => {
                    _ = self.when_rarely(is_last, |it| it.call_runtime(Runtime::ReleaseLast, &[object]))
                }
                Strength::Weak => self.when(is_last, |emitter| emitter.free_object(object)),
            }
        }
    }

    /// Gives the new count.
    fn add_to_count(&mut self, object: Value, offset: u32, change: i64) -> Value {
        let change = self.integer(I32, change);
        if self.unit.is_threaded() {
            let address = self.offset(object, offset);
            let old = self.ins().atomic_rmw(I32, MemFlagsData::trusted(), AtomicRmwOp::Add, address, change);
            return self.ins().iadd(old, change);
        }
        let old = self.load(I32, object, offset);
        let new = self.ins().iadd(old, change);
        self.store(new, object, offset);
        new
    }

    pub(super) fn define_strengthen(&mut self, object: Value) {
        let (present, alive, gone) = (self.block(), self.block(), self.block());
        self.branch(object, present, gone);
        self.switch_to(present);
        let strong = self.load(I32, object, STRONG);
        let is_alive = self.ins().icmp_imm_s(IntCC::SignedGreaterThan, strong, 0);
        self.branch(is_alive, alive, gone);
        self.switch_to(alive);
        if self.unit.is_threaded() {
            // Another thread may have released the last reference since the count was read.
            let (address, raised, retained) =
                (self.offset(object, STRONG), self.ins().iadd_imm_u(strong, 1), self.block());
            let found = self.ins().atomic_cas(MemFlagsData::trusted(), address, strong, raised);
            let is_unchanged = self.ins().icmp(IntCC::Equal, found, strong);
            self.branch(is_unchanged, retained, present);
            self.switch_to(retained);
        } else {
            self.count_object(Count::Retain, Strength::Strong, object);
        }
        self.return_(&[object]);
        self.switch_to(gone);
        let null = self.word(0);
        self.return_(&[null]);
    }

    pub(super) fn define_release_last(&mut self, object: Value) {
        let (destroy, free, descriptor) = (self.block(), self.block(), self.load_word(object, 0));
        let destructor = self.load_word(descriptor, DESTROY);
        self.branch(destructor, destroy, free);
        self.switch_to(destroy);
        self.tail_call_runtime(Runtime::Destroy, &[object]);
        self.switch_to(free);
        self.count_object(Count::Release, Strength::Weak, object);
        self.return_(&[]);
    }

    pub(super) fn define_destroy(&mut self, object: Value) {
        let (destroy, current) = self.block_with([I64]);
        let (postpone, resume, done) = (self.cold_block(), self.cold_block(), self.block());
        self.store_integer(I32, DYING, object, STRONG);
        let depth = self.read_state(State::DestroyDepth);
        let deeper = self.offset(depth, 1);
        self.write_state(State::DestroyDepth, deeper);
        let is_too_deep = self.ins().icmp_imm_s(IntCC::SignedGreaterThan, deeper, MAX_DESTROY_DEPTH);
        self.ins().brif(is_too_deep, postpone, &[], destroy, &block_arguments(&[object]));

        self.switch_to(destroy);
        let descriptor = self.load_word(current[0], 0);
        let destructor = self.load_word(descriptor, DESTROY);
        self.call_indirect(destructor, &signature(&[I64], &[I64]), &current);
        let (waiting, null) = (self.read_state(State::Postponed), self.word(0));
        let node = self.ins().select(depth, null, waiting);
        self.branch(node, resume, done);

        self.switch_to(resume);
        let (next_object, rest) = (self.load_word(node, 0), self.load_word(node, 8));
        self.write_state(State::Postponed, rest);
        self.free(node);
        self.jump(destroy, &[next_object]);

        self.switch_to(postpone);
        let size = self.word(16);
        let (node, rest) = (self.allocate(size), self.read_state(State::Postponed));
        self.store(object, node, 0);
        self.store(rest, node, 8);
        self.write_state(State::Postponed, node);
        self.jump(done, &[]);

        self.switch_to(done);
        self.write_state(State::DestroyDepth, depth);
        self.return_(&[]);
    }
}
