//! In OSSA, memory is initialized when it is read, and empty when it is initialized or freed.
//!
//! One pass over the control flow finds the state of all locations at the start of each block, and a second reports.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::control::is_exit;
use super::locations::{Action, Location, Parts};
use super::snapshot::Snapshot;
use super::{Checker, Flow};
use crate::sil::{BlockId, Flag, InstId, Op, ValueId};
use crate::types::ParamConvention;

/// What a function must have done to a location when it exits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Local,
    Result,
    Error,
    Param(ParamConvention),
}

struct Tracked {
    root: ValueId,
    role: Role,
    location: Location,
    /// The latest instruction to use it, for a note.
    last_use: Option<InstId>,
    /// One defect for each location is enough.
    is_reported: bool,
}

/// What one instruction does to the parts of one location.
#[derive(Clone, Copy)]
struct Step {
    is_at_place: bool,
    action: Action,
    tracked: usize,
    parts: Parts,
}

/// The parts that are initialized on some path, and those that are not on some path. The default is that of memory that
/// is not allocated, which adds nothing where paths meet.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
struct State {
    present: Parts,
    missing: Parts,
}

#[derive(Default)]
struct Memory {
    /// Arguments come first.
    tracked: Vec<Tracked>,
    /// In the order in which they happen.
    steps: SecondaryMap<InstId, Vec<Step>>,
}

impl Checker<'_> {
    pub(super) fn check_memory(&mut self, flow: &Flow) {
        if !self.body.has_ownership || self.module.opaque_values {
            return;
        }
        let mut memory = Memory::default();
        for (root, role) in self.roots(flow) {
            let Some((location, events)) = self.location(root) else { continue };
            for event in events {
                let (tracked, parts) = (memory.tracked.len(), location.parts_at(&event.path));
                memory.steps[event.place].push(Step {
                    is_at_place: !event.is_before,
                    action: event.action,
                    tracked,
                    parts,
                });
            }
            memory.tracked.push(Tracked { root, role, location, last_use: None, is_reported: false });
        }
        if memory.tracked.is_empty() {
            return;
        }
        memory.steps.values_mut().for_each(|steps| steps.sort_by_key(|step| (step.is_at_place, step.action)));
        let mut at_entry = self.entry_states(&memory, flow);
        for &block in flow.dominators.order() {
            at_entry[block].take().into_iter().for_each(|states| self.check_block(block, states, &mut memory));
        }
    }

    fn roots(&self, flow: &Flow) -> Vec<(ValueId, Role)> {
        let body = self.body;
        let results = self.ty.results.iter().filter(|result| result.is_indirect()).map(|_| Role::Result);
        let error = self.ty.error.filter(|error| error.is_indirect()).map(|_| Role::Error);
        let roles = results.chain(error).chain(self.ty.params.iter().map(|param| Role::Param(param.convention)));
        let arguments =
            body.args(body.entry()).iter().copied().zip(roles).filter(|&(argument, _)| body.ty(argument).is_address);
        let is_slot = |&inst: &InstId| body.op(inst) == Op::AllocStack && !body.has_flag(inst, Flag::DynamicLifetime);
        let slots = flow.dominators.order().iter().flat_map(|&block| body.insts(block)).filter(is_slot);
        arguments.chain(slots.map(|inst| (body.result(inst), Role::Local))).collect()
    }

    fn entry_states(&self, memory: &Memory, flow: &Flow) -> SecondaryMap<BlockId, Option<Snapshot<State>>> {
        let (body, order) = (self.body, flow.dominators.order());
        let mut ranks = SecondaryMap::<BlockId, usize>::new();
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        let mut at_entry = SecondaryMap::<BlockId, Option<Snapshot<State>>>::new();
        at_entry[body.entry()] = Some(memory.initial_states());
        let mut pending = BTreeSet::from([0]);
        while let Some(block) = pending.pop_first().map(|rank| order[rank]) {
            let Some(mut states) = at_entry[block].clone() else { continue };
            for step in body.insts(block).flat_map(|inst| &memory.steps[inst]) {
                states.set(step.tracked, states.get(step.tracked).after(step, &memory.tracked[step.tracked].location));
            }
            for successor in body.successors(block) {
                if merge(&mut at_entry[successor], &states) {
                    pending.insert(ranks[successor]);
                }
            }
        }
        at_entry
    }

    fn check_block(&mut self, block: BlockId, mut states: Snapshot<State>, memory: &mut Memory) {
        let (body, Memory { tracked, steps }) = (self.body, memory);
        for (inst, step) in body.insts(block).flat_map(|inst| steps[inst].iter().map(move |step| (inst, step))) {
            let (tracked, state) = (&mut tracked[step.tracked], states.get(step.tracked));
            if let Some(complaint) = state.complaint(step, &tracked.location).filter(|_| !tracked.is_reported) {
                tracked.is_reported = true;
                self.report(inst, complaint);
                let previous = tracked.last_use.filter(|&previous| body.block_of(previous) == block);
                previous
                    .or(body.defining_inst(tracked.root))
                    .into_iter()
                    .for_each(|it| self.note(it, "it was last used here"));
            }
            tracked.last_use = Some(inst);
            states.set(step.tracked, state.after(step, &tracked.location));
        }
        if is_exit(body.op(body.terminator(block))) {
            for (index, argument) in tracked.iter_mut().enumerate().take_while(|(_, it)| it.role != Role::Local) {
                self.check_exit(body.terminator(block), argument, states.get(index));
            }
        }
    }

    fn check_exit(
        &mut self,
        exit: InstId,
        Tracked { root, role, location, is_reported, .. }: &mut Tracked,
        state: State,
    ) {
        let must_hold = match *role {
            Role::Result => self.body.op(exit) == Op::Return,
            Role::Error => self.body.op(exit) == Op::ThrowAddr,
            role => role != Role::Param(ParamConvention::In),
        };
        let all = location.parts_at(&[]);
        let is_wrong = if must_hold { state.lacks(all, location) } else { state.holds(all, location) };
        if is_wrong && !std::mem::replace(is_reported, true) {
            let wanted = if must_hold { "initialized" } else { "consumed or left uninitialized" };
            self.report(
                exit,
                format!("indirect argument {} must be {wanted} at this exit", self.body.value_index(*root)),
            );
        }
    }
}

