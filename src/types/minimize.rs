//! Brings a generic signature into Swift's canonical form, on which mangled names depend.
//!
//! Invariant: the result implies all that was asked for, and none of its requirements follows from the others.

use std::cmp::Ordering;

use super::equivalences::Equivalences;
use super::{Contents, GenericParam, GenericSignature, Requirement, SignatureId, TypeId, TypeKind, Types};

impl Types {
    /// The minimal signature with these parameters and requirements.
    pub(crate) fn build_signature(&self, params: Vec<GenericParam>, requirements: Vec<Requirement>) -> SignatureId {
        let written = self.intern_signature(GenericSignature { params, requirements });
        if let Some(&known) = self.implications().minimized.get(&written) {
            return known;
        }
        let GenericSignature { params, requirements } = self.signature(written);
        let mut simple = Vec::new();
        for requirement in requirements {
            self.simplify(requirement.map_types(|ty| self.canonical(ty)), &mut simple);
        }
        let requirements = if self.is_plainly_minimal(&simple) { simple } else { self.minimize(params, simple) };
        let minimal = self.intern_signature(GenericSignature {
            params: params.clone(),
            requirements: self.sorted_requirements(requirements),
        });
        self.implications().minimized.insert(written, minimal);
        minimal
    }

    /// Two types that the requirements call equal although they cannot be.
    pub(crate) fn conflict_in(&self, signature: SignatureId) -> Option<(TypeId, TypeId)> {
        let GenericSignature { params, requirements } = self.signature(signature);
        Equivalences::new(self, params, requirements).conflict
    }

    /// Restates a requirement as requirements whose subjects are type parameters.
    fn simplify(&self, requirement: Requirement, out: &mut Vec<Requirement>) {
        let subject = requirement.subject();
        let parts = match requirement {
            Requirement::SameType { other, .. } if other == subject || self.has(other, Contents::ERROR) => None,
            Requirement::Conforms { protocol, .. } if self.is_implicit_protocol(protocol) => None,
            _ if self.is_type_parameter(subject) => {
                return out.extend((!out.contains(&requirement)).then_some(requirement));
            }
            Requirement::SameType { other, .. } if self.is_type_parameter(other) => {
                Some(vec![Requirement::SameType { subject: other, other: subject }])
            }
            Requirement::SameType { other, .. } => self.matching_operands(subject, other).map(|pairs| {
                pairs.into_iter().map(|(subject, other)| Requirement::SameType { subject, other }).collect()
            }),
            Requirement::Conforms { protocol, .. } => self.applied_conditions(subject, protocol),
            Requirement::Superclass { .. } | Requirement::Layout { .. } => None,
        };
        parts.into_iter().flatten().for_each(|part| self.simplify(part, out));
    }

    /// The common case: each requirement is the only conformance of some generic parameter.
    fn is_plainly_minimal(&self, requirements: &[Requirement]) -> bool {
        requirements.iter().enumerate().all(|(at, requirement)| {
            matches!(requirement, Requirement::Conforms { .. })
                && matches!(self.kind(requirement.subject()), TypeKind::Param { .. })
                && requirements[..at].iter().all(|other| other.subject() != requirement.subject())
        })
    }

    /// Restates each requirement under the others, greatest first, and drops it if they imply it.
    fn minimize(&self, params: &[GenericParam], requirements: Vec<Requirement>) -> Vec<Requirement> {
        let mut requirements = self.sorted_requirements(requirements);
        for at in (0..requirements.len()).rev() {
            let requirement = requirements.remove(at);
            let mut others = Equivalences::new(self, params, &requirements);
            let mut restated = Vec::new();
            let mut equal = |ty| others.facts(self, ty).map(|facts| facts.equal);
            let reduced = requirement.map_types(|ty| self.reduce_by(ty, false, &mut equal));
            self.simplify(reduced, &mut restated);
            restated.retain(|&part| !self.is_implied(part, &mut others));
            requirements.splice(at..at, restated.into_iter().map(|part| self.oriented(part)));
        }
        self.chained(self.sorted_requirements(requirements))
    }

    fn is_implied(&self, requirement: Requirement, others: &mut Equivalences) -> bool {
        let Some(facts) = others.facts(self, requirement.subject()) else { return false };
        match requirement {
            Requirement::Conforms { protocol, .. } => {
                facts.protocols.contains(&protocol)
                    || facts.superclass.is_some_and(|class| self.find_conformance(class, protocol).is_some())
            }
            Requirement::Superclass { class, .. } => {
                facts.superclass.is_some_and(|bound| self.class_chain(bound).any(|ancestor| ancestor == class))
            }
            Requirement::Layout { layout, .. } => {
                facts.layout == Some(layout) || (layout == "AnyObject" && facts.superclass.is_some())
            }
            Requirement::SameType { .. } => false,
        }
    }

    /// Of two equal parameters, the lesser comes first.
    fn oriented(&self, requirement: Requirement) -> Requirement {
        match requirement {
            Requirement::SameType { subject, other }
                if self.is_type_parameter(other) && self.compare_parameters(other, subject).is_lt() =>
            {
                Requirement::SameType { subject: other, other: subject }
            }
            _ => requirement,
        }
    }

    /// Turns `A == B, A == C` into `A == B, B == C`.
    fn chained(&self, mut requirements: Vec<Requirement>) -> Vec<Requirement> {
        for at in (1..requirements.len()).rev() {
            if let Requirement::SameType { subject: first, other: middle } = requirements[at - 1]
                && let Requirement::SameType { subject, other } = &mut requirements[at]
                && first == *subject
                && self.is_type_parameter(middle)
                && self.is_type_parameter(*other)
            {
                *subject = middle;
            }
        }
        requirements
    }

    /// In Swift's order: by subject, then by kind, then by protocol.
    pub(crate) fn sorted_requirements(&self, mut requirements: Vec<Requirement>) -> Vec<Requirement> {
        let rank = |requirement: &Requirement| match requirement {
            Requirement::Superclass { .. } => 0,
            Requirement::Layout { .. } => 1,
            Requirement::Conforms { .. } => 2,
            Requirement::SameType { .. } => 3,
        };
        requirements.sort_by(|left, right| {
            self.compare_parameters(left.subject(), right.subject()).then_with(|| match (*left, *right) {
                (Requirement::Conforms { protocol: left, .. }, Requirement::Conforms { protocol: right, .. }) => {
                    self.compare_protocols(left, right)
                }
                (Requirement::SameType { other: left, .. }, Requirement::SameType { other: right, .. }) => {
                    self.compare_parameters(left, right)
                }
                _ => rank(left).cmp(&rank(right)),
            })
        });
        requirements.dedup();
        requirements
    }

    /// Shorter paths come first, and any other type last.
    fn compare_parameters(&self, left: TypeId, right: TypeId) -> Ordering {
        let key = |ty: TypeId| match *self.kind(self.member_root(ty)) {
            TypeKind::Param { depth, index } => (self.depth(ty), depth, index),
            _ => (usize::MAX, 0, 0),
        };
        key(left).cmp(&key(right)).then_with(|| self.member_names(left).cmp(&self.member_names(right)))
    }
}
