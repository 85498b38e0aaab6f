//! Finds the *pushes*: calls that push known tangents through a `@differentiable` value, as `derivative(at:of:)` does.
//!
//! A push in the function that makes the value becomes a call of a fused derivative. Any other calls the JVP.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bundles::makes_bundles;
use crate::autodiff::closures::forwarded;
use crate::autodiff::context::Context;
use crate::autodiff::emit::{Emitter, Operand};
use crate::base::limits;
use crate::sil::{Body, FuncId, InstId, Module, Position, ValueId};

/// The semantics of the library's `(function, tangents..., arguments...) -> (value, tangent)`, and of its curried form.
const PUSH_FORWARD: &str = "autodiff.push_forward";

/// How many instructions a function may gain for each call that leads to a push.
const GROWTH: usize = 4000;

pub(crate) fn is_push(module: &Module, body: &Body, inst: InstId) -> bool {
    body.op(inst).is_call() && body.direct_callee(inst).is_some_and(|it| module[it].has_semantics(PUSH_FORWARD))
}

impl Context<'_> {
    pub(super) fn takes_closures(&self, function: FuncId) -> bool {
        let params = self.types.as_sil_function(self.module[function].ty).into_iter().flat_map(|ty| &ty.params);
        params.map(|param| param.ty).any(|ty| self.types.as_sil_function(ty).is_some())
    }

    /// Inlines the functions that pass a closure on to a push, into those that make it. Gives the inlined ones.
    pub(super) fn expose_pushes(&mut self) -> FxHashSet<FuncId> {
        let (couriers, makers) = self.couriers();
        let (optimizer, mut inlined) = (self.environment.optimizer, FxHashSet::default());
        for maker in makers {
            let mut budget = None;
            for _ in 0..limits::DERIVATIVE_ORDER {
                let Some(body) = self.module[maker].body() else { break };
                let courier = |call| body.direct_callee(call).filter(|&it| it != maker && couriers.contains(&it));
                let calls = body.all_insts().filter(|&inst| body.op(inst).is_call());
                let calls: Vec<_> = calls.filter_map(|call| Some((call, courier(call)?))).collect();
                let size: usize = calls.iter().filter_map(|it| self.module[it.1].body()).map(Body::size).sum();
                budget = budget.unwrap_or(GROWTH * calls.len()).checked_sub(size);
                let (calls, callees): (Vec<_>, Vec<_>) = calls.into_iter().unzip();
                if budget.is_none() || calls.is_empty() || !optimizer.inline(self.module, maker, &calls) {
                    break;
                }
                inlined.extend(callees);
                optimizer.simplify(self.module, maker);
            }
        }
        inlined
    }

    /// The functions that take a closure and lead to a push, and all that refer to those and make a closure for it.
    fn couriers(&self) -> (FxHashSet<FuncId>, Vec<FuncId>) {
        let pushing = self.module.functions().filter(|(_, function)| function.has_semantics(PUSH_FORWARD));
        let mut pending: Vec<_> = pushing.map(|(id, _)| id).collect();
        let mut referrers = FxHashMap::<FuncId, Vec<FuncId>>::default();
        for (id, function) in self.module.functions().filter(|_| !pending.is_empty()) {
            let Some(body) = function.body().filter(|body| body.signature.is_empty()) else { continue };
            body.all_insts()
                .filter_map(|it| body.function_imm(it))
                .for_each(|it| referrers.entry(it).or_default().push(id));
        }
        let (mut couriers, mut makers) = (FxHashSet::default(), Vec::new());
        while let Some(function) = pending.pop() {
            for &referrer in referrers.get(&function).into_iter().flatten() {
                makers.push(referrer);
                let is_courier = self.takes_closures(referrer) && !self.module[referrer].is_barrier();
                pending.extend((is_courier && couriers.insert(referrer)).then_some(referrer));
            }
        }
        makers.sort_unstable();
        makers.dedup();
        makers.retain(|&it| self.module[it].body().is_some_and(makes_bundles));
        (couriers, makers)
    }
}

impl Emitter<'_, '_> {
    /// Replaces a push with a call of `fused`, or with a closure over it. The captures are owned.
    pub(super) fn fuse_push(&mut self, push: InstId, fused: FuncId, captures: &[ValueId]) {
        let Some(ty) = self.b.body.callee_type(self.b.types, push) else { return };
        let args = self.b.body.call_args(push).to_vec();
        let (outs, args) = args.split_at(ty.indirect_results().count());
        self.b.position = Position::Before(push);
        let results = if let ([_], [closure]) = (args, &ty.results[..]) {
            let (callee, subs) = self.reference(fused);
            let applied = self.b.partial_apply(callee, subs, captures);
            vec![self.adapt_function(applied, closure.ty)]
        } else {
            let mut operands = forwarded(&args[1..], &ty.params[1..]);
            operands.extend(captures.iter().copied().map(Operand::Owned));
            self.call(fused, &operands)
        };
        let direct = self.deliver(ty, outs, results);
        let returned = self.b.tuple_or_single(&direct);
        let callee = self.b.body.operand(push, 0);
        self.b.body.replace(push, returned);
        if let Some(reference) = self.b.body.defining_inst(callee).filter(|_| !self.b.body.is_used(callee)) {
            self.b.body.remove(reference);
        }
    }
}
