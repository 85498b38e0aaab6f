//! Who owns a value, which uses consume it, and what an instruction does to memory.

use super::op::{OperandRule, ResultRule};
use super::{Body, Def, Effects, Flag, Imm, InstId, Op, Use, ValueId};
use crate::types::{ParamConvention, SilType, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Ownership {
    /// Needs no bookkeeping: an address, a trivial value, or any value outside OSSA.
    None,
    Owned,
    Guaranteed,
    Unowned,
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
            let ownership = match self.def(value) {
                Def::Result(_) if self.is_trivial(types, self.ty(value)) => continue,
                Def::Undef | Def::Argument(_) => self.arg_ownership(value),
                Def::Result(inst) if let Some(stated) = self.stated_ownership(inst) => stated,
                Def::Result(inst) => match self.op(inst).row().result {
                    ResultRule::None => continue,
                    ResultRule::Owned => Ownership::Owned,
                    ResultRule::Guaranteed => Ownership::Guaranteed,
                    ResultRule::Unowned => Ownership::Unowned,
                    ResultRule::Special => self.special_result_ownership(types, inst, value),
                    ResultRule::Forwarded => {
                        let count = if self.op(inst) == Op::MarkDependence { 1 } else { usize::MAX };
                        pending.extend(self.operands(inst).iter().copied().take(count));
                        continue;
                    }
                },
            };
            if ownership != Ownership::None {
                return ownership;
            }
        }
        Ownership::None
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
        let Use { inst, index } = operand;
        let value = self.operand(inst, index);
        !self.ty(value).is_address
            && match self.op(inst).row().operands {
                OperandRule::Nothing => false,
                OperandRule::First => index == 0,
                OperandRule::All => true,
                OperandRule::Forwarded => self.ownership(types, value) == Ownership::Owned,
                OperandRule::Special => match self.op(inst) {
                    Op::Br => self.branch_target(operand).is_some_and(|it| self.arg_ownership(it) == Ownership::Owned),
                    Op::PartialApply => !self.has_flag(inst, Flag::OnStack),
                    Op::Apply | Op::TryApply | Op::BeginApply => {
                        self.operand_convention(types, operand).is_some_and(ParamConvention::is_consumed)
                    }
                    Op::Yield => false,
                    Op::CopyBlockWithoutEscaping | Op::AssignOrInit => index == 1,
                    _ => index == 0 && self.ownership(types, value) == Ownership::Owned,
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
