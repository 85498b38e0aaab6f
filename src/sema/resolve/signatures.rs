//! The generic parameters and requirements of declarations, and the requirements that protocols impose.
//!
//! Invariant: parameters are read off the syntax, so they are known before any requirement is.

use super::Resolver;
use crate::base::{Span, Symbol};
use crate::sema::{Request, Sema};
use crate::syntax::ast::{self, TypeExprKind};
use crate::types::{
    Contents, DeclId, DeclKind, GenericParam, GenericSignature, Requirement, SignatureId, SubsId, TypeId, TypeKind,
};

/// Calls `visit` with a type and with each type written within it, outermost first.
pub(in crate::sema) fn walk_type<'t>(ty: &'t ast::TypeExpr, visit: &mut dyn FnMut(&'t ast::TypeExpr)) {
    visit(ty);
    let mut walk = |inner: &'t ast::TypeExpr| walk_type(inner, visit);
    match &ty.kind {
        TypeExprKind::Named { base, arguments, .. } => base.as_deref().into_iter().chain(arguments).for_each(walk),
        TypeExprKind::Tuple(elements) => elements.iter().for_each(|element| walk(&element.ty)),
        TypeExprKind::Function(function) => {
            function.parameters.iter().map(|parameter| &parameter.ty).chain([&function.result]).for_each(walk);
        }
        TypeExprKind::Dictionary(key, value) => [&**key, value].into_iter().for_each(walk),
        TypeExprKind::Composition(parts) => parts.iter().for_each(walk),
        TypeExprKind::Array(inner)
        | TypeExprKind::Optional(inner)
        | TypeExprKind::ImplicitlyUnwrapped(inner)
        | TypeExprKind::Metatype(inner)
        | TypeExprKind::ProtocolMetatype(inner)
        | TypeExprKind::Opaque(inner)
        | TypeExprKind::Existential(inner)
        | TypeExprKind::Suppressed(inner)
        | TypeExprKind::Attributed(_, inner) => walk(inner),
        TypeExprKind::Placeholder | TypeExprKind::Unsupported => {}
    }
}

