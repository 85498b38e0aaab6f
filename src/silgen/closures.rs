//! Closures and local functions. Their captures are parameters after the declared ones.

use std::collections::VecDeque;

use super::apply::{Argument, Dispatch};
use super::emitter::Emitter;
use super::places::Place;
use super::values::Value;
use super::variables::Variable;
use crate::mangle;
use crate::sema::tree::{self, Expr, ExprKind, LocalId, LocalKind};
use crate::sil::{FuncId, Function, Linkage, ValueId};
use crate::types::{
    Contents, DeclId, DeclRef, ParamConvention, Representation, SilFunctionType, SilParam, SilType, SubsId, TypeId,
};

/// Whether it is a closure, which can be emitted with any conventions.
pub(super) fn is_function_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Convert(operand) => matches!(operand.kind, ExprKind::Closure(_)),
        kind => matches!(kind, ExprKind::Closure(_)),
    }
}

impl<'t> Emitter<'_, 't> {
    /// Emits a closure as a value of the lowered function type `ty`.
    pub(super) fn closure(&mut self, code: &'t tree::Function, formal: TypeId, ty: TypeId) -> Value {
        let Some(wanted) = self.types.as_sil_function(ty) else {
            let natural = self.closure(code, formal, self.lower(formal));
            return self.coerce(natural, ty);
        };
        let captures = self.source.list(code);
        if self.types.has(ty, Contents::OPENED) {
            return self.refuse("adc does not support a closure over the type inside an existential".into(), ty);
        }
        let known = self.source.closures.borrow().get(&std::ptr::from_ref(code)).copied();
        let function = known.unwrap_or_else(|| self.closure_function(code, formal, wanted));
        if wanted.representation.has_context() {
            let arguments = self.captured_arguments(captures);
            let closure = self.close_over(function, self.forwarded_subs(), arguments);
            self.coerce(closure, ty)
        } else if captures.is_empty() {
            Value::borrowed(self.b.function_ref(self.module, function))
        } else {
            self.refuse("a C function pointer cannot be formed from a closure that captures context".into(), ty)
        }
    }

    fn closure_function(&mut self, code: &'t tree::Function, formal: TypeId, wanted: &SilFunctionType) -> FuncId {
        let mut ty = self.thin_type(wanted);
        ty.params.extend(self.source.list(code).iter().map(|&local| self.capture_param(local)));
        let (parent, number) = (self.module[self.function].name, self.source.closures.borrow().len() as u32);
        let root = self.silgen.sema.user_module().filter(|_| parent == "main");
        let parent = root.map_or(parent, |root| self.silgen.symbol(DeclRef::function(root)));
        // What has the shape of an autoclosure is inlined like one.
        let is_implicit = wanted.is_noescape && code.parameters.is_empty() && code.block.statements.len() == 1;
        let name = mangle::closure(self.types, parent.as_str(), self.formal(formal), number, is_implicit);
        let ty = self.types.sil_function(ty);
        let mut function = Function::new(self.module.unused_name(&name), ty, Linkage::Private, self.b.span);
        function.is_transparent = is_implicit;
        function
            .semantics
            .extend(self.module[self.function].semantics.iter().filter(|it| **it == "autodiff.fast_math"));
        let function = self.module.add_function(function);
        self.source.closures.borrow_mut().insert(code, function);
        self.define_nested(function, code);
        function
    }

    /// The type of a function in this one's generic context that does the work of a value of type `ty`.
    pub(super) fn thin_type(&self, ty: &SilFunctionType) -> SilFunctionType {
        let representation = if ty.representation.has_context() { Representation::Thin } else { ty.representation };
        let (signature, callee) = (self.signature(), ParamConvention::Unowned);
        SilFunctionType {
            signature,
            representation,
            callee,
            is_noescape: false,
            ..ty.clone().without_differentiability()
        }
    }

    /// A function or accessor that is declared in this body, with what it captures.
    pub(super) fn local_function(&mut self, decl: DeclId) -> Option<(FuncId, &'t [LocalId])> {
        let code = self.source.local_function(decl)?;
        let (origin, captures) = (DeclRef::function(decl), self.source.list(code));
        let name = self.silgen.symbol(origin);
        if let Some(function) = self.module.function_named(name) {
            return Some((function, captures));
        }
        let params = captures.iter().map(|&local| self.capture_param(local));
        let ty = self.types.edit_sil_function(self.silgen.function_type(origin), |it| it.params.extend(params));
        let mut function = Function::new(name, ty, Linkage::Private, self.types.decl(decl).span);
        self.silgen.add_attributes(&mut function, origin);
        let function = self.module.add_function(function);
        self.define_nested(function, code);
        self.silgen.add_differentiability_witnesses(self.module, origin);
        Some((function, captures))
    }

    fn define_nested(&mut self, function: FuncId, code: &'t tree::Function) {
        let captures = self.source.list(code);
        self.silgen.build(self.module, function, self.source, |this, mut arguments| {
            let entry = this.b.body.args(this.b.body.entry());
            for (&local, id) in captures.iter().zip(entry[entry.len() - captures.len()..].to_vec()) {
                let variable = match this.source.local(local).kind {
                    LocalKind::Let => Variable::constant(id),
                    _ if this.source.is_boxed(local) => this.boxed_variable(id),
                    _ => Variable::at(id),
                };
                this.variables.insert(local, variable);
            }
            arguments.truncate(arguments.len() - captures.len());
            this.function_body(code, arguments);
        });
    }

    fn capture_param(&self, local: LocalId) -> SilParam {
        let ty = self.stored_type(local);
        match self.source.local(local).kind {
            LocalKind::Let => self.silgen.borrowed_param(ty, self.signature()),
            _ if self.source.is_boxed(local) => SilParam::new(self.types.box_of(ty), ParamConvention::Guaranteed),
            _ => SilParam::new(ty, ParamConvention::InoutAliasable),
        }
    }

    pub(super) fn captured_arguments(&mut self, captures: &[LocalId]) -> VecDeque<Argument<'t>> {
        let argument = |&local: &LocalId| match self.variable(local) {
            Variable { boxed: Some(boxed), .. } => Argument::Value(Value::borrowed(boxed)),
            Variable { id, .. } if self.source.local(local).kind == LocalKind::Let => {
                Argument::Value(self.loaded(Value::borrowed(id)))
            }
            Variable { id, .. } => Argument::InOut(Place::memory(id, self.b.type_of(id))),
        };
        captures.iter().map(argument).collect()
    }

    /// A closure of a function over its last parameters, one for each of `captures`.
    pub(super) fn close_over(&mut self, function: FuncId, subs: SubsId, captures: VecDeque<Argument<'t>>) -> Value {
        let reference = self.b.function_ref(self.module, function);
        let Some(ty) = self.types.as_sil_function(self.module[function].ty) else { return Value::borrowed(reference) };
        if captures.is_empty() && ty.signature.is_empty() {
            return Value::borrowed(self.b.thin_to_thick_function(reference));
        }
        let subs = if ty.signature.is_empty() { SubsId::EMPTY } else { self.formal_subs(subs) };
        let closure = self.scope(|this| {
            let params = &ty.params[ty.params.len() - captures.len()..];
            let operands: Vec<_> =
                captures.into_iter().zip(params).map(|(it, &param)| this.capture(it, param)).collect();
            this.b.partial_apply(reference, subs, &operands)
        });
        let reduced = self.silgen.reduced(self.b.type_of(closure), self.signature());
        self.b.body.set_type(closure, SilType::object(reduced));
        self.own(closure)
    }

    /// An operand that `partial_apply` may consume.
    fn capture(&mut self, argument: Argument<'t>, param: SilParam) -> ValueId {
        match argument {
            Argument::Value(value) if param.convention.is_indirect() => {
                let copy = self.in_own_memory(value);
                self.forward(copy)
            }
            Argument::Value(value) => self.take(value),
            other => self.gather_inout(&mut VecDeque::from([other]), param.ty),
        }
    }

    /// A global or local function as a value of the lowered type `ty`.
    pub(super) fn function_value(&mut self, function: tree::DeclRef, ty: TypeId) -> Value {
        let mut captures = VecDeque::new();
        let target = self.function_target(function, &mut captures);
        let has_context = self.types.as_sil_function(ty).is_none_or(|it| it.representation.has_context());
        match target.dispatch {
            Dispatch::Direct(id) if has_context => {
                let closure = self.close_over(id, target.subs, captures);
                self.coerce(closure, ty)
            }
            Dispatch::Direct(id) if captures.is_empty() => {
                let name = format!("{}To", self.module[id].name);
                let thunk = self.silgen.forwarding_thunk(self.module, name.into(), ty, id);
                Value::borrowed(self.b.function_ref(self.module, thunk))
            }
            _ => self
                .refuse("a C function pointer cannot be formed from a local function that captures context".into(), ty),
        }
    }
}
