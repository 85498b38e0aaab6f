//! Initializers. `self` starts out marked as uninitialized, and definite initialization does the bookkeeping.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::apply::{Argument, Target};
use super::cleanups::Exit;
use super::emitter::Emitter;
use super::literals::literal_of;
use super::statements::end_of;
use super::values::Value;
use super::variables::Variable;
use crate::sema::tree::{self, Callee, Expr, ExprKind, LocalId, Node};
use crate::sil::{Flag, ValueId};
use crate::types::{DeclId, DeclKind, DeclRef, Entry, SubsId};

/// Whether the code calls `self.init`.
fn delegates(node: Node<'_>) -> bool {
    node.any(&mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Delegate { is_super: false, .. }, .. })))
}

impl<'t> Emitter<'_, 't> {
    pub(super) fn initializer(
        &mut self,
        origin: DeclRef,
        code: &'t tree::Function,
        mut arguments: VecDeque<Argument<'t>>,
    ) {
        let (Some(local), Some(Argument::Value(receiver))) = (code.self_parameter, arguments.pop_back()) else {
            return;
        };
        self.bind_parameters(&code.parameters, &mut arguments);
        let ty = self.stored_type(local);
        let sets_fields = if origin.entry == Entry::Initializer {
            self.declare_object(local, receiver);
            true
        } else {
            let is_struct = self.types.nominal_kind(ty) == Some(DeclKind::Struct);
            let sets_fields = is_struct && !delegates(Node::Block(&code.block));
            self.declare_unset(local, if sets_fields { Flag::RootSelf } else { Flag::DelegatingSelf });
            sets_fields
        };
        self.initialized_self = Some((local, (origin.entry == Entry::Allocator).then_some(receiver.id)));
        if sets_fields {
            self.initial_values(origin.decl, local);
        }
        let (end, failed) = (self.exit(), self.exit());
        (self.exits.body_end, self.exits.failed) = (Some(end), Some(failed));
        self.block(&code.block);
        self.locate(end_of(&code.block));
        self.return_self(end);
        self.resume(failed.block);
        if self.types.decl(origin.decl).modifiers.is_failable {
            let none = self.none(self.types.optional(ty), None);
            self.return_value(none);
        }
    }

    /// Leaves the body, and returns `self`. Each `return` does so for itself, so that an error can point to it.
    pub(super) fn return_self(&mut self, end: Exit) {
        let Some((local, _)) = self.initialized_self else { return };
        self.jump_and_continue(end, |this| {
            let value = Value::borrowed(this.variable(local).id);
            this.return_value(value);
        });
    }

    /// Binds `self` in a designated initializer. A subclass lends it to `super.init`, and so keeps it in memory.
    fn declare_object(&mut self, local: LocalId, object: Value) {
        let has_superclass = self.types.superclass(self.type_of(object)).is_some();
        let object = self.forward(object);
        if has_superclass {
            let address = self.declare_unset(local, Flag::DerivedSelf);
            self.b.store_init(object, address);
        } else {
            let marked = self.mark_uninitialized(object, Flag::RootSelf);
            self.own(marked);
            self.variables.insert(local, Variable::constant(marked));
        }
    }

    fn initial_values(&mut self, init: DeclId, local: LocalId) {
        let (types, ty) = (self.types, self.stored_type(local));
        let (sema, init) = (self.silgen.sema, types.decl(init));
        let subs = types.as_nominal(ty).map_or(SubsId::EMPTY, |(_, args)| types.subs(args));
        // The memberwise initializer has initial values as its default arguments instead.
        let labels = init.labels.iter().filter(|_| init.modifiers.is_memberwise);
        let properties = labels.filter_map(|&label| types.member_named(init.parent?, label));
        let given: FxHashSet<_> =
            properties.map(|it| sema.backing_storage(it).filter(|_| sema.is_wrapped(it)).unwrap_or(it)).collect();
        for &field in types.fields(ty).iter().filter(|&it| !given.contains(it) && sema.initial_value(*it).is_some()) {
            self.scope(|this| {
                let value = this.initial_value(field, subs);
                let address = this.own_field_address(local, field);
                this.write(value, address, true);
            });
        }
    }

    /// The initial value of a stored property or a global.
    pub(super) fn initial_value(&mut self, variable: DeclId, subs: SubsId) -> Value {
        let sema = self.silgen.sema;
        let ty = self.types.subst(sema.interface_type(variable), sema.generic_signature(variable), subs);
        if let Some(literal) = sema.initial_value_body(variable).as_deref().and_then(literal_of) {
            return self.literal(literal, ty, None);
        }
        let function = DeclRef { decl: variable, entry: Entry::PropertyInitializer };
        self.call_direct(function, subs, Vec::new(), self.lower(ty), None)
    }

    pub(super) fn own_field_address(&mut self, local: LocalId, field: DeclId) -> ValueId {
        let id = self.variable(local).id;
        if self.silgen.owning_class(field).is_none() {
            return self.b.field(id, field);
        }
        self.field_address(&self.value_place(Value::borrowed(id)), field)
    }

    /// `self.init(...)` or `super.init(...)`.
    pub(super) fn delegate(&mut self, expr: &'t Expr, is_super: bool) {
        let (expr, if_nil) = match &expr.kind {
            ExprKind::Force(call) => (&**call, None),
            _ => (expr, self.exits.failed),
        };
        let Some((local, metatype)) = self.initialized_self else { return };
        let address = self.variable(local).id;
        let mut value = match &expr.kind {
            ExprKind::Call(call) if self.types.nominal_kind(self.b.type_of(address)) == Some(DeclKind::Class) => {
                let Callee::Method { method, .. } = call.callee else { return };
                let mut arguments = self.arguments(call, Some(method));
                let receiver = metatype.unwrap_or_else(|| self.b.load_take(address));
                arguments.push_back(Argument::Value(self.own(receiver)));
                let entry = if is_super { Entry::Initializer } else { Entry::Allocator };
                let target = self.method_target(DeclRef { decl: method.decl, entry }, method.substitutions, is_super);
                self.apply(Target { can_throw: call.can_throw, ..target }, arguments, self.lower(expr.ty), None)
            }
            _ => self.expr(expr),
        };
        while self.optional_depth(self.type_of(value)) > self.optional_depth(self.b.type_of(address)) {
            value = self.unwrap(value, if_nil);
        }
        self.write(value, address, is_super);
    }
}
