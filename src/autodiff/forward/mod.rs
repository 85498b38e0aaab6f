//! Forward mode: the steps that carry tangents along, and the place in the original at which each can be taken.
//!
//! For a differential the steps are recorded and then replayed. When the tangents are known from the start, they are
//! fused into the original instead.

mod actions;
mod fused;
mod replayed;

pub(crate) use fused::fuse;
pub(crate) use replayed::{record, replay};

use super::flow::Action;
use super::halves::variant::{Variant, is_constant, original_value};
use super::halves::{Callee, Plan};
use crate::base::{OrderedMap, OrderedSet};
use crate::sil::{BlockId, Body, InstId, Op, ValueId};

struct Step {
    /// The block that has the action, and the action's place among all of that block's. `None` sizes a loop's arrays.
    action: Option<(BlockId, usize)>,
    /// The values of the original that it reads.
    inputs: OrderedSet<ValueId>,
    /// The instruction before which those are all known.
    before: InstId,
}

/// For each block from which the function can return or throw, dominators first.
pub(crate) struct Steps(OrderedMap<BlockId, Vec<Step>>);

impl Steps {
    pub(crate) fn new(plan: &Plan) -> Self {
        let (variant, body) = (&plan.variant, &plan.variant.body);
        let blocks = variant.dominators.order().iter().copied().filter(|&block| variant.exiting[block]);
        let mut steps: OrderedMap<_, Vec<Step>> = blocks.clone().map(|block| (block, Vec::new())).collect();
        for block in blocks {
            let actions = variant.active.flow.actions[block].iter().map(|it| &**it).enumerate();
            for (nth, (inst, action)) in actions.filter(|(_, (_, action))| variant.has_work(action)) {
                if let Some((inputs, before)) = reads(plan, block, *inst, action) {
                    let step = Step { action: Some((block, nth)), inputs: variables(body, inputs), before };
                    steps[&body.block_of(before)].push(step);
                }
            }
        }
        steps.iter_mut().for_each(|(&block, steps)| steps.extend(sizing_step(variant, block)));
        Self(steps)
    }
}

/// The successors from which the function can go on to return or throw.
fn ways_on(variant: &Variant, block: BlockId) -> Vec<BlockId> {
    variant.body.successors(block).filter(|&successor| variant.exiting[successor]).collect()
}

/// For a block that enters a loop.
fn sizing_step(variant: &Variant, block: BlockId) -> Option<Step> {
    let is_entered =
        |&header: &BlockId| !variant.dominators.dominates(header, block) && !variant.sizings(header).is_empty();
    let (header, mut inputs) = (ways_on(variant, block).first().copied().filter(is_entered)?, Vec::new());
    for sizing in variant.sizings(header) {
        inputs.push(sizing.count);
        variant.inputs_of_place(header, &sizing.array, &mut inputs);
    }
    Some(Step { action: None, inputs: variables(&variant.body, inputs), before: variant.body.terminator(block) })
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
        // One step serves both ways out of a callee's halves, and their records follow the caller's.
        Action::Call(index) if plan.calls.get(index).is_some_and(|call| matches!(call.callee, Callee::Halves(_))) => {
            let is_first = body.op(inst) != Op::TryApply || ways_on(variant, body.block_of(inst))[0] == block;
            return is_first.then_some((inputs, inst));
        }
        Action::Call(_)
            if body.op(inst) == Op::TryApply && body.successors(body.block_of(inst)).next() != Some(block) =>
        {
            return None;
        }
        Action::Call(index) if let Some(call) = plan.calls.get(index) => {
            inputs.push(call.residual);
            inputs.extend(call.callee.given(&[]).into_iter().map(|at| body.call_args(inst)[at]));
            last = body.defining_inst(call.residual)?;
        }
        _ => {}
    }
    let next = if body.block_of(last) == block { body.next_inst(last).or(Some(last)) } else { body.first_inst(block) };
    Some((inputs, next?))
}

/// `init(repeating:count:)` ends with the count and a metatype.
fn repeat_count(body: &Body, call: InstId) -> ValueId {
    body.operands(call)[body.operands(call).len() - 2]
}
