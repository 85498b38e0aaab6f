//! Allocation, loads, stores, copies and borrows.

use super::Builder;
use crate::sil::{Flag, GlobalId, Imm, InstId, Module, Op, Ownership, ValueId};
use crate::types::{SilType, TypeId};

impl Builder<'_> {
    pub(crate) fn alloc_stack(&mut self, ty: TypeId) -> ValueId {
        self.value(Op::AllocStack, &[], &[], SilType::address(ty))
    }

    pub(crate) fn dealloc_stack(&mut self, slot: ValueId) {
        self.effect(Op::DeallocStack, &[slot], &[]);
    }

    /// A box for one value of the lowered type `ty`.
    pub(crate) fn alloc_box(&mut self, ty: TypeId) -> ValueId {
        self.value(Op::AllocBox, &[], &[], SilType::object(self.types.box_of(ty)))
    }

    pub(crate) fn project_box(&mut self, boxed: ValueId) -> ValueId {
        let ty = self.types.box_field_type(self.type_of(boxed), 0).unwrap_or(TypeId::UNKNOWN);
        self.value(Op::ProjectBox, &[boxed], &[Imm::Int(0)], SilType::address(ty))
    }

    pub(crate) fn global_addr(&mut self, module: &Module, global: GlobalId) -> ValueId {
        self.value(Op::GlobalAddr, &[], &[Imm::Global(global)], SilType::address(module[global].ty.ty))
    }

    pub(crate) fn pointer_to_address(&mut self, pointer: ValueId, ty: TypeId) -> ValueId {
        self.value(Op::PointerToAddress, &[pointer], &[Imm::Flag(Flag::Strict)], SilType::address(ty))
    }

    pub(crate) fn index_addr(&mut self, base: ValueId, index: ValueId) -> ValueId {
        self.value(Op::IndexAddr, &[base, index], &[], self.body.ty(base))
    }

    /// `flag` in OSSA, `[trivial]` if the type is so, and none outside OSSA.
    fn qualifier(&self, ty: TypeId, flag: Flag) -> Option<Imm> {
        self.body.has_ownership.then(|| Imm::Flag(if self.is_trivial(ty) { Flag::Trivial } else { flag }))
    }

    fn load(&mut self, address: ValueId, flag: Flag) -> ValueId {
        let ty = self.type_of(address);
        self.value(Op::Load, &[address], self.qualifier(ty, flag).as_slice(), SilType::object(ty))
    }

    /// Moves the value out, leaving the memory uninitialized.
    pub(crate) fn load_take(&mut self, address: ValueId) -> ValueId {
        self.load(address, Flag::Take)
    }

    pub(crate) fn load_copy(&mut self, address: ValueId) -> ValueId {
        let value = self.load(address, Flag::Copy);
        if self.body.has_ownership { value } else { self.copy_value(value) }
    }

    /// To be matched by `end_borrow`.
    pub(crate) fn load_borrow(&mut self, address: ValueId) -> ValueId {
        let ty = self.type_of(address);
        if self.body.has_ownership && !self.is_trivial(ty) {
            return self.value(Op::LoadBorrow, &[address], &[], SilType::object(ty));
        }
        self.load(address, Flag::Trivial)
    }

    /// Consumes the value, into uninitialized memory.
    pub(crate) fn store_init(&mut self, value: ValueId, address: ValueId) -> InstId {
        self.effect(Op::Store, &[value, address], self.qualifier(self.type_of(value), Flag::Init).as_slice())
    }

    /// Consumes the value, and destroys the one that was there.
    pub(crate) fn store_assign(&mut self, value: ValueId, address: ValueId) {
        let ty = self.type_of(value);
        let old = (!self.body.has_ownership && !self.is_trivial(ty)).then(|| self.load_take(address));
        self.effect(Op::Store, &[value, address], self.qualifier(ty, Flag::Assign).as_slice());
        old.into_iter().for_each(|old| self.destroy_value(old));
    }

    /// `flags` has `Take`, `Init`, both or neither.
    pub(crate) fn copy_addr(&mut self, source: ValueId, destination: ValueId, flags: &[Flag]) -> InstId {
        let imms: smallvec::SmallVec<[Imm; 2]> = flags.iter().copied().map(Imm::Flag).collect();
        self.effect(Op::CopyAddr, &[source, destination], &imms)
    }

    pub(crate) fn destroy_addr(&mut self, address: ValueId) {
        if !self.is_trivial(self.type_of(address)) {
            self.effect(Op::DestroyAddr, &[address], &[]);
        }
    }

    /// A value that the caller owns.
    pub(crate) fn copy_value(&mut self, value: ValueId) -> ValueId {
        if self.body.is_trivial(self.types, self.body.ty(value)) {
            return value;
        }
        if self.body.has_ownership {
            return self.value(Op::CopyValue, &[value], &[], self.body.ty(value));
        }
        self.effect(Op::RetainValue, &[value], &[]);
        value
    }

    pub(crate) fn destroy_value(&mut self, value: ValueId) {
        if !self.body.is_trivial(self.types, self.body.ty(value)) {
            self.effect(if self.body.has_ownership { Op::DestroyValue } else { Op::ReleaseValue }, &[value], &[]);
        }
    }

    fn can_be_borrowed(&self, value: ValueId) -> bool {
        self.body.ownership_for(self.types, self.body.ty(value), Ownership::Guaranteed) != Ownership::None
    }

    /// To be matched by `end_borrow`.
    pub(crate) fn begin_borrow(&mut self, value: ValueId) -> ValueId {
        if !self.can_be_borrowed(value) {
            return value;
        }
        self.value(Op::BeginBorrow, &[value], &[], self.body.ty(value))
    }

    pub(crate) fn end_borrow(&mut self, value: ValueId) {
        if self.can_be_borrowed(value) {
            self.effect(Op::EndBorrow, &[value], &[]);
        }
    }

    /// `kind` is `Read`, `Modify`, `Init` or `Deinit`; `enforcement` is `Static`, `Dynamic`, `Unknown` or `Unsafe`.
    pub(crate) fn begin_access(&mut self, address: ValueId, kind: Flag, enforcement: Flag) -> ValueId {
        self.value(Op::BeginAccess, &[address], &[Imm::Flag(kind), Imm::Flag(enforcement)], self.body.ty(address))
    }
}
