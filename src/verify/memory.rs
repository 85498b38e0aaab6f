//! The lifetime of stack slots and indirect arguments in OSSA.
//!
//! A location is split into parts as far as instructions project it. One whose address is used in a way that is not
//! understood here is left unchecked.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::structure::is_exit;
use super::{Checker, Flow};
use crate::sil::{BlockId, Flag, InstId, Op, Use, ValueId};
use crate::types::{DeclKind, ParamConvention, SilType, TypeId, TypeKind};

/// A set of the parts of one location.
type Parts = u64;
/// The indices of the fields that lead from a location to a piece of it.
type Path = SmallVec<[usize; 4]>;

/// In the order in which the actions of one instruction happen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Read,
    Take,
    Assign,
    Initialize,
    /// Makes it initialized, whatever it was.
    Overwrite,
    Deallocate,
}

/// What a function must have done to an indirect argument when it exits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Local,
    Result,
    Error,
    Param(ParamConvention),
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
struct State {
    on_some_path: Parts,
    on_every_path: Parts,
}

/// An action happens at an instruction, or for a result of `try_apply`, before one.
struct Event {
    place: InstId,
    is_before: bool,
    action: Action,
    path: Path,
}

#[derive(Default)]
struct Location {
    /// The path to each part.
    parts: Vec<Path>,
    /// Parts that hold data, and so must be written before they are read.
    filled: Parts,
    /// Parts that a take leaves uninitialized.
    nontrivial: Parts,
    /// Parts that leak if they are dropped. An enum may hold a case that does not.
    owning: Parts,
}

impl Location {
    fn parts_at(&self, path: &[usize]) -> Parts {
        self.parts.iter().enumerate().filter(|(_, part)| part.starts_with(path)).map(|(index, _)| 1 << index).sum()
    }
}

/// Where instructions stand: blocks by their place in reverse post-order, and instructions within their block.
struct Order {
    blocks: SecondaryMap<BlockId, usize>,
    insts: SecondaryMap<InstId, usize>,
}

