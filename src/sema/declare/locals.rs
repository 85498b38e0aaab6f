//! Functions, types and computed variables that are declared in a body.
//!
//! Invariant: a local declaration is visible wherever its block's span reaches, so no scope has to be entered or left.
//! Those of one name in one context have different discriminators.

use std::sync::Arc;

use super::Placement;
use crate::base::Span;
use crate::sema::Sema;
use crate::syntax::ast;
use crate::types::{DeclId, DeclKind, TypeId};

impl Sema<'_> {
    /// Declares, completes and checks the functions, types, aliases and computed variables of one block.
    pub(crate) fn declare_locals(&self, decls: &[Arc<ast::Decl>], context: DeclId, block: Span) -> Vec<DeclId> {
        let declared: Vec<_> = self.within_block(context, block, || {
            let allowed = decls.iter().filter(|syntax| self.is_allowed_locally(syntax));
            allowed.flat_map(|syntax| self.declare(syntax, context, Placement::Written)).collect()
        });
        self.deferring_checks(|| self.finish_declarations());
        self.check_locals(&declared);
        declared
    }

    fn is_allowed_locally(&self, syntax: &ast::Decl) -> bool {
        let message = match &syntax.kind {
            ast::DeclKind::Import(_)
            | ast::DeclKind::Extension(_)
            | ast::DeclKind::Operator(_)
            | ast::DeclKind::PrecedenceGroup(_) => "declaration is only valid at file scope",
            _ => return true,
        };
        self.error(syntax.keyword, message);
        false
    }

    /// Declares the computed variables that stand for a lazy, wrapped or observed local, whose `local_storage` has
    /// been checked.
    pub(crate) fn declare_local_variable(
        &self,
        syntax: &Arc<ast::Decl>,
        storage_type: TypeId,
        context: DeclId,
        block: Span,
    ) -> Vec<DeclId> {
        let computed = self.computed_locals(syntax, storage_type, context);
        let declared: Vec<_> = self.within_block(context, block, || {
            computed.iter().flat_map(|local| self.declare(&local.syntax, context, Placement::Written)).collect()
        });
        for (&decl, local) in declared.iter().zip(computed) {
            self.complete(decl);
            if let (Some(body), Some(origin)) =
                (local.getter, self.accessors(decl).first().and_then(|&it| self.origin(it)))
            {
                origin.body.get_or_init(|| body);
            }
        }
        declared
    }

    /// Whether code, rather than a list of members, can be the direct content of the declaration.
    pub(super) fn holds_locals(&self, decl: DeclId) -> bool {
        !matches!(
            self.decl(decl).kind,
            DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Protocol | DeclKind::Extension
        )
    }
}
