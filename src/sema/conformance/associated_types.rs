//! Finds or infers the type that a nominal type gives for an associated type.
//!
//! Each name is inferred by itself, from the strongest evidence that there is. Invariant: all conformances of one
//! type agree on a name.

use crate::base::Symbol;
use crate::sema::resolve::walk_type;
use crate::sema::{Request, Sema};
use crate::syntax::ast;
use crate::types::{ConformanceId, Contents, DeclId, DeclKind, Known, Requirement, TypeId, TypeKind};

/// How weak the evidence may be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    /// Only what the type itself declares.
    Declared,
    /// Also protocol extensions and defaults.
    Any,
}

/// The search for one type witness.
struct Inference<'s> {
    sema: &'s Sema<'s>,
    nominal: DeclId,
    name: Symbol,
    /// Where the first conformance that needs the witness is declared.
    context: DeclId,
    /// All that the type conforms to, most refined first.
    protocols: Vec<DeclId>,
}

impl Sema<'_> {
    pub(in crate::sema) fn complete_type_witnesses(&self, id: ConformanceId) {
        let conformance = self.types.conformance(id);
        for associated in self.associated_types(conformance.protocol) {
            let name = self.decl(associated).name;
            if let (Some(ty), None) = (self.type_witness(conformance.nominal, name), conformance.type_witness(name)) {
                conformance.set_type_witness(name, ty);
            }
        }
    }

    /// In the nominal type's generic parameters; the error type if it cannot be inferred. `None` if no conformance has
    /// such an associated type, or if it is being inferred.
    pub(in crate::sema) fn type_witness(&self, nominal: DeclId, name: Symbol) -> Option<TypeId> {
        self.find_type_witness(nominal, name, Evidence::Any)
    }

    fn find_type_witness(&self, nominal: DeclId, name: Symbol, evidence: Evidence) -> Option<TypeId> {
        self.complete(nominal);
        let declared = self.declared_type(nominal);
        if let Some(known) = self.types.type_witness(declared, name) {
            return Some(known);
        }
        let declares_name = |&id: &ConformanceId| {
            let members =
                self.direct_members(self.types.conformance(id).protocol, name, self.types.conformance(id).context);
            members.iter().any(|&member| self.decl(member).kind == DeclKind::AssociatedType)
        };
        let needing: Vec<_> = self.types.conformances_of(nominal).into_iter().filter(declares_name).collect();
        let inherited = self.superclass_declaration(nominal).and_then(|it| self.find_type_witness(it, name, evidence));
        if inherited.is_some() {
            return self.types.type_witness(declared, name);
        }
        let context = self.types.conformance(*needing.first()?).context;
        let mut protocols = self.conformed_protocols(nominal);
        protocols.sort_by_key(|&protocol| std::cmp::Reverse(self.types.inherited_protocols(protocol).len()));
        let inference = Inference { sema: self, nominal, name, context, protocols };
        let found = self.guarded(Request::TypeWitness(name), nominal, || inference.run(evidence))?;
        // While a neighbour is open, evidence that depends on it has been passed over.
        let is_final = evidence == Evidence::Any && self.names_being_inferred(nominal).is_empty();
        let failure = if self.is_foreign(context) { TypeId::UNKNOWN } else { TypeId::ERROR };
        let ty = found.map(|ty| self.reduce(ty, context)).or(is_final.then_some(failure))?;
        needing.into_iter().for_each(|id| self.types.conformance(id).set_type_witness(name, ty));
        Some(ty)
    }

    fn names_being_inferred(&self, nominal: DeclId) -> Vec<Symbol> {
        let name_of = |&(request, decl): &(Request, DeclId)| match request {
            Request::TypeWitness(name) if decl == nominal => Some(name),
            _ => None,
        };
        self.requests.borrow().iter().filter_map(name_of).collect()
    }

    /// Whether the written signature of a declaration names the type `name`, bare or as a member of `Self`.
    fn mentions_type(&self, decl: DeclId, name: Symbol, nominal: DeclId) -> bool {
        let is_self =
            |base: &ast::TypeExpr| base.name().is_some_and(|it| it == "Self" || it == self.decl(nominal).name);
        let means_another = || {
            self.generic_parameters(decl).iter().any(|param| param.name == name)
                || (!self.is_requirement(decl) && self.is_declared_outside(nominal, name))
        };
        let mut is_mentioned = false;
        for ty in self.written_parameters(decl).iter().map(|parameter| &parameter.ty).chain(self.written_result(decl)) {
            walk_type(ty, &mut |ty| {
                if let ast::TypeExprKind::Named { base, name: written, .. } = &ty.kind {
                    is_mentioned |= written.name == name && base.as_deref().map_or_else(|| !means_another(), is_self);
                }
            });
        }
        is_mentioned
    }
}

