//! What `throws(E)` says. No function type keeps the `E`, so it is read off declarations.

use super::Checker;
use crate::sema::tree::{Callee, DeclRef, Expr, ExprKind, LocalId};
use crate::syntax::ast;
use crate::types::{DeclId, TypeId};

impl Checker<'_> {
    /// The `E` of a declaration's `throws(E)`.
    pub(super) fn thrown_type(&self, decl: DeclId) -> Option<TypeId> {
        self.specific_error(self.sema.written_thrown_type(decl)?, decl)
    }

    /// Remembers what a variable of this written type throws when it is called.
    pub(super) fn note_thrown_type(&mut self, local: LocalId, written: &ast::TypeExpr) {
        let thrown = written.thrown_type().and_then(|it| self.specific_error(it, self.context));
        self.thrown_types.extend(thrown.map(|ty| (local, ty)));
    }

    /// Whether a call throws only if an argument does: under `rethrows`, or under a `throws(E)` that it shares with a
    /// parameter.
    pub(super) fn only_rethrows(&self, decl: DeclId) -> bool {
        let shares = |thrown: TypeId| {
            let mut written = self.sema.written_parameters(decl).iter().filter_map(|it| it.ty.thrown_type());
            self.types.is_type_parameter(thrown) && written.any(|it| self.sema.resolve_type(it, decl) == thrown)
        };
        self.types.decl(decl).modifiers.rethrows || self.thrown_type(decl).is_some_and(shares)
    }

    /// What a call throws, if that is declared.
    pub(super) fn error_of(&self, callee: &Callee) -> Option<TypeId> {
        if let Callee::Value(Expr { kind: ExprKind::Local(local), .. }) = callee {
            return self.thrown_types.get(local).copied();
        }
        let DeclRef { decl, substitutions } = callee.declaration()?;
        let error = self.types.subst(self.thrown_type(decl)?, self.types.decl(decl).signature(), substitutions);
        (!self.is_box(error)).then_some(error)
    }

    /// The type, if it says more than `throws` does.
    pub(super) fn specific_error(&self, written: &ast::TypeExpr, context: DeclId) -> Option<TypeId> {
        let ty = self.sema.resolve_type(written, context);
        (!self.is_box(ty) && !self.is_never(ty)).then_some(ty)
    }
}
