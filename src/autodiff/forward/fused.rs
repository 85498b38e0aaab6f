//! Weaves the steps into the original, so that each tangent is computed beside its value and nothing is saved.

use rustc_hash::FxHashMap;

use super::actions::{begin, take_step};
use super::{Step, Steps};
use crate::autodiff::emit::Emitter;
use crate::autodiff::flow::Action;
use crate::autodiff::halves::linear::Linear;
use crate::autodiff::halves::{Callee, Interface, Plan};
use crate::autodiff::prepare::normalize::is_exit;
use crate::sil::{InstId, Op, Position, ValueId};

/// Works on a copy of the variant's body. Gives the floats that the function is to return too.
pub(crate) fn fuse(
    emitter: &mut Emitter<'_, '_>,
    mut linear: Linear<'_, '_>,
    plan: &Plan,
    steps: &Steps,
    interface: &Interface,
) -> Vec<ValueId> {
    let body = &plan.variant.body;
    let mut due = FxHashMap::<InstId, Vec<&Step>>::default();
    steps.0.values().flatten().for_each(|step| due.entry(step.before).or_default().push(step));
    // A step may branch, which takes the end of an unfinished block. So each block is emptied, and filled again.
    let waiting = emitter.b.body.add_block();
    let (mut cells, mut returned, mut replaced) = (Vec::new(), Vec::new(), FxHashMap::default());
    for &block in steps.0.keys() {
        body.insts(block).for_each(|inst| emitter.b.body.move_inst(inst, Position::End(waiting)));
        emitter.b.move_to_end(block);
        if block == body.entry() {
            cells = begin(emitter, &mut linear, interface);
        }
        for inst in body.insts(block) {
            emitter.b.span = body.span(inst);
            for step in due.get(&inst).into_iter().flatten() {
                replaced.extend(fuse_step(emitter, &mut linear, plan, step).map(|results| (inst, results)));
            }
            if inst == body.terminator(block) && is_exit(body, block) {
                returned.extend(linear.give_tangents(emitter, interface, body.op(inst) == Op::Return));
                cells.iter().for_each(|&cell| emitter.discard(cell));
            }
            if !replaced.contains_key(&inst) {
                emitter.b.body.move_inst(inst, emitter.b.position);
            }
        }
    }
    // Only now, for the steps know the results of those calls by their old names.
    for inst in emitter.b.body.insts(waiting).collect::<Vec<_>>() {
        emitter.retire_call(inst, replaced[&inst]);
    }
    emitter.b.body.remove_block(waiting);
    returned
}

/// For a call of a fused half, which takes the place of the original call, gives its original results.
fn fuse_step(emitter: &mut Emitter<'_, '_>, linear: &mut Linear<'_, '_>, plan: &Plan, step: &Step) -> Option<ValueId> {
    let call = step.action.and_then(|(home, nth)| match plan.variant.active.flow.actions[home][nth].1 {
        Action::Call(index) => Some((home, index, plan.calls.get(&index)?)),
        _ => None,
    });
    if let Some((home, index, call)) = call
        && let Callee::Halves(id) = call.callee
    {
        let (callee, mut tangents) = (&linear.derivation.interfaces[id], Vec::new());
        linear.cells.block = home;
        let passages = linear.pass_tangents(emitter, index, callee, false, &mut tangents);
        let (half, count) = (emitter.reference(callee.primal?), callee.returned_floats().len());
        return Some(emitter.call_instead(step.before, half, &tangents, |emitter, floats| {
            let floats = floats.map_or_else(Vec::new, |floats| emitter.b.split_results(floats, count));
            linear.take_back_tangents(emitter, &passages, floats);
        }));
    }
    take_step(emitter, linear, plan, step);
    call.into_iter().for_each(|(_, _, call)| emitter.discard(call.residual));
    None
}
