//! Call expressions: which function runs, and how its arguments are evaluated.

use std::collections::VecDeque;

use super::apply::{Argument, Dispatch, Target};
use super::closures::is_function_literal;
use super::emitter::Emitter;
use super::places::Intent;
use super::values::Value;
use crate::base::Symbol;
use crate::sema::tree::{self, Call, Callee, Expr, ExprKind, Node};
use crate::sil::{Flag, ValueId};
use crate::types::{DeclId, DeclKind, DeclRef, Entry, SubsId, TypeId};

/// Whether evaluating a node might write to a local variable that no closure captures.
fn may_write(node: Node<'_>) -> bool {
    node.any(&mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::InOut(_) | ExprKind::Assign { .. }, .. })))
}

impl<'t> Emitter<'_, 't> {
    pub(super) fn call(&mut self, call: &'t Call, ty: TypeId, into: Option<ValueId>) -> Value {
        self.scoped(ty, into, |this, into| match &call.callee {
            Callee::Function(function) if this.is_builtin(function.decl) => this.builtin_call(*function, call, ty),
            Callee::Function(function) => {
                let mut arguments = this.arguments(call, Some(*function));
                let target = this.function_target(*function, &mut arguments);
                this.finish_call(call, target, arguments, ty, into)
            }
            Callee::Method { receiver, method, is_super } => {
                this.method_call(call, receiver, *method, *is_super, ty, into)
            }
            Callee::Value(function) => {
                let function = this.expr(function);
                let function = this.original_function(function);
                let arguments = this.arguments(call, None);
                this.finish_call(call, Target::new(Dispatch::Value(function.id), SubsId::EMPTY), arguments, ty, into)
            }
        })
    }

    /// What to call of a function value that may be `@differentiable`.
    pub(super) fn original_function(&mut self, function: Value) -> Value {
        if !self.types.as_sil_function(self.type_of(function)).is_some_and(|it| it.is_differentiable()) {
            return function;
        }
        let whole = self.borrow(function);
        Value::borrowed(self.b.differentiable_function_extract(Flag::Original, whole.id))
    }

    fn method_call(
        &mut self,
        call: &'t Call,
        receiver: &'t Expr,
        method: tree::DeclRef,
        is_super: bool,
        ty: TypeId,
        into: Option<ValueId>,
    ) -> Value {
        let kind = self.types.decl(method.decl).kind;
        if kind == DeclKind::Case || self.is_plain_memberwise(method.decl) {
            let mut arguments = self.arguments(call, Some(method));
            if kind == DeclKind::Case {
                return self.make_case(ty, method.decl, arguments, into);
            }
            let fields = self.types.element_types(ty).unwrap_or_default();
            let parts: Vec<_> = fields.into_iter().map(|field| self.gather(&mut arguments, field)).collect();
            return self.aggregate(ty, &parts, into);
        }
        let entry = if kind == DeclKind::Init { Entry::Allocator } else { Entry::Function };
        let is_exact = is_super || matches!(receiver.kind, ExprKind::Metatype) && !self.names_dynamic_self(receiver);
        let receiver = self.argument(receiver, call);
        let mut arguments = self.arguments(call, Some(method));
        arguments.push_back(receiver);
        let target = self.method_target(DeclRef { decl: method.decl, entry }, method.substitutions, is_exact);
        self.finish_call(call, target, arguments, ty, into)
    }

    /// Whether it is the initializer of a struct that takes each stored property as it is, and has no derivative of
    /// its own.
    fn is_plain_memberwise(&self, init: DeclId) -> bool {
        let decl = self.types.decl(init);
        let Some(parent) = decl.parent.filter(|_| decl.modifiers.is_memberwise) else { return false };
        let allocator =
            || self.module.function_named(self.silgen.symbol(DeclRef { decl: init, entry: Entry::Allocator }));
        if !self.module.differentiability_witnesses.is_empty()
            && allocator().is_some_and(|it| self.module[it].is_barrier())
        {
            return false;
        }
        let fields = self.types.decl(parent).fields().iter().map(|&field| self.types.decl(field));
        let params = self.types.as_function(decl.ty()).into_iter().flat_map(|it| &it.params);
        fields.map(|field| (field.name, field.ty())).eq(decl.labels.iter().copied().zip(params.map(|it| it.ty)))
    }

    /// How to reach a member. `is_exact` rules out an override.
    pub(super) fn method_target(&mut self, method: DeclRef, subs: SubsId, is_exact: bool) -> Target {
        if self.silgen.is_requirement(method.decl) {
            return Target::new(Dispatch::Witness(method), subs);
        }
        if !is_exact && self.silgen.is_overridable(method.decl) {
            let (slot, subs) = self.silgen.slot_of(method, subs);
            return Target::new(Dispatch::Class(slot), subs);
        }
        Target::new(Dispatch::Direct(self.silgen.declare(self.module, method)), subs)
    }

    /// How to reach a global or local function. The captures of a local one are added to the arguments.
    pub(super) fn function_target(
        &mut self,
        function: tree::DeclRef,
        arguments: &mut VecDeque<Argument<'t>>,
    ) -> Target {
        let id = match self.local_function(function.decl) {
            Some((id, captures)) => {
                arguments.extend(self.captured_arguments(captures));
                id
            }
            None => self.silgen.declare(self.module, DeclRef::function(function.decl)),
        };
        Target::new(Dispatch::Direct(id), function.substitutions)
    }

    fn finish_call(
        &mut self,
        call: &Call,
        target: Target,
        arguments: VecDeque<Argument<'t>>,
        ty: TypeId,
        into: Option<ValueId>,
    ) -> Value {
        let count = |is_kind: fn(&Argument<'_>) -> bool| arguments.iter().filter(|it| is_kind(it)).count();
        let accesses = count(|it| matches!(it, Argument::InOut(_) | Argument::Function(_)));
        let may_overlap = accesses > 1 && self.silgen.sema.sources.is_user_code(self.b.span);
        let outer = std::mem::replace(&mut self.marks_accesses, may_overlap);
        let result = self.apply(Target { can_throw: call.can_throw, ..target }, arguments, ty, into);
        self.marks_accesses = outer;
        result
    }

    pub(super) fn arguments(&mut self, call: &'t Call, callee: Option<tree::DeclRef>) -> VecDeque<Argument<'t>> {
        let evaluate = |(index, argument): (usize, &'t Expr)| match (&argument.kind, callee) {
            (ExprKind::DefaultArgument, Some(callee)) => {
                Argument::Value(self.default_argument(callee, index, argument.ty))
            }
            _ => self.argument(argument, call),
        };
        call.arguments.iter().enumerate().map(evaluate).collect()
    }

    fn argument(&mut self, argument: &'t Expr, call: &'t Call) -> Argument<'t> {
        let is_undisturbed = || {
            let receiver = if let Callee::Method { receiver, .. } = &call.callee { Some(receiver) } else { None };
            !receiver.into_iter().chain(&call.arguments).any(|other| may_write(Node::Expr(other)))
        };
        match &argument.kind {
            ExprKind::InOut(storage) => Argument::InOut(self.place(storage, Intent::Write)),
            _ if is_function_literal(argument) => Argument::Function(argument),
            _ if self.is_in_private_variable(argument)
                && !self.b.is_trivial(self.lower(argument.ty))
                && is_undisturbed() =>
            {
                Argument::Borrow(self.place(argument, Intent::Read))
            }
            _ => Argument::Value(self.expr(argument)),
        }
    }

    pub(super) fn default_argument(&mut self, callee: tree::DeclRef, index: usize, ty: TypeId) -> Value {
        let body = self.silgen.sema.default_argument_body(callee.decl, index);
        if let Some(literal) = body.as_deref().and_then(super::literals::literal_of) {
            return self.literal(literal, ty, None);
        }
        let generator = DeclRef { decl: callee.decl, entry: Entry::DefaultArgument(index as u16) };
        let ty = self.lower(self.silgen.escaping(ty));
        self.scoped(ty, None, |this, into| this.call_direct(generator, callee.substitutions, Vec::new(), ty, into))
    }

    /// Calls a declaration itself, without dispatch.
    pub(super) fn call_direct(
        &mut self,
        function: DeclRef,
        subs: SubsId,
        arguments: Vec<Argument<'t>>,
        result: TypeId,
        into: Option<ValueId>,
    ) -> Value {
        let function = self.silgen.declare(self.module, function);
        self.apply(Target::new(Dispatch::Direct(function), subs), arguments, result, into)
    }

    /// Calls a global function of the library. `generics` are formal types, and `result` is lowered.
    pub(super) fn call_library(
        &mut self,
        name: &str,
        generics: &[TypeId],
        arguments: Vec<Argument<'t>>,
        result: TypeId,
        into: Option<ValueId>,
    ) -> Value {
        let Some(function) = self.silgen.library_function(Symbol::new(name)) else {
            return self.refuse(format!("the standard library lacks '{name}'"), result);
        };
        self.call_direct(DeclRef::function(function), self.types.subs(generics), arguments, result, into)
    }

    /// Calls a member of a library type or protocol, such as `_getElement(_:)`. The last argument is `self`.
    pub(super) fn call_member(
        &mut self,
        (owner, generics): (DeclId, &[TypeId]),
        full_name: &str,
        arguments: &[Value],
        result: TypeId,
        into: Option<ValueId>,
    ) -> Value {
        let Some(member) = self.silgen.member_of(owner, full_name) else {
            return self.refuse(format!("the standard library lacks '{full_name}'"), result);
        };
        let target = self.method_target(member, self.types.subs(generics), true);
        self.apply(target, arguments.iter().copied().map(Argument::Value).collect::<Vec<_>>(), result, into)
    }
}
