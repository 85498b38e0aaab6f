//! Differentials. The primal half records its branches, and what each step reads, in the order in which the tangent
//! half then replays them. So a differential can be called many times, while side effects happen once.

use rustc_hash::FxHashMap;

use super::actions::{begin, take_step};
use super::{Step, Steps, ways_on};
use crate::autodiff::emit::Emitter;
use crate::autodiff::halves::linear::Linear;
use crate::autodiff::halves::variant::Variant;
use crate::autodiff::halves::{Interface, Plan};
use crate::autodiff::prepare::normalize::is_exit;
use crate::base::OrderedSet;
use crate::sil::{Body, Op, Position, ValueId};
use crate::types::{BuiltinType, DerivativeKind, TypeId, Types};

fn selector_type(types: &Types, ways: usize) -> TypeId {
    if ways == 2 { TypeId::INT1 } else { types.builtin(BuiltinType::Integer(32)) }
}

fn input_types(body: &Body, step: &Step) -> Vec<TypeId> {
    step.inputs.iter().map(|&value| body.ty(value).ty).collect()
}

impl Steps {
    pub(crate) fn record_types(&self, types: &Types, variant: &Variant) -> OrderedSet<TypeId> {
        let mut records = OrderedSet::default();
        for (&block, steps) in &self.0 {
            let reading = steps.iter().filter(|step| !step.inputs.is_empty());
            records.extend(reading.map(|step| types.tuple_or_single(&input_types(&variant.body, step))));
            let ways = ways_on(variant, block).len();
            records.extend((ways > 1).then(|| selector_type(types, ways)));
        }
        records
    }
}

/// Adds the recording to a copy of the variant's body. Gives the residual, which is empty.
pub(crate) fn record(
    emitter: &mut Emitter<'_, '_>,
    variant: &Variant,
    steps: &Steps,
    tapes: &FxHashMap<TypeId, ValueId>,
) -> Vec<ValueId> {
    for step in steps.0.values().flatten().filter(|step| !step.inputs.is_empty()) {
        (emitter.b.position, emitter.b.span) = (Position::Before(step.before), variant.body.span(step.before));
        emitter.record(tapes, &step.inputs.iter().copied().collect::<Vec<_>>());
    }
    for ways in steps.0.keys().map(|&block| ways_on(variant, block)).filter(|ways| ways.len() > 1) {
        for (position, &way) in ways.iter().enumerate() {
            emitter.b.position = emitter.b.body.start_of(way);
            let value = if ways.len() == 2 { 1 - position } else { position };
            let selector = emitter.b.integer(selector_type(emitter.b.types, ways.len()), value as i64);
            emitter.record(tapes, &[selector]);
        }
    }
    Vec::new()
}

/// Emits the tangent half.
pub(crate) fn replay(
    emitter: &mut Emitter<'_, '_>,
    mut linear: Linear<'_, '_>,
    plan: &Plan,
    steps: &Steps,
    interface: &Interface,
) {
    let (variant, body) = (&plan.variant, &plan.variant.body);
    let cells = begin(emitter, &mut linear, interface);
    let starts: FxHashMap<_, _> = steps.0.keys().map(|&block| (block, emitter.b.body.add_block())).collect();
    let Some(&start) = starts.get(&body.entry()) else {
        emitter.b.unreachable();
        return;
    };
    emitter.b.br(start, &[]);
    let done = emitter.b.body.add_block();
    for (&block, steps) in &steps.0 {
        emitter.b.move_to_end(starts[&block]);
        steps.iter().for_each(|step| replay_step(emitter, &mut linear, plan, step));
        let ways: Vec<_> = ways_on(variant, block).iter().map(|way| starts[way]).collect();
        if is_exit(body, block) {
            let results = linear.give_tangents(emitter, interface, body.op(body.terminator(block)) == Op::Return);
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
    let results: Vec<_> = interface.returned_floats().into_iter().map(|ty| emitter.b.owned_arg(done, ty)).collect();
    cells.into_iter().for_each(|cell| emitter.discard(cell));
    emitter.b.return_(&results);
}

fn replay_step(emitter: &mut Emitter<'_, '_>, linear: &mut Linear<'_, '_>, plan: &Plan, step: &Step) {
    emitter.b.span = plan.variant.body.span(step.before);
    let types = input_types(&plan.variant.body, step);
    let values = if types.is_empty() { Vec::new() } else { emitter.replay(&linear.args, &types, DerivativeKind::Jvp) };
    linear.cells.primals.values = step.inputs.iter().copied().zip(values.iter().copied()).collect();
    take_step(emitter, linear, plan, step);
    values.into_iter().for_each(|value| emitter.discard(value));
}
