//! A function under edit, and the rewrites that several passes share.

mod build;
mod cfg;
mod lifetimes;
mod ssa;

use std::rc::Rc;

pub(super) use lifetimes::lifetime_users;
pub(super) use ssa::{reaching_values, repair_uses};

use crate::analysis::{Aliases, CallGraph, Dominators, Loops, Shapes, Summaries};
use crate::base::{Diagnostics, SourceMap};
use crate::sil::{Body, Builder, Effects, Flag, FuncId, InstId, Module, Op, Ownership, Use, ValueId};
use crate::types::{Contents, SilType, TypeId, Types};

/// Values of more scalars than this stay in memory and in one piece.
pub(super) const LEAF_LIMIT: usize = 64;

/// The analyses of one function that are still valid.
#[derive(Default)]
pub(super) struct Analyses {
    pub(super) dominators: Option<Rc<Dominators>>,
    pub(super) loops: Option<Rc<Loops>>,
}

/// What is known of the module's types and functions.
#[derive(Default)]
pub(super) struct Facts {
    pub(super) shapes: Shapes,
    pub(super) summaries: Summaries,
    /// As of the last change to the set of functions.
    pub(super) calls: Option<Rc<CallGraph>>,
}

/// What a function pass works with. It changes nothing but the body.
pub(super) struct Editor<'a> {
    pub(super) types: &'a Types,
    pub(super) module: &'a Module,
    pub(super) sources: &'a SourceMap,
    pub(super) diagnostics: &'a Diagnostics,
    pub(super) facts: &'a Facts,
    /// Differentiation is still to come.
    pub(super) keeps_barriers: bool,
    pub(super) function: FuncId,
    pub(super) body: &'a mut Body,
    pub(super) analyses: &'a mut Analyses,
}

impl<'a> Editor<'a> {
    pub(super) fn dominators(&mut self) -> Rc<Dominators> {
        Rc::clone(self.analyses.dominators.get_or_insert_with(|| Rc::new(Dominators::new(self.body))))
    }

    pub(super) fn loops(&mut self) -> Rc<Loops> {
        let dominators = self.dominators();
        Rc::clone(self.analyses.loops.get_or_insert_with(|| Rc::new(Loops::new(self.body, &dominators))))
    }

    /// For a pass that changes control flow and then asks about it again.
    pub(super) fn forget_control_flow(&mut self) {
        *self.analyses = Analyses::default();
    }

