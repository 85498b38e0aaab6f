//! Checks `for` loops, and writes out the calls that drive them.

use super::Checker;
use crate::base::Span;
use crate::sema::tree::{Callee, DeclRef, Expr, ExprKind, ForIn, LocalKind, StmtKind, TargetId};
use crate::syntax::ast;
use crate::types::{Contents, Requirement, TypeId, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn check_for(&mut self, each: &'a ast::ForStmt, target: TargetId) -> StmtKind {
        let span = each.sequence.span;
        let annotation =
            each.ty.as_ref().map(|ty| self.annotated_type(ty)).filter(|&ty| !self.types.has(ty, Contents::VARIABLE));
        let sequence = match annotation {
            Some(element) => self.check_sequence_of(&each.sequence, element),
            None => self.check_expr(&each.sequence, None),
        };
        let sequence = self.as_sequence(sequence);
        let associated = |ty, name: &str| self.sema.reduce(self.types.member(ty, name.into()), self.context);
        let iterator_type = associated(sequence.ty, "Iterator");
        let own_element = associated(iterator_type, "Element");
        let element = annotation.unwrap_or_else(|| self.erased(own_element));

        let sequence_local = self.temporary(sequence.ty, LocalKind::Let, span);
        let iterator = self.temporary(iterator_type, LocalKind::Var, span);
        let make_iterator =
            self.call_requirement("Sequence", "makeIterator", self.read(sequence_local, span), iterator_type, span);
        let receiver = Expr { kind: ExprKind::InOut(Box::new(self.read(iterator, span))), ty: iterator_type, span };
        let next = self.call_requirement("IteratorProtocol", "next", receiver, self.types.optional(own_element), span);
        let next = self.coerce(next, self.types.optional(element));
        self.in_scope(|this| {
            let pattern = this.bind_pattern(&each.pattern, element);
            let filter = each.filter.as_ref().map(|filter| this.check_boolean(filter));
            let body = this.check_block(&each.body);
            StmtKind::ForIn(Box::new(ForIn {
                target,
                sequence_local,
                sequence,
                iterator,
                make_iterator,
                next,
                pattern,
                filter,
                body,
            }))
        })
    }

    fn as_sequence(&mut self, mut value: Expr) -> Expr {
        let (shown, span) = (value.ty, value.span);
        if matches!(self.types.kind(shown), TypeKind::Existential(_)) {
            value = self.coerce(value, self.open_existential(shown));
        }
        let is_sequence =
            |ty| self.library("Sequence").is_some_and(|protocol| self.conforms_in(ty, protocol, self.context));
        if is_sequence(value.ty) {
            return value;
        }
        let conditions = self.library("Sequence").and_then(|protocol| self.types.applied_conditions(shown, protocol));
        for condition in conditions.into_iter().flatten().rev() {
            if let Requirement::Conforms { subject, protocol } = condition
                && !self.conforms_in(subject, protocol, self.context)
            {
                let (subject, protocol) = (self.display(subject), self.types.decl(protocol).name);
                return self
                    .error(span, format!("protocol 'Sequence' requires that '{subject}' conform to '{protocol}'"));
            }
        }
        let hint = if self.types.optional_payload(shown).is_some() { "; did you mean to unwrap optional?" } else { "" };
        self.error(span, format!("for-in loop requires '{}' to conform to 'Sequence'{hint}", self.display(shown)))
    }

    /// Calls the requirement and not what lookup finds, which could be a method that merely has its name.
    fn call_requirement(
        &mut self,
        protocol: &'static str,
        name: &str,
        receiver: Expr,
        result: TypeId,
        span: Span,
    ) -> Expr {
        let Some(decl) = self.library(protocol).and_then(|protocol| self.types.member_named(protocol, name.into()))
        else {
            return self.error(span, format!("the library lacks '{protocol}.{name}'"));
        };
        self.sema.complete(decl);
        let method = DeclRef { decl, substitutions: self.types.subs(&[receiver.ty]) };
        self.finish_call(Callee::Method { receiver, method, is_super: false }, Vec::new(), false, result, span)
    }
}
