//! Forward mode. The primal half records its branches, and what each action reads, in the order in which the tangent
//! half then replays them.

use rustc_hash::FxHashMap;

use super::context::Context;
use super::emit::{Cells, Emitter};
use super::flow::Action;
use super::halves::{Callee, Derivation, Interface, LinearArgs, Plan};
use super::linear_calls::Linear;
use super::normalize::is_exit;
use super::variant::{Variant, is_constant, original_value};
use crate::base::{OrderedMap, OrderedSet};
use crate::sil::{BlockId, Body, InstId, Op, Position, ValueId};
use crate::types::{BuiltinType, DerivativeKind, TypeId, Types};

/// One thing that the tangent half does.
struct Step {
    /// The block that has the action, and the action's place among that block's. `None` sizes a loop's arrays.
    action: Option<(BlockId, usize)>,
    /// What it reads, which is recorded just before `recorded_before`.
    inputs: OrderedSet<ValueId>,
    recorded_before: InstId,
}

pub(super) struct Saving {
    steps: OrderedMap<BlockId, Vec<Step>>,
}

/// The successors from which the function can go on to return or throw.
fn ways_on(variant: &Variant, block: BlockId) -> Vec<BlockId> {
    variant.body.successors(block).filter(|&successor| variant.exiting[successor]).collect()
}

fn selector_type(types: &Types, ways: usize) -> TypeId {
    if ways == 2 { TypeId::INT1 } else { types.builtin(BuiltinType::Integer(32)) }
}

fn types_of(body: &Body, values: &OrderedSet<ValueId>) -> Vec<TypeId> {
    values.iter().map(|&value| body.ty(value).ty).collect()
}

impl Saving {
    pub(super) fn new(context: &Context<'_>, plan: &Plan, interface: &mut Interface) -> Self {
        let (variant, body) = (&plan.variant, &plan.variant.body);
        let blocks = variant.dominators.order().iter().copied().filter(|&block| variant.exiting[block]);
        let mut steps: OrderedMap<_, Vec<Step>> = blocks.map(|block| (block, Vec::new())).collect();
        for block in steps.keys().copied().collect::<Vec<_>>() {
            for (nth, (inst, action)) in variant.work(block).enumerate() {
                if let Some((inputs, recorded_before)) = reads(plan, block, inst, action) {
                    let step = Step { action: Some((block, nth)), inputs: variables(body, inputs), recorded_before };
                    steps[&body.block_of(recorded_before)].push(step);
                }
            }
        }
        for (&block, steps) in &mut steps {
            let ways = ways_on(variant, block);
            if let Some(&header) =
                ways.first().filter(|&&it| !variant.dominators.dominates(it, block) && !variant.sizings(it).is_empty())
            {
                let mut inputs = Vec::new();
                for sizing in variant.sizings(header) {
                    inputs.push(sizing.count);
                    variant.inputs_of_place(header, &sizing.array, &mut inputs);
                }
                steps.push(Step {
                    action: None,
                    inputs: variables(body, inputs),
                    recorded_before: body.terminator(block),
                });
            }
            let records = steps.iter().filter(|step| !step.inputs.is_empty());
            interface.tapes.extend(records.map(|step| context.types.tuple_or_single(&types_of(body, &step.inputs))));
            interface.tapes.extend((ways.len() > 1).then(|| selector_type(context.types, ways.len())));
        }
        Self { steps }
    }

    /// Adds the recording to a copy of the variant's body. There is no residual.
    pub(super) fn save(
        &self,
        emitter: &mut Emitter<'_, '_>,
        plan: &Plan,
        tapes: &FxHashMap<TypeId, ValueId>,
    ) -> Vec<ValueId> {
        for step in self.steps.values().flatten().filter(|step| !step.inputs.is_empty()) {
            (emitter.b.position, emitter.b.span) =
                (Position::Before(step.recorded_before), plan.variant.body.span(step.recorded_before));
            emitter.record(tapes, &step.inputs.iter().copied().collect::<Vec<_>>());
        }
        for ways in self.steps.keys().map(|&block| ways_on(&plan.variant, block)).filter(|ways| ways.len() > 1) {
            for (position, &way) in ways.iter().enumerate() {
                emitter.b.position = emitter.b.body.start_of(way);
                let value = if ways.len() == 2 { 1 - position } else { position };
                let selector = emitter.b.integer(selector_type(emitter.b.types, ways.len()), value as i64);
                emitter.record(tapes, &[selector]);
            }
        }
        Vec::new()
    }
}

