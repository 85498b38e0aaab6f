//! Which nominal types conform to which protocols. A type conforms to a protocol in at most one way.

use std::sync::{PoisonError, RwLock};

use super::{DeclId, Requirement, SignatureId, SubsId, TypeId, TypeKind, Types};
use crate::base::{Symbol, define_id};

define_id!(ConformanceId, "conformance");

/// A declared or implied conformance. Sema matches its value witnesses on demand.
pub(crate) struct Conformance {
    pub(crate) nominal: DeclId,
    pub(crate) protocol: DeclId,
    /// The type or extension that declares it, whose signature holds any conditions.
    pub(crate) context: DeclId,
    type_witnesses: RwLock<Vec<(Symbol, TypeId)>>,
}

impl Conformance {
    /// In terms of the nominal type's generic parameters.
    pub(crate) fn type_witness(&self, name: Symbol) -> Option<TypeId> {
        let witnesses = self.type_witnesses.read().unwrap_or_else(PoisonError::into_inner);
        witnesses.iter().find(|witness| witness.0 == name).map(|witness| witness.1)
    }

    pub(crate) fn set_type_witness(&self, name: Symbol, ty: TypeId) {
        self.type_witnesses.write().unwrap_or_else(PoisonError::into_inner).push((name, ty));
    }
}

impl Types {
    /// Records one conformance. Each that it implies needs a call of its own.
    pub(crate) fn add_conformance(&self, nominal: DeclId, protocol: DeclId, context: DeclId) -> ConformanceId {
        let id = self.conformances.push(Conformance { nominal, protocol, context, type_witnesses: RwLock::default() });
        self.decl(nominal).conformances.write().unwrap_or_else(PoisonError::into_inner).push(id);
        id
    }

    pub(crate) fn conformance(&self, id: ConformanceId) -> &Conformance {
        &self.conformances[id]
    }

    /// The nominal types that are declared to conform to the protocol.
    pub(crate) fn conformers(&self, protocol: DeclId) -> impl Iterator<Item = DeclId> {
        self.conformances.iter().map(|it| it.1).filter(move |it| it.protocol == protocol).map(|it| it.nominal)
    }

    pub(crate) fn conformances_of(&self, nominal: DeclId) -> Vec<ConformanceId> {
        self.decl(nominal).conformances.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The conformance of a nominal type, or of a superclass, with that type's generic arguments. Its conditions are
    /// not checked: `conforms` does that.
    pub(crate) fn find_conformance(&self, ty: TypeId, protocol: DeclId) -> Option<(ConformanceId, SubsId)> {
        self.search_conformances(ty, |id, _, args| (self.conformance(id).protocol == protocol).then_some((id, args)))
    }

    /// What a conditional conformance asks beyond the requirements of its type, in that type's generic parameters.
    pub(crate) fn conditions(&self, id: ConformanceId) -> Vec<Requirement> {
        let Conformance { nominal, context, .. } = *self.conformance(id);
        let requirements = |decl| &self.signature(self.decl(decl).signature()).requirements;
        requirements(context).iter().copied().filter(|it| !requirements(nominal).contains(it)).collect()
    }

    /// The conditions under which a nominal type conforms, with its arguments applied; `None` if it never does.
    pub(crate) fn applied_conditions(&self, ty: TypeId, protocol: DeclId) -> Option<Vec<Requirement>> {
        let (id, args) = self.find_conformance(ty, protocol)?;
        let signature = self.decl(self.conformance(id).nominal).signature();
        Some(self.conditions(id).into_iter().map(|it| it.map_types(|ty| self.subst(ty, signature, args))).collect())
    }

    /// The type that a nominal type gives for the associated type of that name.
    pub(crate) fn type_witness(&self, ty: TypeId, name: Symbol) -> Option<TypeId> {
        let (witness, signature, args) = self.search_conformances(ty, |id, signature, args| {
            Some((self.conformance(id).type_witness(name)?, signature, args))
        })?;
        Some(self.subst(witness, signature, args))
    }

    fn search_conformances<T>(
        &self,
        ty: TypeId,
        mut found: impl FnMut(ConformanceId, SignatureId, SubsId) -> Option<T>,
    ) -> Option<T> {
        let ty = if let TypeKind::DynamicSelf(class) = self.kind(ty) { *class } else { ty };
        self.class_chain(ty).find_map(|ty| {
            let &TypeKind::Nominal { decl, args } = self.kind(ty) else { return None };
            let decl = self.decl(decl);
            let conformances = decl.conformances.read().unwrap_or_else(PoisonError::into_inner);
            conformances.iter().find_map(|&id| found(id, decl.signature(), args))
        })
    }
}
