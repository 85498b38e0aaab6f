//! The instructions, qualifiers and annotations that go with `[ossa]`, or with its absence.

use super::Checker;
use super::agreement::mentions_external_protocol;
use crate::sil::{Flag, InstId, Op, Ownership, ValueId};
use crate::types::{ParamConvention, SilParam, SilType, TypeId};

impl Checker<'_> {
    pub(super) fn check_qualifiers(&mut self, inst: InstId) {
        let (body, op) = (self.body, self.body.op(inst));
        match op {
            Op::Load => self.check_memory_qualifier(inst, &[Flag::Copy, Flag::Take]),
            Op::Store => self.check_memory_qualifier(inst, &[Flag::Init, Flag::Assign]),
            Op::StrongRetain
            | Op::StrongRelease
            | Op::RetainValue
            | Op::ReleaseValue
            | Op::UnownedRetain
            | Op::UnownedRelease
            | Op::StrongRetainUnowned
            | Op::RetainValueAddr
            | Op::ReleaseValueAddr
                if body.has_ownership =>
            {
                self.report(inst, format!("'{}' is not allowed in an [ossa] function", op.name()));
            }
            _ if !body.has_ownership && self.needs_ownership(op) => {
                self.report(inst, format!("'{}' is allowed only in an [ossa] function", op.name()));
            }
            Op::CopyValue | Op::DestroyValue if let [operand] = *body.operands(inst) => {
                self.expect_nontrivial(inst, operand)
            }
            Op::Tuple | Op::Struct if body.has_ownership => self.check_uniform_ownership(inst),
            _ => {}
        }
    }

    fn needs_ownership(&self, op: Op) -> bool {
        use Op::*;
        match op {
            CopyValue | DestroyValue | BeginBorrow | LoadBorrow | EndBorrow | StoreBorrow => true,
            MoveValue | UncheckedOwnershipConversion | UnmanagedRetainValue | UnmanagedReleaseValue => self.is_strict(),
            _ => false,
        }
    }

    fn expect_nontrivial(&mut self, inst: InstId, operand: ValueId) {
        let ty = self.body.ty(operand);
        if !ty.is_address && self.is_surely_trivial(ty.ty) {
            let name = self.body.op(inst).name();
            self.report(inst, format!("'{name}' needs a value with ownership, but '{}' is trivial", self.show(ty)));
        }
    }

    /// A type that is `~Escapable` has ownership, whatever it holds.
    fn is_surely_trivial(&mut self, ty: TypeId) -> bool {
        self.is_strict()
            && self.triviality(ty) == Some(true)
            && !self.module.text.declarations.iter().any(|text| text.contains("~Escapable"))
    }

    /// An aggregate forwards the ownership of its elements, so they must have the same one.
    fn check_uniform_ownership(&mut self, inst: InstId) {
        let (body, types) = (self.body, self.types);
        let is_certain = |&operand: &ValueId| !types.properties(body.ty(operand).ty, body.signature).is_uncertain;
        let has = |ownership| {
            body.operands(inst).iter().copied().filter(is_certain).any(|it| self.ownerships[it] == ownership)
        };
        if body.operands(inst).len() > 1 && has(Ownership::Guaranteed) && has(Ownership::Owned) {
            self.report(inst, format!("'{}' cannot mix owned and guaranteed operands", body.op(inst).name()));
        }
    }

    /// What a switch or a cast gives to a destination has the ownership of its operand.
    pub(super) fn check_forwarded_ownership(&mut self, inst: InstId, argument: ValueId) {
        let body = self.body;
        let expected = body.stated_ownership(inst).unwrap_or(self.ownerships[body.operand(inst, 0)]);
        self.expect_ownership(inst, argument, expected);
    }

    /// `argument` is one of a destination of the terminator.
    fn expect_ownership(&mut self, inst: InstId, argument: ValueId, expected: Ownership) {
        use Ownership::{Guaranteed, None, Owned};
        let found = self.body.arg_ownership(argument);
        let is_wrong = match (expected, found) {
            _ if !self.body.has_ownership => false,
            (Owned, Guaranteed) | (Guaranteed, Owned) => true,
            (Owned | Guaranteed, None) => self.is_strict() && self.triviality(self.body.ty(argument).ty) == Some(false),
            _ => false,
        };
        if is_wrong {
            let [expected, found] = [expected, found].map(describe);
            self.report(inst, format!("the value is {expected}, but a destination takes it {found}"));
        }
    }

    /// Where an owned value goes is a matter of its lifetime.
    pub(super) fn check_passed_ownership(&mut self, branch: InstId, value: ValueId, argument: ValueId) {
        let body = self.body;
        if self.ownerships[value] != Ownership::Guaranteed {
            return;
        }
        if body.op(branch) == Op::CondBr && self.is_strict() && self.triviality(body.ty(value).ty) == Some(false) {
            self.report(branch, "in an [ossa] function, 'cond_br' can pass only trivial values");
        } else if body.arg_ownership(argument) == Ownership::None {
            self.expect_ownership(branch, argument, Ownership::Guaranteed);
        }
    }

    fn check_memory_qualifier(&mut self, inst: InstId, nontrivial: &[Flag; 2]) {
        let (body, name) = (self.body, self.body.op(inst).name());
        let Some(&operand) = body.operands(inst).first() else { return };
        let ty = SilType::object(body.ty(operand).ty);
        let qualifier = nontrivial.iter().chain(&[Flag::Trivial]).copied().find(|&flag| body.has_flag(inst, flag));
        let complaint = match (qualifier, self.triviality(ty.ty)) {
            _ if self.is_surely_address_only(ty.ty) => {
                format!("'{name}' cannot move the address-only type '{}'", self.show(ty))
            }
            (None, _) if body.has_ownership => format!("'{name}' needs an ownership qualifier in an [ossa] function"),
            (Some(flag), _) if !body.has_ownership => {
                format!("'{name} [{}]' is allowed only in an [ossa] function", flag.name())
            }
            (Some(Flag::Trivial), Some(false)) if !self.stores_unowned_value(inst) => {
                format!("'{name} [trivial]' needs a trivial type, but '{}' is not", self.show(ty))
            }
            (Some(flag), Some(true)) if flag != Flag::Trivial => {
                format!("'{}' is trivial, so '{name}' needs '[trivial]', and not '[{}]'", self.show(ty), flag.name())
            }
            _ => return,
        };
        self.report(inst, complaint);
    }

    /// A case without a payload needs no ownership, whatever the other cases of its enum hold.
    fn stores_unowned_value(&self, inst: InstId) -> bool {
        self.body.op(inst) == Op::Store && self.ownerships[self.body.operand(inst, 0)] == Ownership::None
    }

    fn is_surely_address_only(&self, ty: TypeId) -> bool {
        let properties = self.types.properties(ty, self.signature());
        let is_constrained = || mentions_external_protocol(self.types, self.signature());
        properties.is_address_only && !properties.is_uncertain && !self.module.opaque_values && !is_constrained()
    }

    /// `None` if it cannot be told. Swift's versions disagree about non-escaping closures.
    pub(super) fn triviality(&mut self, ty: TypeId) -> Option<bool> {
        let properties = self.types.properties(ty, self.signature());
        if properties.is_uncertain {
            self.findings.skip(ty);
        }
        let is_noescape = self.types.as_sil_function(ty).is_some_and(|function| function.is_noescape);
        (!properties.is_uncertain && !is_noescape).then_some(properties.is_trivial)
    }

    pub(super) fn check_entry_ownership(&mut self, argument: ValueId, param: SilParam) {
        let found = self.body.arg_ownership(argument);
        let expected = match param.convention {
            _ if !self.body.has_ownership && found != Ownership::None && self.is_strict() => Ownership::None,
            _ if !self.body.has_ownership || self.body.ty(argument).is_address => return,
            _ if found != Ownership::None && self.is_surely_trivial(param.ty) => Ownership::None,
            _ if self.triviality(param.ty) != Some(false) => return,
            // With opaque values, these are passed directly.
            ParamConvention::In => Ownership::Owned,
            ParamConvention::InGuaranteed => Ownership::Guaranteed,
            convention => Ownership::of_convention(convention),
        };
        if expected != found {
            let index = self.body.value_index(argument);
            self.report_value(
                argument,
                format!("entry argument {index} must be {}, but is {}", describe(expected), describe(found)),
            );
        }
    }
}

pub(super) fn describe(ownership: Ownership) -> &'static str {
    match ownership {
        Ownership::None => "without ownership",
        Ownership::Owned => "owned",
        Ownership::Guaranteed => "guaranteed",
        Ownership::Unowned => "unowned",
    }
}
