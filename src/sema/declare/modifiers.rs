//! Reads what a declaration's keywords and place say about it. Whether they are allowed is checked later.

use super::Placement;
use crate::sema::Sema;
use crate::sema::derive::is_observer;
use crate::syntax::ast::{self, Modifier};
use crate::types::{Access, DeclId, DeclKind, Fixity, Modifiers};

fn access_of(level: ast::AccessLevel) -> Access {
    match level {
        ast::AccessLevel::Private => Access::Private,
        ast::AccessLevel::FilePrivate => Access::FilePrivate,
        ast::AccessLevel::Internal => Access::Internal,
        ast::AccessLevel::Package | ast::AccessLevel::Public => Access::Public,
        ast::AccessLevel::Open => Access::Open,
    }
}

fn written_access(annotations: &ast::Annotations) -> Option<Access> {
    annotations.modifiers.iter().find_map(|&(modifier, _)| match modifier {
        Modifier::Access(level) => Some(access_of(level)),
        _ => None,
    })
}

impl Sema<'_> {
    /// The fixity that an operator's declaration or function is written with.
    pub(in crate::sema) fn written_fixity(annotations: &ast::Annotations) -> Fixity {
        if annotations.has(Modifier::Prefix) {
            Fixity::Prefix
        } else if annotations.has(Modifier::Postfix) {
            Fixity::Postfix
        } else {
            Fixity::Infix
        }
    }

    /// What `private(set)` and its kin allow.
    pub(in crate::sema) fn setter_access(&self, storage: DeclId) -> Access {
        let written = self.annotations(storage).modifiers.iter().find_map(|&(modifier, _)| match modifier {
            Modifier::SetterAccess(level) => Some(access_of(level)),
            _ => None,
        });
        let access = self.decl(storage).modifiers.access;
        written.map_or(access, |written| written.min(access))
    }

    /// `index` picks one binding or case of the syntax.
    pub(super) fn modifiers(
        &self,
        syntax: &ast::Decl,
        index: usize,
        parent: DeclId,
        placement: Placement,
    ) -> Modifiers {
        let (written, mut modifiers) = (&syntax.annotations, self.common_modifiers(syntax, parent, placement));
        let is_unwrapped = |ty: Option<&ast::TypeExpr>| {
            ty.is_some_and(|ty| matches!(ty.kind, ast::TypeExprKind::ImplicitlyUnwrapped(_)))
        };
        match &syntax.kind {
            ast::DeclKind::Variable(variable) => {
                let binding = &variable.bindings[index];
                modifiers.is_let = variable.is_let;
                modifiers.is_final |= variable.is_let;
                modifiers.is_stored = self.has_storage(written, binding, parent);
                modifiers.is_top_level = modifiers.is_stored && placement == Placement::Script;
                modifiers.is_implicitly_unwrapped = is_unwrapped(binding.ty.as_ref());
            }
            ast::DeclKind::Function(function) => {
                let is_unwrapped_init = function.kind == ast::FunctionKind::UnwrappedInit;
                modifiers.is_failable = is_unwrapped_init || function.kind == ast::FunctionKind::FailableInit;
                modifiers.is_implicitly_unwrapped = is_unwrapped_init || is_unwrapped(function.result.as_ref());
                modifiers.rethrows = function.effects.throws == ast::Throws::Rethrows;
                modifiers.fixity =
                    (function.kind == ast::FunctionKind::Operator).then(|| Self::written_fixity(written));
            }
            ast::DeclKind::Subscript(subscript) => {
                modifiers.is_implicitly_unwrapped = is_unwrapped(Some(&subscript.result))
            }
            ast::DeclKind::Nominal(nominal) => {
                let suppresses_copying = |entry: &ast::TypeExpr| {
                    matches!(entry.kind, ast::TypeExprKind::Suppressed(_))
                        && self.sources.text(entry.span).ends_with("Copyable")
                };
                modifiers.is_noncopyable =
                    written.attribute("_moveOnly").is_some() || nominal.inherited.iter().any(suppresses_copying);
            }
            ast::DeclKind::Cases(cases) => {
                let is_indirect = written.has(Modifier::Indirect) || self.annotations(parent).has(Modifier::Indirect);
                modifiers.is_indirect = is_indirect && cases[index].payload.is_some();
            }
            _ => {}
        }
        modifiers
    }

    /// Those that any kind of declaration can have.
    fn common_modifiers(&self, syntax: &ast::Decl, parent: DeclId, placement: Placement) -> Modifiers {
        let (written, container) = (&syntax.annotations, self.decl(parent));
        let may_be_overridden = match &syntax.kind {
            ast::DeclKind::Nominal(nominal) => nominal.keyword == ast::NominalKeyword::Class,
            _ => container.kind == DeclKind::Class && !container.modifiers.is_final && !written.has(Modifier::Static),
        };
        Modifiers {
            access: self.effective_access(syntax, parent),
            is_static: written.has(Modifier::Static) || written.has(Modifier::Class),
            is_mutating: written.has(Modifier::Mutating),
            is_consuming: written.has(Modifier::Consuming),
            is_final: container.kind != DeclKind::Protocol && (written.has(Modifier::Final) || !may_be_overridden),
            no_derivative: written.attribute("noDerivative").is_some(),
            is_convenience: written.has(Modifier::Convenience),
            is_required: written.has(Modifier::Required),
            is_implicit: matches!(placement, Placement::Generated | Placement::Memberwise),
            is_memberwise: placement == Placement::Memberwise,
            ..Modifiers::default()
        }
    }

    fn effective_access(&self, syntax: &ast::Decl, parent: DeclId) -> Access {
        let container = self.decl(parent);
        let written = written_access(&syntax.annotations);
        match container.kind {
            _ if self.is_library(parent) => Access::Public,
            DeclKind::Protocol => container.modifiers.access.max(Access::FilePrivate),
            DeclKind::Enum if matches!(syntax.kind, ast::DeclKind::Cases(_)) => {
                container.modifiers.access.max(Access::FilePrivate)
            }
            DeclKind::Extension => written.unwrap_or(container.modifiers.access.max(Access::FilePrivate)),
            _ => written.unwrap_or_default(),
        }
    }

    fn has_storage(&self, written: &ast::Annotations, binding: &ast::Binding, parent: DeclId) -> bool {
        if written.attribute("_hasStorage").is_some() {
            return true;
        }
        let is_wrapped = Self::wrappers(written).any(|it| !self.is_builder_name(it.ty)) && !self.is_foreign(parent);
        binding.accessors.iter().all(is_observer)
            && self.decl(parent).kind != DeclKind::Protocol
            && !(is_wrapped || written.has(Modifier::Lazy) || written.has(Modifier::Override))
    }
}
