//! Definite initialization: checks that each part of a `mark_uninitialized` is set before it is used, tells first
//! stores from later ones, and destroys only the parts that are set.
//!
//! Where that depends on the path taken, a flag on the stack remembers it.

mod memory;
mod rewrite;

use rustc_hash::FxHashMap;

use self::memory::{Access, Kind, Memory, Role};
use crate::base::Diagnostics;
use crate::sil::{BlockId, Body, InstId, Op};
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
pub(crate) fn check_initialization(types: &Types, diagnostics: &Diagnostics, body: &mut Body) -> bool {
    let marks: Vec<_> = body.all_insts().filter(|&inst| body.op(inst) == Op::MarkUninitialized).collect();
    for &mark in &marks {
        let memory = Memory::of(types, body, mark);
        let facts = flow(body, &memory);
        let mut is_valid = true;
        for (access, states) in &facts {
            if let Some(message) = fault(body, &memory, access, states) {
                diagnostics.error(body.span(access.inst), message);
                is_valid = false;
            }
        }
        if is_valid {
            rewrite::rewrite(types, body, &memory, &facts);
        }
        body.replace(mark, body.operand(mark, 0));
    }
    !marks.is_empty()
}

fn flow(body: &Body, memory: &Memory) -> Facts {
    let unset = vec![State::Unset; memory.elements.len()];
    let mut before: FxHashMap<InstId, Vec<State>> = FxHashMap::default();
    let mut at_entry: FxHashMap<BlockId, Vec<State>> = FxHashMap::default();
    let mut pending = vec![memory.mark];
    'paths: while let Some(start) = pending.pop() {
        let mut states = at_entry.get(&body.block_of(start)).unwrap_or(&unset).clone();
        for inst in std::iter::successors(Some(start), |&inst| body.next_inst(inst)) {
            if inst == memory.mark {
                states.clone_from(&unset);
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
    let reached = body.all_insts().filter_map(|inst| Some((memory.accesses.get(&inst)?, before.get(&inst)?)));
    reached.flat_map(|(accesses, states)| accesses.iter().map(|access| (access.clone(), states.clone()))).collect()
}

/// What is wrong with an access, in swiftc's words.
fn fault(body: &Body, memory: &Memory, access: &Access, states: &[State]) -> Option<String> {
    let mut covered = memory.elements[access.range.clone()].iter().zip(&states[access.range.clone()]);
    match access.kind {
        Kind::Assign if !access.is_whole || memory.role != Role::Fields => {
            let (element, _) = covered.find(|&(element, &state)| element.is_let && state != State::Unset)?;
            Some(match memory.role {
                Role::Delegating => "'self.init' called multiple times in initializer".to_owned(),
                _ => format!("immutable value '{}' may only be initialized once", element.name),
            })
        }
        Kind::LendToSuper if states.last() != Some(&State::Unset) => {
            Some("'super.init' called multiple times in initializer".to_owned())
        }
        Kind::LendToSuper => {
            let (field, _) = covered.find(|&(element, &state)| !element.path.is_empty() && state != State::Set)?;
            Some(format!("property '{}' not initialized at super.init call", field.name))
        }
        Kind::Read => {
            let (element, _) = covered.find(|&(_, &state)| state != State::Set)?;
            Some(use_of_unset(body, memory, access, element))
        }
        _ => None,
    }
}

fn use_of_unset(body: &Body, memory: &Memory, access: &Access, element: &memory::Element) -> String {
    let (name, noun) = (&element.name, if element.is_let { "constant" } else { "variable" });
    if memory.role == Role::Variable || !access.is_whole {
        return match body.op(access.inst) {
            Op::PartialApply => format!("{noun} '{name}' captured by a closure before being initialized"),
            Op::Apply | Op::TryApply | Op::BeginApply => {
                format!("{noun} '{name}' passed by reference before being initialized")
            }
            _ => format!("{noun} '{name}' used before being initialized"),
        };
    }
    match (memory.role, is_return(body, access.inst)) {
        (Role::Delegating, true) => "'self.init' isn't called on all paths before returning from initializer",
        (Role::Delegating, false) => "'self' used before 'self.init' call or assignment to 'self'",
        (Role::Subclass, true) => "'super.init' isn't called on all paths before returning from initializer",
        (Role::Subclass, false) => "'self' used before 'super.init' call",
        (_, true) => "return from initializer without initializing all stored properties",
        (_, false) => "'self' used before all stored properties are initialized",
    }
    .to_owned()
}

/// Whether a use of `self` is the one that returns it: nothing but cleanups follow.
fn is_return(body: &Body, inst: InstId) -> bool {
    let mut rest = std::iter::successors(Some(inst), |&inst| body.next_inst(inst));
    let block = body.block_of(inst);
    let leaves = |block| body.op(body.terminator(block)) == Op::Return;
    rest.all(|inst| !body.op(inst).is_call()) && (leaves(block) || body.successors(block).any(leaves))
}