fn variables(body: &Body, values: Vec<ValueId>) -> OrderedSet<ValueId> {
    values.into_iter().map(|value| original_value(body, value)).filter(|&value| !is_constant(body, value)).collect()
}

/// What an action reads, and the instruction before which all that is known. `None` where a call threw.
fn reads(plan: &Plan, block: BlockId, inst: InstId, action: &Action) -> Option<(Vec<ValueId>, InstId)> {
    let (variant, body) = (&plan.variant, &plan.variant.body);
    let mut inputs = variant.inputs(block, inst, action);
    let mut last = inst;
    match action {
        Action::Append { .. } | Action::RemoveLast { .. } => inputs.push(variant.count_at(inst)),
        Action::Repeat { .. } => inputs.push(repeat_count(body, inst)),
        Action::Call(_)
            if body.op(inst) == Op::TryApply && body.successors(body.block_of(inst)).next() != Some(block) =>
        {
            return None;
        }
        // A callee's records follow the caller's.
        Action::Call(index) if let Some(call) = plan.calls.get(index) => match call.callee {
            Callee::Halves(_) => return Some((inputs, inst)),
            _ => {
                inputs.push(call.residual);
                inputs.extend(call.callee.given(&[]).into_iter().map(|at| body.call_args(inst)[at]));
                last = body.defining_inst(call.residual)?;
            }
        },
        _ => {}
    }
    let next = if body.block_of(last) == block { body.next_inst(last).or(Some(last)) } else { body.first_inst(block) };
    Some((inputs, next?))
}

/// `init(repeating:count:)` ends with the count and a metatype.
fn repeat_count(body: &Body, call: InstId) -> ValueId {
    body.operands(call)[body.operands(call).len() - 2]
}

pub(super) fn emit(
    emitter: &mut Emitter<'_, '_>,
    derivation: &Derivation,
    plan: &Plan,
    saving: &Saving,
    interface: &Interface,
    args: LinearArgs,
) {
    let (variant, body) = (&plan.variant, &plan.variant.body);
    let mut linear = Linear::new(derivation, Cells::new(variant), interface, args);
    let cells = linear.allocate_cells(emitter);
    for &(_, slot, leaf) in &cells {
        let zero = emitter.materialize(leaf, None);
        emitter.put(zero, slot);
    }
    linear.receive_tangents(emitter, interface, true);
    let starts: FxHashMap<_, _> = saving.steps.keys().map(|&block| (block, emitter.b.body.add_block())).collect();
    let Some(&start) = starts.get(&body.entry()) else {
        emitter.b.unreachable();
        return;
    };
    emitter.b.br(start, &[]);
    let done = emitter.b.body.add_block();
    let mut results = Vec::new();
    for (&block, steps) in &saving.steps {
        emitter.b.move_to_end(starts[&block]);
        steps.iter().for_each(|step| run_step(emitter, &mut linear, plan, block, step));
        let ways: Vec<_> = ways_on(variant, block).iter().map(|way| starts[way]).collect();
        if is_exit(body, block) {
            results = linear.give_tangents(emitter, interface, body.op(body.terminator(block)) == Op::Return);
            emitter.b.br(done, &results);
        } else if let [only] = ways[..] {
            emitter.b.br(only, &[]);
        } else {
            let selector =
                emitter.replay(&linear.args, &[selector_type(emitter.b.types, ways.len())], DerivativeKind::Jvp)[0];
            emitter.switch(selector, &ways);
        }
    }
    emitter.b.move_to_end(done);
    let results: Vec<_> =
        results.into_iter().map(|result| emitter.b.owned_arg(done, emitter.b.type_of(result))).collect();
    cells.into_iter().for_each(|(_, slot, _)| emitter.discard(slot));
    emitter.b.return_(&results);
}

fn run_step(emitter: &mut Emitter<'_, '_>, linear: &mut Linear<'_, '_>, plan: &Plan, block: BlockId, step: &Step) {
    let (variant, body) = (&plan.variant, &plan.variant.body);
    emitter.b.span = body.span(step.recorded_before);
    let types = types_of(body, &step.inputs);
    let values = if types.is_empty() { Vec::new() } else { emitter.replay(&linear.args, &types, DerivativeKind::Jvp) };
    linear.cells.primals.values = step.inputs.iter().copied().zip(values.iter().copied()).collect();
    match step.action.and_then(|(home, nth)| Some((home, variant.work(home).nth(nth)?))) {
        Some((home, (inst, action))) => {
            linear.cells.block = home;
            apply(emitter, linear, plan, inst, action);
        }
        None => body.successors(block).for_each(|header| linear.cells.presize(emitter, header)),
    }
    values.into_iter().for_each(|value| emitter.discard(value));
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
