//! Local variables: a constant is an SSA value, a variable is on the stack, and only one that an escaping closure
//! captures is in a box.

use std::collections::VecDeque;

use super::apply::Argument;
use super::cleanups::Cleanup;
use super::emitter::Emitter;
use super::places::PlaceKind;
use super::values::Value;
use crate::sema::tree::{Expr, LocalId, LocalKind};
use crate::sil::{Flag, Imm, Op, ValueId};
use crate::types::{ReferenceKind, SilType, TypeId, TypeKind};

#[derive(Clone, Copy)]
pub(super) struct Variable {
    /// The value, or the address of the memory that holds it.
    pub(super) id: ValueId,
    pub(super) boxed: Option<ValueId>,
    /// It has its value for all its life, so that reads may borrow it.
    pub(super) is_constant: bool,
}

impl Variable {
    pub(super) fn constant(id: ValueId) -> Self {
        Self { id, boxed: None, is_constant: true }
    }

    pub(super) fn at(address: ValueId) -> Self {
        Self { id: address, boxed: None, is_constant: false }
    }
}

impl<'t> Emitter<'_, 't> {
    /// The lowered type that the variable's memory holds.
    pub(super) fn stored_type(&self, local: LocalId) -> TypeId {
        let local = self.source.local(local);
        let kind = match local.kind {
            LocalKind::Weak => ReferenceKind::Weak,
            LocalKind::Unowned => ReferenceKind::Unowned,
            _ => return self.lower(local.ty),
        };
        self.types.intern(TypeKind::Reference { kind, referent: self.lower(local.ty) })
    }

    pub(super) fn variable(&mut self, local: LocalId) -> Variable {
        if let Some(&variable) = self.variables.get(&local) {
            return variable;
        }
        let name = self.source.local(local).name;
        let ty = self.stored_type(local);
        self.refuse(format!("closure captures '{name}' before it is declared"), ty);
        Variable::at(self.b.body.undef(SilType::address(ty)))
    }

    pub(super) fn variable_place(&mut self, local: LocalId) -> PlaceKind {
        let variable = self.variable(local);
        if variable.is_constant {
            return PlaceKind::Value(variable.id);
        }
        PlaceKind::Memory { address: variable.id, is_shared: self.source.is_captured(local) }
    }

    /// Gives a variable its first value, which must be good for the current scope.
    pub(super) fn bind(&mut self, local: LocalId, value: Value) {
        if self.source.local(local).kind == LocalKind::Let {
            let value = self.coerce(value, self.stored_type(local));
            let value = self.loaded(value);
            self.variables.insert(local, Variable::constant(value.id));
        } else {
            self.initialize_variable(local, |this, address| this.write(value, address, true));
        }
    }

    pub(super) fn bind_to_expr(&mut self, local: LocalId, value: &'t Expr) {
        if self.source.local(local).kind == LocalKind::Let {
            let value = self.full_expr(value);
            self.bind(local, value);
        } else {
            self.initialize_variable(local, |this, address| this.expr_into(value, address));
        }
    }

    fn initialize_variable(&mut self, local: LocalId, initialize: impl FnOnce(&mut Self, ValueId)) {
        let variable = self.allocate(local, None);
        // A box that an error leaves empty is only freed.
        let empty_box = variable.boxed.map(|boxed| self.push_cleanup(Cleanup::End(Op::DeallocBox, boxed)));
        self.scope(|this| initialize(this, variable.id));
        empty_box.into_iter().for_each(|cleanup| self.cleanups[cleanup] = None);
        self.own(variable.boxed.unwrap_or(variable.id));
        self.variables.insert(local, variable);
    }

    /// Declares a variable that gets its value later, as definite initialization will check. `kind` is the flag of its
    /// `mark_uninitialized`.
    pub(super) fn declare_unset(&mut self, local: LocalId, kind: Flag) -> ValueId {
        let variable = self.allocate(local, Some(kind));
        self.own(variable.boxed.unwrap_or(variable.id));
        self.variables.insert(local, variable);
        variable.id
    }

    fn allocate(&mut self, local: LocalId, unset: Option<Flag>) -> Variable {
        let (ty, declared) = (self.stored_type(local), self.source.local(local));
        let keyword = if declared.kind == LocalKind::Let { Flag::Let } else { Flag::Var };
        let name = [Imm::Flag(keyword), Imm::Str(declared.name)];
        let name = if unset.is_some() { &name[..] } else { &[] };
        let is_boxed = self.source.is_boxed(local);
        let mut memory = if is_boxed {
            self.b.value(Op::AllocBox, &[], name, SilType::object(self.types.box_of(ty)))
        } else {
            let slot = self.b.value(Op::AllocStack, &[], name, SilType::address(ty));
            self.end_with(Op::DeallocStack, slot)
        };
        if let Some(kind) = unset {
            memory = self.mark_uninitialized(memory, kind);
        }
        if is_boxed { self.boxed_variable(memory) } else { Variable::at(memory) }
    }

    pub(super) fn boxed_variable(&mut self, boxed: ValueId) -> Variable {
        Variable { boxed: Some(boxed), ..Variable::at(self.b.project_box(boxed)) }
    }

    pub(super) fn mark_uninitialized(&mut self, memory: ValueId, kind: Flag) -> ValueId {
        self.b.value(Op::MarkUninitialized, &[memory], &[Imm::Flag(kind)], self.b.body.ty(memory))
    }

    /// Binds parameters to the function's arguments, from the front.
    pub(super) fn bind_parameters(&mut self, parameters: &[LocalId], arguments: &mut VecDeque<Argument<'t>>) {
        for &parameter in parameters {
            let ty = self.stored_type(parameter);
            if self.source.local(parameter).kind == LocalKind::InOut {
                let address = self.gather_inout(arguments, ty);
                self.variables.insert(parameter, Variable::at(address));
            } else {
                let value = self.gather(arguments, ty);
                self.bind(parameter, value);
            }
        }
    }
}
