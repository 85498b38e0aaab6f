//! Which instructions may read or write which places.
//!
//! Rests on Swift's rules: memory is accessed as the type that it holds, and an `inout` argument is exclusive. So an
//! array's elements overlap neither its header nor the elements of another type.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::effects::{Regions, Summary};
use super::{Place, Root, Shapes, Step, Summaries};
use crate::base::SourceMap;
use crate::sil::{Body, Effects, Flag, InstId, Module, Op, Use, ValueId};
use crate::types::{ParamConvention, TypeId, Types};

/// Answers for one function. It stays valid while no edit makes the address of a stack slot escape.
pub(crate) struct Aliases<'a> {
    types: &'a Types,
    module: &'a Module,
    sources: &'a SourceMap,
    shapes: &'a Shapes,
    summaries: &'a Summaries,
    function: TypeId,
    escapes: RefCell<FxHashMap<ValueId, bool>>,
    /// Pairs of objects that are known to differ.
    pub(crate) distinct: Vec<(ValueId, ValueId)>,
}

impl<'a> Aliases<'a> {
    pub(crate) fn new(
        (types, module, sources): (&'a Types, &'a Module, &'a SourceMap),
        (shapes, summaries): (&'a Shapes, &'a Summaries),
        function: TypeId,
    ) -> Self {
        Self { types, module, sources, shapes, summaries, function, escapes: RefCell::default(), distinct: Vec::new() }
    }

    pub(crate) fn place(&self, body: &Body, address: ValueId) -> Place {
        Place::of(self.types, self.function, body, address)
    }

    pub(crate) fn may_overlap(&self, body: &Body, left: &Place, right: &Place) -> bool {
        let paths_meet = |same_root| !paths_diverge(body, &left.path, &right.path, same_root);
        match (left.root, right.root) {
            (one, other) if one == other => paths_meet(true),
            (Root::Unknown(_), other) | (other, Root::Unknown(_)) => self.is_shared(body, other),
            (Root::Field(_, one), Root::Field(_, other)) => one == other && paths_meet(false),
            (Root::Elements(one, ty), Root::Elements(other, other_ty)) => {
                let differ = self.distinct.contains(&(one, other)) || self.distinct.contains(&(other, one));
                ty == other_ty && !differ && paths_meet(false)
            }
            (Root::Box(_), Root::Box(_)) => true,
            _ => false,
        }
    }

    pub(crate) fn may_write(&self, body: &Body, inst: InstId, place: &Place) -> bool {
        let overlaps = |address| self.may_overlap(body, &self.place(body, address), place);
        self.accesses(body, inst).any(|(address, writes)| writes && overlaps(address))
            || self.reaches(body, self.hidden_effects(body, inst).writes, place)
    }

    /// Reads or writes.
    pub(crate) fn may_access(&self, body: &Body, inst: InstId, place: &Place) -> bool {
        let hidden = self.hidden_effects(body, inst);
        self.accesses(body, inst).any(|(address, _)| self.may_overlap(body, &self.place(body, address), place))
            || self.reaches(body, hidden.reads, place)
            || self.reaches(body, hidden.writes, place)
            || (body.effects(inst).includes(Effects::TRAPS) && self.may_be_output_buffer(place))
    }

    /// Whether an object that was uniquely referenced may no longer be so afterwards.
    pub(crate) fn may_retain(&self, body: &Body, inst: InstId) -> bool {
        self.hidden_effects(body, inst).retains
    }

    /// Whether a call's result depends only on its arguments, and it changes nothing. It may still trap.
    pub(crate) fn is_pure_call(&self, body: &Body, call: InstId) -> bool {
        let is_plain = |value| !body.ty(value).is_address && body.is_trivial(self.types, body.ty(value));
        body.op(call) == Op::Apply
            && self.hidden_effects(body, call) == Summary::default()
            && body.call_args(call).iter().copied().chain(body.results(call)).all(is_plain)
    }

    /// A trap flushes standard output, whose buffer is the library's.
    pub(crate) fn may_be_output_buffer(&self, place: &Place) -> bool {
        match place.root {
            Root::Global(global) => !self.sources.is_user_code(self.module[global].span),
            root => matches!(root, Root::Unknown(_)),
        }
    }

    fn reaches(&self, body: &Body, regions: Regions, place: &Place) -> bool {
        regions.meets(Regions::of(place.root)) && self.is_shared(body, place.root)
    }

    /// Whether code that is not handed the address could reach it.
    fn is_shared(&self, body: &Body, root: Root) -> bool {
        let (Root::Stack(address) | Root::Exclusive(address)) = root else { return true };
        *self.escapes.borrow_mut().entry(address).or_insert_with(|| escapes(body, address))
    }

    /// The addresses among an instruction's operands that it goes through, each with whether it may write there.
    pub(crate) fn accesses(&self, body: &Body, inst: InstId) -> impl Iterator<Item = (ValueId, bool)> {
        let op = body.op(inst);
        let is_inactive = op.effects() == Effects::PURE || op.effects() == Effects::MARKER;
        let operands = if is_inactive { &[][..] } else { body.operands(inst) };
        let addresses = operands.iter().enumerate().filter(|&(_, &operand)| body.ty(operand).is_address);
        addresses.map(move |(index, &address)| {
            let only_reads = match op {
                Op::Load => !body.has_flag(inst, Flag::Take),
                Op::CopyAddr => index == 0 && !body.has_flag(inst, Flag::Take),
                _ if op.is_call() => {
                    body.operand_convention(self.types, Use { inst, index }) == Some(ParamConvention::InGuaranteed)
                }
                _ => op.effects() == Effects::READS,
            };
            (address, !only_reads)
        })
    }

    /// What an instruction may do besides its `accesses`.
    pub(super) fn hidden_effects(&self, body: &Body, inst: InstId) -> Summary {
        let is_inert = |value| self.shapes.is_inert(self.types, body.ty(value).ty);
        let releases = |index| {
            let frees = Summary { reads: Regions::HEAP, ..Summary::default() };
            if is_inert(body.operand(inst, index)) { frees } else { Summary::ANYTHING }
        };
        let retains = Summary { retains: true, ..Summary::default() };
        match body.op(inst) {
            Op::Apply | Op::TryApply => {
                body.direct_callee(inst).map_or(Summary::ANYTHING, |id| self.summaries.of(id, &self.module[id]))
            }
            Op::DestroyValue | Op::ReleaseValue | Op::StrongRelease | Op::DestroyAddr => releases(0),
            Op::Store if body.has_flag(inst, Flag::Assign) => releases(0),
            Op::CopyAddr if body.has_flag(inst, Flag::Init) => retains,
            Op::CopyAddr => Summary { retains: true, ..releases(0) },
            Op::Load if body.has_flag(inst, Flag::Copy) => retains,
            Op::RetainValue | Op::StrongRetain | Op::CopyValue => retains,
            Op::Load
            | Op::LoadBorrow
            | Op::Store
            | Op::StoreBorrow
            | Op::DeallocStack
            | Op::InjectEnumAddr
            | Op::UncheckedTakeEnumDataAddr
            | Op::SwitchEnumAddr
            | Op::SelectEnumAddr
            | Op::IsUnique
            | Op::BeginCowMutation
            | Op::AllocGlobal => Summary::default(),
            _ => match body.effects(inst) {
                Effects::PURE | Effects::MARKER | Effects::TRAPS | Effects::ALLOCATES => Summary::default(),
                _ => Summary::ANYTHING,
            },
        }
    }
}

/// Whether two paths certainly lead to different memory. Indices tell only from the very same root.
fn paths_diverge(body: &Body, left: &[Step], right: &[Step], same_root: bool) -> bool {
    if left.iter().chain(right).any(|&step| step == Step::Inside) {
        return false;
    }
    let (left_indices, right_indices) = (leading_indices(left), leading_indices(right));
    if same_root
        && let (Some(one), Some(other)) = (body.index_sum(left_indices), body.index_sum(right_indices))
        && one.0 == other.0
        && one.1 != other.1
    {
        return true;
    }
    let fields = left[left_indices.len()..].iter().zip(&right[right_indices.len()..]);
    let has_inner_index = |path: &[Step], from: usize| path[from..].iter().any(|it| matches!(it, Step::Index(_)));
    !has_inner_index(left, left_indices.len())
        && !has_inner_index(right, right_indices.len())
        && fields.into_iter().any(|(one, other)| one != other)
}

fn leading_indices(path: &[Step]) -> &[Step] {
    &path[..path.iter().take_while(|step| matches!(step, Step::Index(_))).count()]
}

impl Body {
    /// The sum of indices, as at most one value and a constant.
    fn index_sum(&self, indices: &[Step]) -> Option<(Option<ValueId>, i64)> {
        indices.iter().try_fold((None, 0_i64), |(variable, sum), step| {
            let &Step::Index(index) = step else { return None };
            let (base, offset) = self.split_offset(index);
            (variable.is_none() || base.is_none()).then(|| (variable.or(base), sum.wrapping_add(offset)))
        })
    }

