//! Matches a protocol's requirement with the declaration that meets it.
//!
//! Invariant: the choice depends only on what is known where the conformance is declared, as in Swift.

use crate::sema::{Request, Sema};
use crate::types::{
    AccessorKind, ConformanceId, Contents, DeclId, DeclKind, FunctionParam, GenericParam, ParamOwnership, SignatureId,
    SubsId, TypeId, TypeKind,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Witness {
    /// May be a case, where the requirement is static.
    pub(crate) decl: DeclId,
    /// For the signature of `decl`.
    pub(crate) subs: SubsId,
    /// What both lists are read under: the conformance's generic parameters, then the requirement's own.
    pub(crate) signature: SignatureId,
    /// For the signature of the requirement.
    pub(crate) requirement_subs: SubsId,
}

/// A requirement as it applies to one conforming type.
pub(in crate::sema) struct Goal {
    requirement: DeclId,
    context: DeclId,
    conforming: TypeId,
    pub(in crate::sema) signature: SignatureId,
    subs: SubsId,
    pub(in crate::sema) ty: TypeId,
}

/// Why a candidate is no witness.
pub(in crate::sema) type Mismatch = &'static str;

impl Sema<'_> {
    /// `None` if the conformance lacks one. `requirement` is never an accessor.
    pub(crate) fn witness(&self, conformance: ConformanceId, requirement: DeclId) -> Option<Witness> {
        if let Some(&known) = self.conformances.witnesses.borrow().get(&(conformance, requirement)) {
            return known;
        }
        let nominal = self.types.conformance(conformance).nominal;
        let found =
            self.guarded(Request::Witness(requirement), nominal, || self.find_witness(conformance, requirement))?;
        self.conformances.witnesses.borrow_mut().insert((conformance, requirement), found);
        found
    }

    fn find_witness(&self, conformance: ConformanceId, requirement: DeclId) -> Option<Witness> {
        let goal = self.goal(conformance, requirement);
        let nominal = self.types.conformance(conformance).nominal;
        let best_of = |candidates: Vec<DeclId>| {
            let matches = candidates.into_iter().filter_map(|candidate| self.match_witness(&goal, candidate).ok());
            matches.reduce(|best, next| if self.is_better_witness(next.decl, best.decl) { next } else { best })
        };
        best_of(self.own_candidates(nominal, requirement, goal.context)).or_else(|| {
            let general = best_of(self.general_candidates(nominal, requirement, goal.context));
            // An enum compares its cases, which is quicker than the library's comparison of raw values.
            let is_detour = |it: &Witness| self.decl(nominal).kind == DeclKind::Enum && self.is_library(it.decl);
            let derived = || best_of(self.derive_witness(conformance, requirement));
            general.filter(|it| !is_detour(it)).or_else(derived).or(general)
        })
    }

    pub(in crate::sema) fn goal(&self, conformance: ConformanceId, requirement: DeclId) -> Goal {
        let (types, context) = (self.types, self.types.conformance(conformance).context);
        let (outer, conforming) = (self.generic_signature(context), self.self_type(context));
        let mut signature = types.signature(outer).clone();
        let depth = signature.params.last().map_or(0, |param| param.depth + 1);
        let own = self.generic_parameters(requirement).iter().skip(1).map(|&param| GenericParam { depth, ..param });
        let args: Vec<_> =
            std::iter::once(conforming).chain(own.clone().map(|it| types.param(depth, it.index))).collect();
        let (declared, subs) = (self.generic_signature(requirement), types.subs(&args));
        let signature = if args.len() == 1 {
            outer
        } else {
            let applied = |ty| self.reduce_under(types.subst(ty, declared, subs), outer);
            signature.params.extend(own);
            signature
                .requirements
                .extend(types.signature(declared).requirements.iter().map(|it| it.map_types(applied)));
            types.build_signature(signature.params, signature.requirements)
        };
        let ty = self.reduce_under(types.subst(self.interface_type(requirement), declared, subs), signature);
        Goal { requirement, context, conforming, signature, subs, ty }
    }

    /// Whether the two agree in kind, labels and staticness.
    fn could_witness(&self, candidate: DeclId, requirement: DeclId) -> bool {
        let (offered, required) = (self.decl(candidate), self.decl(requirement));
        match offered.kind {
            DeclKind::Case => required.modifiers.is_static && offered.labels == required.labels,
            DeclKind::Func if required.modifiers.fixity.is_some() => {
                offered.modifiers.fixity == required.modifiers.fixity && offered.labels == required.labels
            }
            _ => self.have_same_shape(candidate, requirement),
        }
    }

    /// The members of a type and of its superclasses that might meet a requirement.
    pub(in crate::sema) fn own_candidates(&self, nominal: DeclId, requirement: DeclId, context: DeclId) -> Vec<DeclId> {
        let name = self.decl(requirement).name;
        let mut members = match self.decl(nominal).kind {
            // Comparing overrides needs types, which may be waiting for this very search.
            DeclKind::Class if name != "init" => {
                self.class_ancestry(nominal).flat_map(|class| self.value_members(class, name, context)).collect()
            }
            DeclKind::Struct if name == "init" && !self.may_have_implicit_initializer(nominal, requirement) => {
                self.value_members(nominal, name, context)
            }
            _ => self.concrete_members(nominal, name, context),
        };
        members.retain(|&member| self.could_witness(member, requirement));
        members
    }

    /// The members of a protocol's extensions that might meet a requirement.
    pub(in crate::sema) fn default_candidates(
        &self,
        protocol: DeclId,
        requirement: DeclId,
        context: DeclId,
    ) -> Vec<DeclId> {
        let mut members = self.value_members(protocol, self.decl(requirement).name, context);
        members.retain(|&member| !self.is_requirement(member) && self.could_witness(member, requirement));
        members
    }

    /// Global operators, and the members of protocol extensions.
    fn general_candidates(&self, nominal: DeclId, requirement: DeclId, context: DeclId) -> Vec<DeclId> {
        let decl = self.decl(requirement);
        let mut found = decl.modifiers.fixity.map(|_| self.global_operators(decl.name, context)).unwrap_or_default();
        found.retain(|&operator| self.could_witness(operator, requirement));
        for protocol in self.conformed_protocols(nominal) {
            found.extend(self.default_candidates(protocol, requirement, context));
        }
        found
    }

    pub(in crate::sema) fn match_witness(&self, goal: &Goal, candidate: DeclId) -> Result<Witness, Mismatch> {
        const WRONG_TYPE: Mismatch = "has non-matching type";
        let types = self.types;
        let (declared, signature) = (self.interface_type(candidate), self.generic_signature(candidate));
        let outer = self.context_substitutions(goal.conforming, candidate, goal.context);
        let subs = self.infer_arguments(candidate, outer, declared, goal.ty).ok_or(WRONG_TYPE)?;
        let offered = self.reduce_under(types.subst(declared, signature, subs), goal.signature);
        let is_erroneous = types.has(offered, Contents::ERROR) || types.has(goal.ty, Contents::ERROR);
        if !is_erroneous && !self.witness_type_fits(goal, self.without_dynamic_self(offered)) {
            return Err(WRONG_TYPE);
        } else if !is_erroneous && self.unmet_requirement(signature, subs, goal.signature).is_some() {
            return Err("has requirements that the conformance does not meet");
        }
        self.compare_abilities(candidate, goal.requirement)?;
        Ok(Witness { decl: candidate, subs, signature: goal.signature, requirement_subs: goal.subs })
    }

    pub(in crate::sema) fn without_dynamic_self(&self, ty: TypeId) -> TypeId {
        self.types.transform(ty, false, Contents::DYNAMIC_SELF, |part| match *self.types.kind(part) {
            TypeKind::DynamicSelf(class) => Some(class),
            _ => None,
        })
    }

    /// The arguments for all of a declaration's generic parameters: `outer`, then those that make `pattern` look like
    /// `actual`.
    pub(in crate::sema) fn infer_arguments(
        &self,
        decl: DeclId,
        outer: SubsId,
        pattern: TypeId,
        actual: TypeId,
    ) -> Option<SubsId> {
        let types = self.types;
        let signature = types.signature(self.parameter_signature(decl));
        let mut args: Vec<_> = types.list(outer).iter().copied().map(Some).collect();
        if args.len() == signature.params.len() {
            return Some(outer);
        }
        args.resize(signature.params.len(), None);
        let mut pairs = vec![(pattern, actual)];
        while let Some((pattern, actual)) = pairs.pop() {
            match (types.kind(pattern), types.kind(actual)) {
                (&TypeKind::Param { depth, index }, _) => {
                    _ = args[signature.position(depth, index)?].get_or_insert(actual)
                }
                (TypeKind::Function(pattern), TypeKind::Function(actual)) => {
                    pairs.push((pattern.result, actual.result));
                    pairs.extend(
                        pattern.params.iter().zip(&actual.params).map(|(left, right)| (left.ty, right.ty)).rev(),
                    );
                }
                (TypeKind::Member { .. }, _) => {}
                _ => pairs.extend(types.matching_operands(pattern, actual).unwrap_or_default()),
            }
        }
        Some(types.subs(&args.into_iter().collect::<Option<Vec<_>>>()?))
    }

    fn witness_type_fits(&self, goal: &Goal, offered: TypeId) -> bool {
        let (types, kind) = (self.types, self.decl(goal.requirement).kind);
        let (Some(required), Some(function), false) =
            (types.as_function(goal.ty), types.as_function(offered), kind == DeclKind::Var)
        else {
            return offered == goal.ty;
        };
        let fits = |(offered, required): (&FunctionParam, &FunctionParam)| {
            (offered.ty == required.ty || self.escaping(offered.ty) == required.ty)
                && (offered.ownership == ParamOwnership::Inout) == (required.ownership == ParamOwnership::Inout)
                && offered.is_variadic == required.is_variadic
        };
        function.params.len() == required.params.len()
            && function.params.iter().zip(&required.params).all(fits)
            && (kind == DeclKind::Init || function.result == required.result)
    }

    /// A witness may not throw, fail or mutate unless the requirement does, and must be settable if that is.
    fn compare_abilities(&self, candidate: DeclId, requirement: DeclId) -> Result<(), Mismatch> {
        let (offered, required) = (self.decl(candidate), self.decl(requirement));
        let is_storage = matches!(required.kind, DeclKind::Var | DeclKind::Subscript);
        let mutates = |decl: DeclId| {
            if is_storage { self.is_getter_mutating(decl) } else { self.decl(decl).modifiers.is_mutating }
        };
        let always_throws = |decl: DeclId| self.throws(decl) && !self.decl(decl).modifiers.rethrows;
        if self.throws(candidate) && !self.throws(requirement) {
            Err("throws, but the protocol does not allow it")
        } else if always_throws(candidate) && !always_throws(requirement) {
            Err("is not 'rethrows', but the protocol requires it")
        } else if offered.modifiers.is_failable
            && !offered.modifiers.is_implicitly_unwrapped
            && !required.modifiers.is_failable
        {
            Err("is failable, but the protocol does not allow it")
        } else if mutates(candidate) && !mutates(requirement) {
            Err("is marked 'mutating' but protocol does not allow it")
        } else if is_storage && self.is_settable(requirement) && !self.is_settable(candidate) {
            Err("is not settable, but protocol requires it")
        } else {
            Ok(())
        }
    }

    /// Whether calling a function, or reading a property or subscript, may throw.
    pub(in crate::sema) fn throws(&self, decl: DeclId) -> bool {
        let function = match self.decl(decl).kind {
            DeclKind::Var | DeclKind::Subscript => self.written_accessor(decl, AccessorKind::Get),
            _ => Some(decl),
        };
        function.and_then(|it| self.types.as_function(self.interface_type(it))).is_some_and(|it| it.throws)
    }

    /// Whether `candidate` is strictly to be preferred where both match.
    pub(super) fn is_better_witness(&self, candidate: DeclId, other: DeclId) -> bool {
        let rank = |decl: DeclId| {
            let outer = self.decl(decl).parent.map_or(0, |parent| self.generic_parameters(parent).len());
            let is_default = self.member_owner(decl).is_some_and(|owner| self.decl(owner).kind == DeclKind::Protocol);
            (self.generic_parameters(decl).len() > outer, is_default)
        };
        let implies = |narrow: DeclId, wide: DeclId| {
            let [narrow, wide] = [narrow, wide]
                .map(|it| self.decl(it).parent.map_or(SignatureId::EMPTY, |it| self.generic_signature(it)));
            self.types.signature(wide).requirements.iter().all(|&requirement| self.satisfies(requirement, narrow))
        };
        if rank(candidate) != rank(other) {
            return rank(candidate) < rank(other);
        }
        // Of two protocols' extensions, the refining protocol's wins whatever their requirements.
        let refines = |narrow, wide| {
            let owners = self.member_owner(narrow).zip(self.member_owner(wide));
            owners.is_some_and(|(narrow, wide)| self.types.inherited_protocols(narrow).contains(&wide))
        };
        if refines(candidate, other) || refines(other, candidate) {
            return refines(candidate, other);
        }
        match (implies(candidate, other), implies(other, candidate)) {
            (true, false) => true,
            (false, true) => false,
            _ => {
                let is_second_choice = |decl| (self.is_library(decl), self.has_attribute(decl, "_disfavoredOverload"));
                is_second_choice(candidate) < is_second_choice(other)
            }
        }
    }
}