impl<'a> Sema<'a> {
    /// All generic parameters in scope at a declaration, outermost first.
    pub(in crate::sema) fn generic_parameters(&self, decl: DeclId) -> &'a [GenericParam] {
        &self.types.signature(self.parameter_signature(decl)).params
    }

    /// The signature without its requirements, which is all that substitution needs.
    pub(in crate::sema) fn parameter_signature(&self, decl: DeclId) -> SignatureId {
        let outer = || self.decl(decl).parent.map_or(SignatureId::EMPTY, |parent| self.parameter_signature(parent));
        let with = |params| self.types.intern_signature(GenericSignature { params, requirements: Vec::new() });
        let is_protocol = self.decl(decl).kind == DeclKind::Protocol;
        let for_protocol = || with(vec![GenericParam { depth: 0, index: 0, name: "Self".into() }]);
        let Some(origin) = self.origin(decl) else { return if is_protocol { for_protocol() } else { outer() } };
        if self.decl(decl).kind == DeclKind::Extension {
            return self.nominal_of(decl).map_or(SignatureId::EMPTY, |nominal| self.parameter_signature(nominal));
        }
        *origin.parameters.get_or_init(|| {
            if is_protocol {
                return for_protocol();
            }
            let written = self.generics(decl).into_iter().flat_map(|it| &it.parameters).map(|it| it.name.name);
            let anonymous = self.anonymous_bounds(decl).into_iter();
            let anonymous = anonymous.map(|bound| Symbol::from(format!("some {}", self.sources.text(bound.span))));
            let names: Vec<_> = written.chain(anonymous).collect();
            if names.is_empty() {
                return outer();
            }
            let mut params = self.types.signature(outer()).params.clone();
            let depth = params.last().map_or(0, |param| param.depth + 1);
            params.extend((0..=u16::MAX).zip(names).map(|(index, name)| GenericParam { depth, index, name }));
            with(params)
        })
    }

    /// The `P` of each `some P` among the parameters.
    fn anonymous_bounds(&self, decl: DeclId) -> Vec<&ast::TypeExpr> {
        let mut bounds = Vec::new();
        for parameter in self.written_parameters(decl).iter().filter(|_| self.decl(decl).kind != DeclKind::Case) {
            walk_type(&parameter.ty, &mut |ty| {
                if let TypeExprKind::Opaque(bound) = &ty.kind {
                    bounds.push(&**bound);
                }
            });
        }
        bounds
    }

    /// The generic parameter that stands for the `some P` whose `P` is written there.
    pub(super) fn anonymous_parameter(&self, decl: DeclId, bound: Span) -> Option<TypeId> {
        let from_end = self.anonymous_bounds(decl).iter().rev().position(|it| it.span == bound)?;
        let param = self.generic_parameters(decl).iter().nth_back(from_end)?;
        Some(self.types.param(param.depth, param.index))
    }

    /// Includes the parameters and requirements of all that is around the context.
    pub(crate) fn generic_signature(&self, context: DeclId) -> SignatureId {
        self.signature_unless_circular(context).unwrap_or_else(|| self.parameter_signature(context))
    }

    /// `None` while the signature, or the requirements of the protocol around it, are being worked out.
    pub(super) fn signature_if_ready(&self, context: DeclId) -> Option<SignatureId> {
        let is_open =
            |it: DeclId| self.decl(it).kind == DeclKind::Protocol && self.decl(it).requirements.get().is_none();
        self.signature_unless_circular(context).filter(|_| !self.types.ancestors(context).any(is_open))
    }

    fn signature_unless_circular(&self, decl: DeclId) -> Option<SignatureId> {
        let cell = &self.decl(decl).signature;
        if let Some(&known) = cell.get() {
            return Some(known);
        }
        let signature = self.guarded(Request::Signature, decl, || self.build_signature(decl))??;
        Some(*cell.get_or_init(|| signature))
    }

    fn build_signature(&self, decl: DeclId) -> Option<SignatureId> {
        let params = self.generic_parameters(decl).to_vec();
        let outer = match self.decl(decl).kind {
            DeclKind::Protocol => {
                let requirements = vec![Requirement::Conforms { subject: self.types.param(0, 0), protocol: decl }];
                return Some(self.types.intern_signature(GenericSignature { params, requirements }));
            }
            DeclKind::Extension => self.nominal_of(decl),
            _ => self.decl(decl).parent,
        };
        let outer = outer.map_or(Some(SignatureId::EMPTY), |outer| self.signature_unless_circular(outer))?;
        let has_own_parameters = params.len() > self.types.signature(outer).params.len();
        let has_clause = self.generics(decl).is_some_and(|generics| !generics.requirements.is_empty());
        if params.is_empty() || !(has_own_parameters || has_clause || self.decl(decl).kind == DeclKind::Extension) {
            return Some(outer);
        }
        Some(self.extend_signature(outer, params, decl, |resolver| resolver.declared_requirements(decl)))
    }

    /// The signature of `decl` with the requirements of an attribute's `where` clause added.
    pub(in crate::sema) fn constrained_signature(&self, decl: DeclId, clause: &[ast::Requirement]) -> SignatureId {
        let params = self.generic_parameters(decl).to_vec();
        self.extend_signature(self.generic_signature(decl), params, decl, |resolver| resolver.where_clause(clause))
    }

    fn extend_signature(
        &self,
        outer: SignatureId,
        params: Vec<GenericParam>,
        context: DeclId,
        added: impl Fn(Resolver) -> Vec<Requirement>,
    ) -> SignatureId {
        let resolver = Resolver::structural(self, context);
        let inherited = &self.types.signature(outer).requirements;
        let mut requirements = added(resolver);
        if requirements.is_empty() && params.len() == self.types.signature(outer).params.len() {
            return outer;
        }
        if !self.is_library(context) && !self.is_foreign(context) {
            // The draft tells which member types exist, and which of them are aliases.
            let draft =
                GenericSignature { params: params.clone(), requirements: [inherited, &requirements[..]].concat() };
            let checked = added(Resolver { signature: Some(self.types.intern_signature(draft)), ..resolver });
            // Under the draft a base may reduce to something else, so only the resolving of an alias is kept.
            requirements.retain(|&it| self.names_only_associated_types(it));
            requirements.extend(checked);
            let written =
                GenericSignature { params: params.clone(), requirements: [inherited, &requirements[..]].concat() };
            self.check_requirements(self.types.intern_signature(written), context);
        }
        self.types.build_signature(params, [inherited, &requirements[..]].concat())
    }

    fn names_only_associated_types(&self, requirement: Requirement) -> bool {
        let mut holds = true;
        requirement.map_types(|ty| {
            self.types.transform(ty, false, Contents::MEMBER, |part| {
                if let TypeKind::Member { name, .. } = *self.types.kind(part) {
                    holds &= self.is_associated_type_name(name);
                }
                None
            })
        });
        holds
    }

    pub(in crate::sema) fn resolve_protocol_requirements(&self, protocol: DeclId) {
        let mut requirements = Resolver::structural(self, protocol).protocol_requirements(protocol);
        requirements
            .retain(|it| self.types.is_type_parameter(it.subject()) || matches!(it, Requirement::SameType { .. }));
        self.decl(protocol).requirements.get_or_init(|| self.types.sorted_requirements(requirements).into());
    }

    /// Resolves a protocol's requirements once more, now that the member types which they name can be checked.
    pub(in crate::sema) fn check_protocol_requirements(&self, protocol: DeclId) {
        self.resolver(protocol).protocol_requirements(protocol);
    }

    /// The first requirement of `signature` that the arguments do not meet under `scope`, as it is declared.
    pub(in crate::sema) fn unmet_requirement(
        &self,
        signature: SignatureId,
        args: SubsId,
        scope: SignatureId,
    ) -> Option<Requirement> {
        let applied = |requirement: Requirement| requirement.map_types(|ty| self.types.subst(ty, signature, args));
        self.types.signature(signature).requirements.iter().copied().find(|&it| !self.satisfies(applied(it), scope))
    }
}