    /// An integer as another plus a constant, modulo its width. The other is `None` for a constant.
    pub(crate) fn split_offset(&self, mut value: ValueId) -> (Option<ValueId>, i64) {
        use crate::sil::builtin::Builtin::{Add, AssumeNonNegative, SExtOrBitCast, TruncOrBitCast, ZExtOrBitCast};
        let is_wide = |value| matches!(self.ty(value).ty, TypeId::INT64 | TypeId::WORD);
        let mut offset = 0_i64;
        while let Some(inst) = self.defining_inst(value).filter(|_| is_wide(value)) {
            match (self.builtin(inst), self.operands(inst)) {
                (Some(Add), &[left, right]) if let Some(constant) = self.int_constant(right) => {
                    (value, offset) = (left, offset.wrapping_add(constant));
                }
                (Some(TruncOrBitCast | SExtOrBitCast | ZExtOrBitCast | AssumeNonNegative), &[it]) if is_wide(it) => {
                    value = it;
                }
                _ => break,
            }
        }
        self.int_constant(value).map_or((Some(value), offset), |constant| (None, constant.wrapping_add(offset)))
    }
}

/// Whether an address, or one derived from it, may outlast the instruction that it is given to.
fn escapes(body: &Body, address: ValueId) -> bool {
    let mut pending = vec![address];
    while let Some(address) = pending.pop() {
        for user in body.users(address) {
            match body.op(user) {
                Op::StructElementAddr
                | Op::TupleElementAddr
                | Op::IndexAddr
                | Op::BeginAccess
                | Op::InitEnumDataAddr
                | Op::UncheckedTakeEnumDataAddr
                | Op::UncheckedAddrCast
                | Op::StoreBorrow => pending.extend(body.results(user)),
                Op::Load
                | Op::LoadBorrow
                | Op::Store
                | Op::CopyAddr
                | Op::DestroyAddr
                | Op::DeallocStack
                | Op::EndAccess
                | Op::EndBorrow
                | Op::InjectEnumAddr
                | Op::SwitchEnumAddr
                | Op::SelectEnumAddr
                | Op::IsUnique
                | Op::DebugValue
                | Op::Apply
                | Op::TryApply => {}
                _ => return true,
            }
        }
    }
    false
}
