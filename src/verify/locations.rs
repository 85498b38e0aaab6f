//! The stack slots and indirect arguments of a function, and what each instruction does to them.
//!
//! A location is split into parts as far as instructions project it. One whose address is used in a way that is not
//! understood here is left out.

use smallvec::SmallVec;

use super::Checker;
use crate::sil::{Flag, InstId, Op, Ownership, Use, ValueId};
use crate::types::{DeclKind, ParamConvention, SilType, TypeId, TypeKind};

/// A set of the parts of one location.
pub(super) type Parts = u64;
/// The indices of the fields that lead from a location to a piece of it.
type Path = SmallVec<[usize; 4]>;

/// In the order in which the actions of one instruction happen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Action {
    Allocate,
    Read,
    Take,
    Assign,
    Initialize,
    /// Makes it initialized, whatever it was.
    Overwrite,
    Deallocate,
}

/// An action happens at an instruction, or for a result of `try_apply`, before one.
pub(super) struct Event {
    pub(super) place: InstId,
    pub(super) is_before: bool,
    pub(super) action: Action,
    pub(super) path: Path,
}

#[derive(Default)]
pub(super) struct Location {
    /// The path to each part.
    parts: Vec<Path>,
    /// Parts that hold data, and so must be written before they are read.
    pub(super) filled: Parts,
    /// Parts that a take leaves uninitialized.
    pub(super) nontrivial: Parts,
    /// Parts that leak if they are dropped.
    pub(super) owning: Parts,
    /// Whether an enum in it may be known to hold a case that does not leak.
    may_hold_trivial_case: bool,
}

impl Location {
    pub(super) fn parts_at(&self, path: &[usize]) -> Parts {
        self.parts.iter().enumerate().filter(|(_, part)| part.starts_with(path)).map(|(index, _)| 1 << index).sum()
    }
}

impl Checker<'_> {
    /// The memory at an address, and all that happens to it. `None` if that is not known.
    pub(super) fn location(&mut self, root: ValueId) -> Option<(Location, Vec<Event>)> {
        let mut events = self.events(root)?;
        let may_hold_trivial_case = !self.is_strict() || events.iter().any(|event| self.may_settle_case(event.place));
        let mut location = Location { may_hold_trivial_case, ..Location::default() };
        let paths: Vec<&[usize]> = events.iter().map(|event| &event.path[..]).collect();
        self.split(self.body.ty(root).ty, Path::new(), &paths, &mut location)?;
        let allocation = |place| Event { place, is_before: false, action: Action::Allocate, path: Path::new() };
        events.extend(self.body.defining_inst(root).map(allocation));
        Some((location, events))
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
        let is_excused = location.may_hold_trivial_case && self.types.nominal_kind(ty) == Some(DeclKind::Enum);
        location.owning |= if is_trivial || is_excused { 0 } else { part };
        Some(())
    }

    /// Whether an instruction that uses an enum in memory may show which case it holds.
    fn may_settle_case(&self, inst: InstId) -> bool {
        let body = self.body;
        match body.op(inst) {
            Op::InjectEnumAddr | Op::SwitchEnumAddr | Op::SelectEnumAddr | Op::Load | Op::LoadBorrow => true,
            Op::Store => {
                let stored = body.operand(inst, 0);
                let is_switched = |value| body.users(value).any(|user| body.op(user) == Op::SwitchEnum);
                let mut views = body.users(stored).filter(|&it| matches!(body.op(it), Op::CopyValue | Op::BeginBorrow));
                self.ownerships[stored] == Ownership::None || views.any(|view| is_switched(body.result(view)))
            }
            _ => false,
        }
    }

    fn may_be_empty(&self, ty: TypeId) -> bool {
        let is_thin_metatype = matches!(self.types.kind(ty), TypeKind::Metatype { .. });
        is_thin_metatype
            || self
                .types
                .element_types(ty)
                .is_some_and(|fields| fields.into_iter().all(|field| self.may_be_empty(field)))
    }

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
                    Op::UncheckedTakeEnumDataAddr if self.is_sole_content(inst) => None,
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

    /// Whether the payload that the instruction projects stands for its whole enum, which is so if it has ownership.
    fn is_sole_content(&self, inst: InstId) -> bool {
        let (body, payload) = (self.body, self.body.result(inst));
        let properties = self.types.properties(body.ty(payload).ty, self.signature());
        let is_whole =
            body.users(payload).all(|user| !matches!(body.op(user), Op::TupleElementAddr | Op::StructElementAddr));
        self.is_strict() && is_whole && !properties.is_trivial && !properties.is_uncertain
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
            (Op::DestroyAddr, _) | (Op::UnconditionalCheckedCastAddr, 0) => Action::Take,
            (Op::UnconditionalCheckedCastAddr, _) => Action::Initialize,
            (Op::ValueMetatype | Op::ExistentialMetatype | Op::IsUnique, _) => Action::Read,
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
