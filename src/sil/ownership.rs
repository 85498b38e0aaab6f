//! Who owns a value, which uses consume it, and what an instruction does to memory.

use cranelift_entity::SecondaryMap;

use super::op::{OperandRule, ResultRule};
use super::{BlockId, Body, Def, Effects, Flag, Imm, InstId, Op, Use, ValueId};
use crate::types::{ParamConvention, SilType, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) enum Ownership {
    /// Needs no bookkeeping: an address, a trivial value, or any value outside OSSA.
    #[default]
    None,
    Owned,
    Guaranteed,
    Unowned,
}

/// Where the ownership of a value comes from.
enum Source<'b> {
    Fixed(Ownership),
    /// From the last of these that has any.
    Forwarded(&'b [ValueId]),
}

impl Ownership {
    /// As it is written after `@`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Owned => "owned",
            Self::Guaranteed => "guaranteed",
            Self::Unowned => "unowned",
        }
    }

    /// That of an argument passed with this convention, if its type is not trivial.
    pub(crate) fn of_convention(convention: ParamConvention) -> Self {
        match convention {
            ParamConvention::Owned => Self::Owned,
            ParamConvention::Guaranteed => Self::Guaranteed,
            ParamConvention::Unowned => Self::Unowned,
            _ => Self::None,
        }
    }
}

impl Body {
    /// Whether a value of this type needs neither copying nor destroying. True of an address.
    pub(crate) fn is_trivial(&self, types: &Types, ty: SilType) -> bool {
        ty.is_address || types.is_trivial(ty.ty, self.signature)
    }

    /// `wanted` if a value of this type has ownership in this body, else `None`.
    pub(crate) fn ownership_for(&self, types: &Types, ty: SilType, wanted: Ownership) -> Ownership {
        if self.has_ownership && !self.is_trivial(types, ty) { wanted } else { Ownership::None }
    }

    /// The ownership that a block argument was given.
    pub(crate) fn arg_ownership(&self, arg: ValueId) -> Ownership {
        self.values[arg].ownership
    }

    pub(crate) fn ownership(&self, types: &Types, value: ValueId) -> Ownership {
        let mut pending: smallvec::SmallVec<[ValueId; 8]> = smallvec::smallvec![value];
        // Bounded, as invalid input may forward a value to itself.
        for _ in 0..=self.operands.len() {
            let Some(value) = pending.pop().filter(|_| self.has_ownership) else { break };
            match self.ownership_source(types, value) {
                Source::Fixed(Ownership::None) => {}
                Source::Fixed(ownership) => return ownership,
                Source::Forwarded(operands) => pending.extend_from_slice(operands),
            }
        }
        Ownership::None
    }

    /// The ownership of each value of the blocks, in linear time. Each block comes after those that dominate it.
    pub(crate) fn ownerships(&self, types: &Types, blocks: &[BlockId]) -> SecondaryMap<ValueId, Ownership> {
        let mut table = self.value_table();
        for &block in blocks.iter().filter(|_| self.has_ownership) {
            self.args(block).iter().for_each(|&arg| table[arg] = self.arg_ownership(arg));
            for result in self.insts(block).flat_map(|inst| self.results(inst)) {
                table[result] = match self.ownership_source(types, result) {
                    Source::Fixed(ownership) => ownership,
                    Source::Forwarded(operands) => {
                        operands.iter().map(|&it| table[it]).rfind(|&it| it != Ownership::None).unwrap_or_default()
                    }
                };
            }
        }
        table
    }

    #[inline]
    fn ownership_source(&self, types: &Types, value: ValueId) -> Source<'_> {
        let Def::Result(inst) = self.def(value) else { return Source::Fixed(self.arg_ownership(value)) };
        Source::Fixed(match self.op(inst).row().result {
            _ if self.is_trivial(types, self.ty(value)) => Ownership::None,
            _ if let Some(stated) = self.stated_ownership(inst) => stated,
            ResultRule::None => Ownership::None,
            ResultRule::Owned => Ownership::Owned,
            ResultRule::Guaranteed => Ownership::Guaranteed,
            ResultRule::Unowned => Ownership::Unowned,
            ResultRule::Special => self.special_result_ownership(types, inst, value),
            ResultRule::Forwarded if self.op(inst) == Op::MarkDependence => {
                return Source::Forwarded(&self.operands(inst)[..1]);
            }
            ResultRule::Forwarded => return Source::Forwarded(self.operands(inst)),
        })
    }

    /// What `forwarding:` says, or what `unchecked_ownership_conversion` converts to.
    pub(crate) fn stated_ownership(&self, inst: InstId) -> Option<Ownership> {
        if let Some(&Imm::Ownership(stated)) = self.imms(inst).last() { Some(stated) } else { None }
    }

    fn special_result_ownership(&self, types: &Types, inst: InstId, value: ValueId) -> Ownership {
        match self.op(inst) {
            Op::Load if self.has_flag(inst, Flag::Trivial) => Ownership::None,
            Op::BeginApply => {
                let yielded = self.callee_type(types, inst).and_then(|it| it.yields.get(self.value_index(value)));
                yielded.map_or(Ownership::Guaranteed, |it| Ownership::of_convention(it.convention))
            }
            _ => Ownership::Owned,
        }
    }

    /// Whether the use takes over an owned value. For an address: never, see the instruction's flags or conventions.
    pub(crate) fn consumes(&self, types: &Types, operand: Use) -> bool {
        self.consumes_given(types, operand, |value| self.ownership(types, value))
    }

    /// Like `consumes`, for a caller that knows the ownership of values.
    pub(crate) fn consumes_given(&self, types: &Types, operand: Use, ownership: impl Fn(ValueId) -> Ownership) -> bool {
        let Use { inst, index } = operand;
        let value = self.operand(inst, index);
        !self.ty(value).is_address
            && match self.op(inst).row().operands {
                OperandRule::Nothing => false,
                OperandRule::First => index == 0,
                OperandRule::All => true,
                OperandRule::Forwarded => ownership(value) == Ownership::Owned,
                OperandRule::Special => match self.op(inst) {
                    Op::Br => self.branch_target(operand).is_some_and(|it| self.arg_ownership(it) == Ownership::Owned),
                    Op::PartialApply => !self.has_flag(inst, Flag::OnStack),
                    Op::Apply | Op::TryApply | Op::BeginApply => {
                        self.operand_convention(types, operand).is_some_and(ParamConvention::is_consumed)
                    }
                    Op::Yield => false,
                    Op::CopyBlockWithoutEscaping | Op::AssignOrInit => index == 1,
                    _ => index == 0 && ownership(value) == Ownership::Owned,
                },
            }
    }

    /// What this one instruction may do. A call may do anything.
    pub(crate) fn effects(&self, inst: InstId) -> Effects {
        match self.op(inst) {
            Op::Builtin => self.builtin(inst).map_or(Effects::ANY, |builtin| builtin.effects()),
            Op::Store if self.has_flag(inst, Flag::Assign) => Effects::ANY,
            Op::CopyAddr if !self.has_flag(inst, Flag::Init) => Effects::ANY,
            Op::Load if self.has_flag(inst, Flag::Take) => Effects::WRITES,
            op => op.effects(),
        }
    }
}
