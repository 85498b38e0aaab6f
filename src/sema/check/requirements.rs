//! Finds the requirements of a generic signature that no types could meet.

use crate::sema::Sema;
use crate::types::{Contents, DeclId, Requirement, SignatureId, TypeId};

impl Sema<'_> {
    /// `written` is not minimized. The check waits for the conformances that it needs.
    pub(in crate::sema) fn check_requirements(&self, written: SignatureId, context: DeclId) {
        if self.types.signature(written).requirements.iter().any(|it| matches!(it, Requirement::SameType { .. })) {
            self.check_consistency(written, context);
        }
        self.checks.signatures.borrow_mut().push((written, context));
    }

    pub(super) fn check_waiting_requirements(&self) {
        for (written, context) in self.checks.signatures.take() {
            let mut requirements = self.types.signature(written).requirements.iter();
            let fault = requirements.find_map(|&requirement| self.requirement_fault(requirement, written, context));
            fault.into_iter().for_each(|message| self.error(self.decl(context).span, message));
        }
    }

    fn requirement_fault(&self, requirement: Requirement, written: SignatureId, context: DeclId) -> Option<String> {
        let (types, subject) = (self.types, requirement.subject());
        let show = |ty: TypeId| self.show(ty, context);
        let bound = match requirement {
            Requirement::Conforms { protocol, .. } => self.decl(protocol).name.to_string(),
            Requirement::Superclass { class, .. } => show(class),
            Requirement::Layout { layout, .. } => layout.to_string(),
            Requirement::SameType { .. } => return None,
        };
        let fixed = self.reduce_under(subject, written);
        let is_decided = types.is_concrete(fixed) || matches!(requirement, Requirement::Superclass { .. });
        if !is_decided
            || types.has(fixed, Contents::PENDING.and(Contents::UNDECLARED))
            || self.satisfies(requirement, written)
        {
            return None;
        }
        let (name, other_class) = (show(subject), types.superclass_bound(fixed, written));
        let other = match other_class {
            _ if !types.is_type_parameter(subject) => {
                return Some(format!(
                    "type '{name}' in conformance requirement does not refer to a generic parameter or associated type"
                ));
            }
            Some(class) if types.is_concrete(class) => format!("{name} : {}", show(class)),
            _ if types.is_concrete(fixed) => format!("{name} == {}", show(fixed)),
            _ => return None,
        };
        Some(format!("no type for '{name}' can satisfy both '{other}' and '{name} : {bound}'"))
    }

    /// Reports equations that contradict each other.
    fn check_consistency(&self, written: SignatureId, context: DeclId) {
        let is_settled = |ty| !self.types.has(ty, Contents::ERROR.and(Contents::PENDING));
        for &requirement in &self.types.signature(written).requirements {
            if let Requirement::SameType { subject, other } = requirement
                && is_settled(subject)
                && is_settled(other)
                && self.types.reduce(subject, written) == TypeId::ERROR
            {
                let (subject, other) = (self.show(subject, context), self.show(other, context));
                return self.error(
                    self.decl(context).span,
                    format!("same-type constraint '{subject}' == '{other}' is recursive"),
                );
            }
        }
        let Some((left, right)) = self.types.conflict_in(written).filter(|it| is_settled(it.0) && is_settled(it.1))
        else {
            return;
        };
        let fixed = self.types.signature(written).requirements.iter().find_map(|requirement| match *requirement {
            Requirement::SameType { subject, other } if other == right && subject != left => Some(subject),
            _ => None,
        });
        let (left, right) = (self.show(left, context), self.show(right, context));
        let message = match fixed.map(|subject| self.show(subject, context)) {
            Some(it) => format!("no type for '{it}' can satisfy both '{it} == {right}' and '{it} == {left}'"),
            None => format!("generic signature requires types '{left}' and '{right}' to be the same"),
        };
        self.error(self.decl(context).span, message);
    }
}
