//! Definite initialization: checks that each part of a `mark_uninitialized` is set before it is used, tells first
//! stores from later ones, and destroys only the parts that are set.
//!
//! Where that depends on the path taken, a flag on the stack remembers it.

mod autoclosures;
mod faults;
mod memory;
mod rewrite;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use self::faults::Use;
use self::memory::{Access, Kind, Memory};
use super::Frame;
use crate::base::Diagnostics;
use crate::sil::{BlockId, Body, InstId, Module, Op};
use crate::types::Types;

/// Whether an element has a value at some point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unset,
    Set,
    Either,
}

/// Each access that is reached, with the state of all elements before it.
type Facts = Vec<(Access, Vec<State>)>;

/// Returns whether it changed anything.
pub(crate) fn check_initialization(module: &Module, types: &Types, diagnostics: &Diagnostics, body: &mut Body) -> bool {
    if let Some(inst) = body.all_insts().find(|&inst| body.op(inst) == Op::AssignOrInit) {
        diagnostics.error(body.span(inst), "adc does not support lowering 'init' accessors");
        return false;
    }
    let marks: Vec<_> = body.all_insts().filter(|&inst| body.op(inst) == Op::MarkUninitialized).collect();
    let mut frame = Frame::default();
    for &mark in &marks {
        let memory = Memory::of(module, types, body, mark);
        let facts = flow(body, &memory);
        let fault = |(access, states): &(Access, Vec<State>)| {
            Some((
                access.inst,
                (Use { module, types, body, memory: &memory, access }).fault(states)?,
                access.range.clone(),
            ))
        };
        let mut faults: Vec<_> = facts.iter().filter_map(fault).collect();
        // Later uses of the same parts follow from the same mistake.
        let mut reported = FxHashSet::default();
        faults.retain(|(_, _, range)| reported.insert(range.clone()));
        faults.iter().for_each(|(inst, message, _)| diagnostics.error(body.span(*inst), message));
        if faults.is_empty() {
            rewrite::rewrite(types, body, &mut frame, &memory, &facts);
        }
        body.replace(mark, body.operand(mark, 0));
    }
    !marks.is_empty()
}

fn flow(body: &Body, memory: &Memory) -> Facts {
    let unset = vec![State::Unset; memory.elements.len()];
    let mut before: BTreeMap<InstId, Vec<State>> = BTreeMap::new();
    let mut at_entry: FxHashMap<BlockId, Vec<State>> = FxHashMap::default();
    let mut pending = vec![memory.mark];
    'paths: while let Some(start) = pending.pop() {
        let mut states = at_entry.get(&body.block_of(start)).unwrap_or(&unset).clone();
        for inst in std::iter::successors(Some(start), |&inst| body.next_inst(inst)) {
            if inst == memory.mark {
                states.clone_from(&unset);
            }
            if body.op(inst) == Op::DeallocStack && body.operand(inst, 0) == body.operand(memory.mark, 0) {
                continue 'paths;
            }
            let Some(accesses) = memory.accesses.get(&inst) else { continue };
            before.insert(inst, states.clone());
            for access in accesses {
                match access.kind {
                    Kind::Destroy => continue 'paths,
                    kind => kind.leaves().into_iter().for_each(|state| states[access.range.clone()].fill(state)),
                }
            }
        }
        for successor in body.successors(body.block_of(start)) {
            let known = at_entry.get(&successor);
            let join = |(index, &state): (usize, &State)| {
                if known.is_none_or(|it| it[index] == state) { state } else { State::Either }
            };
            let joined: Vec<_> = states.iter().enumerate().map(join).collect();
            if known != Some(&joined) {
                pending.extend(body.first_inst(successor));
                at_entry.insert(successor, joined);
            }
        }
    }
    let reached = before.iter().map(|(inst, states)| (&memory.accesses[inst], states));
    reached.flat_map(|(accesses, states)| accesses.iter().map(|access| (access.clone(), states.clone()))).collect()
}
