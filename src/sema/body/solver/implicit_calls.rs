//! Checks the calls that syntax stands for without spelling them, as if they were written.

use std::rc::Rc;

use super::constraint::{Constraint, Reason};
use super::draft::{Arguments, DraftId, DraftKind, MemberStyle, Target};
use super::{Expected, Solver};
use crate::base::{Span, Symbol};
use crate::sema::body::{Checker, Purpose};
use crate::sema::tree::{self, Expr};
use crate::syntax::ast;
use crate::types::{Fixity, TypeId};

/// An argument of a call that the checker makes up.
#[derive(Clone, Copy)]
pub(in crate::sema::body) enum Operand<'o, 'a> {
    Checked(&'o Expr),
    Written(&'a ast::Expr),
}

impl<'a> Checker<'a> {
    /// Checks `base.name(arguments)` as if it were written.
    pub(in crate::sema::body) fn call_member(
        &mut self,
        base: &Expr,
        name: &str,
        arguments: &[(Symbol, Operand<'_, 'a>)],
        span: Span,
    ) -> Expr {
        self.infer(span, None, &|solver| {
            let base = solver.operand(Operand::Checked(base));
            let arguments = solver.operands(arguments);
            solver.member(base, MemberStyle::Written, ast::Ident { name: name.into(), span }, Some(arguments), span)
        })
    }

    /// Checks a call of one of the library's functions as if it were written.
    pub(in crate::sema::body) fn call_library(
        &mut self,
        name: &str,
        arguments: &[(Symbol, Operand<'_, 'a>)],
        expected: Expected,
        span: Span,
    ) -> Expr {
        let name = ast::Ident { name: name.into(), span };
        let found = self.library_functions(name.name);
        self.infer(span, expected, &|solver| {
            let arguments = solver.operands(arguments);
            solver.add_use(Target::Free(Rc::clone(&found)), (name, None), Some(arguments), span)
        })
    }

    /// Checks what a `for` loop runs over, when the type of its elements is written.
    pub(in crate::sema::body) fn check_sequence_of(&mut self, sequence: &'a ast::Expr, element: TypeId) -> Expr {
        self.infer(sequence.span, None, &|solver| {
            let draft = solver.generate(sequence);
            let own = solver.member_type(solver.drafts[draft].ty, "Element".into());
            let reason = Reason::Value(Purpose::Annotation, own, element);
            solver.demand(Constraint::Convert { from: own, to: element }, sequence.span, reason);
            draft
        })
    }

    /// Checks `pattern ~= subject`.
    pub(in crate::sema::body) fn call_match(
        &mut self,
        pattern: &'a ast::Expr,
        subject: &Expr,
        expected: Expected,
    ) -> Expr {
        self.infer(pattern.span, expected, &|solver| {
            let operands = [solver.generate(pattern), solver.operand(Operand::Checked(subject))];
            solver.operator(
                ast::Ident { name: "~=".into(), span: pattern.span },
                Fixity::Infix,
                &operands,
                pattern.span,
            )
        })
    }
}

impl<'a> Solver<'_, 'a> {
    fn operands(&mut self, arguments: &[(Symbol, Operand<'_, 'a>)]) -> Arguments {
        let labels = arguments.iter().map(|argument| argument.0).collect();
        Arguments { labels, values: arguments.iter().map(|argument| self.operand(argument.1)).collect(), trailing: 0 }
    }

    fn operand(&mut self, operand: Operand<'_, 'a>) -> DraftId {
        match operand {
            Operand::Checked(Expr { kind: tree::ExprKind::InOut(place), .. }) => {
                let operand = self.operand(Operand::Checked(place));
                self.add(DraftKind::InOut(operand), place.ty, place.span)
            }
            Operand::Checked(expr) => self.add(DraftKind::Checked(Rc::new(expr.clone())), expr.ty, expr.span),
            Operand::Written(expr) => self.generate(expr),
        }
    }
}
