//! Gives the halves their bodies. A primal half starts as a copy of the original, and calls its callees' primal halves.

use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::{ActiveCall, Callee, Derivation, Mode, Plan, Saving};
use crate::autodiff::context::Context;
use crate::autodiff::emit::{Cells, Emitter};
use crate::autodiff::{forward, reverse};
use crate::sil::{Flag, Imm, InstId, Op, Ownership, Position, Use, ValueId};
use crate::types::{SilParam, SilType, SubsId, TypeId};

impl Derivation {
    pub(super) fn define(&self, context: &mut Context<'_>, plan: &Plan, saving: &Saving, id: usize) {
        let interface = &self.interfaces[id];
        let Some(primal) = interface.primal else { return };
        let linear = |args: &[ValueId]| {
            Linear::new(self, Cells::new(&plan.variant), interface, interface.linear_args(&self.heap, args))
        };
        let mut body = plan.variant.body.clone();
        let (entry, params) = (body.entry(), interface.added_params(context, &self.heap, body.signature));
        let ty = |it: SilParam| SilType { ty: it.ty, is_address: it.convention.is_indirect() };
        let added: Vec<_> = params.into_iter().map(|param| body.add_arg(entry, ty(param), Ownership::None)).collect();
        let tapes = interface.tapes.iter().copied().zip(added.iter().copied()).collect();
        context.extend(&mut body, |emitter| {
            let residual = match saving {
                Saving::Reverse(saving) => saving.save(emitter, plan, &tapes),
                Saving::Replayed(steps) => forward::record(emitter, &plan.variant, steps, &tapes),
                Saving::Fused(steps) => forward::fuse(emitter, linear(&added), plan, steps, interface),
            };
            if let Some((exit, _)) = plan.variant.active.flow.returned {
                return_also(emitter, plan, exit, &residual);
            }
            for (&index, call) in &plan.calls {
                self.call_primal_half(emitter, plan.variant.call(index).0.inst, call, &tapes);
            }
        });
        context.module[primal].set_body(body);
        let Some(half) = interface.linear else { return };
        context.define(half, |emitter, args| match saving {
            Saving::Reverse(saving) => reverse::emit(emitter, linear(args), plan, saving, interface),
            Saving::Replayed(steps) | Saving::Fused(steps) => {
                forward::replay(emitter, linear(args), plan, steps, interface)
            }
        });
    }

    /// Turns a call of an original into one of its primal half, or of its derivative.
    fn call_primal_half(
        &self,
        emitter: &mut Emitter<'_, '_>,
        inst: InstId,
        call: &ActiveCall,
        tapes: &FxHashMap<TypeId, ValueId>,
    ) {
        let Some(stand_in) = emitter.b.body.defining_inst(call.residual) else { return };
        if self.mode == Mode::Fused && matches!(call.callee, Callee::Halves(_)) {
            return emitter.b.body.remove(stand_in);
        }
        (emitter.b.position, emitter.b.span) = (Position::Before(inst), emitter.b.body.span(inst));
        let (callee, added) = match &call.callee {
            Callee::Halves(id) => {
                let (records, Some(primal)) = (&self.interfaces[*id].tapes, self.interfaces[*id].primal) else {
                    return;
                };
                (emitter.reference(primal), records.iter().map(|record| tapes[record]).collect())
            }
            Callee::Split(split, _) => (emitter.reference(split.primal), Vec::new()),
            Callee::Dynamic(custom) => {
                ((emitter.dynamic_derivative(inst, custom, self.mode.kind()), SubsId::EMPTY), Vec::new())
            }
        };
        let results = emitter.call_instead(inst, callee, &added, |emitter, residual| {
            residual.into_iter().for_each(|residual| emitter.b.body.replace(stand_in, residual));
        });
        emitter.retire_call(inst, results);
    }
}

impl Emitter<'_, '_> {
    /// Emits a call like `inst`, of an owned callee that has more parameters and one more result. `after` runs on each
    /// way out of it, with that result unless it threw. Gives the value of the other results.
    pub(crate) fn call_instead(
        &mut self,
        inst: InstId,
        (callee, subs): (ValueId, SubsId),
        added: &[ValueId],
        mut after: impl FnMut(&mut Self, Option<ValueId>),
    ) -> ValueId {
        let (b, types) = (&mut self.b, self.context.types);
        let args = [b.body.call_args(inst), added].concat();
        let count = b.body.callee_type(types, inst).map_or(0, |callee| callee.direct_results().count());
        let target = |imm: &Imm| if let Imm::Block(block) = *imm { Some(block) } else { None };
        let targets: Vec<_> = b.body.imms(inst).iter().filter_map(target).collect();
        let returned = if let [_, handler] = targets[..] {
            let (failed, normal) = (b.new_block(), b.new_block());
            let ty = types.callee_type(b.type_of(callee), subs);
            let returned = b.owned_arg(normal, ty.map_or(TypeId::UNKNOWN, |it| it.return_type(types)));
            let error = b.owned_arg(failed, ty.and_then(|it| it.error).map_or(TypeId::UNKNOWN, |it| it.ty));
            b.try_apply(callee, subs, &args, [normal, failed]);
            b.move_to_end(failed);
            b.destroy_value(callee);
            after(self, None);
            self.b.br(handler, &[error]);
            self.b.move_to_end(normal);
            returned
        } else {
            let returned = b.apply(callee, subs, &args);
            if let Some(apply) = b.body.defining_inst(returned).filter(|_| b.body.has_flag(inst, Flag::NoThrow)) {
                let imms = [&[Imm::Flag(Flag::NoThrow)], b.body.imms(apply)].concat();
                b.body.set_imms(apply, &imms);
            }
            returned
        };
        self.b.destroy_value(callee);
        let mut results = self.b.split_results(returned, count + 1);
        let (added, results) = (results.pop(), self.b.tuple_or_single(&results));
        after(self, added);
        targets.first().into_iter().for_each(|&normal| _ = self.b.br(normal, &[results]));
        results
    }

    /// Removes a call that `call_instead` has taken over.
    pub(crate) fn retire_call(&mut self, inst: InstId, results: ValueId) {
        if self.b.body.op(inst) == Op::TryApply { self.b.body.remove(inst) } else { self.b.body.replace(inst, results) }
    }
}

/// Adds the owned values, as one result, to what the function returns.
fn return_also(emitter: &mut Emitter<'_, '_>, plan: &Plan, exit: InstId, residual: &[ValueId]) {
    let ty = emitter.b.types.as_sil_function(emitter.context.module[plan.variant.active.flow.function].ty);
    emitter.b.position = Position::Before(exit);
    let mut results =
        emitter.b.split_results(emitter.b.body.operand(exit, 0), ty.map_or(0, |ty| ty.direct_results().count()));
    results.push(emitter.b.tuple_or_single(residual));
    let returned = emitter.b.tuple_or_single(&results);
    emitter.b.body.set_operand(Use { inst: exit, index: 0 }, returned);
}
