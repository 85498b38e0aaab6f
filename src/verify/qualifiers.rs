//! The instructions, qualifiers and annotations that go with `[ossa]`, or with its absence.

use super::Checker;
use super::agreement::mentions_external_protocol;
use crate::sil::{Flag, InstId, Op, Ownership, ValueId};
use crate::types::{SilParam, SilType, TypeId};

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
                if body.has_ownership =>
            {
                self.report(inst, format!("'{}' is not allowed in an [ossa] function", op.name()));
            }
            Op::CopyValue | Op::DestroyValue | Op::BeginBorrow | Op::LoadBorrow | Op::EndBorrow | Op::StoreBorrow
                if !body.has_ownership =>
            {
                self.report(inst, format!("'{}' is allowed only in an [ossa] function", op.name()));
            }
            Op::Tuple | Op::Struct if body.has_ownership => self.check_uniform_ownership(inst),
            _ => {}
        }
    }

    /// An aggregate forwards the ownership of its elements, so they must have the same one.
    fn check_uniform_ownership(&mut self, inst: InstId) {
        let (body, types) = (self.body, self.types);
        let is_certain = |&operand: &ValueId| !types.properties(body.ty(operand).ty, body.signature).is_uncertain;
        let has = |ownership| {
            body.operands(inst).iter().copied().filter(is_certain).any(|it| body.ownership(types, it) == ownership)
        };
        if body.operands(inst).len() > 1 && has(Ownership::Guaranteed) && has(Ownership::Owned) {
            self.report(inst, format!("'{}' cannot mix owned and guaranteed operands", body.op(inst).name()));
        }
    }

    /// The payload that `switch_enum` gives to a destination has the ownership of the enum.
    pub(super) fn check_payload_ownership(&mut self, inst: InstId, payload: ValueId) {
        let body = self.body;
        let expected = body.stated_ownership(inst).unwrap_or_else(|| body.ownership(self.types, body.operand(inst, 0)));
        let found = body.arg_ownership(payload);
        if matches!(
            (expected, found),
            (Ownership::Owned, Ownership::Guaranteed) | (Ownership::Guaranteed, Ownership::Owned)
        ) {
            let message =
                format!("the enum is {}, but a destination takes its payload {}", describe(expected), describe(found));
            self.report(inst, message);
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
        self.body.op(inst) == Op::Store
            && self.body.ownership(self.types, self.body.operand(inst, 0)) == Ownership::None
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
        if !self.body.has_ownership || param.convention.is_indirect() || self.triviality(param.ty) != Some(false) {
            return;
        }
        let (expected, found) = (Ownership::of_convention(param.convention), self.body.arg_ownership(argument));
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
