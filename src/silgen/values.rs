//! Values with their ownership, and the ways to copy, move and take them apart.
//!
//! Invariant: between expressions, a value is in memory exactly if its type is address-only.

use super::cleanups::Cleanup;
use super::emitter::Emitter;
use crate::sil::{Flag, Op, Ownership, ValueId};
use crate::types::{MetatypeRepr, SilType, TypeId, TypeKind};

/// An object or an address. It is either owned by a cleanup, or borrowed for the current scope.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub(super) id: ValueId,
    cleanup: Option<usize>,
}

impl Value {
    pub(super) fn borrowed(id: ValueId) -> Self {
        Self { id, cleanup: None }
    }

    pub(super) fn is_owned(self) -> bool {
        self.cleanup.is_some()
    }
}

impl Emitter<'_, '_> {
    pub(super) fn type_of(&self, value: Value) -> TypeId {
        self.b.type_of(value.id)
    }

    pub(super) fn is_address(&self, value: Value) -> bool {
        self.b.body.ty(value.id).is_address
    }

    pub(super) fn is_address_only(&self, ty: TypeId) -> bool {
        self.types.is_address_only(ty, self.signature())
    }

    pub(super) fn sil_type(&self, ty: TypeId) -> SilType {
        SilType { ty, is_address: self.is_address_only(ty) }
    }

    pub(super) fn void(&mut self) -> Value {
        Value::borrowed(self.b.tuple(&[]))
    }

    /// The only value of a lowered metatype.
    pub(super) fn metatype(&mut self, ty: TypeId) -> Value {
        Value::borrowed(self.b.value(Op::Metatype, &[], &[], SilType::object(ty)))
    }

    /// `T.self`, for a formal `T`.
    pub(super) fn metatype_of(&mut self, instance: TypeId) -> Value {
        self.metatype(self.lower(self.types.metatype(instance, MetatypeRepr::Formal)))
    }

    pub(super) fn metatype_instance(&self, ty: TypeId) -> Option<TypeId> {
        if let TypeKind::Metatype { instance, .. } = *self.types.kind(ty) { Some(instance) } else { None }
    }

    /// Has the current scope destroy an object, or what is at an address.
    pub(super) fn own(&mut self, id: ValueId) -> Value {
        let is_trivial = self.b.is_trivial(self.b.type_of(id));
        Value { id, cleanup: (!is_trivial).then(|| self.push_cleanup(Cleanup::Destroy(id))) }
    }

    /// Cancels the value's cleanup, for an instruction that passes on whatever ownership it has.
    pub(super) fn forward(&mut self, value: Value) -> ValueId {
        if let Some(cleanup) = value.cleanup {
            self.cleanups[cleanup] = None;
        }
        value.id
    }

    /// Owns `id` if `source`, which it was forwarded from, was owned.
    pub(super) fn inherit(&mut self, source: Value, id: ValueId) -> Value {
        if source.is_owned() { self.own(id) } else { Value::borrowed(id) }
    }

    /// An object for an instruction to consume.
    pub(super) fn take(&mut self, value: Value) -> ValueId {
        match (self.is_address(value), value.is_owned()) {
            (true, true) => {
                let address = self.forward(value);
                self.b.load_take(address)
            }
            (true, false) => self.b.load_copy(value.id),
            (false, true) => self.forward(value),
            (false, false) => self.b.copy_value(value.id),
        }
    }

    /// Emits `op %value to $ty`, which consumes the value.
    pub(super) fn recast(&mut self, op: Op, value: Value, ty: TypeId) -> Value {
        let taken = self.take(value);
        let result = self.b.convert(op, taken, SilType::object(ty));
        self.own(result)
    }

    /// The value as an object, unless its type is address-only.
    pub(super) fn loaded(&mut self, value: Value) -> Value {
        if !self.is_address(value) || self.is_address_only(self.type_of(value)) {
            return value;
        }
        let object = self.take(value);
        self.own(object)
    }

    /// The same without a copy: the memory must not change in the current scope.
    pub(super) fn loaded_in_place(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        if !self.is_address(value) || self.is_address_only(ty) || self.b.is_trivial(ty) {
            return self.loaded(value);
        }
        let object = self.b.load_borrow(value.id);
        Value::borrowed(self.end_with(Op::EndBorrow, object))
    }

