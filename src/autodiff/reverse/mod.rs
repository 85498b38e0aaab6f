//! Reverse mode: what the primal half saves and where, and the half that runs the actions backwards.

mod explain;
mod holding;
mod linear;
mod liveness;
mod schedule;
mod storage;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::holding::keeping_for;
pub(crate) use self::linear::emit;
use self::schedule::{Back, Schedule, ending_scopes};
use self::storage::{Keep, Problem};
use super::context::Context;
use super::emit::Emitter;
use super::flow::Action;
use super::halves::{Interface, Plan};
use super::prepare::normalize::is_exit;
use crate::base::{OrderedMap, OrderedSet};
use crate::sil::{BlockId, Def, Position, ValueId};
use crate::types::{SilType, TypeId};

/// Past this many, values that could be part of the residual go on tapes, so that they need not all be live at once.
const RESIDUAL_VALUES: usize = 256;

/// What happens to the values whose scopes end with a block.
#[derive(Default)]
struct ScopeEnd {
    saved: Vec<ValueId>,
    /// They go on a tape. Otherwise the block runs at most once, and they are part of the residual.
    is_taped: bool,
    /// The inductions that the reverse half steps back here, with their steps.
    stepped: Vec<(ValueId, i64)>,
    /// Each after its operands.
    recomputed: Vec<ValueId>,
}

pub(crate) struct Saving {
    schedule: Schedule,
    kept: OrderedMap<ValueId, Keep>,
    /// The kept values of each block, in order.
    by_block: FxHashMap<BlockId, Vec<ValueId>>,
    ends: OrderedMap<BlockId, ScopeEnd>,
    residual: OrderedSet<ValueId>,
}

impl Saving {
    /// Fills in the interface at `id`.
    pub(crate) fn new(context: &mut Context<'_>, plan: &mut Plan, interfaces: &mut [Interface], id: usize) -> Self {
        let schedule = Schedule::new(context.types, &mut plan.variant);
        let (needs, body) = (needs(plan, &schedule, interfaces), &plan.variant.body);
        let interface = &mut interfaces[id];
        let given: Vec<_> = interface.given.iter().map(|&index| body.args(body.entry())[index]).collect();
        let problem = Problem { context, plan, given: &given, schedule: &schedule };
        let kept = problem.solve(&needs.iter().map(|need| need.0).collect::<Vec<_>>());
        let values_of =
            |block| body.args(block).iter().copied().chain(body.insts(block).flat_map(|inst| body.results(inst)));
        let is_kept = |value: &ValueId| matches!(kept.get(value), Some(Keep::Saved | Keep::Recomputed(_)));
        let by_block = body.blocks().map(|block| (block, values_of(block).filter(is_kept).collect())).collect();
        let mut saving =
            Self { schedule, kept, by_block, ends: OrderedMap::default(), residual: OrderedSet::default() };
        saving.place_records(context, plan, needs, interface.has_no_residual);
        let record = |end: &ScopeEnd| {
            context.types.tuple_or_single(&end.saved.iter().map(|&it| body.ty(it).ty).collect::<Vec<_>>())
        };
        interface.tapes.extend(saving.ends.values().filter(|end| end.is_taped).map(record));
        interface.residual =
            context.types.tuple_or_single(&saving.residual.iter().map(|&it| body.ty(it).ty).collect::<Vec<_>>());
        if !interface.has_no_residual {
            interface.given.retain(|&index| saving.kept.contains_key(&body.args(body.entry())[index]));
        }
        saving
    }

    fn place_records(
        &mut self,
        context: &Context<'_>,
        plan: &Plan,
        needs: Vec<(ValueId, BlockId)>,
        has_no_residual: bool,
    ) {
        let (variant, body) = (&plan.variant, &plan.variant.body);
        let live = self.liveness(context.types, variant, needs);
        for &block in variant.dominators.order().iter().filter(|&&block| self.schedule.is_retraced(body, block)) {
            let (mut end, target) = (ScopeEnd::default(), body.successors(block).next());
            let is_latch =
                matches!(target.map(|it| &self.schedule.back[&it]), Some(&Back::Loop { latch, .. }) if latch == block);
            let values =
                ending_scopes(variant, block).into_iter().flat_map(|scope| self.by_block[&scope].iter().copied());
            for value in values.filter(|value| live[value].contains(block)) {
                match (&self.kept[&value], self.schedule.inductions.get(&value)) {
                    (_, Some(&step)) if is_latch && body.defining_block(value) == target => {
                        end.stepped.push((value, step))
                    }
                    (Keep::Recomputed(_), _) => end.recomputed.push(value),
                    _ => end.saved.push(value),
                }
            }
            let runs_once = self.schedule.is_reducible && variant.loops.depth(block) == 0;
            let has_room = self.residual.len() < RESIDUAL_VALUES;
            let is_trivial = end.saved.iter().all(|&value| body.is_trivial(context.types, body.ty(value)));
            end.is_taped = !end.saved.is_empty()
                && (has_no_residual || !(is_exit(body, block) || (runs_once && is_trivial && has_room)));
            self.residual.extend(end.saved.iter().filter(|_| !end.is_taped));
            self.ends.insert(block, end);
        }
    }