    pub(super) fn aliases(&self) -> Aliases<'a> {
        let facts = (&self.facts.shapes, &self.facts.summaries);
        Aliases::new((self.types, self.module, self.sources), facts, self.module[self.function].ty)
    }

    /// The instructions of the reachable blocks, definitions before uses.
    pub(super) fn ordered_insts(&mut self) -> Vec<InstId> {
        self.dominators().order().iter().flat_map(|&block| self.body.insts(block)).collect()
    }

    /// A snapshot of the instructions of one kind.
    pub(super) fn insts_of(&self, op: Op) -> Vec<InstId> {
        self.body.all_insts().filter(|&inst| self.body.op(inst) == op).collect()
    }

    /// A snapshot of a value's users.
    pub(super) fn users(&self, value: ValueId) -> Vec<InstId> {
        self.body.users(value).collect()
    }

    pub(super) fn before(&mut self, inst: InstId) -> Builder<'_> {
        Builder::before(self.types, self.body, inst)
    }

    pub(super) fn after(&mut self, inst: InstId) -> Builder<'_> {
        Builder::after(self.types, self.body, inst)
    }

    /// Derivative code may fuse and reassociate arithmetic, and assume that it is finite.
    pub(super) fn is_fast_math(&self) -> bool {
        self.module[self.function].has_semantics("autodiff.fast_math")
    }

    pub(super) fn ownership(&self, value: ValueId) -> Ownership {
        self.body.ownership(self.types, value)
    }

    pub(super) fn is_owned(&self, value: ValueId) -> bool {
        self.ownership(value) == Ownership::Owned
    }

    /// Whether the value, or what it is the address of, needs no reference counting.
    pub(super) fn holds_trivial(&self, value: ValueId) -> bool {
        self.types.is_trivial(self.body.ty(value).ty, self.body.signature)
    }

    pub(super) fn is_inert(&self, value: ValueId) -> bool {
        self.facts.shapes.is_inert(self.types, self.body.ty(value).ty)
    }

    pub(super) fn leaf_count(&self, ty: TypeId) -> usize {
        self.facts.shapes.leaf_count(self.types, ty)
    }

    /// Whether all about the type is known, and its values are small enough to live outside memory.
    pub(super) fn fits_in_values(&self, ty: TypeId) -> bool {
        let properties = self.types.properties(ty, self.body.signature);
        !properties.is_address_only && !properties.is_uncertain && self.leaf_count(ty) <= LEAF_LIMIT
    }

    /// Whether passes may see that the parts of a value are what it was made from.
    pub(super) fn may_take_apart(&self, ty: TypeId) -> bool {
        !(self.keeps_barriers && self.types.is_differentiation_barrier(ty))
    }

    /// The types of the parts of a tuple or struct that may be taken apart.
    pub(super) fn parts(&self, ty: TypeId) -> Option<Vec<TypeId>> {
        let is_plain = |&part: &TypeId| {
            !self.types.properties(part, self.body.signature).is_uncertain && !self.types.has(part, Contents::OPENED)
        };
        self.types.element_types(ty).filter(|parts| parts.iter().all(is_plain) && self.may_take_apart(ty))
    }

    /// Which part of a tuple or struct an extraction or projection names.
    pub(super) fn part_index(&self, inst: InstId) -> Option<usize> {
        match self.body.op(inst) {
            Op::TupleExtract | Op::TupleElementAddr => usize::try_from(self.body.int_imm(inst)?).ok(),
            Op::StructExtract | Op::StructElementAddr => self.types.field_index(self.body.decl_imm(inst)?),
            _ => None,
        }
    }

    pub(super) fn same_type(&self, left: SilType, right: SilType) -> bool {
        left.is_address == right.is_address && self.types.same(left.ty, right.ty) && left.ty != TypeId::UNKNOWN
    }

    /// The address and the value of a load or a store that involves no ownership.
    pub(super) fn plain_access(&self, inst: InstId) -> Option<(ValueId, ValueId)> {
        let body = &*self.body;
        let access = match body.op(inst) {
            Op::Load => (body.operand(inst, 0), body.result(inst)),
            Op::Store => (body.operand(inst, 1), body.operand(inst, 0)),
            _ => return None,
        };
        let is_plain = !body.has_ownership || body.has_flag(inst, Flag::Trivial);
        (is_plain && !self.keeps_barriers).then_some(access)
    }

    /// Whether nothing but its results depends on the instruction.
    pub(super) fn is_removable(&self, inst: InstId) -> bool {
        let (body, op) = (&*self.body, self.body.op(inst));
        let is_quiet = match body.effects(inst) {
            // An opened type is a definition that no use list knows of.
            Effects::PURE | Effects::READS => !op.is_terminator() && !opens_type(op) && op != Op::Borrowed,
            _ => op == Op::Apply && body.direct_callee(inst).is_some_and(|callee| self.module[callee].is_maths()),
        };
        let consumes = |index| body.has_ownership && body.consumes(self.types, Use { inst, index });
        is_quiet && !(0..body.operands(inst).len()).any(consumes)
    }

    /// Removes an instruction, and then whatever only it needed.
    pub(super) fn erase(&mut self, inst: InstId) {
        let mut pending: smallvec::SmallVec<[InstId; 8]> = smallvec::smallvec![inst];
        while let Some(next) = pending.pop() {
            if next == inst && self.body.is_live(inst) || self.is_dead(next) {
                pending.extend(self.body.operands(next).iter().filter_map(|&it| self.body.defining_inst(it)));
                self.body.remove(next);
            }
        }
    }

    pub(super) fn is_dead(&self, inst: InstId) -> bool {
        self.body.is_live(inst) && !self.body.results(inst).any(|it| self.body.is_used(it)) && self.is_removable(inst)
    }

    /// Replaces the one result of an instruction, and erases it.
    pub(super) fn replace(&mut self, inst: InstId, value: ValueId) {
        self.body.replace_all_uses(self.body.result(inst), value);
        self.erase(inst);
    }

    /// Removes the users of a value that are of one kind.
    pub(super) fn remove_users(&mut self, value: ValueId, op: Op) {
        for user in self.users(value) {
            if self.body.is_live(user) && self.body.op(user) == op {
                self.body.remove(user);
            }
        }
    }
}

/// Whether the instruction defines a type, so that it can be neither copied nor dropped.
pub(super) fn opens_type(op: Op) -> bool {
    matches!(
        op,
        Op::OpenExistentialAddr
            | Op::OpenExistentialValue
            | Op::OpenExistentialRef
            | Op::OpenExistentialMetatype
            | Op::OpenExistentialBox
            | Op::OpenExistentialBoxValue
            | Op::OpenPackElement
    )
}