impl Checker<'_> {
    pub(super) fn check_memory(&mut self, flow: &Flow) {
        let body = self.body;
        if !body.has_ownership || self.module.opaque_values {
            return;
        }
        let results = self.ty.results.iter().filter(|result| result.is_indirect()).map(|_| Role::Result);
        let error = self.ty.error.filter(|error| error.is_indirect()).map(|_| Role::Error);
        let roles = results.chain(error).chain(self.ty.params.iter().map(|param| Role::Param(param.convention)));
        let arguments =
            body.args(body.entry()).iter().copied().zip(roles).filter(|&(argument, _)| body.ty(argument).is_address);
        let is_slot = |&inst: &InstId| body.op(inst) == Op::AllocStack && !body.has_flag(inst, Flag::DynamicLifetime);
        let slots = flow.dominators.order().iter().flat_map(|&block| body.insts(block)).filter(is_slot);
        let roots: Vec<_> = arguments.chain(slots.map(|inst| (body.result(inst), Role::Local))).collect();
        if roots.is_empty() {
            return;
        }
        let mut order = Order { blocks: SecondaryMap::new(), insts: SecondaryMap::new() };
        flow.dominators.order().iter().enumerate().for_each(|(index, &block)| order.blocks[block] = index);
        body.all_insts().enumerate().for_each(|(index, inst)| order.insts[inst] = index);
        for (root, role) in roots {
            self.check_location(root, role, flow, &order);
        }
    }

    fn check_location(&mut self, root: ValueId, role: Role, flow: &Flow, order: &Order) -> Option<()> {
        let body = self.body;
        let mut events = self.events(root)?;
        let mut location = Location::default();
        let paths: Vec<&[usize]> = events.iter().map(|event| &event.path[..]).collect();
        self.split(body.ty(root).ty, Path::new(), &paths, &mut location)?;
        events.sort_by_key(|event| (order.insts[event.place], !event.is_before, event.action));
        let mut by_block = FxHashMap::<BlockId, Vec<(&Event, Parts)>>::default();
        for event in &events {
            by_block.entry(body.block_of(event.place)).or_default().push((event, location.parts_at(&event.path)));
        }
        let events_in = |block| by_block.get(&block).map_or(&[][..], Vec::as_slice);
        let all = if matches!(role, Role::Param(_)) { location.parts_at(&[]) } else { 0 };
        let home = body.defining_block(root)?;
        let mut states = FxHashMap::from_iter([(home, State { on_some_path: all, on_every_path: all })]);
        let mut pending = BTreeSet::from([order.blocks[home]]);
        while let Some(index) = pending.pop_first() {
            let block = flow.dominators.order()[index];
            if events_in(block).iter().any(|(event, _)| event.action == Action::Deallocate) {
                continue;
            }
            let state = events_in(block)
                .iter()
                .fold(states[&block], |state, &(event, parts)| state.after(event.action, parts, &location));
            for successor in body.successors(block).filter(|&successor| successor != home) {
                let merged = states.get(&successor).map_or(state, |&other| state.merged(other));
                if states.insert(successor, merged) != Some(merged) {
                    pending.insert(order.blocks[successor]);
                }
            }
        }
        let mut reached: Vec<_> = states.into_iter().collect();
        reached.sort_unstable_by_key(|&(block, _)| order.blocks[block]);
        reached
            .into_iter()
            .try_for_each(|(block, state)| self.check_block(root, role, block, state, events_in(block), &location))
    }

    /// `None` after a defect, as one for each location is enough.
    fn check_block(
        &mut self,
        root: ValueId,
        role: Role,
        block: BlockId,
        mut state: State,
        events: &[(&Event, Parts)],
        location: &Location,
    ) -> Option<()> {
        let mut previous = None;
        for &(event, parts) in events {
            let is_borrowed = role == Role::Param(ParamConvention::InGuaranteed);
            let complaint = match event.action {
                Action::Read | Action::Take | Action::Assign if state.lacks(parts, location) => {
                    Some("the memory is not initialized here")
                }
                Action::Take | Action::Assign if is_borrowed && parts & location.nontrivial != 0 => {
                    Some("an '@in_guaranteed' argument cannot be destroyed or modified")
                }
                Action::Initialize if state.holds(parts, location) => {
                    Some("the memory is initialized already, so its value would leak")
                }
                Action::Deallocate if state.holds(parts, location) => {
                    Some("the memory is still initialized, so its value would leak")
                }
                _ => None,
            };
            if let Some(complaint) = complaint {
                self.report(event.place, complaint);
                previous
                    .or(self.body.defining_inst(root))
                    .into_iter()
                    .for_each(|inst| self.note(inst, "it was last used here"));
                return None;
            }
            (state, previous) = (state.after(event.action, parts, location), Some(event.place));
        }
        let (exit, all) = (self.body.terminator(block), location.parts_at(&[]));
        let must_hold = match (role, self.body.op(exit)) {
            (_, op) if role == Role::Local || !is_exit(op) => return Some(()),
            (Role::Result, op) => op == Op::Return,
            (Role::Error, op) => op == Op::ThrowAddr,
            (role, _) => role != Role::Param(ParamConvention::In),
        };
        if if must_hold { state.lacks(all, location) } else { state.holds(all, location) } {
            let wanted = if must_hold { "initialized" } else { "consumed or left uninitialized" };
            self.report(
                exit,
                format!("indirect argument {} must be {wanted} at this exit", self.body.value_index(root)),
            );
            return None;
        }
        Some(())
    }

    /// Divides a piece of the location into its fields, if one of the paths goes into it.
    fn split(&mut self, ty: TypeId, path: Path, paths: &[&[usize]], location: &mut Location) -> Option<()> {
        let inner: Vec<_> =
            paths.iter().copied().filter(|other| other.len() > path.len() && other.starts_with(&path)).collect();
        if !inner.is_empty() {
            self.has_known_layout(ty).then_some(())?;
            for (index, field) in self.types.element_types(ty)?.into_iter().enumerate() {
                self.split(field, path.iter().copied().chain([index]).collect(), &inner, location)?;
            }
            return Some(());
        }
        let part = Parts::checked_shl(1, location.parts.len() as u32)?;
        location.parts.push(path);
        let Some(is_trivial) = self.triviality(ty) else { return Some(()) };
        location.filled |= if self.may_be_empty(ty) { 0 } else { part };
        location.nontrivial |= if is_trivial { 0 } else { part };
        location.owning |= if is_trivial || self.types.nominal_kind(ty) == Some(DeclKind::Enum) { 0 } else { part };
        Some(())
    }

    fn may_be_empty(&self, ty: TypeId) -> bool {
        let is_thin_metatype = matches!(self.types.kind(ty), TypeKind::Metatype { .. });
        is_thin_metatype
            || self
                .types
                .element_types(ty)
                .is_some_and(|fields| fields.into_iter().all(|field| self.may_be_empty(field)))
    }

    /// All that happens to the location; `None` if that is not known.
    fn events(&self, root: ValueId) -> Option<Vec<Event>> {
        let body = self.body;
        let (mut events, mut pending) = (Vec::new(), vec![(root, Path::new())]);
        while let Some((address, path)) = pending.pop() {
            for operand in body.uses(address) {
                let inst = operand.inst;
                let field = match body.op(inst) {
                    Op::DebugValue | Op::DebugValueAddr | Op::EndAccess | Op::FixLifetime | Op::InitEnumDataAddr => {
                        continue;
                    }
                    Op::BeginAccess => None,
                    Op::TupleElementAddr => Some(body.int_imm(inst)? as usize),
                    Op::StructElementAddr => Some(self.types.field_index(body.decl_imm(inst)?)?),
                    _ => {
                        events.push(self.event(operand, path.clone())?);
                        continue;
                    }
                };
                pending.push((body.result(inst), path.iter().copied().chain(field).collect()));
            }
        }
        Some(events)
    }

    fn event(&self, operand: Use, path: Path) -> Option<Event> {
        let (body, inst) = (self.body, operand.inst);
        let has = |flag| body.has_flag(inst, flag);
        let action = match (body.op(inst), operand.index) {
            (Op::LoadBorrow, _) if body.users(body.result(inst)).any(|user| body.op(user) == Op::Br) => return None,
            (Op::Load | Op::CopyAddr | Op::ExplicitCopyAddr, 0) if has(Flag::Take) => Action::Take,
            (
                Op::Load
                | Op::LoadBorrow
                | Op::CopyAddr
                | Op::ExplicitCopyAddr
                | Op::SwitchEnumAddr
                | Op::SelectEnumAddr,
                0,
            ) => Action::Read,
            (Op::OpenExistentialAddr, _) if has(Flag::ImmutableAccess) => Action::Read,
            (Op::Store | Op::CopyAddr | Op::ExplicitCopyAddr, _) if has(Flag::Init) => Action::Initialize,
            (Op::Store | Op::CopyAddr | Op::ExplicitCopyAddr, _)
                if has(Flag::Trivial)
                    || body.is_trivial(self.types, SilType::object(body.ty(body.operand(inst, 1)).ty)) =>
            {
                Action::Overwrite
            }
            (Op::Store | Op::CopyAddr | Op::ExplicitCopyAddr, _) => Action::Assign,
            (Op::InjectEnumAddr | Op::InitExistentialAddr, _) => Action::Overwrite,
            (Op::DestroyAddr, _) => Action::Take,
            (Op::DeallocStack, _) => Action::Deallocate,
            (Op::Apply | Op::TryApply | Op::BeginApply, _) => match body.operand_convention(self.types, operand) {
                Some(ParamConvention::In) => Action::Take,
                Some(ParamConvention::Inout) => Action::Assign,
                Some(ParamConvention::InoutAliasable) => return None,
                Some(_) => Action::Read,
                None if body.op(inst) == Op::TryApply => return self.try_apply_result(operand, path),
                None => Action::Initialize,
            },
            _ => return None,
        };
        Some(Event { place: inst, is_before: false, action, path })
    }

    /// An indirect result is initialized on the normal edge only, and an indirect error on the other.
    fn try_apply_result(&self, operand: Use, path: Path) -> Option<Event> {
        let body = self.body;
        let results =
            body.callee_type(self.types, operand.inst)?.results.iter().filter(|result| result.is_indirect()).count();
        let destination = body.successors(body.block_of(operand.inst)).nth(usize::from(operand.index > results))?;
        body.single_predecessor(destination)?;
        Some(Event { place: body.first_inst(destination)?, is_before: true, action: Action::Initialize, path })
    }
}

impl State {
    fn after(self, action: Action, parts: Parts, location: &Location) -> Self {
        let (gained, lost) = match action {
            Action::Read => (0, 0),
            Action::Take | Action::Deallocate => (0, parts & location.nontrivial),
            Action::Assign | Action::Initialize | Action::Overwrite => (parts, 0),
        };
        Self { on_some_path: self.on_some_path & !lost | gained, on_every_path: self.on_every_path & !lost | gained }
    }

    fn merged(self, other: Self) -> Self {
        Self {
            on_some_path: self.on_some_path | other.on_some_path,
            on_every_path: self.on_every_path & other.on_every_path,
        }
    }

    /// Trivial data may be written on some paths only, if a flag guards the read.
    fn lacks(self, parts: Parts, location: &Location) -> bool {
        parts & (location.nontrivial & !self.on_every_path | location.filled & !self.on_some_path) != 0
    }

    fn holds(self, parts: Parts, location: &Location) -> bool {
        parts & location.owning & self.on_some_path != 0
    }
}