    /// Adds the saving to a copy of the variant's body, and gives the owned values of the residual.
    pub(crate) fn save(
        &self,
        emitter: &mut Emitter<'_, '_>,
        plan: &Plan,
        tapes: &FxHashMap<TypeId, ValueId>,
    ) -> Vec<ValueId> {
        let (variant, body) = (&plan.variant, &plan.variant.body);
        let held = self.hold(emitter, plan);
        let owned = |value: &ValueId| held.get(value).copied().unwrap_or(*value);
        let mut slots = FxHashMap::default();
        for &block in variant.dominators.order() {
            (emitter.b.position, emitter.b.span) =
                (Position::Before(body.terminator(block)), body.span(body.terminator(block)));
            match self.ends.get(&block) {
                Some(end) if end.is_taped => emitter.record(tapes, &end.saved.iter().map(owned).collect::<Vec<_>>()),
                Some(_) if is_exit(body, block) => {}
                Some(end) => {
                    for &value in &end.saved {
                        let slot = *slots.entry(value).or_insert_with(|| undefined_slot(emitter, body.ty(value)));
                        emitter.put(value, slot);
                    }
                }
                None if held.is_empty() => {}
                None => {
                    let values = ending_scopes(variant, block).into_iter().flat_map(|scope| &self.by_block[&scope]);
                    values.filter_map(|value| held.get(value)).for_each(|&copy| emitter.discard(copy));
                }
            }
        }
        let Some((exit, _)) = variant.active.flow.returned else { return Vec::new() };
        emitter.b.position = Position::Before(exit);
        self.residual
            .iter()
            .map(|value| slots.get(value).map_or_else(|| owned(value), |&slot| emitter.take(slot)))
            .collect()
    }

    /// Copies each saved value that is not trivial, where it is defined.
    fn hold(&self, emitter: &mut Emitter<'_, '_>, plan: &Plan) -> FxHashMap<ValueId, ValueId> {
        let body = &plan.variant.body;
        let residuals: FxHashSet<_> = plan.calls.values().map(|call| call.residual).collect();
        let mut held = FxHashMap::default();
        for (&value, _) in self.kept.iter().filter(|(_, keep)| matches!(keep, Keep::Saved)) {
            emitter.b.position = match body.def(value) {
                _ if body.is_trivial(emitter.b.types, body.ty(value)) => continue,
                Def::Result(inst) => emitter.b.body.after(inst),
                Def::Argument(block) => emitter.b.body.start_of(block),
                Def::Undef => continue,
            };
            held.insert(value, if residuals.contains(&value) { value } else { emitter.copy(value) });
        }
        held
    }
}

/// A slot for a trivial value that only some paths define.
fn undefined_slot(emitter: &mut Emitter<'_, '_>, ty: SilType) -> ValueId {
    let (slot, undefined, position) = (emitter.temporary(ty.ty), emitter.b.body.undef(ty), emitter.b.position);
    emitter.b.position = emitter.b.body.defining_inst(slot).map_or(position, |inst| emitter.b.body.after(inst));
    emitter.put(undefined, slot);
    emitter.b.position = position;
    slot
}

/// The original values that the reverse half reads, each with a block whose reverse reads it.
fn needs(plan: &Plan, schedule: &Schedule, interfaces: &[Interface]) -> Vec<(ValueId, BlockId)> {
    let (variant, mut needs) = (&plan.variant, Vec::new());
    for &block in variant.dominators.order() {
        let Some(back) = schedule.back.get(&block) else { continue };
        let mut inputs = back.inputs();
        for sizing in variant.sizings(block) {
            inputs.push(sizing.count);
            variant.inputs_of_place(block, &sizing.array, &mut inputs);
        }
        for (inst, action) in variant.work(block) {
            inputs.extend(variant.inputs(block, inst, action));
            match action {
                Action::RemoveLast { .. } => inputs.push(variant.count_at(inst)),
                Action::Call(index) if let Some(call) = plan.calls.get(index) => {
                    let has_residual = variant.body.defining_block(call.residual) == Some(block);
                    inputs.extend(has_residual.then_some(call.residual));
                    inputs.extend(call.callee.given(interfaces).into_iter().map(|at| variant.body.call_args(inst)[at]));
                }
                _ => {}
            }
        }
        needs.extend(inputs.into_iter().map(|value| (value, block)));
    }
    needs
}