impl Inference<'_> {
    fn run(&self, evidence: Evidence) -> Option<TypeId> {
        let declared = || self.declared().or_else(|| self.sema.derive_type_witness(self.nominal, self.name));
        let inferred = || {
            self.by_own_members().or_else(|| self.by_thrown_types()).or_else(|| self.by_equations(Evidence::Declared))
        };
        let guessed = || {
            let found = self.by_protocol_aliases().or_else(|| self.by_protocol_extensions());
            found.or_else(|| self.default()).or_else(|| self.by_equations(Evidence::Any))
        };
        // The library names a generic parameter after the associated type that it witnesses.
        let by_convention = || self.generic_parameter().filter(|_| self.sema.is_library(self.context));
        let found = declared().or_else(by_convention).or_else(inferred).or_else(|| self.generic_parameter());
        found.or_else(|| if evidence == Evidence::Any { guessed() } else { None })
    }

    fn declared(&self) -> Option<TypeId> {
        let sema = self.sema;
        let members = sema.member_types(self.nominal, self.name, self.context);
        let is_own =
            |member: DeclId| sema.member_owner(member).is_some_and(|it| sema.decl(it).kind != DeclKind::Protocol);
        let is_usable = |&member: &DeclId| is_own(member) && self.is_plain(member);
        let in_context =
            members.iter().copied().filter(is_usable).find(|&it| sema.decl(it).parent == Some(self.context));
        let member = in_context.or_else(|| members.iter().copied().find(is_usable))?;
        Some(self.as_member(member, sema.interface_type(member)))
    }

    /// Whether a member has no generic parameters of its own.
    fn is_plain(&self, member: DeclId) -> bool {
        self.sema
            .decl(member)
            .parent
            .is_some_and(|it| self.sema.parameter_signature(it) == self.sema.parameter_signature(member))
    }

    /// Restates the type of a member of the type or of a superclass. Its own generic parameters become unknown.
    fn as_member(&self, member: DeclId, ty: TypeId) -> TypeId {
        let (sema, types) = (self.sema, self.sema.types);
        let outer = sema.context_substitutions(sema.declared_type(self.nominal), member, self.context);
        let mut args = types.list(outer).to_vec();
        args.resize(sema.generic_parameters(member).len(), TypeId::UNKNOWN);
        sema.reduce(types.subst(ty, sema.parameter_signature(member), types.subs(&args)), self.context)
    }

    fn generic_parameter(&self) -> Option<TypeId> {
        let param = self.sema.generic_parameters(self.nominal).iter().rfind(|param| param.name == self.name)?;
        Some(self.sema.types.param(param.depth, param.index))
    }

    /// Restates a type written in a protocol, with `stand_in` for the name being inferred. The rest may be unknown.
    fn as_conforming(&self, ty: TypeId, stand_in: TypeId, evidence: Evidence) -> TypeId {
        let (sema, types) = (self.sema, self.sema.types);
        let this = types.param(0, 0);
        let restated = types.transform(ty, false, Contents::PARAM, |part| match *types.kind(part) {
            TypeKind::Member { base, name } if base == this && name == self.name => Some(stand_in),
            TypeKind::Member { base, name } if base == this => {
                let witness = sema.find_type_witness(self.nominal, name, evidence);
                Some(witness.filter(|&witness| witness != TypeId::ERROR).unwrap_or(TypeId::UNKNOWN))
            }
            TypeKind::Param { .. } => {
                Some(if part == this { sema.declared_type(self.nominal) } else { TypeId::UNKNOWN })
            }
            _ => None,
        });
        sema.reduce(restated, self.context)
    }

    fn known(&self, ty: TypeId) -> Option<TypeId> {
        Some(ty).filter(|&ty| !self.sema.types.has(ty, Contents::UNDECLARED.and(Contents::PENDING)))
    }

    /// The requirements whose types mention the name. Those with the fewest parameters, which tell the most, are first.
    fn telling_requirements(&self) -> Vec<DeclId> {
        let sema = self.sema;
        let members = self.protocols.iter().flat_map(|&protocol| sema.decl(protocol).members());
        let mut telling: Vec<_> = members.filter(|&it| sema.mentions_type(it, self.name, self.nominal)).collect();
        telling.sort_by_key(|&requirement| sema.decl(requirement).labels.len());
        telling
    }

    fn by_own_members(&self) -> Option<TypeId> {
        let mut agreed: Vec<TypeId> = Vec::new();
        for requirement in self.telling_requirements() {
            let offered = self.offered_by_own_members(requirement);
            if agreed.is_empty() {
                agreed = offered;
            } else if agreed.iter().any(|ty| offered.contains(ty)) {
                agreed.retain(|ty| offered.contains(ty));
            }
            if agreed.len() == 1 {
                break;
            }
        }
        self.generic_parameter().filter(|param| agreed.contains(param)).or(agreed.first().copied())
    }

    /// From what the witness of a requirement that `throws(Name)` throws.
    fn by_thrown_types(&self) -> Option<TypeId> {
        let (sema, types) = (self.sema, self.sema.types);
        let this = types.member(types.param(0, 0), self.name);
        let thrown = |decl| Some(sema.resolve_type(sema.written_thrown_type(decl)?, decl));
        let members = self.protocols.iter().flat_map(|&protocol| sema.decl(protocol).members());
        let requirements = members.filter(|&it| !sema.is_library(it) && thrown(it) == Some(this));
        let witness = requirements
            .flat_map(|it| sema.own_candidates(self.nominal, it, self.context))
            .find(|&it| sema.written_thrown_type(it).is_none_or(|written| written.name() != Some(self.name)))?;
        let ast::DeclKind::Function(function) = sema.syntax(witness)? else { return None };
        self.known(match thrown(witness) {
            Some(ty) => self.as_member(witness, ty),
            None if function.effects.throws == ast::Throws::No => types.known_type(Known::Never, &[]),
            None => types.any_error(),
        })
    }

    fn offered_by_own_members(&self, requirement: DeclId) -> Vec<TypeId> {
        let sema = self.sema;
        let open = sema.names_being_inferred(self.nominal);
        let is_circular = |candidate| {
            sema.is_pending(Request::Type, candidate)
                || open.iter().any(|&it| sema.mentions_type(candidate, it, self.nominal))
        };
        let mut candidates = sema.own_candidates(self.nominal, requirement, self.context);
        candidates.retain(|&candidate| !is_circular(candidate));
        let offer = |candidate| self.offer(requirement, self.as_member(candidate, sema.interface_type(candidate)));
        let mut offered: Vec<_> =
            candidates.into_iter().filter_map(offer).filter(|&ty| self.meets_bounds(ty)).collect();
        offered.dedup();
        offered
    }

    /// What the name must be for a candidate of this type to meet the requirement.
    fn offer(&self, requirement: DeclId, candidate: TypeId) -> Option<TypeId> {
        let (sema, types) = (self.sema, self.sema.types);
        let pattern = self.as_conforming(
            sema.interface_type(requirement),
            types.intern(TypeKind::Variable(0)),
            Evidence::Declared,
        );
        let mut pairs = match (types.as_function(pattern), types.as_function(candidate)) {
            (Some(pattern), Some(candidate)) if sema.decl(requirement).kind != DeclKind::Var => {
                let params = pattern.params.iter().zip(&candidate.params);
                let result =
                    (sema.decl(requirement).kind != DeclKind::Init).then_some((pattern.result, candidate.result));
                params.map(|(left, right)| (sema.escaping(left.ty), sema.escaping(right.ty))).chain(result).collect()
            }
            _ => vec![(pattern, candidate)],
        };
        let mut binding = None;
        while let Some((pattern, actual)) = pairs.pop() {
            match (types.kind(pattern), types.kind(actual)) {
                (TypeKind::Variable(_), _) if self.known(actual).is_none() => {}
                (TypeKind::Variable(_), _) if *binding.get_or_insert(actual) != actual => return None,
                (TypeKind::Variable(_) | TypeKind::Unknown, _) | (_, TypeKind::Unknown | TypeKind::Error) => {}
                (TypeKind::Member { .. }, _) if types.has(pattern, Contents::VARIABLE) => {}
                (_, TypeKind::DynamicSelf(class)) => pairs.push((pattern, *class)),
                _ => pairs.extend(types.matching_operands(pattern, actual)?),
            }
        }
        binding
    }

    /// Whether a type has the conformances that the protocols ask of the name.
    fn meets_bounds(&self, ty: TypeId) -> bool {
        let sema = self.sema;
        let subject = sema.types.member(sema.types.param(0, 0), self.name);
        let is_unconditional =
            |&protocol: &DeclId| sema.conforms(sema.declared_type(self.nominal), protocol, self.context);
        self.protocols.iter().copied().filter(is_unconditional).flat_map(|it| self.requirements(it)).all(
            |it| match it {
                Requirement::Conforms { subject: bounded, protocol } if bounded == subject => {
                    sema.conforms(ty, protocol, self.context)
                }
                _ => true,
            },
        )
    }

    fn requirements(&self, protocol: DeclId) -> impl Iterator<Item = Requirement> {
        self.sema.decl(protocol).requirements.get().into_iter().flatten().copied()
    }

    /// From a protocol's `where Element == Iterator.Element`.
    fn by_equations(&self, evidence: Evidence) -> Option<TypeId> {
        self.protocols.iter().flat_map(|&protocol| self.requirements(protocol)).find_map(|it| self.solve(it, evidence))
    }

    /// The other side of an equation that has the name on one side.
    fn solve(&self, requirement: Requirement, evidence: Evidence) -> Option<TypeId> {
        let this = self.sema.types.member(self.sema.types.param(0, 0), self.name);
        let Requirement::SameType { subject, other } = requirement else { return None };
        let other = if subject == this { other } else { Some(subject).filter(|_| other == this)? };
        self.known(self.as_conforming(other, TypeId::UNKNOWN, evidence))
    }

    /// Whether the requirements of the protocol extension around a member hold, if the name means `ty`.
    fn extension_applies(&self, member: DeclId, ty: TypeId) -> bool {
        let sema = self.sema;
        let (Some(extension), scope) = (sema.decl(member).parent, sema.generic_signature(self.context)) else {
            return false;
        };
        sema.types.signature(sema.generic_signature(extension)).requirements.iter().all(|requirement| {
            sema.satisfies(requirement.map_types(|side| self.as_conforming(side, ty, Evidence::Any)), scope)
        })
    }

    fn by_protocol_aliases(&self) -> Option<TypeId> {
        let sema = self.sema;
        let members =
            self.protocols.iter().flat_map(|&protocol| sema.direct_members(protocol, self.name, self.context));
        members.filter(|&it| sema.decl(it).kind == DeclKind::TypeAlias && self.is_plain(it)).find_map(|alias| {
            let ty = self.known(self.as_conforming(sema.interface_type(alias), TypeId::UNKNOWN, Evidence::Any))?;
            self.extension_applies(alias, ty).then_some(ty)
        })
    }

    fn by_protocol_extensions(&self) -> Option<TypeId> {
        let sema = self.sema;
        self.telling_requirements().into_iter().find_map(|requirement| {
            let candidates =
                self.protocols.iter().flat_map(|&it| sema.default_candidates(it, requirement, self.context));
            let offers = candidates.filter_map(|candidate| {
                let ty = self.as_conforming(sema.written_type(candidate)?, TypeId::UNKNOWN, Evidence::Any);
                let mut conditions = sema.types.signature(sema.generic_signature(candidate)).requirements.iter();
                let offered =
                    self.offer(requirement, ty).or_else(|| conditions.find_map(|&it| self.solve(it, Evidence::Any)));
                let offered = offered.filter(|&offered| self.meets_bounds(offered))?;
                self.extension_applies(candidate, offered).then_some((candidate, offered))
            });
            let best = offers.reduce(|best, next| if sema.is_better_witness(next.0, best.0) { next } else { best });
            best.map(|(_, ty)| ty)
        })
    }

    fn default(&self) -> Option<TypeId> {
        let sema = self.sema;
        let members =
            self.protocols.iter().flat_map(|&protocol| sema.direct_members(protocol, self.name, self.context));
        members.into_iter().find_map(|member| {
            let ast::DeclKind::AssociatedType(associated) = sema.syntax(member)? else { return None };
            let default = sema.resolve_type(associated.default.as_ref()?, member);
            self.known(self.as_conforming(default, TypeId::UNKNOWN, Evidence::Any))
        })
    }
}