    /// A view of the value that projections may be made of.
    pub(super) fn borrow(&mut self, value: Value) -> Value {
        if self.b.body.ownership(self.types, value.id) != Ownership::Owned {
            return Value::borrowed(value.id);
        }
        let borrowed = self.b.begin_borrow(value.id);
        Value::borrowed(self.end_with(Op::EndBorrow, borrowed))
    }

    /// Uninitialized memory that lasts for the current scope.
    pub(super) fn temporary(&mut self, ty: TypeId) -> ValueId {
        let slot = self.b.alloc_stack(ty);
        self.end_with(Op::DeallocStack, slot)
    }

    /// Initializes memory with the value, moving it if it is owned.
    pub(super) fn store(&mut self, value: Value, address: ValueId) {
        if value.id == address {
            self.forward(value);
        } else if self.is_address(value) {
            let flags: &[Flag] = if value.is_owned() { &[Flag::Take, Flag::Init] } else { &[Flag::Init] };
            let source = self.forward(value);
            self.b.copy_addr(source, address, flags);
        } else {
            let object = self.take(value);
            self.b.store_init(object, address);
        }
    }

    /// The value in memory.
    pub(super) fn in_memory(&mut self, value: Value) -> Value {
        if self.is_address(value) { value } else { self.spill(value) }
    }

    /// The value in memory that may be moved from.
    pub(super) fn in_own_memory(&mut self, value: Value) -> Value {
        if self.is_address(value) && value.is_owned() { value } else { self.spill(value) }
    }

    pub(super) fn spill(&mut self, value: Value) -> Value {
        let slot = self.temporary(self.type_of(value));
        self.store(value, slot);
        self.own(slot)
    }

    /// Makes a value of an address-only type by initializing memory: `into` if there is one, and then the value is
    /// that address, which the caller looks after.
    pub(super) fn build_in_memory(
        &mut self,
        ty: TypeId,
        into: Option<ValueId>,
        initialize: impl FnOnce(&mut Self, ValueId),
    ) -> Value {
        let into = into.filter(|&address| self.b.type_of(address) == ty);
        let address = into.unwrap_or_else(|| self.temporary(ty));
        self.scope(|this| initialize(this, address));
        if into.is_some() { Value::borrowed(address) } else { self.own(address) }
    }

    /// Computes a value in a scope of its own, so that it alone outlives its temporaries. `emit` may use the address
    /// that it gets as `build_in_memory` does.
    pub(super) fn scoped(
        &mut self,
        ty: TypeId,
        into: Option<ValueId>,
        emit: impl FnOnce(&mut Self, Option<ValueId>) -> Value,
    ) -> Value {
        if self.is_address_only(ty) {
            return self.build_in_memory(ty, into, |this, address| {
                let value = emit(this, Some(address));
                let value = this.coerce(value, ty);
                this.store(value, address);
            });
        }
        let object = self.scope(|this| {
            let value = emit(this, None);
            let value = this.coerce(value, ty);
            this.take(value)
        });
        self.own(object)
    }

    /// The elements of a tuple, which take over its ownership.
    pub(super) fn explode(&mut self, tuple: Value) -> Vec<Value> {
        let count = self.types.as_tuple(self.type_of(tuple)).map_or(0, <[_]>::len);
        let parts = if tuple.is_owned() && !self.is_address(tuple) {
            self.b.destructure(tuple.id)
        } else {
            let whole = if count == 0 { tuple } else { self.borrow(tuple) };
            (0..count).map(|index| self.b.element(whole.id, index)).collect()
        };
        self.forward(tuple);
        let parts: Vec<_> = parts.into_iter().map(|part| self.inherit(tuple, part)).collect();
        parts.into_iter().map(|part| self.loaded(part)).collect()
    }

    /// A tuple or struct of these parts, which have the types of its elements.
    pub(super) fn aggregate(&mut self, ty: TypeId, parts: &[Value], into: Option<ValueId>) -> Value {
        if self.is_address_only(ty) {
            return self.build_in_memory(ty, into, |this, address| {
                for (index, &part) in parts.iter().enumerate() {
                    let element = this.b.element(address, index);
                    this.store(part, element);
                }
            });
        }
        let parts: Vec<_> = parts.iter().map(|&part| self.take(part)).collect();
        let whole = self.b.aggregate(ty, &parts);
        self.own(whole)
    }
}
