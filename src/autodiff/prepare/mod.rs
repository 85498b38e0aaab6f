//! Makes the private copy of a function that is differentiated: specialized, inlined and scalarized.
//!
//! Invariant: what is inlined does not depend on the optimization level, so neither does differentiability.

mod hoist;
pub(crate) mod normalize;

use std::rc::Rc;

use self::hoist::hoist_loads;
use self::normalize::{blocks_that_exit, normalize};
use super::context::Context;
use super::emit::Helper;
use super::errors::{Failure, Loss, Outcome};
use super::flow::Flow;
use super::primitives::Primitive;
use super::requests::bundles::{Uses, expose_originals, forget_wrapped_derivatives, is_unresolved};
use crate::base::limits;
use crate::sil::{Body, Builder, Cloner, FuncId, Imm, Inlining, InstId, Op, Substitute, TypeMap, Use};
use crate::types::{
    DerivativeKind, Known, Representation, SignatureId, SilFunctionType, SubsId, TypeId, TypeKind, Types,
};

/// Rounds of inlining. Each can expose more closures to inline.
const ROUNDS: usize = 24;
/// The largest callee that is inlined by choice, if it has floats in its type and if it has none.
const NUMERIC_CALLEE_SIZE: usize = 500;
const OTHER_CALLEE_SIZE: usize = 80;
/// Past this size a function inlines only what it must.
const CALLER_SIZE: usize = 8000;

/// A function under substitutions, which are read under `signature`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Instance {
    pub(crate) function: FuncId,
    pub(crate) subs: SubsId,
    pub(crate) signature: SignatureId,
}

impl Instance {
    pub(crate) fn called(types: &Types, function: FuncId, subs: SubsId, context: SignatureId) -> Self {
        let is_concrete = types.list(subs).iter().all(|&ty| types.is_concrete(ty));
        Self { function, subs, signature: if is_concrete { SignatureId::EMPTY } else { context } }
    }
}

/// Substitutes, then applies the same-type requirements of the new signature.
struct Reducing(Substitute, SignatureId);

impl TypeMap for Reducing {
    fn map(&mut self, types: &Types, ty: TypeId, is_lowered: bool) -> TypeId {
        types.reduce(self.0.map(types, ty, is_lowered), self.1)
    }
}

