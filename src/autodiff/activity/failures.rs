//! Finds where a derivative is lost: an operation without a rule, between something varied and something useful.

use rustc_hash::FxHashSet;

use super::{Active, Activity, Analysis, CallUse, Key};
use crate::autodiff::errors::{Failure, Loss};
use crate::autodiff::flow::{Action, Location, Place, Root};
use crate::base::Span;
use crate::sil::InstId;

/// A loss that a leaf flows into is where it began; the others only carry it on.
struct Suspect {
    failure: Failure,
    is_origin: bool,
}

pub(super) fn find(analysis: &Analysis<'_, '_>, activity: &Activity, root: &Key) -> Option<Failure> {
    let mut suspects = Vec::new();
    collect(activity, root, &mut Vec::new(), &mut FxHashSet::default(), &mut suspects);
    // Without the generic arguments nothing is certain, so an unresolved call outranks all.
    let rank = |it: &Suspect| (it.failure.loss != Loss::Unresolved, !it.is_origin);
    let lost = activity.heap.iter().find_map(|location| analysis.lost_heap.get(location).cloned());
    suspects.into_iter().min_by_key(rank).map(|suspect| suspect.failure).or(lost)
}

fn collect<'k>(
    activity: &'k Activity,
    key: &'k Key,
    calls: &mut Vec<Span>,
    seen: &mut FxHashSet<&'k Key>,
    suspects: &mut Vec<Suspect>,
) {
    let Some(active) = activity.functions.get(key).filter(|_| seen.insert(key)) else { return };
    let body = &active.flow.body;
    for (inst, loss, is_origin) in local_losses(active) {
        let failure = Failure { loss, span: body.span(inst), calls: calls.iter().rev().copied().collect() };
        suspects.push(Suspect { failure, is_origin });
    }
    for (call, usage) in active.flow.calls.iter().zip(&active.calls) {
        if let CallUse::Body(callee) = usage {
            calls.push(body.span(call.inst));
            collect(activity, callee, calls, seen, suspects);
            calls.pop();
        }
    }
}

fn local_losses(active: &Active) -> Vec<(InstId, Loss, bool)> {
    let flow = &active.flow;
    let gaps = flow.graph.gaps.iter().filter(|gap| active.nodes[gap.node]);
    let mut losses: Vec<_> =
        gaps.map(|gap| (gap.inst, gap.loss, gap.leaves.iter().any(|&it| active.nodes[it]))).collect();
    let shared = |place: &Place| match place.root {
        Root::Heap(Location::Global(..)) if active.any_active(place) => Some(Loss::Global),
        Root::Heap(Location::Raw(_)) if active.any_active(place) => Some(Loss::RawMemory),
        _ => None,
    };
    for (call, usage) in flow.calls.iter().zip(&active.calls) {
        if let CallUse::Lost(loss) = usage {
            losses.push((call.inst, *loss, call.args.iter().any(|arg| active.any_active(arg))));
        }
        losses.extend(call.args.iter().find_map(shared).map(|loss| (call.inst, loss, false)));
    }
    for (inst, action) in flow.actions.values().flatten().map(|it| &**it) {
        if let Action::Copy { from, to } | Action::Append { element: from, array: to } = action {
            losses.extend(shared(to).map(|loss| (*inst, loss, active.any_active(from))));
            losses.extend(shared(from).map(|loss| (*inst, loss, false)));
        }
    }
    losses
}
