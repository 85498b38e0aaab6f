//! Checks a function value that may outlive the call that it is used in.

use super::{Checker, Purpose};
use crate::base::Span;
use crate::sema::tree::{Expr, ExprKind};
use crate::types::{DeclKind, TypeId};

impl Checker<'_> {
    /// As `coerce`, for a value that is stored, passed or returned as it stands.
    pub(super) fn coerce_for(&mut self, purpose: Purpose, value: Expr, to: TypeId) -> Expr {
        let wanted = self.types.as_function(self.types.optional_payload(to).unwrap_or(to));
        let is_noescape = self.types.as_function(value.ty).is_some_and(|function| function.is_noescape);
        match value.kind {
            _ if wanted.is_some_and(|function| function.is_noescape) => {}
            ExprKind::Local(local) if is_noescape => {
                let name = self.locals[local].name;
                return self.error(
                    value.span,
                    match purpose {
                        _ if wanted.is_none() => {
                            format!("converting non-escaping value to '{}' may allow it to escape", self.display(to))
                        }
                        Purpose::Argument => format!(
                            "passing non-escaping parameter '{name}' to function expecting an @escaping closure"
                        ),
                        Purpose::Assignment => {
                            format!("assigning non-escaping parameter '{name}' to an @escaping closure")
                        }
                        _ => {
                            format!("using non-escaping parameter '{name}' in a context expecting an @escaping closure")
                        }
                    },
                );
            }
            _ => {}
        }
        self.coerce(value, to)
    }

    /// `self` itself, and not a capture or a binding of that name.
    pub(super) fn is_self_parameter(&self, value: &Expr) -> bool {
        matches!(value.kind, ExprKind::Local(local) if Some(local) == self.self_parameter)
    }

    /// A closure that is kept must spell out each use of a class's `self`, unless it lists `self` as a capture.
    pub(super) fn require_explicit_self(&mut self, value: &Expr) {
        let closure = match &value.kind {
            ExprKind::Convert(inner) => return self.require_explicit_self(inner),
            ExprKind::Sequence(_, closure) => closure,
            _ => value,
        };
        let escapes = self.types.as_function(closure.ty).is_some_and(|function| !function.is_noescape);
        if !(escapes && matches!(closure.kind, ExprKind::Closure(_))) {
            return;
        }
        let inside = Span::new(closure.span.start + 1, 0)..Span::new(closure.span.end.max(closure.span.start + 1), 0);
        for (span, member) in self.implicit_self_uses.extract_if(inside, |_, _| true).collect::<Vec<_>>() {
            let decl = self.types.decl(member);
            let what = if decl.kind == DeclKind::Func { "call to method" } else { "reference to property" };
            self.error(
                span,
                format!(
                    "{what} '{}' in closure requires explicit use of 'self' to make capture semantics explicit",
                    decl.name
                ),
            );
        }
    }
}