impl Context<'_> {
    /// The function as its own body sees it.
    pub(crate) fn generic_instance(&self, function: FuncId) -> Instance {
        let signature = self.signature_of(function);
        Instance { function, subs: self.types.identity_subs(signature), signature }
    }

    pub(crate) fn flow(&mut self, instance: Instance) -> Outcome<Rc<Flow>> {
        let (name, span) = (self.module[instance.function].name, self.module[instance.function].span);
        let function = self.prepare(instance).ok_or_else(|| Failure::new(Loss::ExternalFunction(name), span))?;
        let (root, world) = self.world.clone().unzip();
        if let Some(flow) = self.flows.get(&(function, root)) {
            return Ok(flow.clone());
        }
        let body = self.module[function].body().filter(|_| !self.in_preparation.contains(&function));
        let mut body = body.ok_or_else(|| Failure::new(Loss::EndlessNesting, span))?.clone();
        self.open_closures(&mut body, world.as_deref());
        normalize(self.types, &mut body);
        hoist_loads(self.types, self.module, &mut body);
        self.note_witnesses();
        let flow = Rc::new(Flow::new(self, function, body));
        self.flows.insert((function, root), flow.clone());
        Ok(flow)
    }

    /// `None` for a function without a body. The copy is generic over the instance's signature.
    pub(crate) fn prepare(&mut self, instance: Instance) -> Option<FuncId> {
        if let Some(&known) = self.prepared.get(&instance) {
            return Some(known);
        }
        let function = self.copy(instance)?;
        self.prepared.insert(instance, function);
        self.in_preparation.insert(function);
        let optimizer = self.environment.optimizer;
        for round in 0..ROUNDS {
            if self.module[function].body().is_some_and(has_open_calls) {
                optimizer.specialize(self.module, function);
            }
            self.use_direct_gets(function);
            let types = self.types;
            let exposed = self.module[function].body_mut().is_some_and(|body| expose_originals(types, body));
            let changed = self.inline_calls(function) || exposed || (round > 0 && self.expose_more(function));
            if round > 0 && !changed {
                break;
            }
            optimizer.simplify(self.module, function);
        }
        self.in_preparation.remove(&function);
        Some(function)
    }

    fn copy(&mut self, instance: Instance) -> Option<FuncId> {
        let types = self.types;
        if !self.module[instance.function].is_definition() {
            self.environment.optimizer.link(self.module, instance.function);
        }
        let original = &self.module[instance.function];
        let source = original.body()?;
        if types.list(instance.subs).iter().any(|&ty| types.depth(ty) > limits::SPECIALIZATION_DEPTH) {
            return None;
        }
        let mut map = Reducing(Substitute::new(source.signature, instance.subs), instance.signature);
        let ty = types.edit_sil_function(map.map(types, types.body_type(original.ty), true), |ty| {
            (ty.signature, ty.representation) = (instance.signature, Representation::Thin);
        });
        let mut copy = original.variant(self.module.unused_name(&format!("{}_prepared", original.name)), ty);
        copy.semantics.retain(|&name| name == super::FAST_MATH);
        copy.has_registered_derivative = false;
        let mut body = Cloner::new(source, map).clone_body(types, instance.signature);
        forget_wrapped_derivatives(types, &mut body);
        copy.set_body(body);
        Some(self.module.add_function(copy))
    }

    /// Makes element reads give values, which can be recomputed and can share their array's tangent.
    fn use_direct_gets(&mut self, function: FuncId) {
        let Some(body) = self.module[function].body() else { return };
        let (types, signature) = (self.types, body.signature);
        let is_indirect_get = |&inst: &InstId| {
            Primitive::called_by(self.module, body, inst) == Some(Primitive::Get)
                && matches!(*body.call_args(inst), [out, _, _] if !types.is_address_only(body.ty(out).ty, signature))
        };
        let gets: Vec<_> =
            body.all_insts().filter(is_indirect_get).map(|it| (it, body.call_args(it).to_vec())).collect();
        let arrays: Vec<_> = gets.iter().map(|(_, args)| body.ty(args[2]).ty).collect();
        for ((get, args), array) in gets.into_iter().zip(arrays) {
            let (direct, subs) = self.helper(Helper::Get(array), signature);
            self.module.edit_body(function, |module, body| {
                let mut builder = Builder::before(types, body, get);
                let element = builder.call(module, direct, subs, &args[1..]);
                builder.store_init(element, args[0]);
                let nothing = builder.tuple(&[]);
                body.replace(get, nothing);
            });
        }
    }

    fn inline_calls(&mut self, function: FuncId) -> bool {
        let Some(body) = self.module[function].body() else { return false };
        let (types, exiting, mut size) = (self.types, blocks_that_exit(body), body.size());
        let calls = body.all_insts().filter(|&inst| body.op(inst).is_call() && exiting[body.block_of(inst)]);
        let instance =
            |call| Some((call, Instance::called(types, body.direct_callee(call)?, body.subs(call), body.signature)));
        let calls: Vec<_> = calls.filter_map(instance).collect();
        let is_thunk = self.module[function].is_thunk;
        let mut chosen = Vec::new();
        for (call, instance) in calls {
            let Some(callee) = self.callee_to_inline(instance, is_thunk, size) else { continue };
            size += self.module[callee].body().map_or(0, Body::size);
            self.module.edit_body(function, |module, body| {
                let reference = Builder::before(types, body, call).function_ref(module, callee);
                body.set_operand(Use { inst: call, index: 0 }, reference);
                let subs = (!instance.signature.is_empty()).then(|| Imm::Subs(types.identity_subs(instance.signature)));
                body.map_imms(call, |imm| if matches!(imm, Imm::Subs(_)) { subs } else { Some(imm) });
            });
            chosen.push(call);
        }
        !chosen.is_empty() && self.environment.optimizer.inline(self.module, function, &chosen)
    }

    /// The prepared callee, if it is to be inlined.
    fn callee_to_inline(&mut self, instance: Instance, is_in_thunk: bool, caller_size: usize) -> Option<FuncId> {
        if !self.module[instance.function].is_definition() && !self.module[instance.function].is_barrier() {
            self.environment.optimizer.link(self.module, instance.function);
        }
        let callee = &self.module[instance.function];
        let ty = self.types.callee_type(callee.ty, instance.subs).filter(|_| !callee.is_barrier())?;
        let is_required = !ty.yields.is_empty() || self.mentions(ty, |it| self.is_closure(it));
        let is_text = |ty| self.types.as_known(ty, Known::String).is_some();
        let limit = match () {
            () if is_required => usize::MAX,
            () if callee.is_transparent => CALLER_SIZE,
            () if callee.inlining == Inlining::Never || caller_size > CALLER_SIZE => return None,
            () if is_in_thunk => CALLER_SIZE,
            () if self.mentions(ty, |it| self.shapes.has_leaves(it, instance.signature)) => NUMERIC_CALLEE_SIZE,
            () if self.mentions(ty, is_text) || callee.body()?.size() > 2 * OTHER_CALLEE_SIZE => return None,
            () => OTHER_CALLEE_SIZE,
        };
        let prepared = self.prepare(instance).filter(|it| !self.in_preparation.contains(it))?;
        let body = self.module[prepared].body()?;
        let is_recursive = body.all_insts().any(|inst| body.function_imm(inst) == Some(instance.function));
        (body.size() <= limit && !is_recursive).then_some(prepared)
    }

    fn mentions(&self, function: &SilFunctionType, wanted: impl Fn(TypeId) -> bool) -> bool {
        function.params.iter().map(|it| it.ty).chain(function.results.iter().map(|it| it.ty)).any(wanted)
    }

    /// Whether it is a closure, or an aggregate with one in it, as a lazy sequence is.
    fn is_closure(&self, ty: TypeId) -> bool {
        matches!(self.types.kind(ty), TypeKind::SilFunction(_))
            || self.types.optional_payload(ty).is_some_and(|payload| self.is_closure(payload))
            || self.types.element_types(ty).is_some_and(|parts| parts.into_iter().any(|part| self.is_closure(part)))
    }

    /// Makes the inner derivatives that this function calls, and clones recursive callees for their closures.
    fn expose_more(&mut self, function: FuncId) -> bool {
        let Some(body) = self.module[function].body() else { return false };
        let has_derivative = |uses: Uses| {
            uses.has(Some(DerivativeKind::Jvp))
                || uses.has(Some(DerivativeKind::Vjp))
                || !uses.pushes(self.module, body).is_empty()
        };
        let is_applied =
            |&inst: &InstId| body.has_ownership && is_unresolved(body, inst) && has_derivative(Uses::of(body, inst));
        let inner: Vec<_> = body.all_insts().filter(is_applied).collect();
        let mut has_resolved = false;
        self.inner_failures.remove(&function);
        for request in inner {
            match self.resolve(function, request) {
                Ok(resolution) => {
                    self.expose_derivatives(&resolution);
                    has_resolved = true;
                }
                Err(failure) => _ = self.inner_failures.insert(function, failure),
            }
        }
        has_resolved || self.environment.optimizer.specialize_closures(self.module, function)
    }
}

/// Whether there is a generic or a dynamic call for specialization to resolve.
fn has_open_calls(body: &Body) -> bool {
    body.all_insts().any(|inst| match body.op(inst) {
        Op::WitnessMethod | Op::ClassMethod | Op::SuperMethod => true,
        op => body.signature.is_empty() && op != Op::Builtin && !body.subs(inst).is_empty(),
    })
}
