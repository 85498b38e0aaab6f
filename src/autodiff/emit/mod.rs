//! Emits the code that both modes share. This file has the functions being made, and their owned values.
//!
//! An *owned* value here is an object to be consumed once, or, for a type that cannot be loaded, the address of one.

mod arrays;
mod calls;
mod cells;
mod control;
mod convert;
mod helpers;
mod scalars;
mod tangents;
mod tapes;

pub(crate) use cells::{Cells, Primals};
pub(crate) use helpers::Helper;
pub(crate) use scalars::term_input;

use super::context::Context;
use super::prepare::normalize::is_exit;
use crate::base::Span;
use crate::sil::{Body, Builder, Flag, FuncId, Function, Global, GlobalId, Linkage, Op, Position, ValueId};
use crate::types::{SignatureId, SilFunctionType, SilType, TypeId};

/// An owned value, or `None` for a known zero.
pub(crate) type Tangent = Option<ValueId>;

/// An argument, as an object or an address. The call adapts it to the parameter's convention.
#[derive(Clone, Copy)]
pub(crate) enum Operand {
    Owned(ValueId),
    /// Also an `inout` argument.
    Borrowed(ValueId),
}

pub(crate) struct Emitter<'e, 'a> {
    pub(crate) context: &'e mut Context<'a>,
    pub(crate) b: Builder<'e>,
    /// Allocated at the very start of the function, the newest outermost.
    temporaries: Vec<ValueId>,
}

impl<'a> Context<'a> {
    /// Declares a `shared` function, under the name if that is free.
    pub(crate) fn declare(&mut self, name: &str, ty: SilFunctionType, span: Span) -> FuncId {
        let function = Function::new(self.module.unused_name(name), self.types.sil_function(ty), Linkage::Shared, span);
        self.module.add_function(function)
    }

    /// Adds a global `Builtin.Int64` that starts as zero.
    pub(crate) fn add_counter(&mut self, prefix: &str, span: Span) -> GlobalId {
        let name = format!("{prefix}_{}", self.module.globals().count());
        let mut initializer = Body::new(SignatureId::EMPTY, false);
        let block = initializer.add_block();
        Builder::at_end(self.types, &mut initializer, block).integer(TypeId::INT64, 0);
        let global = Global::new(name.into(), TypeId::INT64, Linkage::Private, span);
        self.module.add_global(Global { initializer: Some(initializer), ..global })
    }

    /// Gives a declared function the body that `emit` makes from its arguments.
    pub(crate) fn define(&mut self, function: FuncId, emit: impl FnOnce(&mut Emitter<'_, 'a>, &[ValueId])) {
        let mut body = Body::for_function(self.types, self.module[function].ty, true);
        let (entry, span) = (body.entry(), self.module[function].span);
        let args = body.args(entry).to_vec();
        self.extend(&mut body, |emitter| {
            (emitter.b.position, emitter.b.span) = (Position::End(entry), span);
            emit(emitter, &args);
        });
        self.module[function].set_body(body);
    }

    /// Adds code to a body that is not in the module.
    pub(crate) fn extend<T>(&mut self, body: &mut Body, emit: impl FnOnce(&mut Emitter<'_, 'a>) -> T) -> T {
        let start = body.start_of(body.entry());
        let mut emitter =
            Emitter { b: Builder::at(self.types, body, start, Span::NONE), context: self, temporaries: Vec::new() };
        let result = emit(&mut emitter);
        let Emitter { mut b, temporaries, .. } = emitter;
        for exit in b.body.blocks().filter(|&block| is_exit(b.body, block)).collect::<Vec<_>>() {
            b.position = Position::Before(b.body.terminator(exit));
            temporaries.iter().for_each(|&slot| b.dealloc_stack(slot));
        }
        result
    }
}

impl Emitter<'_, '_> {
    pub(crate) fn signature(&self) -> SignatureId {
        self.b.body.signature
    }

    /// Uninitialized memory that lasts for the whole function.
    pub(crate) fn temporary(&mut self, ty: TypeId) -> ValueId {
        let start = self.b.body.start_of(self.b.body.entry());
        let inst = self.b.body.insert(start, Op::AllocStack, &[], &[], &[SilType::address(ty)], self.b.span);
        self.temporaries.push(self.b.body.result(inst));
        self.b.body.result(inst)
    }

    pub(crate) fn is_address(&self, value: ValueId) -> bool {
        self.b.body.ty(value).is_address
    }

    pub(crate) fn is_loadable(&self, ty: TypeId) -> bool {
        !self.b.types.is_address_only(ty, self.signature())
    }

    /// Moves an owned value into uninitialized memory.
    pub(crate) fn put(&mut self, owned: ValueId, address: ValueId) {
        if self.is_address(owned) {
            self.b.copy_addr(owned, address, &[Flag::Take, Flag::Init]);
        } else {
            self.b.store_init(owned, address);
        }
    }

    /// Moves an owned value into memory that holds one already.
    pub(crate) fn assign(&mut self, owned: ValueId, address: ValueId) {
        self.b.destroy_addr(address);
        self.put(owned, address);
    }

    pub(crate) fn spill(&mut self, owned: ValueId) -> ValueId {
        let slot = self.temporary(self.b.type_of(owned));
        self.put(owned, slot);
        slot
    }

    /// Moves the value out of memory, leaving that uninitialized.
    pub(crate) fn take(&mut self, address: ValueId) -> ValueId {
        if self.is_loadable(self.b.type_of(address)) { self.b.load_take(address) } else { self.spill(address) }
    }

    /// An owned copy of an object, or of what is at an address.
    pub(crate) fn copy(&mut self, value: ValueId) -> ValueId {
        let ty = self.b.type_of(value);
        match (self.is_address(value), self.is_loadable(ty)) {
            (false, _) => self.b.copy_value(value),
            (true, true) => self.b.load_copy(value),
            (true, false) => {
                let slot = self.temporary(ty);
                self.b.copy_addr(value, slot, &[Flag::Init]);
                slot
            }
        }
    }

    pub(crate) fn discard(&mut self, owned: ValueId) {
        if self.is_address(owned) { self.b.destroy_addr(owned) } else { self.b.destroy_value(owned) }
    }

    /// The parts of an owned tuple or struct, each owned.
    pub(crate) fn split(&mut self, owned: ValueId) -> Vec<ValueId> {
        if !self.is_address(owned) {
            return self.b.destructure(owned);
        }
        let count = self.b.types.element_types(self.b.type_of(owned)).map_or(0, |parts| parts.len());
        let part = |index| {
            let address = self.b.element(owned, index);
            self.take(address)
        };
        (0..count).map(part).collect()
    }

    pub(crate) fn int(&mut self, value: i64) -> ValueId {
        self.b.integer(TypeId::INT64, value)
    }
}