impl<'r> Resolver<'r> {
    fn structural(sema: &'r Sema<'r>, context: DeclId) -> Self {
        Self { sema, context, signature: None, holes: None, opaque_bounds: None, is_constraint: false }
    }

    fn declared_requirements(&self, decl: DeclId) -> Vec<Requirement> {
        let sema = self.sema;
        let Some(generics) = sema.generics(decl) else { return Vec::new() };
        let mut requirements = self.where_clause(&generics.requirements);
        let written = generics.parameters.iter().map(|parameter| parameter.constraint.as_ref());
        let bounds: Vec<_> = written.chain(sema.anonymous_bounds(decl).into_iter().map(Some)).collect();
        for (param, bound) in sema.generic_parameters(decl).iter().rev().zip(bounds.into_iter().rev()) {
            let subject = sema.types.param(param.depth, param.index);
            bound.into_iter().for_each(|bound| self.add_bound(subject, bound, &mut requirements));
        }
        match sema.syntax(decl) {
            Some(ast::DeclKind::Extension(extension)) => {
                self.add_extended_arguments(&extension.extended, &mut requirements)
            }
            Some(ast::DeclKind::TypeAlias(alias)) => self.infer_requirements(self.ty(&alias.ty), &mut requirements),
            _ => {
                for parameter in sema.written_parameters(decl) {
                    let ty = self.parameter(&parameter.ty, parameter.specifier, parameter.is_variadic).ty;
                    self.infer_requirements(ty, &mut requirements);
                }
                let bounds = std::cell::RefCell::default();
                let result =
                    sema.written_result(decl).map(|it| Resolver { opaque_bounds: Some(&bounds), ..*self }.ty(it));
                result.into_iter().for_each(|result| self.infer_requirements(result, &mut requirements));
            }
        }
        requirements
    }

