//! Finds the declarations that a name can mean.
//!
//! Invariant: the innermost scope that has the name hides all others, and every declaration handed out is complete but
//! for a variable whose type must be inferred.

mod access;
mod members;
mod operators;
mod overrides;
mod suggestions;
mod tables;
mod type_names;

pub(crate) use suggestions::{nearest_name, unsupported_name};
pub(super) use tables::Tables;
pub(super) use type_names::TypeName;

use super::Sema;
use crate::base::{Span, Symbol};
use crate::syntax::ast;
use crate::types::{DeclId, DeclKind, ParamOwnership, TypeId};
use tables::{Decls, Scope};

pub(crate) enum Found {
    Nothing,
    /// `named_type` resolves it.
    Type,
    Module(DeclId),
    Values(Vec<Candidate>),
}

#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) decl: DeclId,
    /// The type or extension whose `self` it is a member of.
    pub(crate) self_context: Option<DeclId>,
}

impl Sema<'_> {
    pub(super) fn is_type_declaration(&self, decl: DeclId) -> bool {
        use DeclKind::{AssociatedType, Class, Enum, Protocol, Struct, TypeAlias};
        matches!(self.decl(decl).kind, Struct | Enum | Class | Protocol | TypeAlias | AssociatedType)
    }

    /// The type itself, or the one that an extension extends.
    pub(crate) fn nominal_of(&self, context: DeclId) -> Option<DeclId> {
        match self.decl(context).kind {
            DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Protocol => Some(context),
            DeclKind::Extension => *self.origin(context)?.base.get()?,
            _ => None,
        }
    }

    /// The innermost type or extension around a declaration, or the declaration itself.
    pub(crate) fn type_context(&self, context: DeclId) -> Option<DeclId> {
        self.types.ancestors(context).find(|&it| self.nominal_of(it).is_some())
    }

    /// The contexts around a place, innermost first, each with the place at which its code encloses it.
    fn scopes(&self, context: DeclId, at: Span) -> impl Iterator<Item = (DeclId, Span)> {
        std::iter::successors(Some((context, at)), |&(context, at)| {
            let decl = self.decl(context);
            Some((decl.parent?, if self.is_local(context) { decl.span } else { at }))
        })
    }

    pub(crate) fn lookup_unqualified(&self, name: ast::Ident, context: DeclId) -> Found {
        if self.context_free_type(name.name, context).is_some() {
            return Found::Type;
        }
        let values = |decls: &[DeclId], self_context| {
            Found::Values(decls.iter().map(|&decl| Candidate { decl, self_context }).collect())
        };
        for (scope, at) in self.scopes(context, name.span) {
            let locals = self.locals(scope, name.name, at);
            if locals.iter().any(|&local| self.is_type_declaration(local)) {
                return Found::Type;
            } else if !locals.is_empty() {
                return values(&self.completed(locals), None);
            }
            if self.nominal_of(scope).is_some() {
                let members = self.lookup_member(self.self_type(scope), name.name, context);
                if !members.is_empty() {
                    return values(&members, Some(scope));
                }
            }
            if self.type_in_scope(scope, name.name, context).is_some() {
                return Found::Type;
            }
        }
        let globals = self.globals(name.name, context, name.span);
        if globals.iter().any(|&global| self.is_type_declaration(global)) {
            Found::Type
        } else if globals.is_empty() {
            self.module_named(name.name, context).map_or(Found::Nothing, Found::Module)
        } else {
            values(&self.without_shadowed(self.completed(globals)), None)
        }
    }

    /// The user's functions overload the library's; anything else of the user's hides them.
    fn globals(&self, name: Symbol, context: DeclId, at: Span) -> Decls {
        let mut found = self.user_globals(name, context);
        if found.iter().any(|&decl| self.is_accessible(decl, context, at)) {
            found.retain(|decl| self.is_accessible(*decl, context, at));
        }
        let is_function = |decl: &DeclId| self.decl(*decl).kind == DeclKind::Func;
        if found.iter().all(is_function) {
            let has_functions = !found.is_empty();
            found.extend(self.entries(Scope::Library, name).into_iter().filter(|it| !has_functions || is_function(it)));
        }
        found
    }

    fn user_globals(&self, name: Symbol, context: DeclId) -> Decls {
        let module = self.user_module().filter(|_| !self.is_library(context));
        module.map(|module| self.entries(Scope::Of(module), name)).unwrap_or_default()
    }

    pub(crate) fn module_named(&self, name: Symbol, context: DeclId) -> Option<DeclId> {
        let name = if name == "Darwin" { Symbol::new("Glibc") } else { name };
        let user = self.user_module().filter(|_| !self.is_library(context));
        user.into_iter().chain(self.library.borrow().iter().copied()).find(|&module| self.decl(module).name == name)
    }

    /// The values that a module has under a name. The user's module has the library's too.
    pub(crate) fn lookup_in_module(&self, module: DeclId, name: Symbol, _context: DeclId) -> Vec<DeclId> {
        let mut found = self.entries(self.module_scope(module), name);
        if !self.is_library(module) {
            found.extend(self.entries(Scope::Library, name));
        }
        found.retain(|decl| !self.is_type_declaration(*decl));
        self.without_shadowed(self.completed(found))
    }

    /// A top-level type or protocol of the library.
    pub(crate) fn library_type(&self, name: &str) -> Option<DeclId> {
        self.entries(Scope::Library, name.into()).into_iter().find(|&decl| self.is_type_declaration(decl))
    }

    fn completed(&self, decls: impl IntoIterator<Item = DeclId>) -> Vec<DeclId> {
        decls.into_iter().inspect(|&decl| _ = self.written_type(decl)).collect()
    }

    /// Drops each of the library's declarations that one of the user's repeats.
    fn without_shadowed(&self, mut decls: Vec<DeclId>) -> Vec<DeclId> {
        let users: Vec<_> = decls.iter().copied().filter(|&decl| !self.is_library(decl)).collect();
        decls.retain(|&decl| !self.is_library(decl) || !users.iter().any(|&user| self.have_same_signature(user, decl)));
        decls
    }

    /// Whether no use could tell two declarations of one name apart.
    pub(super) fn have_same_signature(&self, left: DeclId, right: DeclId) -> bool {
        let owner = |decl: DeclId| self.nominal_of(self.decl(decl).parent?);
        let signature = |decl| self.types.canonical_signature(self.generic_signature(decl));
        let ty = |decl| self.written_type(decl).map(|ty| self.overload_type(ty));
        self.have_same_shape(left, right)
            && owner(left) == owner(right)
            && (self.decl(left).kind == DeclKind::Var || ty(left) == ty(right))
            && signature(left) == signature(right)
    }

    /// Whether two declarations agree in all but their types.
    pub(super) fn have_same_shape(&self, left: DeclId, right: DeclId) -> bool {
        let (left, right) = (self.decl(left), self.decl(right));
        left.kind == right.kind
            && left.labels == right.labels
            && left.modifiers.is_static == right.modifiers.is_static
            && left.modifiers.fixity == right.modifiers.fixity
    }

    /// A declaration's type without what does not tell overloads apart.
    pub(super) fn overload_type(&self, ty: TypeId) -> TypeId {
        let Some(mut function) = self.types.as_function(ty).cloned() else { return ty };
        function.throws = false;
        for param in &mut function.params {
            param.ty = self.escaping(param.ty);
            if param.ownership != ParamOwnership::Inout {
                param.ownership = ParamOwnership::Default;
            }
        }
        self.types.function(function)
    }
}
