//! Resolves the name of a type, qualified or not, and applies its generic arguments.

use super::{Holes, Resolver};
use crate::base::{Span, Symbol};
use crate::sema::lookup::TypeName;
use crate::sema::{Sema, unsupported_name};
use crate::syntax::ast;
use crate::types::{BuiltinType, Contents, DeclId, DeclKind, Existential, SubsId, TypeId, TypeKind};

/// What a name has been found to mean, before its own generic arguments are applied.
#[derive(Clone, Copy)]
enum Meaning {
    Type(TypeId),
    /// With the arguments for the generic parameters around it.
    Declaration(DeclId, SubsId),
}

impl Sema<'_> {
    /// The type that `name<arguments>` or `base.name<arguments>` means. Gives `None`, silently, if there is none.
    pub(crate) fn named_type(
        &self,
        base: Option<TypeId>,
        name: ast::Ident,
        arguments: &[ast::TypeExpr],
        context: DeclId,
        holes: Holes,
    ) -> Option<TypeId> {
        let resolver = Resolver { holes, is_constraint: true, ..self.resolver(context) };
        let meaning = base.map_or_else(|| resolver.unqualified(name), |base| resolver.member(base, name))?;
        Some(resolver.reduced(resolver.specialize(meaning, name, arguments, base.is_none())))
    }

    pub(crate) fn module_type(
        &self,
        module: DeclId,
        name: ast::Ident,
        arguments: &[ast::TypeExpr],
        context: DeclId,
        holes: Holes,
    ) -> Option<TypeId> {
        let resolver = Resolver { holes, is_constraint: true, ..self.resolver(context) };
        Some(resolver.reduced(resolver.specialize(resolver.in_module(module, name.name)?, name, arguments, false)))
    }

    /// Resolves a name in SIL, silently. Gives `None` if there is no such type, or it takes other arguments.
    pub(crate) fn sil_type(
        &self,
        base: Option<TypeId>,
        module: Option<DeclId>,
        name: Symbol,
        args: &[TypeId],
    ) -> Option<TypeId> {
        let resolver = Resolver { signature: None, ..self.resolver(self.user_module()?) };
        let ident = ast::Ident { name, span: Span::NONE };
        let meaning = match (base, module) {
            (Some(base), _) => resolver.member(base, ident),
            (None, Some(module)) => resolver.in_module(module, name),
            (None, None) => resolver.unqualified(ident),
        }?;
        resolver.apply(meaning, args).map(|(ty, _)| ty)
    }

    /// A nominal type with its own generic parameters as arguments. A protocol's is its `Self`.
    pub(in crate::sema) fn declared_type(&self, nominal: DeclId) -> TypeId {
        let decl = self.decl(nominal);
        match decl.kind {
            DeclKind::Protocol => self.types.param(0, 0),
            _ if decl.modifiers.is_external => {
                self.types.intern(TypeKind::External { parent: None, name: decl.name, args: SubsId::EMPTY })
            }
            _ => {
                let args = self.types.identity_subs(self.parameter_signature(nominal));
                self.types.intern(TypeKind::Nominal { decl: nominal, args })
            }
        }
    }

    /// The top-level generic type that an alias names without giving it arguments.
    pub(super) fn unbound_target(&self, alias: DeclId) -> Option<DeclId> {
        let ast::DeclKind::TypeAlias(ast::TypeAliasDecl { ty, generics, .. }) = self.syntax(alias)? else {
            return None;
        };
        let ast::TypeExprKind::Named { base: None, name, arguments } = &ty.kind else { return None };
        let is_bare = arguments.is_empty() && generics.parameters.is_empty();
        let TypeName::Declared(target) = self.lookup_type(*name, alias).filter(|_| is_bare)? else { return None };
        let is_unbound = self.decl(target).kind != DeclKind::Protocol
            && self.generics(target).is_some_and(|generics| !generics.parameters.is_empty())
            && self.decl(target).parent.is_some_and(|parent| self.generic_parameters(parent).is_empty())
            && !self.types.ancestors(alias).any(|it| self.nominal_of(it) == Some(target));
        is_unbound.then_some(target)
    }

    /// The type of an instance's `self` within a type or an extension.
    pub(crate) fn self_type(&self, context: DeclId) -> TypeId {
        self.nominal_of(context).map_or(TypeId::ERROR, |nominal| self.reduce(self.declared_type(nominal), context))
    }

    pub(crate) fn primary_associated_types(&self, protocol: DeclId) -> &[ast::GenericParameter] {
        self.generics(protocol).map_or(&[], |generics| &generics.parameters)
    }
}

