//! Finds what the name of a type refers to, without resolving any type.

use super::tables::{Decls, Scope};
use crate::base::{Span, Symbol};
use crate::sema::{Request, Sema};
use crate::syntax::ast::{self, TypeExprKind};
use crate::types::{DeclId, DeclKind, Existential, Known, TypeId, TypeKind};

#[derive(Clone, Copy)]
pub(in crate::sema) enum TypeName {
    /// A generic parameter, or a type that the language itself names.
    Type(TypeId),
    /// A global or local declaration.
    Declared(DeclId),
    /// A member type of the `Self` of this type or extension.
    MemberOf(DeclId),
}

impl Sema<'_> {
    pub(in crate::sema) fn lookup_type(&self, name: ast::Ident, context: DeclId) -> Option<TypeName> {
        if let Some(ty) = self.context_free_type(name.name, context) {
            return Some(TypeName::Type(ty));
        }
        let in_scope = |(scope, at)| {
            let local = self.first_type(self.locals(scope, name.name, at));
            local.map(TypeName::Declared).or_else(|| self.type_in_scope(scope, name.name, context))
        };
        let enclosing = self.scopes(context, name.span).find_map(in_scope);
        enclosing.or_else(|| self.global_type(name.name, context, name.span).map(TypeName::Declared))
    }

    /// What no declaration can hide: `Any`, `AnyObject`, `Self`, and a type as generated source spells it.
    pub(super) fn context_free_type(&self, name: Symbol, context: DeclId) -> Option<TypeId> {
        match name.as_str() {
            "Any" => Some(self.types.existential(Existential::default())),
            "AnyObject" => Some(self.types.existential(Existential { is_any_object: true, ..Existential::default() })),
            "Self" => {
                let scope = self.type_context(context)?;
                let ty = self.declared_type(self.nominal_of(scope)?);
                let is_class = self.types.nominal_kind(ty) == Some(DeclKind::Class);
                Some(if is_class { self.types.intern(TypeKind::DynamicSelf(ty)) } else { ty })
            }
            _ => self.spelled_type(name),
        }
    }

    /// A generic parameter or member type that one of the declarations around `context` introduces.
    pub(super) fn type_in_scope(&self, scope: DeclId, name: Symbol, context: DeclId) -> Option<TypeName> {
        if self.generics(scope).is_some() {
            let outer = self.decl(scope).parent.map_or(0, |parent| self.generic_parameters(parent).len());
            let own = self.generic_parameters(scope).get(outer..).unwrap_or_default();
            if let Some(param) = own.iter().rev().find(|param| param.name == name) {
                return Some(TypeName::Type(self.types.param(param.depth, param.index)));
            }
        }
        let nominal = self.nominal_of(scope)?;
        let bounds = std::iter::once(nominal).chain(self.bounds_on_self(scope, context));
        let found = bounds.map(|bound| self.member_types(bound, name, context)).find(|found| !found.is_empty())?;
        // A member's own signature is what an associated type is inferred from, so there an outer type goes first.
        let is_inferred =
            self.decl(found[0]).kind == DeclKind::AssociatedType && self.decl(nominal).kind != DeclKind::Protocol;
        // A dump then prints that witness as `typealias Value = Value`.
        let is_circular = (is_inferred && self.is_pending(Request::Type, context)) || found[0] == context;
        let yields = is_circular && self.is_declared_outside(nominal, name);
        (!yields).then_some(TypeName::MemberOf(scope))
    }

    /// Whether the name means a type in the scope that declares `nominal`.
    pub(in crate::sema) fn is_declared_outside(&self, nominal: DeclId, name: Symbol) -> bool {
        let decl = self.decl(nominal);
        let found =
            decl.parent.and_then(|parent| self.declared_type_named(ast::Ident { name, span: decl.span }, parent));
        found.is_some_and(|found| self.decl(found).parent.is_some_and(|it| self.nominal_of(it).is_none()))
    }

    /// What the `where` clauses between `context` and a protocol or its extension ask of `Self`.
    pub(in crate::sema) fn bounds_on_self(&self, scope: DeclId, context: DeclId) -> Vec<DeclId> {
        if self.nominal_of(scope).is_none_or(|nominal| self.decl(nominal).kind != DeclKind::Protocol) {
            return Vec::new();
        }
        let inner = self.types.ancestors(context).take_while(|&it| it != scope);
        let mut bounds: Vec<_> = inner.chain([scope]).flat_map(|decl| self.self_bounds(decl)).collect();
        bounds.retain(|&bound| bound != scope);
        bounds
    }

    /// The member types of the nearest of a type, its superclasses and its protocols that has any of that name.
    pub(in crate::sema) fn member_types(&self, nominal: DeclId, name: Symbol, context: DeclId) -> Decls {
        let declared_in = |owner| {
            let mut members = self.direct_members(owner, name, context);
            members.retain(|member| self.is_type_declaration(*member));
            members
        };
        if let Some(own) = self.class_ancestry(nominal).map(declared_in).find(|members| !members.is_empty()) {
            return own;
        }
        let protocols = match self.decl(nominal).kind {
            DeclKind::Protocol if self.is_pending(Request::Inheritance, nominal) => Vec::new(),
            DeclKind::Protocol => self.inherited_protocols(nominal).to_vec(),
            _ => self.conformed_protocols(nominal),
        };
        protocols.into_iter().flat_map(declared_in).collect()
    }

    fn first_type(&self, decls: Decls) -> Option<DeclId> {
        decls.into_iter().find(|&decl| self.is_type_declaration(decl))
    }

    fn global_type(&self, name: Symbol, context: DeclId, at: Span) -> Option<DeclId> {
        let mut users = self.user_globals(name, context);
        users.sort_by_key(|&decl| !self.is_accessible(decl, context, at));
        self.first_type(users).or_else(|| self.first_type(self.entries(Scope::Library, name)))
    }

    pub(in crate::sema) fn type_in_module(&self, module: DeclId, name: Symbol) -> Option<DeclId> {
        self.first_type(self.entries(self.module_scope(module), name))
    }

    /// The module that a qualifier names, unless a type has its name.
    pub(in crate::sema) fn qualifying_module(&self, qualifier: &ast::TypeExpr, context: DeclId) -> Option<DeclId> {
        let TypeExprKind::Named { base: None, name, .. } = &qualifier.kind else { return None };
        let is_type = || self.global_type(name.name, context, name.span).is_some();
        self.module_named(name.name, context).filter(|_| !is_type())
    }

    /// The nominal types and protocols that type syntax names, looking through aliases and compositions.
    ///
    /// With `may_derive`, an associated type stands for its witness.
    pub(in crate::sema) fn referents(&self, ty: &ast::TypeExpr, context: DeclId, may_derive: bool) -> Vec<DeclId> {
        let known = |known| self.types.known(known).into_iter().collect();
        let (base, name) = match &ty.kind {
            TypeExprKind::Named { base, name, .. } => (base, *name),
            TypeExprKind::Composition(parts) => {
                return parts.iter().flat_map(|part| self.referents(part, context, may_derive)).collect();
            }
            TypeExprKind::Existential(inner) | TypeExprKind::Attributed(_, inner) => {
                return self.referents(inner, context, may_derive);
            }
            TypeExprKind::Array(_) => return known(Known::Array),
            TypeExprKind::Dictionary(..) => return known(Known::Dictionary),
            TypeExprKind::Optional(_) => return known(Known::Optional),
            _ => return Vec::new(),
        };
        let mut owner = None;
        let decl = match base {
            None => match self.spelled_type(name.name) {
                Some(spelled) => return self.declarations_in(spelled),
                None => self.declared_type_named(name, context),
            },
            Some(base) => match self.qualifying_module(base, context) {
                Some(module) => self.type_in_module(module, name.name),
                None => {
                    owner = self.referents(base, context, may_derive).first().copied();
                    owner.and_then(|owner| self.member_types(owner, name.name, context).first().copied())
                }
            },
        };
        let Some(decl) = decl else { return Vec::new() };
        match self.syntax(decl) {
            Some(ast::DeclKind::TypeAlias(alias)) => {
                let underlying = || self.referents(&alias.ty, decl, may_derive);
                self.guarded(Request::Referents, decl, underlying).unwrap_or_default()
            }
            Some(ast::DeclKind::AssociatedType(_)) => {
                let witness = owner.filter(|_| may_derive).and_then(|owner| self.type_witness(owner, name.name));
                witness.map(|witness| self.declarations_in(witness)).unwrap_or_default()
            }
            _ => vec![decl],
        }
    }

    fn declarations_in(&self, ty: TypeId) -> Vec<DeclId> {
        match self.types.as_existential(ty) {
            Some(existential) => existential.protocols.to_vec(),
            None => self.types.as_nominal(ty).map(|(decl, _)| decl).into_iter().collect(),
        }
    }

    /// Like `lookup_type`, before generic parameters can be known.
    fn declared_type_named(&self, name: ast::Ident, context: DeclId) -> Option<DeclId> {
        let in_scope = |(scope, at)| {
            let member = || self.member_types(self.nominal_of(scope)?, name.name, context).first().copied();
            self.first_type(self.locals(scope, name.name, at)).or_else(member)
        };
        self.scopes(context, name.span).find_map(in_scope).or_else(|| self.global_type(name.name, context, name.span))
    }
}
