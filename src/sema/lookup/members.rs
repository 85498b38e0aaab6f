//! Finds the properties, methods, initializers, subscripts and cases of a type.
//!
//! Invariant: a member that another one overrides, restates or implements is left out.

use super::tables::Query;
use crate::base::{OrderedSet, Symbol};
use crate::sema::Sema;
use crate::types::{DeclId, DeclKind, Requirement, SubsId, TypeId, TypeKind};

impl Sema<'_> {
    /// Static and instance members alike. Access and the requirements of constrained extensions are not checked.
    pub(crate) fn lookup_member(&self, base: TypeId, name: Symbol, context: DeclId) -> Vec<DeclId> {
        let (nominal, protocols) = self.member_sources(base, context);
        if let Some(nominal) = nominal {
            self.derive_members_named(nominal, name);
        }
        let query = Query::Member { nominal, protocols: protocols.clone(), from_library: self.is_library(context) };
        self.cached(name, query, || self.find_members(nominal, protocols, name, context)).to_vec()
    }

    /// What `#Type.name` can mean in SIL: the members that the type or an extension of it declares, types included.
    pub(crate) fn sil_members(&self, nominal: DeclId, name: Symbol) -> Vec<DeclId> {
        self.derive_members_named(nominal, name);
        if name == "init" {
            self.derive_initializers(nominal);
        }
        let is_protocol = self.decl(nominal).kind == DeclKind::Protocol;
        let mut members = self.direct_members(nominal, name, self.user_module().unwrap_or(nominal)).to_vec();
        members.retain(|&member| !is_protocol || self.is_requirement(member));
        members.iter().for_each(|&member| self.complete(member));
        members
    }

    /// The nominal type whose members `base` has, and the protocols that constrain it.
    pub(in crate::sema) fn member_sources(&self, base: TypeId, context: DeclId) -> (Option<DeclId>, Vec<DeclId>) {
        match *self.types.kind(base) {
            TypeKind::Nominal { decl, .. } => (Some(decl), Vec::new()),
            TypeKind::DynamicSelf(class) => self.member_sources(class, context),
            _ => {
                let signature = self.generic_signature(context);
                let reduced = self.reduce_under(base, signature);
                let class = self.types.superclass_bound(reduced, signature).unwrap_or(reduced);
                (self.types.as_nominal(class).map(|(decl, _)| decl), self.types.protocols_of(reduced, signature))
            }
        }
    }

    /// All that a nominal type conforms to under any conditions, through its superclasses too.
    pub(in crate::sema) fn conformed_protocols(&self, nominal: DeclId) -> Vec<DeclId> {
        let conformances = self.class_ancestry(nominal).flat_map(|class| self.types.conformances_of(class));
        conformances.map(|id| self.types.conformance(id).protocol).collect()
    }

    pub(in crate::sema) fn value_members(&self, nominal: DeclId, name: Symbol, context: DeclId) -> Vec<DeclId> {
        self.direct_members(nominal, name, context).into_iter().filter(|&it| !self.is_type_declaration(it)).collect()
    }

    fn find_members(&self, nominal: Option<DeclId>, bounds: Vec<DeclId>, name: Symbol, context: DeclId) -> Vec<DeclId> {
        let mut found = self.completed(nominal.map(|it| self.concrete_members(it, name, context)).unwrap_or_default());
        let concrete = found.clone();
        let mut protocols: OrderedSet<_> = bounds.iter().copied().collect();
        protocols.extend(nominal.map(|nominal| self.conformed_protocols(nominal)).unwrap_or_default());
        let mut inherited = self.completed(protocols.iter().flat_map(|&it| self.value_members(it, name, context)));
        // The most refined protocol's declaration stands for those that it restates.
        inherited.sort_by_cached_key(|&member| {
            let refinement = self.member_owner(member).map_or(0, |it| self.types.inherited_protocols(it).len());
            (!self.is_requirement(member), !self.is_settable(member), std::cmp::Reverse(refinement))
        });
        let (mut requirements, mut unmet) = (Vec::new(), Vec::new());
        for member in inherited {
            let is_hidden = requirements.iter().any(|&requirement| self.restates(member, requirement))
                || concrete.iter().any(|&it| nominal.is_some_and(|nominal| self.implements(it, member, nominal)));
            if is_hidden {
                continue;
            } else if !self.is_requirement(member) {
                found.push(member);
            } else if self.member_owner(member).is_some_and(|protocol| bounds.contains(&protocol)) {
                requirements.push(member);
                found.push(member);
            } else {
                unmet.push(member);
            }
        }
        // The missing witness has an error of its own, and a use of it needs no second one.
        self.without_shadowed(if found.is_empty() { unmet } else { found })
    }

    /// The members of a nominal type and its superclasses, nearest first.
    pub(in crate::sema) fn concrete_members(&self, nominal: DeclId, name: Symbol, context: DeclId) -> Vec<DeclId> {
        if name == "init" {
            return self.initializers(nominal, context);
        }
        let mut found: Vec<_> =
            self.class_ancestry(nominal).flat_map(|class| self.value_members(class, name, context)).collect();
        if self.decl(nominal).kind == DeclKind::Class {
            let overridden: Vec<_> = found.iter().filter_map(|&member| self.overridden(member)).collect();
            found.retain(|member| !overridden.contains(member));
        }
        found
    }

    /// The type or protocol that a member belongs to.
    pub(in crate::sema) fn member_owner(&self, member: DeclId) -> Option<DeclId> {
        self.nominal_of(self.decl(member).parent?)
    }

    /// Whether a protocol declares it in its own body. So does an accessor of such a property or subscript.
    pub(crate) fn is_requirement(&self, decl: DeclId) -> bool {
        let parent = self.decl(self.storage_of(decl).unwrap_or(decl)).parent;
        parent.is_some_and(|parent| self.decl(parent).kind == DeclKind::Protocol)
    }

    /// Whether a member of a protocol or of its extension has the signature of a requirement.
    fn restates(&self, member: DeclId, requirement: DeclId) -> bool {
        let own_requirements = |decl| {
            let requirements = &self.types.signature(self.generic_signature(decl)).requirements;
            let is_own = |it: &&Requirement| self.types.member_root(it.subject()) != self.types.param(0, 0);
            requirements.iter().filter(is_own).copied().collect::<Vec<_>>()
        };
        self.have_same_shape(member, requirement)
            && self.written_type(member) == self.written_type(requirement)
            && own_requirements(member) == own_requirements(requirement)
            && (self.is_settable(requirement) || !self.is_settable(member))
    }

    /// Whether an unconditional member of a nominal type has the signature of a protocol's member.
    fn implements(&self, concrete: DeclId, member: DeclId, nominal: DeclId) -> bool {
        let (Some(owner), Some(parent)) = (self.member_owner(concrete), self.decl(member).parent) else { return false };
        if !self.have_same_shape(concrete, member)
            || self.generic_signature(concrete) != self.generic_signature(owner)
            || self.parameter_signature(member) != self.parameter_signature(parent)
        {
            return false;
        }
        let (Some(ty), Some(general)) = (self.written_type(concrete), self.written_type(member)) else { return true };
        let base = self.self_type(nominal);
        let specialized = |ty, decl| {
            let subs = self.context_substitutions(base, decl, nominal);
            self.overload_type(self.reduce(self.types.subst(ty, self.parameter_signature(decl), subs), nominal))
        };
        specialized(ty, concrete) == specialized(general, member)
    }

    /// The arguments that `base` gives for the generic parameters of the type or extension that declares a member.
    pub(crate) fn context_substitutions(&self, base: TypeId, member: DeclId, context: DeclId) -> SubsId {
        let Some(owner) = self.member_owner(self.storage_of(member).unwrap_or(member)) else { return SubsId::EMPTY };
        if self.decl(owner).kind == DeclKind::Protocol {
            return self.types.subs(&[base]);
        }
        let class = match *self.types.kind(base) {
            TypeKind::Nominal { .. } => base,
            TypeKind::DynamicSelf(class) => class,
            _ => {
                let signature = self.generic_signature(context);
                self.types.superclass_bound(base, signature).unwrap_or_else(|| self.reduce_under(base, signature))
            }
        };
        self.arguments_as(class, owner).unwrap_or_else(|| self.erroneous_arguments(owner))
    }

    /// The generic arguments of a nominal type, or of that superclass of it which `ancestor` declares.
    pub(in crate::sema) fn arguments_as(&self, mut ty: TypeId, ancestor: DeclId) -> Option<SubsId> {
        loop {
            let &TypeKind::Nominal { decl, args } = self.types.kind(ty) else { return None };
            if decl == ancestor {
                return Some(args);
            }
            self.complete(decl);
            ty = self.types.superclass(ty)?;
        }
    }

    pub(in crate::sema) fn erroneous_arguments(&self, decl: DeclId) -> SubsId {
        self.types.subs(&vec![TypeId::ERROR; self.generic_parameters(decl).len()])
    }
}
