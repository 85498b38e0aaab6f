//! The code of each step, which is the same whether it is replayed or fused.

use super::{Step, repeat_count};
use crate::autodiff::emit::Emitter;
use crate::autodiff::flow::Action;
use crate::autodiff::halves::linear::Linear;
use crate::autodiff::halves::{Interface, Plan};
use crate::sil::{InstId, ValueId};

/// Makes the function's cells, and puts the tangents that come in there. Gives the cells, to be discarded at its end.
pub(super) fn begin(emitter: &mut Emitter<'_, '_>, linear: &mut Linear<'_, '_>, interface: &Interface) -> Vec<ValueId> {
    let cells = linear.allocate_cells(emitter);
    for &(_, slot, leaf) in &cells {
        let zero = emitter.materialize(leaf, None);
        emitter.put(zero, slot);
    }
    linear.receive_tangents(emitter, interface, true);
    cells.into_iter().map(|(_, slot, _)| slot).collect()
}

pub(super) fn take_step(emitter: &mut Emitter<'_, '_>, linear: &mut Linear<'_, '_>, plan: &Plan, step: &Step) {
    let body = &plan.variant.body;
    let Some((home, nth)) = step.action else {
        return body.successors(body.block_of(step.before)).for_each(|header| linear.cells.presize(emitter, header));
    };
    let (inst, action) = &*plan.variant.active.flow.actions[home][nth];
    linear.cells.block = home;
    apply(emitter, linear, plan, *inst, action);
}

fn apply(emitter: &mut Emitter<'_, '_>, linear: &mut Linear<'_, '_>, plan: &Plan, inst: InstId, action: &Action) {
    let (variant, cells) = (&plan.variant, &mut linear.cells);
    match action {
        Action::Copy { from, to } => linear.copy(emitter, from, to),
        Action::Branch(copies) => {
            let read: Vec<_> = copies
                .iter()
                .map(|(from, to)| cells.read(emitter, from, |leaf| variant.active.is_active(to, leaf)))
                .collect();
            copies.iter().zip(read).for_each(|((_, to), tangents)| cells.write(emitter, to, tangents, |_| true));
        }
        Action::Scalar { result, terms } => {
            let (ty, mut sum) = (emitter.leaf_type(emitter.leaves(result.ty)[0]), None);
            for (operand, term) in terms {
                let tangent = cells.read(emitter, operand, |_| true).pop().flatten();
                let scaled = tangent.map(|tangent| emitter.scale(&cells.primals, inst, term, tangent, ty));
                sum = emitter.sum(sum, scaled);
            }
            cells.write(emitter, result, vec![sum], |_| true);
        }
        Action::Append { array, element } | Action::RemoveLast { array, element } => {
            let appended = matches!(action, Action::Append { .. }).then(|| cells.read(emitter, element, |_| true));
            let (array, count) = (cells.array(emitter, array), cells.primals.scalar(emitter, variant.count_at(inst)));
            emitter.ensure(element.ty, array, count);
            if let Some(leaves) = appended {
                let appended = emitter.export_stored(element.ty, leaves);
                emitter.append(array, appended);
            } else {
                let removed = emitter.remove_last(array);
                let leaves = emitter.import_stored(element.ty, removed);
                cells.write(emitter, element, leaves, |_| true);
            }
        }
        Action::Repeat { element, array } => {
            let tangents = variant.active.any_active(element).then(|| {
                let leaves = cells.read(emitter, element, |_| true);
                let (stored, count) = (
                    emitter.export_stored(element.ty, leaves),
                    cells.primals.scalar(emitter, repeat_count(&variant.body, inst)),
                );
                emitter.repeated(emitter.leaf_type(emitter.leaves(array.ty)[0]), stored, count)
            });
            cells.write(emitter, array, vec![tangents], |_| true);
        }
        Action::Call(index) => linear.call(emitter, *index, plan.calls.get(index), false),
        Action::Opaque { to, .. } => to.iter().for_each(|place| linear.clear(emitter, place)),
    }
}
