//! Differentiability witnesses: empty ones for `@differentiable`, and filled ones for `@derivative` and `@transpose`.

use std::collections::VecDeque;

use super::SilGen;
use super::apply::{Argument, Dispatch, Target};
use super::captures::Captures;
use super::declarations::thunk;
use super::emitter::Emitter;
use super::values::Value;
use crate::base::Span;
use crate::mangle::{self, Differentiated};
use crate::sema::{RegisteredDerivative, Role};
use crate::sil::{DifferentiabilityWitness, FuncId, Linkage, Module, WitnessId};
use crate::types::{
    DeclKind, DeclRef, DerivativeConfig, DerivativeKind, Differentiability, Entry, FunctionType, IndexSet,
    ParamOwnership, SemanticResult, SignatureId, TypeId,
};

impl SilGen<'_> {
    /// Turns source parameter indices, in which `self` is last, into SIL's, and finds the results that go with them.
    fn config(&self, function: DeclRef, parameters: &IndexSet, signature: SignatureId) -> DerivativeConfig {
        let (types, own_signature) = (self.types, self.sema.generic_signature(function.decl));
        let context = if signature.is_empty() { own_signature } else { signature };
        let (mut params, mut next) = (Vec::new(), 0);
        for (index, &param) in self.formal_function_type(function).params.iter().enumerate() {
            let count = types.lower_function(&FunctionType::new([param], TypeId::VOID), own_signature).params.len();
            params.extend((next..next + count).filter(|_| parameters.contains(index)));
            next += count;
        }
        let lowered = types.as_sil_function(self.function_type(function));
        let is_differentiable = |ty| types.tangent_space(ty, context).is_some();
        let results = lowered.into_iter().flat_map(|lowered| {
            let is_wanted = |&(_, result): &(usize, SemanticResult)| match result {
                SemanticResult::Result(index) => is_differentiable(lowered.results[index].ty),
                SemanticResult::Inout(index) => params.contains(&index),
            };
            lowered.semantic_results().enumerate().filter(is_wanted).map(|(index, _)| index)
        });
        DerivativeConfig { results: results.collect(), params: params.iter().copied().collect(), signature: context }
    }

    /// The witness for a configuration, which is added if it is new.
    fn witness_for(
        &self,
        module: &mut Module,
        original: FuncId,
        kind: Differentiability,
        config: DerivativeConfig,
        span: Span,
    ) -> WitnessId {
        let is_generic = self.types.as_sil_function(module[original].ty).is_some_and(|it| !it.signature.is_empty());
        let config =
            DerivativeConfig { signature: if is_generic { config.signature } else { SignatureId::EMPTY }, ..config };
        let is_linear = |kind| kind == Differentiability::Linear;
        let mut witnesses = module.differentiability_witnesses.iter();
        let known = witnesses
            .find(|(_, it)| it.original == original && it.config == config && is_linear(it.kind) == is_linear(kind));
        known.map(|(id, _)| id).unwrap_or_else(|| {
            module.add_differentiability_witness(DifferentiabilityWitness {
                original,
                kind,
                config,
                linkage: Linkage::Hidden,
                is_serialized: false,
                span,
                is_definition: true,
                jvp: None,
                vjp: None,
            })
        })
    }

    pub(super) fn add_differentiability_witnesses(&self, module: &mut Module, function: DeclRef) {
        for attribute in self.sema.differentiable_attributes(function.decl) {
            let (original, config) =
                (self.declare(module, function), self.config(function, &attribute.parameters, attribute.signature));
            let kind =
                if attribute.kind == Differentiability::Normal { Differentiability::Reverse } else { attribute.kind };
            self.witness_for(module, original, kind, config, attribute.span);
        }
    }

    pub(super) fn add_registered_derivatives(&self, module: &mut Module) {
        for registered in self.sema.registered_derivatives() {
            if self.is_local(registered.function) {
                self.sema
                    .diagnostics
                    .error(registered.span, "adc does not support registering a local function as a derivative");
                continue;
            }
            let is_init = self.types.decl(registered.original).kind == DeclKind::Init;
            let function =
                DeclRef { decl: registered.original, entry: if is_init { Entry::Allocator } else { Entry::Function } };
            let (original, config) =
                (self.declare(module, function), self.config(function, &registered.parameters, registered.signature));
            let kind =
                if registered.role == Role::Transpose { Differentiability::Linear } else { Differentiability::Reverse };
            let witness = self.witness_for(module, original, kind, config, registered.span);
            let Some(derivative) = self.derivative_function(module, witness, function, &registered) else {
                self.sema.diagnostics.error(registered.span, "this derivative's type does not fit its original's");
                continue;
            };
            let witness = &mut module.differentiability_witnesses[witness];
            *(if registered.role == Role::Jvp { &mut witness.jvp } else { &mut witness.vjp }) = Some(derivative);
            module[original].has_registered_derivative = true;
        }
    }

    /// A thunk with exactly the type that the witness needs.
    fn derivative_function(
        &self,
        module: &mut Module,
        witness: WitnessId,
        original: DeclRef,
        registered: &RegisteredDerivative,
    ) -> Option<FuncId> {
        let (types, witness) = (self.types, &module.differentiability_witnesses[witness]);
        let (name, ty, config) = (module[witness.original].name, module[witness.original].ty, &witness.config);
        let kind = if registered.role == Role::Jvp { DerivativeKind::Jvp } else { DerivativeKind::Vjp };
        let wanted = match registered.role {
            Role::Transpose => types.transpose_type(ty, config, SignatureId::EMPTY)?,
            _ => types.derivative_type(ty, config, kind, SignatureId::EMPTY)?,
        };
        let name = module.unused_name(
            &Differentiated { name: name.as_str(), ty: types.as_sil_function(ty)?, config }.derivative(types, kind),
        );
        let function = DeclRef::function(registered.function);
        let (callee, id) = (self.declare(module, function), module.add_function(thunk(name, wanted, registered.span)));
        let signature = self.sema.generic_signature(registered.function);
        let subs = types.map_subs(types.identity_subs(signature), |param| types.reduce(param, signature));
        self.build(module, id, &Captures::default(), |this, arguments| {
            let target = Target::new(Dispatch::Direct(callee), subs);
            if self.needs_reordering(original, registered) {
                this.call_reordering_self(target, arguments, self.formal_function_type(function).result, kind);
            } else {
                this.forward_call(target, arguments);
            }
        });
        Some(id)
    }

    /// Source puts the tangent of `self` before those of the parameters, and SIL after them.
    fn needs_reordering(&self, original: DeclRef, registered: &RegisteredDerivative) -> bool {
        let Some(own) = self.self_param(original) else { return false };
        let is_among_tangents = match registered.role {
            Role::Jvp => true,
            Role::Vjp => own.ownership != ParamOwnership::Inout,
            Role::Transpose => false,
        };
        let index = self.formal_function_type(original).params.len() - 1;
        is_among_tangents && registered.parameters.len() > 1 && registered.parameters.contains(index)
    }
}

