//! The accessors that nobody wrote: those of stored and observed properties, and those that follow from others.

use std::collections::VecDeque;

use super::apply::Argument;
use super::emitter::Emitter;
use super::places::{Accessors, Intent, Place, Route};
use super::values::Value;
use crate::sema::tree;
use crate::sil::ValueId;
use crate::types::{AccessorKind, DeclId, DeclKind, TypeId};

/// The arguments of an accessor, by what they are for.
struct Operands {
    new_value: Option<Value>,
    indices: Vec<ValueId>,
    base: Option<Place>,
    /// The lowered type of the storage's value.
    ty: TypeId,
}

impl<'t> Emitter<'_, 't> {
    pub(super) fn implicit_accessor(&mut self, storage: DeclId, kind: AccessorKind, arguments: VecDeque<Argument<'t>>) {
        let own = self.own_member(storage);
        if !self.is_observed(storage) || kind == AccessorKind::Modify {
            return self.access_storage(own, Route::Exact, kind, arguments);
        }
        // Observers either have storage of their own, or are added to an inherited property.
        let inherited = self.silgen.sema.overridden(storage).map(|decl| {
            let substitutions = self.silgen.inherited_subs(storage, decl, own.substitutions);
            (tree::DeclRef { decl, substitutions }, Route::Exact)
        });
        let (underlying, route) = inherited.unwrap_or((own, Route::Storage));
        if kind != AccessorKind::Set {
            return self.access_storage(underlying, route, kind, arguments);
        }
        let Operands { new_value: Some(new_value), base, ty, .. } = self.accessor_operands(own, kind, arguments) else {
            return;
        };
        let kind = self.storage_place(base.clone(), underlying, Vec::new(), route, Intent::Write);
        let place = Place { kind, ty, span: self.b.span };
        let observers = Accessors { base, storage: own, indices: Vec::new(), is_dynamic: false };
        let did_set = self.silgen.sema.written_accessor(storage, AccessorKind::DidSet);
        let wants_old_value = did_set.is_some_and(|observer| !self.silgen.sema.parameters(observer).is_empty());
        let old_value = wants_old_value.then(|| self.read(&place, None));
        self.call_accessor(&observers, AccessorKind::WillSet, Some(Value::borrowed(new_value.id)));
        self.assign(&place, new_value);
        self.call_accessor(&observers, AccessorKind::DidSet, old_value);
        self.return_void();
    }

    /// Makes this function an accessor of that kind for some storage, whatever that has in turn.
    pub(super) fn access_storage(
        &mut self,
        storage: tree::DeclRef,
        route: Route,
        kind: AccessorKind,
        arguments: VecDeque<Argument<'t>>,
    ) {
        let Operands { new_value, indices, base, ty } = self.accessor_operands(storage, kind, arguments);
        let is_read = matches!(kind, AccessorKind::Get | AccessorKind::Read);
        let path =
            self.storage_place(base, storage, indices, route, if is_read { Intent::Read } else { Intent::Write });
        let place = Place { kind: path, ty, span: self.b.span };
        match (kind, new_value) {
            (_, Some(value)) => self.assign(&place, value),
            (AccessorKind::Get, _) => {
                let value = self.read(&place, self.result_address(ty));
                return self.return_value(value);
            }
            (AccessorKind::Read, _) => self.yield_argument(Argument::Borrow(place)),
            _ => self.yield_argument(Argument::InOut(place)),
        }
        self.return_void();
    }

    fn accessor_operands(
        &mut self,
        storage: tree::DeclRef,
        kind: AccessorKind,
        mut arguments: VecDeque<Argument<'t>>,
    ) -> Operands {
        let (types, sema, decl) = (self.types, self.silgen.sema, storage.decl);
        let in_context = |ty| types.subst(ty, sema.generic_signature(decl), storage.substitutions);
        let base = match self.silgen.owner(decl).and_then(|_| arguments.pop_back()) {
            Some(Argument::InOut(place)) => Some(place),
            Some(Argument::Value(value)) => Some(self.value_place(value)),
            _ => None,
        };
        let ty = self.lower(in_context(self.silgen.value_type(decl)));
        let new_value = (kind == AccessorKind::Set).then(|| {
            let value = self.gather(&mut arguments, ty);
            self.loaded(value)
        });
        let subscript =
            types.as_function(sema.interface_type(decl)).filter(|_| types.decl(decl).kind == DeclKind::Subscript);
        let params = subscript.into_iter().flat_map(|subscript| &subscript.params);
        let indices = params.map(|param| self.gather(&mut arguments, self.lower(in_context(param.ty))).id).collect();
        Operands { new_value, indices, base, ty }
    }
}