impl Resolver<'_> {
    pub(super) fn named(&self, base: Option<&ast::TypeExpr>, name: ast::Ident, arguments: &[ast::TypeExpr]) -> TypeId {
        let sema = self.sema;
        let module = base.and_then(|base| sema.qualifying_module(base, self.context));
        let base = base.filter(|_| module.is_none()).map(|base| self.qualifier(base));
        if let Some(base) = base.filter(|&base| base == TypeId::ERROR || base == TypeId::UNKNOWN) {
            return base;
        }
        let meaning = match (module, base) {
            (Some(module), _) => self.in_module(module, name.name),
            (None, Some(base)) => self.member(base, name),
            (None, None) => self.unqualified(name),
        };
        match meaning {
            Some(meaning) => self.specialize(meaning, name, arguments, base.is_none()),
            None if sema.is_foreign(self.context) && self.is_constraint && base.is_none() => {
                sema.types.existential_of(sema.external_protocol(name.name))
            }
            None if sema.is_foreign(self.context) => {
                self.external(base, name.name, &arguments.iter().map(|it| self.ty(it)).collect::<Vec<_>>())
            }
            None => self.report_missing(module, base, name),
        }
    }

    /// The `A` of `A.B`. In a dump, an undeclared one is a type even where `B` is a protocol.
    fn qualifier(&self, base: &ast::TypeExpr) -> TypeId {
        if self.sema.is_foreign(self.context) { self.ty(base) } else { self.constraint(base) }
    }

    fn report_missing(&self, module: Option<DeclId>, base: Option<TypeId>, name: ast::Ident) -> TypeId {
        let sema = self.sema;
        let (message, similar) = match (module, base) {
            (Some(module), _) => {
                (format!("no type named '{}' in module '{}'", name.name, sema.decl(module).name), None)
            }
            (None, Some(base)) if sema.types.has(base, Contents::ERROR) => return TypeId::ERROR,
            (None, Some(base))
                if sema.types.as_existential(base).is_some() && sema.is_associated_type_name(name.name) =>
            {
                let shown = self.show(base);
                (
                    format!(
                        "cannot access associated type '{}' from '{}'; use a concrete type or generic parameter \
                         base instead",
                        name.name,
                        shown.trim_start_matches("any ")
                    ),
                    None,
                )
            }
            (None, Some(base)) => (
                format!("'{}' is not a member type of type '{}'", name.name, self.show(base)),
                sema.similar_member(base, name.name, self.context),
            ),
            (None, None) if let Some(message) = unsupported_name(name.name) => (message, None),
            (None, None) => {
                (format!("cannot find type '{}' in scope", name.name), sema.similar_name(name, self.context))
            }
        };
        let hint = similar.map(|similar| format!("; did you mean '{similar}'?")).unwrap_or_default();
        self.fail(name.span, message + &hint)
    }

    fn unqualified(&self, name: ast::Ident) -> Option<Meaning> {
        let sema = self.sema;
        match sema.lookup_type(name, self.context)? {
            TypeName::Type(ty) => Some(Meaning::Type(ty)),
            TypeName::Declared(decl) => {
                let outer = sema.decl(decl).parent.map(|it| sema.types.identity_subs(sema.parameter_signature(it)));
                Some(Meaning::Declaration(decl, outer.unwrap_or(SubsId::EMPTY)))
            }
            TypeName::MemberOf(scope) => {
                let nominal = sema.nominal_of(scope)?;
                let bounds = std::iter::once(nominal).chain(sema.bounds_on_self(scope, self.context));
                self.member_among(sema.declared_type(nominal), bounds, name)
            }
        }
    }

    fn in_module(&self, module: DeclId, name: Symbol) -> Option<Meaning> {
        let sema = self.sema;
        if sema.decl(module).name != "Builtin" {
            return sema.type_in_module(module, name).map(|decl| Meaning::Declaration(decl, SubsId::EMPTY));
        }
        if name == "AnyObject" {
            return self.unqualified(ast::Ident { name, span: Span::NONE });
        }
        let builtin = match sema.is_foreign(self.context) {
            true => BuiltinType::from_name(name.as_str()),
            false => BuiltinType::from_known_name(name.as_str())?,
        };
        Some(Meaning::Type(sema.types.builtin(builtin)))
    }

    fn member(&self, base: TypeId, name: ast::Ident) -> Option<Meaning> {
        let (sema, types) = (self.sema, self.sema.types);
        let base = self.reduced(base);
        match types.kind(base) {
            TypeKind::DynamicSelf(class) => self.member(*class, name),
            TypeKind::Nominal { decl, args } => self.member_among(base, [*decl], name).or_else(|| {
                let at = sema.generic_parameters(*decl).iter().rposition(|param| param.name == name.name)?;
                Some(Meaning::Type(types.list(*args)[at]))
            }),
            TypeKind::Existential(existential) => {
                let meaning = self.member_among(base, existential.protocols.iter().copied(), name);
                meaning.filter(|meaning| matches!(meaning, Meaning::Declaration(..)))
            }
            _ if types.is_abstract(base)
                && let Some(signature) = self.signature =>
            {
                let class = types.superclass_bound(base, signature);
                let in_protocols = self.member_among(base, types.protocols_of(base, signature), name);
                in_protocols.or_else(|| self.member(class?, name))
            }
            TypeKind::Param { .. } | TypeKind::Member { .. } | TypeKind::Variable(_) => {
                Some(Meaning::Type(types.member(base, name.name)))
            }
            _ => None,
        }
    }

    /// The member type of `base` that the first of `owners` to have one gives it.
    fn member_among(
        &self,
        base: TypeId,
        owners: impl IntoIterator<Item = DeclId>,
        name: ast::Ident,
    ) -> Option<Meaning> {
        let (sema, types) = (self.sema, self.sema.types);
        let found: Vec<_> =
            owners.into_iter().flat_map(|owner| sema.member_types(owner, name.name, self.context)).collect();
        if found.iter().any(|&decl| sema.decl(decl).kind == DeclKind::AssociatedType) {
            return Some(Meaning::Type(self.associated_type(base, name)));
        }
        let with_arguments = |&decl: &DeclId| {
            let owner = sema.member_owner(decl)?;
            let is_protocol = sema.decl(owner).kind == DeclKind::Protocol;
            Some((decl, if is_protocol { types.subs(&[base]) } else { sema.arguments_as(base, owner)? }))
        };
        let applies = |&(decl, outer): &(DeclId, SubsId)| {
            let (Some(signature), Some(parent)) = (self.signature, sema.decl(decl).parent) else { return true };
            found.len() == 1 || sema.unmet_requirement(sema.generic_signature(parent), outer, signature).is_none()
        };
        let mut candidates = found.iter().filter_map(with_arguments);
        let (decl, outer) = candidates.clone().find(applies).or_else(|| candidates.next())?;
        Some(Meaning::Declaration(decl, outer))
    }

    fn associated_type(&self, base: TypeId, name: ast::Ident) -> TypeId {
        let (sema, types) = (self.sema, self.sema.types);
        if let Some((nominal, _)) = types.as_nominal(base)
            && sema.type_witness(nominal, name.name).is_none()
        {
            let at = sema.generic_parameters(nominal).iter().rposition(|param| param.name == name.name);
            let message =
                || format!("reference to invalid associated type '{}' of type '{}'", name.name, self.show(base));
            let argument = at.zip(types.as_nominal(base)).map(|(at, (_, args))| args[at]);
            return argument.unwrap_or_else(|| self.fail(name.span, message()));
        }
        types.member(base, name.name)
    }

    /// After `typealias Table = Dictionary`, `Table` takes generic arguments just as `Dictionary` does.
    fn through_unbound_alias(&self, meaning: Meaning) -> Meaning {
        let Meaning::Declaration(alias, _) = meaning else { return meaning };
        self.sema.unbound_target(alias).map_or(meaning, |target| Meaning::Declaration(target, SubsId::EMPTY))
    }

    fn specialize(&self, meaning: Meaning, name: ast::Ident, arguments: &[ast::TypeExpr], is_bare: bool) -> TypeId {
        let sema = self.sema;
        let meaning = self.through_unbound_alias(meaning);
        let mut args: Vec<_> = arguments.iter().map(|argument| self.ty(argument)).collect();
        let Meaning::Declaration(decl, outer) = meaning else {
            let message = || format!("cannot specialize non-generic type '{}'", name.name);
            return self.apply(meaning, &args).map_or_else(|| self.fail(name.span, message()), |(ty, _)| ty);
        };
        if !sema.is_accessible(decl, self.context, name.span) {
            let message =
                format!("'{}' is inaccessible due to '{}' protection level", name.name, sema.access_name(decl));
            return self.fail(name.span, message);
        }
        let is_protocol = sema.decl(decl).kind == DeclKind::Protocol;
        let expected = match is_protocol {
            true => sema.primary_associated_types(decl).len(),
            false => sema.generic_parameters(decl).len() - sema.types.list(outer).len(),
        };
        if is_protocol && !self.is_constraint {
            sema.check_bare_protocol(decl, name.span);
        } else if args.is_empty() && expected > 0 && !is_protocol {
            // Within a generic type, its bare name stands for it with its own parameters.
            if is_bare && sema.types.ancestors(self.context).any(|it| sema.nominal_of(it) == Some(decl)) {
                return sema.declared_type(decl);
            }
            let Some(hole) = self.holes else {
                return self
                    .fail(name.span, format!("reference to generic type '{}' requires arguments in <...>", name.name));
            };
            args.resize_with(expected, hole);
        }
        match self.apply(meaning, &args) {
            Some((ty, subs)) if !is_protocol => self.checked(decl, subs, ty, name.span),
            Some((ty, _)) => ty,
            None => self.fail(name.span, wrong_argument_count(name.name, is_protocol, args.len(), expected)),
        }
    }

    /// The type, with the arguments for all of the declaration's generic parameters. `None` if their number is wrong.
    fn apply(&self, meaning: Meaning, args: &[TypeId]) -> Option<(TypeId, SubsId)> {
        let (sema, types) = (self.sema, self.sema.types);
        let (decl, outer) = match meaning {
            Meaning::Type(ty) => return args.is_empty().then_some((ty, SubsId::EMPTY)),
            Meaning::Declaration(decl, outer) => (decl, outer),
        };
        if sema.decl(decl).kind == DeclKind::Protocol {
            let names = sema.primary_associated_types(decl);
            let constraints = names.iter().map(|it| it.name.name).zip(args.iter().copied()).collect();
            let ty =
                types.existential(Existential { protocols: Box::new([decl]), constraints, ..Existential::default() });
            return (args.is_empty() || args.len() == names.len()).then_some((ty, SubsId::EMPTY));
        }
        let args = types.subs(&[types.list(outer), args].concat());
        if types.list(args).len() != sema.generic_parameters(decl).len() {
            return None;
        }
        let ty = match sema.decl(decl).kind {
            DeclKind::TypeAlias => types.subst(sema.interface_type(decl), sema.parameter_signature(decl), args),
            _ => types.intern(TypeKind::Nominal { decl, args }),
        };
        Some((ty, args))
    }

    /// Has the arguments of a generic type checked against its requirements, and gives the type back.
    pub(super) fn checked(&self, decl: DeclId, args: SubsId, ty: TypeId, span: Span) -> TypeId {
        if let Some(signature) = self.signature.filter(|_| !args.is_empty()) {
            self.sema.check_generic_arguments(decl, args, self.context, signature, span);
        }
        ty
    }
}

fn wrong_argument_count(name: Symbol, is_protocol: bool, given: usize, expected: usize) -> String {
    let amount = if given > expected { "many" } else { "few" };
    match (is_protocol, expected) {
        (true, 0) => format!("protocol '{name}' does not have primary associated types that can be constrained"),
        (false, 0) => format!("cannot specialize non-generic type '{name}'"),
        (true, _) => {
            format!(
                "protocol type '{name}' specialized with too {amount} type arguments (got {given}, but expected \
                 {expected})"
            )
        }
        (false, _) => {
            format!(
                "generic type '{name}' specialized with too {amount} type parameters (got {given}, but expected \
                 {expected})"
            )
        }
    }
}