impl<'t> Emitter<'_, 't> {
    /// Calls a derivative with the formal result `(value, linear map)`, and moves the tangent of `self` to the end.
    fn call_reordering_self(
        &mut self,
        target: Target,
        arguments: VecDeque<Argument<'t>>,
        result: TypeId,
        kind: DerivativeKind,
    ) {
        let result = self.apply(target, arguments, self.lower(result), None);
        let (&[value, map], Some(wanted)) = (&self.explode(result)[..], self.ty.results.last()) else { return };
        let name = mangle::reabstraction_thunk(self.types, self.type_of(map), wanted.ty, self.signature());
        let map = self.wrap_function(self.module.unused_name(&name), map, wanted.ty, |this, target, mut arguments| {
            if kind == DerivativeKind::Jvp {
                arguments.rotate_right(1);
                return this.forward_call(target, arguments);
            }
            let mut tangents: Vec<_> = this.ty.results.iter().map(|result| result.ty).collect();
            tangents.rotate_right(1);
            let given = this.apply(target, arguments, this.types.tuple(tangents), None);
            let mut parts = this.explode(given);
            parts.rotate_left(1);
            this.return_parts(&parts);
        });
        self.return_parts(&[value, map]);
    }

    fn return_parts(&mut self, parts: &[Value]) {
        let ty = self.types.tuple(parts.iter().map(|&part| self.type_of(part)));
        let tuple = self.aggregate(ty, parts, None);
        self.return_value(tuple);
    }
}