/// Adds the paths of `arriving`, and gives whether that changed anything.
fn merge(known: &mut Option<Snapshot<State>>, arriving: &Snapshot<State>) -> bool {
    let Some(earlier) = known.take() else {
        *known = Some(arriving.clone());
        return true;
    };
    // The later table has more in common with those still to come.
    let (merged, mut is_changed) = (known.insert(arriving.clone()), false);
    for index in earlier.differences(arriving) {
        let (left, right) = (earlier.get(index), arriving.get(index));
        let state = State { present: left.present | right.present, missing: left.missing | right.missing };
        merged.set(index, state);
        is_changed |= state != left;
    }
    is_changed
}

impl Memory {
    fn initial_states(&self) -> Snapshot<State> {
        let mut states = Snapshot::new(self.tracked.len());
        for (index, Tracked { role, location, .. }) in self.tracked.iter().enumerate() {
            match role {
                Role::Local => break,
                Role::Param(_) => states.set(index, State { present: location.parts_at(&[]), missing: 0 }),
                Role::Result | Role::Error => states.set(index, State { present: 0, missing: location.parts_at(&[]) }),
            }
        }
        states
    }
}

impl State {
    fn after(self, &Step { action, parts, .. }: &Step, location: &Location) -> Self {
        let taken = parts & location.nontrivial;
        match action {
            Action::Read => self,
            Action::Allocate => Self { present: 0, missing: parts },
            Action::Deallocate => Self::default(),
            Action::Take => Self { present: self.present & !taken, missing: self.missing | taken },
            Action::Assign | Action::Initialize | Action::Overwrite => {
                Self { present: self.present | parts, missing: self.missing & !parts }
            }
        }
    }

    fn complaint(self, &Step { action, parts, .. }: &Step, location: &Location) -> Option<&'static str> {
        Some(match action {
            Action::Read | Action::Take | Action::Assign if self.lacks(parts, location) => {
                "the memory is not initialized here"
            }
            Action::Initialize if self.holds(parts, location) => {
                "the memory is initialized already, so its value would leak"
            }
            Action::Deallocate if self.holds(parts, location) => {
                "the memory is still initialized, so its value would leak"
            }
            _ => return None,
        })
    }

    /// Trivial data may be written on some paths only, if a flag guards the read.
    fn lacks(self, parts: Parts, location: &Location) -> bool {
        let (on_some_path, on_every_path) = (self.missing | !self.present, self.missing & !self.present);
        parts & (location.nontrivial & on_some_path | location.filled & on_every_path) != 0
    }

    fn holds(self, parts: Parts, location: &Location) -> bool {
        parts & location.owning & self.present != 0
    }
}
