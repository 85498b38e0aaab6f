//! Assignments to wrapped properties in an initializer. The first makes the wrapper and later ones call the setter,
//! so `assign_by_wrapper` carries a closure for each, and definite initialization chooses.

use std::collections::VecDeque;

use super::apply::{Argument, Dispatch, Target};
use super::declarations::thunk;
use super::emitter::Emitter;
use super::places::{Accessors, PlaceKind};
use super::values::Value;
use crate::sema::tree;
use crate::sil::Op;
use crate::types::{
    AccessorKind, DeclRef, ParamConvention, ResultConvention, SilFunctionType, SilParam, SilResult, TypeId,
};

impl<'t> Emitter<'_, 't> {
    /// Emits the assignment if it is to a wrapped property of `self` in its initializer, and returns whether it is.
    pub(super) fn initialize_by_wrapper(&mut self, accessors: &Accessors, value: Value) -> bool {
        let (sema, tree::DeclRef { decl, substitutions }) = (self.silgen.sema, accessors.storage);
        let (Some((local, _)), Some(base)) = (self.initialized_self, &accessors.base) else { return false };
        let (PlaceKind::Value(id) | PlaceKind::Memory { address: id, .. }) = base.kind else { return false };
        let backing = sema.backing_storage(decl).filter(|_| id == self.variable(local).id);
        let parts = |backing| Some((backing, sema.wrapper_initializer(decl)?, sema.accessor(decl, AccessorKind::Set)?));
        let Some((backing, wrap, setter)) = backing.and_then(parts) else { return false };
        let address = self.own_field_address(local, backing);
        let (ty, backing_type) = (self.type_of(value), self.b.type_of(address));
        let owner = Argument::Value(self.metatype_of(self.source.local(local).ty));
        let wrap = self.bound_method(tree::DeclRef { decl: wrap, substitutions }, owner, ty, Some(backing_type));
        let is_mutating = self.types.decl(setter).modifiers.is_mutating;
        let receiver = if is_mutating { Argument::InOut(base.clone()) } else { Argument::Value(self.read(base, None)) };
        let set = self.bound_method(tree::DeclRef { decl: setter, substitutions }, receiver, ty, None);
        let value = self.operand(self.consumed_param(ty), &mut VecDeque::from([Argument::Value(value)]));
        let value = self.forward(value);
        self.b.effect(Op::AssignByWrapper, &[value, address, wrap.id, set.id], &[]);
        true
    }

    fn consumed_param(&self, ty: TypeId) -> SilParam {
        if self.is_address_only(ty) {
            SilParam::new(ty, ParamConvention::In)
        } else {
            self.types.owned_param(ty, self.signature())
        }
    }

    /// A method with its receiver, as a closure that consumes one value. `param` and `result` are lowered.
    fn bound_method(
        &mut self,
        method: tree::DeclRef,
        receiver: Argument<'t>,
        param: TypeId,
        result: Option<TypeId>,
    ) -> Value {
        let (types, signature) = (self.types, self.signature());
        let result = result.map(|ty| {
            if self.is_address_only(ty) {
                SilResult::new(ty, ResultConvention::Indirect)
            } else {
                types.owned_result(ty, signature)
            }
        });
        let captured = match &receiver {
            Argument::InOut(place) => Some(SilParam::new(place.ty, ParamConvention::InoutAliasable)),
            Argument::Value(value) => Some(self.silgen.borrowed_param(self.type_of(*value), signature)),
            Argument::Borrow(_) | Argument::Function(_) => None,
        };
        let params = std::iter::once(self.consumed_param(param)).chain(captured).collect();
        let ty =
            types.sil_function(SilFunctionType { signature, ..SilFunctionType::thin(params, Vec::from_iter(result)) });
        let callee = self.silgen.declare(self.module, DeclRef::function(method.decl));
        let name = self.module.unused_name(&format!("{}TA", self.module[callee].name));
        let function = self.module.add_function(thunk(name, ty, self.b.span));
        self.silgen.build(self.module, function, self.source, |this, arguments| {
            this.forward_call(Target::new(Dispatch::Direct(callee), method.substitutions), arguments);
        });
        self.close_over(function, self.forwarded_subs(), VecDeque::from([receiver]))
    }
}
