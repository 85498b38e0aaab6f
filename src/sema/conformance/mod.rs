//! How each conformance meets its protocol: a type for each associated type, and a declaration for each requirement.

mod associated_types;
mod witnesses;

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use witnesses::Witness;

use super::Sema;
use crate::types::{ConformanceId, DeclId, DeclKind};

#[derive(Default)]
pub(super) struct State {
    witnesses: RefCell<FxHashMap<(ConformanceId, DeclId), Option<Witness>>>,
}

impl Sema<'_> {
    /// The conformance of a nominal type, or of one of its superclasses, whatever its conditions.
    pub(super) fn declared_conformance(&self, nominal: DeclId, protocol: DeclId) -> Option<ConformanceId> {
        let mut conformances = self.class_ancestry(nominal).flat_map(|class| self.types.conformances_of(class));
        conformances.find(|&id| self.types.conformance(id).protocol == protocol)
    }

    /// The methods, initializers, properties and subscripts that a protocol declares in its own body.
    pub(crate) fn requirements_of(&self, protocol: DeclId) -> Vec<DeclId> {
        let mut members = self.decl(protocol).members();
        members.retain(|&member| !self.is_type_declaration(member));
        members.iter().for_each(|&member| self.complete(member));
        members
    }

    pub(super) fn associated_types(&self, protocol: DeclId) -> Vec<DeclId> {
        let mut members = self.decl(protocol).members();
        members.retain(|&member| self.decl(member).kind == DeclKind::AssociatedType);
        members
    }
}
