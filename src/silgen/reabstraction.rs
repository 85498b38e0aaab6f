//! Moves a value between two lowerings of its type, such as a closure on its way into generic code.

use std::collections::VecDeque;

use super::SilGen;
use super::apply::{Argument, Dispatch, Target};
use super::captures::Captures;
use super::declarations::thunk;
use super::emitter::Emitter;
use super::places::Place;
use super::values::Value;
use crate::base::Symbol;
use crate::mangle;
use crate::sil::{FuncId, Module, Op};
use crate::types::{MetatypeRepr, ParamConvention, SilFunctionType, SilParam, SilType, SubsId, TypeId, TypeKind};

impl<'t> Emitter<'_, 't> {
    /// The value at the lowered type `to`. This also covers what a witness or an override may differ in from its
    /// requirement: a class for one of its relatives, and a value for its optional.
    pub(super) fn coerce(&mut self, value: Value, to: TypeId) -> Value {
        let (types, from) = (self.types, self.type_of(value));
        if from == to || self.silgen.reduced(from, self.signature()) == self.silgen.reduced(to, self.signature()) {
            return value;
        }
        if let Some(payload) = types.optional_payload(to) {
            if self.optional_depth(from) < self.optional_depth(to) {
                let value = self.coerce(value, payload);
                return self.some(value, None);
            }
            return self.map_optional(value, to, None, |this, value| this.coerce(value, payload));
        }
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Tuple(_), TypeKind::Tuple(elements)) => {
                let parts = self.explode(value).into_iter().zip(elements);
                let parts: Vec<_> = parts.map(|(part, element)| self.coerce(part, element.ty)).collect();
                self.aggregate(to, &parts, None)
            }
            (TypeKind::SilFunction(_), TypeKind::SilFunction(wanted)) => {
                let value = self.loaded(value);
                self.coerce_function(value, wanted)
            }
            (&TypeKind::Metatype { instance, repr }, &TypeKind::Metatype { instance: other, .. }) => {
                if instance == other || repr == MetatypeRepr::Thin {
                    return self.metatype(to);
                }
                let op = if self.is_subclass(instance, other) { Op::Upcast } else { Op::UncheckedTrivialBitCast };
                self.recast(op, value, to)
            }
            _ if types.optional_payload(from).is_some() => {
                let payload = self.unwrap(value, None);
                self.coerce(payload, to)
            }
            _ if [from, to].iter().all(|&ty| types.requires_class(ty, self.signature())) => {
                let op = if self.is_subclass(from, to) { Op::Upcast } else { Op::UncheckedRefCast };
                let value = if value.is_owned() { self.loaded(value) } else { self.loaded_in_place(value) };
                let value = if value.is_owned() { value } else { self.borrow(value) };
                let operand = self.forward(value);
                let cast = self.b.convert(op, operand, SilType::object(to));
                self.inherit(value, cast)
            }
            _ => {
                let message = format!(
                    "cannot convert '{}' to '{}'",
                    types.display(from, self.signature()),
                    types.display(to, self.signature())
                );
                self.refuse(message, to)
            }
        }
    }

    fn is_subclass(&self, ty: TypeId, ancestor: TypeId) -> bool {
        let class = self.types.superclass_bound(ty, self.signature()).unwrap_or(ty);
        self.types.class_chain(class).any(|class| class == ancestor)
    }

    fn coerce_function(&mut self, mut value: Value, wanted: &SilFunctionType) -> Value {
        let types = self.types;
        let call_type =
            |it: &SilFunctionType| SilFunctionType { is_noescape: false, ..it.clone().without_differentiability() };
        let Some(given) = types.as_sil_function(self.type_of(value)) else { return value };
        if !given.representation.has_context() && wanted.representation.has_context() {
            value = Value::borrowed(self.b.thin_to_thick_function(value.id));
            return self.coerce_function(value, wanted);
        }
        if call_type(given) != call_type(wanted) || given.is_noescape && !wanted.is_noescape {
            let ty = types.sil_function(call_type(wanted));
            value = self.original_function(value);
            let name = mangle::reabstraction_thunk(types, self.type_of(value), ty, self.signature());
            value = self
                .wrap_function(name.into(), value, ty, |this, target, arguments| this.forward_call(target, arguments));
        } else if given.differentiability != wanted.differentiability || given.params != wanted.params {
            value = self.original_function(value);
        }
        self.finish_function(value, wanted)
    }

    /// Makes a function that is called as `wanted` is also as differentiable and as escaping as that.
    pub(super) fn finish_function(&mut self, mut value: Value, wanted: &SilFunctionType) -> Value {
        let types = self.types;
        let Some(given) = types.as_sil_function(self.type_of(value)) else { return value };
        if wanted.is_differentiable() && !given.is_differentiable() {
            let original = self.take(value);
            let bundle =
                self.b.differentiable_function(wanted.differentiability, &wanted.derivative_config(), &[original]);
            value = self.own(bundle);
        }
        if wanted.is_noescape && !given.is_noescape {
            let ty = SilType::object(types.sil_function(wanted.clone()));
            let converted = self.b.convert(Op::ConvertEscapeToNoescape, value.id, ty);
            value = self.own(converted);
        }
        value
    }

    /// A closure of type `ty` over a function value. `emit` writes the thunk that calls it, unless that exists.
    pub(super) fn wrap_function(
        &mut self,
        name: Symbol,
        function: Value,
        ty: TypeId,
        emit: impl FnOnce(&mut Emitter<'_, 't>, Target, VecDeque<Argument<'t>>),
    ) -> Value {
        let Some(mut thunk_type) = self.types.as_sil_function(ty).map(|it| self.thin_type(it)) else { return function };
        thunk_type.params.push(SilParam::new(self.type_of(function), ParamConvention::Guaranteed));
        let thunk_type = self.types.sil_function(thunk_type);
        let known = self.module.function_named(name).filter(|&it| self.module[it].ty == thunk_type);
        let id = known.unwrap_or_else(|| {
            let name = self.module.unused_name(name.as_str());
            let id = self.module.add_function(thunk(name, thunk_type, self.b.span));
            self.silgen.build(self.module, id, self.source, |this, mut arguments| {
                let Some(Argument::Value(callee)) = arguments.pop_back() else { return };
                let callee = this.original_function(callee);
                emit(this, Target::new(Dispatch::Value(callee.id), SubsId::EMPTY), arguments);
            });
            id
        });
        self.close_over(id, self.forwarded_subs(), VecDeque::from([Argument::Value(function)]))
    }

    /// Makes this function call another with its own arguments, and return what that gives.
    pub(super) fn forward_call(&mut self, target: Target, arguments: VecDeque<Argument<'t>>) {
        if !self.ty.yields.is_empty() {
            let address = self.begin_apply(target, arguments.into());
            self.yield_argument(Argument::InOut(Place::memory(address, self.b.type_of(address))));
            return self.return_void();
        }
        let results: Vec<_> = self.ty.results.iter().map(|result| result.ty).collect();
        let ty = self.types.tuple_or_single(&results);
        let target = Target { can_throw: self.ty.error.is_some(), ..target };
        let result = self.apply(target, arguments, ty, self.result_address(ty));
        self.return_value(result);
    }
}

impl SilGen<'_> {
    /// A function of type `ty` that only calls another, which is not generic.
    pub(super) fn forwarding_thunk(&self, module: &mut Module, name: Symbol, ty: TypeId, callee: FuncId) -> FuncId {
        module.function_named(name).unwrap_or_else(|| {
            let id = module.add_function(thunk(name, ty, module[callee].span));
            self.build(module, id, &Captures::default(), |this, arguments| {
                this.forward_call(Target::new(Dispatch::Direct(callee), SubsId::EMPTY), arguments);
            });
            id
        })
    }
}
