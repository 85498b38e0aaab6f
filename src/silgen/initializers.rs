//! Initializers. `self` starts out marked as uninitialized, and definite initialization does the bookkeeping.

use std::collections::VecDeque;

use super::apply::{Argument, Dispatch, Target};
use super::cleanups::Exit;
use super::emitter::Emitter;
use super::literals::literal_of;
use super::places::{Accessors, Place, PlaceKind};
use super::statements::end_of;
use super::values::Value;
use super::variables::Variable;
use crate::sema::tree::{self, Callee, Expr, ExprKind, LocalId, Node};
use crate::sil::{Flag, Op, ValueId};
use crate::types::{AccessorKind, DeclId, DeclKind, DeclRef, Entry, SilFunctionType, SubsId, TypeId};

/// Whether the code gives `self` its value as a whole.
fn initializes_whole(node: Node<'_>, self_local: LocalId) -> bool {
    match node {
        Node::Expr(Expr { kind: ExprKind::Delegate { is_super, .. }, .. }) => !is_super,
        Node::Expr(Expr { kind: ExprKind::Assign { destination, .. }, .. }) if matches!(destination.kind, ExprKind::Local(local) if local == self_local) => {
            true
        }
        _ => {
            let mut found = false;
            node.for_each_child(&mut |child| found = found || initializes_whole(child, self_local));
            found
        }
    }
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
        let is_memberwise = if origin.entry == Entry::Initializer {
            self.declare_object(local, receiver);
            true
        } else {
            let is_struct = self.types.nominal_kind(ty) == Some(DeclKind::Struct);
            let is_memberwise = is_struct && !initializes_whole(Node::Block(&code.block), local);
            self.declare_unset(local, if is_memberwise { Flag::RootSelf } else { Flag::DelegatingSelf });
            is_memberwise
        };
        self.initialized_self = Some((local, (origin.entry == Entry::Allocator).then_some(receiver.id)));
        if is_memberwise {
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

    /// Binds `self` in a designated initializer. That of a subclass lends it to `super.init`, and so keeps it in memory.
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
        let init = types.decl(init);
        let subs = types.as_nominal(ty).map_or(SubsId::EMPTY, |(_, args)| types.subs(args));
        for &field in types.fields(ty) {
            let name = types.decl(field).name;
            let is_given =
                |label: &crate::base::Symbol| *label == name || name.as_str().strip_prefix('_') == Some(label.as_str());
            if self.silgen.sema.initial_value(field).is_none()
                || init.modifiers.is_memberwise && init.labels.iter().any(is_given)
            {
                continue;
            }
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

    fn own_field_address(&mut self, local: LocalId, field: DeclId) -> ValueId {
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

    /// Emits an assignment to a wrapped property of `self` in its initializer, where it may be the first. Returns
    /// whether this is one.
    pub(super) fn initialize_by_wrapper(&mut self, accessors: &Accessors, value: Value) -> bool {
        let (sema, storage) = (self.silgen.sema, accessors.storage);
        let Some((local, _)) = self.initialized_self else { return false };
        let own = self.variable(local).id;
        let is_own = |base: &&Place| matches!(base.kind, PlaceKind::Value(id) | PlaceKind::Memory { address: id, .. } if id == own);
        let (Some(base), Some(backing), Some(wrap), Some(setter)) = (
            accessors.base.as_ref().filter(is_own),
            sema.backing_storage(storage.decl),
            sema.wrapper_initializer(storage.decl),
            sema.accessor(storage.decl, AccessorKind::Set),
        ) else {
            return false;
        };
        let address = self.own_field_address(local, backing);
        let (ty, backing_type) = (self.type_of(value), self.b.type_of(address));
        let owner = self.metatype_of(self.source.local(local).ty);
        let wrap = self.wrapper_closure(wrap, storage.substitutions, Argument::Value(owner), ty, Some(backing_type));
        let receiver = match self.types.decl(setter).modifiers.is_mutating {
            true => Argument::InOut(base.clone()),
            false => Argument::Value(self.read(base, None)),
        };
        let set = self.wrapper_closure(setter, storage.substitutions, receiver, ty, None);
        let value = if self.is_address_only(ty) { self.in_own_memory(value) } else { value };
        let value = if self.is_address_only(ty) { self.forward(value) } else { self.take(value) };
        self.b.effect(Op::AssignByWrapper, &[value, address, wrap.id, set.id], &[]);
        true
    }

    /// A method bound to its receiver, as a closure that consumes one value of the lowered type `param`.
    fn wrapper_closure(
        &mut self,
        method: DeclId,
        subs: SubsId,
        receiver: Argument<'t>,
        param: TypeId,
        result: Option<TypeId>,
    ) -> Value {
        use crate::types::{ParamConvention, ResultConvention, SilParam, SilResult};
        let (types, signature) = (self.types, self.signature());
        let param = match self.is_address_only(param) {
            true => SilParam::new(param, ParamConvention::In),
            false => types.owned_param(param, signature),
        };
        let result = result.map(|ty| match self.is_address_only(ty) {
            true => SilResult::new(ty, ResultConvention::Indirect),
            false => types.owned_result(ty, signature),
        });
        let captured = match &receiver {
            Argument::InOut(place) => SilParam::new(place.ty, ParamConvention::InoutAliasable),
            Argument::Value(value) => self.silgen.borrowed_param(self.type_of(*value), signature),
            _ => param,
        };
        let ty =
            SilFunctionType { signature, ..SilFunctionType::thin(vec![param, captured], result.into_iter().collect()) };
        let callee = self.silgen.declare(self.module, DeclRef::function(method));
        let name = self.module.unused_name(&format!("{}TA", self.module[callee].name));
        let thunk = self.module.add_function(super::declarations::thunk(name, types.sil_function(ty), self.b.span));
        self.silgen.build(self.module, thunk, self.source, |this, arguments| {
            this.forward_call(Target::new(Dispatch::Direct(callee), subs), arguments);
        });
        self.close_over(thunk, self.forwarded_subs(), VecDeque::from([receiver]))
    }
}