    fn protocol_requirements(&self, protocol: DeclId) -> Vec<Requirement> {
        let (sema, this) = (self.sema, self.sema.types.param(0, 0));
        let mut requirements = self.where_clause(sema.generics(protocol).map_or(&[], |it| &it.requirements));
        sema.inheritance_clause(protocol).iter().for_each(|bound| self.add_bound(this, bound, &mut requirements));
        for member in sema.decl(protocol).members() {
            if let Some(ast::DeclKind::AssociatedType(associated)) = sema.syntax(member) {
                let subject = sema.types.member(this, associated.name.name);
                associated.inherited.iter().for_each(|bound| self.add_bound(subject, bound, &mut requirements));
                requirements.extend(self.where_clause(&associated.generics.requirements));
            }
        }
        requirements
    }

    fn where_clause(&self, clause: &[ast::Requirement]) -> Vec<Requirement> {
        let mut requirements = Vec::new();
        for requirement in clause {
            match requirement {
                ast::Requirement::Conforms(subject, bound) => {
                    self.add_bound(self.ty(subject), bound, &mut requirements)
                }
                ast::Requirement::SameType(left, right) => {
                    let (subject, other) = (self.ty(left), self.ty(right));
                    self.infer_requirements(other, &mut requirements);
                    requirements.push(Requirement::SameType { subject, other });
                }
            }
        }
        requirements
    }

    /// Adds what `subject: written` asks for.
    fn add_bound(&self, subject: TypeId, written: &ast::TypeExpr, out: &mut Vec<Requirement>) {
        let types = self.sema.types;
        let bound = self.constraint(written);
        match types.kind(bound) {
            TypeKind::Existential(existential) => {
                out.extend(existential.protocols.iter().map(|&protocol| Requirement::Conforms { subject, protocol }));
                out.extend(existential.superclass.map(|class| Requirement::Superclass { subject, class }));
                out.extend(
                    existential
                        .is_any_object
                        .then(|| Requirement::Layout { subject, layout: Requirement::any_object() }),
                );
                let equation = |&(name, other)| Requirement::SameType { subject: types.member(subject, name), other };
                out.extend(existential.constraints.iter().map(equation));
            }
            _ if types.nominal_kind(bound) == Some(DeclKind::Class) => {
                out.push(Requirement::Superclass { subject, class: bound })
            }
            _ if types.has(bound, Contents::ERROR) || subject == TypeId::ERROR => {}
            _ => {
                let (subject, bound) = (self.show(subject), self.show(bound));
                self.fail(
                    written.span,
                    format!("type '{subject}' constrained to non-protocol, non-class type '{bound}'"),
                );
            }
        }
    }

    /// `extension [Int]` and `extension Sequence<Int>` fix generic arguments.
    fn add_extended_arguments(&self, extended: &ast::TypeExpr, out: &mut Vec<Requirement>) {
        let sema = self.sema;
        let (Some(module), Some(nominal)) = (sema.decl(self.context).parent, sema.nominal_of(self.context)) else {
            return;
        };
        let resolver = Resolver { holes: Some(&|| TypeId::UNKNOWN), ..Resolver::structural(sema, module) };
        if sema.decl(nominal).kind == DeclKind::Protocol {
            if matches!(&extended.kind, TypeExprKind::Named { arguments, .. } if !arguments.is_empty()) {
                resolver.add_bound(sema.declared_type(nominal), extended, out);
            }
        } else if let Some(pairs) = sema.types.matching_operands(sema.declared_type(nominal), resolver.ty(extended)) {
            let fixed = pairs.into_iter().filter(|&(_, other)| !sema.types.has(other, Contents::UNDECLARED));
            out.extend(fixed.map(|(subject, other)| Requirement::SameType { subject, other }));
        }
    }

    /// Adds what the generic types within `ty` require of their arguments: `Set<T>` makes `T` hashable.
    fn infer_requirements(&self, ty: TypeId, out: &mut Vec<Requirement>) {
        let (sema, types) = (self.sema, self.sema.types);
        types.transform(ty, false, Contents::PARAM, |part| {
            match types.kind(part) {
                &TypeKind::Nominal { decl, args } => {
                    let signature = sema.generic_signature(decl);
                    let applied = |it: &Requirement| it.map_types(|ty| types.subst(ty, signature, args));
                    out.extend(types.signature(signature).requirements.iter().map(applied));
                }
                TypeKind::Function(function) => out.extend(sema.differentiability_requirements(function)),
                _ => {}
            }
            None
        });
    }
}
