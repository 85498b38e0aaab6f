//! Reads, writes and modifies places. An access lasts to the end of the current scope.

use super::apply::{Argument, Target};
use super::cleanups::Cleanup;
use super::emitter::Emitter;
use super::places::{Accessors, Place, PlaceKind};
use super::values::Value;
use crate::sema::tree;
use crate::sil::{Flag, Imm, Op, ValueId};
use crate::types::{AccessorKind, DeclRef, ReferenceKind, SilType, TypeId, TypeKind};

impl<'t> Emitter<'_, 't> {
    /// A copy of the value.
    pub(super) fn read(&mut self, place: &Place, into: Option<ValueId>) -> Value {
        self.scoped(place.ty, into, |this, into| this.view_into(place, into))
    }

    /// The value, if possible where it lies: maybe in memory, and good only until the place is next written.
    pub(super) fn view(&mut self, place: &Place) -> Value {
        self.view_into(place, None)
    }

    pub(super) fn view_into(&mut self, place: &Place, into: Option<ValueId>) -> Value {
        let stored = match &place.kind {
            &PlaceKind::Value(id) | &PlaceKind::Memory { address: id, .. } => Value::borrowed(id),
            PlaceKind::Element(base, index) => {
                let base = self.view(base);
                let base = self.borrow(base);
                Value::borrowed(self.b.element(base.id, *index))
            }
            PlaceKind::Payload(optional) => {
                let optional = self.view(optional);
                let optional = if optional.is_owned() { optional } else { self.loaded_in_place(optional) };
                self.unwrap(optional, None)
            }
            PlaceKind::Accessors(accessors) => self.get(accessors, place.ty, into),
            PlaceKind::KeyPath { root, path } => {
                let arguments = vec![Argument::Value(self.read(root, None)), Argument::Value(Value::borrowed(*path))];
                self.call_library("_getAtKeyPath", self.key_path_arguments(*path), arguments, place.ty, into)
            }
        };
        self.strengthened(stored, place.ty)
    }

    /// A stored value as expressions see it.
    fn strengthened(&mut self, stored: Value, ty: TypeId) -> Value {
        let TypeKind::Reference { kind, referent } = *self.types.kind(self.type_of(stored)) else {
            return self.coerce(stored, ty);
        };
        let (op, operand) = match kind {
            ReferenceKind::Weak => (Op::LoadWeak, stored),
            ReferenceKind::Unowned => (Op::StrongCopyUnownedValue, self.loaded_in_place(stored)),
            ReferenceKind::Unmanaged => (Op::StrongCopyUnmanagedValue, self.loaded(stored)),
        };
        let strong = self.b.value(op, &[operand.id], &[], SilType::object(referent));
        self.own(strong)
    }

    pub(super) fn assign(&mut self, place: &Place, value: Value) {
        self.scope(|this| match &place.kind {
            PlaceKind::Accessors(accessors) if this.is_set_by_call(accessors) => this.set(accessors, value),
            PlaceKind::KeyPath { root, path } => {
                let (name, root) = match this.writes_through_reference(this.b.type_of(*path)) {
                    true => ("_setAtReferenceWritableKeyPath", Argument::Value(this.read(root, None))),
                    false => ("_setAtWritableKeyPath", Argument::InOut((**root).clone())),
                };
                let arguments = vec![root, Argument::Value(Value::borrowed(*path)), Argument::Value(value)];
                this.call_library(name, this.key_path_arguments(*path), arguments, TypeId::VOID, None);
            }
            _ => {
                let address = this.stored_address(place);
                this.write(value, address, false);
            }
        });
    }

    /// Puts a value in memory, in the form that the memory holds.
    pub(super) fn write(&mut self, value: Value, address: ValueId, is_initialization: bool) {
        let ty = self.b.type_of(address);
        let value = match *self.types.kind(ty) {
            TypeKind::Reference { kind: ReferenceKind::Weak, .. } => {
                let (value, flags) = (self.loaded(value), is_initialization.then_some(Imm::Flag(Flag::Init)));
                self.b.effect(Op::StoreWeak, &[value.id, address], flags.as_slice());
                return;
            }
            TypeKind::Reference { kind, .. } => {
                let op = if kind == ReferenceKind::Unowned { Op::RefToUnowned } else { Op::RefToUnmanaged };
                let strong = self.loaded(value);
                Value::borrowed(self.b.convert(op, strong.id, SilType::object(ty)))
            }
            _ => self.coerce(value, ty),
        };
        if is_initialization {
            self.store(value, address);
        } else if self.is_address_only(ty) {
            let source = self.in_own_memory(value);
            let source = self.forward(source);
            self.b.copy_addr(source, address, &[Flag::Take]);
        } else {
            let object = self.take(value);
            self.b.effect(Op::Assign, &[object, address], &[]);
        }
    }

    /// Memory through which to modify the value.
    pub(super) fn address(&mut self, place: &Place) -> ValueId {
        self.address_as(place, place.ty)
    }

    /// The same, holding the value at another lowering of its type.
    pub(super) fn address_as(&mut self, place: &Place, ty: TypeId) -> ValueId {
        let is_stored = match &place.kind {
            PlaceKind::Accessors(accessors) => self.is_modified_in_place(accessors),
            kind => !matches!(kind, PlaceKind::KeyPath { .. }),
        };
        if is_stored {
            let address = self.stored_address(place);
            let is_same = self.b.type_of(address) == ty;
            return if is_same { address } else { self.copy_out(Place::memory(address, place.ty), ty) };
        }
        let mut place = place.clone();
        // The getter and the setter share one access to a base that is changed.
        if let PlaceKind::Accessors(accessors) = &mut place.kind
            && self.silgen.sema.is_setter_mutating(accessors.storage.decl)
            && let Some(base) = &mut accessors.base
        {
            *base = Place::memory(self.address(base), base.ty);
        }
        self.copy_out(place, ty)
    }

    fn copy_out(&mut self, place: Place, ty: TypeId) -> ValueId {
        let copy = self.temporary(ty);
        self.scope(|this| {
            let value = this.view_into(&place, Some(copy).filter(|_| ty == place.ty));
            this.write(value, copy, true);
        });
        self.push_cleanup(Cleanup::WriteBack(Box::new(place), copy));
        copy
    }

    /// The memory that holds the value, in whatever form.
    pub(super) fn stored_address(&mut self, place: &Place) -> ValueId {
        match &place.kind {
            &PlaceKind::Memory { address, .. } if self.marks_accesses && !place.span.is_none() => {
                let outer = std::mem::replace(&mut self.b.span, place.span);
                let access = self.b.begin_access(address, Flag::Modify, Flag::Static);
                self.b.span = outer;
                self.end_with(Op::EndAccess, access)
            }
            &PlaceKind::Memory { address, .. } => address,
            PlaceKind::Element(base, index) => {
                let base = self.address(base);
                self.b.element(base, *index)
            }
            PlaceKind::Payload(optional) => {
                let optional = self.address(optional);
                self.unwrap(Value::borrowed(optional), None).id
            }
            PlaceKind::Accessors(accessors) => self.start(accessors, AccessorKind::Modify),
            // A `let` that has its value already: the checker leaves that to be found here.
            PlaceKind::Value(_) | PlaceKind::KeyPath { .. } => {
                let name = self.silgen.sema.sources.text(place.span);
                let message = format!("immutable value '{name}' may only be initialized once");
                self.silgen.sema.diagnostics.error(place.span.or(self.b.span), message);
                self.temporary(place.ty)
            }
        }
    }

    fn has_written(&self, accessors: &Accessors, kind: AccessorKind) -> bool {
        self.silgen.sema.written_accessor(accessors.storage.decl, kind).is_some()
    }

    fn is_set_by_call(&self, accessors: &Accessors) -> bool {
        accessors.is_dynamic
            || self.has_written(accessors, AccessorKind::Set)
            || !self.has_written(accessors, AccessorKind::Modify)
    }

    fn is_modified_in_place(&self, accessors: &Accessors) -> bool {
        accessors.is_dynamic || self.has_written(accessors, AccessorKind::Modify)
    }

    fn get(&mut self, accessors: &Accessors, ty: TypeId, into: Option<ValueId>) -> Value {
        let is_lent =
            self.has_written(accessors, AccessorKind::Read) && !self.has_written(accessors, AccessorKind::Get);
        if is_lent && !accessors.is_dynamic {
            return Value::borrowed(self.start(accessors, AccessorKind::Read));
        }
        self.scoped(ty, into, |this, into| match this.accessor_call(accessors, AccessorKind::Get, None) {
            Some((target, arguments)) => this.apply(target, arguments, ty, into),
            None => this.refuse("this property cannot be read".into(), ty),
        })
    }

    fn set(&mut self, accessors: &Accessors, value: Value) {
        if !self.initialize_by_wrapper(accessors, value) {
            self.call_accessor(accessors, AccessorKind::Set, Some(value));
        }
    }

    /// Calls a setter or an observer, if there is one.
    pub(super) fn call_accessor(&mut self, accessors: &Accessors, kind: AccessorKind, value: Option<Value>) {
        self.scope(|this| {
            if let Some((target, arguments)) = this.accessor_call(accessors, kind, value) {
                this.apply(target, arguments, TypeId::VOID, None);
            }
        });
    }

    fn start(&mut self, accessors: &Accessors, kind: AccessorKind) -> ValueId {
        match self.accessor_call(accessors, kind, None) {
            Some((target, arguments)) => self.begin_apply(target, arguments),
            None => self.refuse("this property cannot be modified".into(), TypeId::ERROR).id,
        }
    }

    fn accessor_call(
        &mut self,
        accessors: &Accessors,
        kind: AccessorKind,
        value: Option<Value>,
    ) -> Option<(Target, Vec<Argument<'t>>)> {
        let tree::DeclRef { decl: storage, substitutions } = accessors.storage;
        let accessor = self.silgen.sema.accessor(storage, kind)?;
        let indices = accessors.indices.iter().copied().map(Value::borrowed);
        let mut arguments = value.into_iter().chain(indices).map(Argument::Value).collect();
        let Some(base) = &accessors.base else {
            let target = self.function_target(tree::DeclRef { decl: accessor, substitutions }, &mut arguments);
            return Some((target, arguments.into()));
        };
        // The library's accessors run no code that could change their base.
        let may_change = base.is_shared() && (accessors.is_dynamic || !self.silgen.sema.is_library(storage));
        arguments.push_back(match () {
            () if self.types.decl(accessor).modifiers.is_mutating => Argument::InOut(base.clone()),
            () if may_change => Argument::Value(self.read(base, None)),
            () => Argument::Borrow(base.clone()),
        });
        Some((self.method_target(DeclRef::function(accessor), substitutions, !accessors.is_dynamic), arguments.into()))
    }

    /// Whether a key path of this type writes through a reference, and so leaves its root as it is.
    pub(super) fn writes_through_reference(&self, path: TypeId) -> bool {
        self.types.as_nominal(path).is_some_and(|(class, _)| self.types.decl(class).name == "ReferenceWritableKeyPath")
    }

    fn key_path_arguments(&self, path: ValueId) -> &'t [TypeId] {
        self.types.as_nominal(self.b.type_of(path)).map_or(&[], |(_, args)| args)
    }
}
