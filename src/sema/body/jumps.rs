//! Checks the statements that leave a block, and finds where each goes.

use super::checker::FrameKind;
use super::mutability::Write;
use super::{Checker, Purpose};
use crate::base::{Span, Symbol};
use crate::sema::tree::{Case, Expr, ExprKind, Local, StmtKind, TargetId};
use crate::syntax::ast;
use crate::types::{AccessorKind, Contents, DeclKind, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TargetKind {
    Loop,
    /// Says whether a case follows the current one, and where the current one first falls through to it.
    Switch {
        has_next: bool,
        fallthrough: Option<Span>,
    },
    /// An `if` or a `do`, which only a label can name.
    Other,
}

pub(super) struct JumpTarget {
    id: TargetId,
    label: Symbol,
    kind: TargetKind,
}

impl<'a> Checker<'a> {
    pub(super) fn without_label(&mut self, stmt: &'a ast::Stmt) -> (Symbol, &'a ast::Stmt) {
        let ast::StmtKind::Labeled(label, inner) = &stmt.kind else { return (Symbol::EMPTY, stmt) };
        if self.frame().targets.iter().any(|target| target.label == label.name) {
            self.error(label.span, format!("label '{}' cannot be reused on an inner statement", label.name));
        }
        (label.name, inner)
    }

    pub(super) fn with_target(
        &mut self,
        label: Symbol,
        kind: TargetKind,
        check: impl FnOnce(&mut Self, TargetId) -> StmtKind,
    ) -> StmtKind {
        let id = self.new_target();
        self.frame_mut().targets.push(JumpTarget { id, label, kind });
        let checked = check(self, id);
        self.frame_mut().targets.pop();
        checked
    }

    pub(super) fn check_jump(&mut self, label: Option<ast::Ident>, is_continue: bool, span: Span) -> StmtKind {
        let is_meant = |target: &&JumpTarget| match label {
            Some(label) => target.label == label.name,
            None => target.kind == TargetKind::Loop || (!is_continue && target.kind != TargetKind::Other),
        };
        let message = match (self.frame().targets.iter().rev().find(is_meant), label) {
            (Some(target), _) if !is_continue => return StmtKind::Break(target.id),
            (Some(target), _) if target.kind == TargetKind::Loop => return StmtKind::Continue(target.id),
            (None, _) if self.frame().is_in_defer => format!(
                "'{}' cannot transfer control out of a defer statement",
                if is_continue { "continue" } else { "break" }
            ),
            (None, Some(label)) => format!("cannot find label '{}' in scope", label.name),
            _ if is_continue => "'continue' is only allowed inside a loop".into(),
            _ if self.frame().targets.is_empty() => "'break' is only allowed inside a loop, if, do, or switch".into(),
            _ => "unlabeled 'break' is only allowed inside a loop or switch, a labeled break is \
                required to exit an if or do"
                .into(),
        };
        StmtKind::Expr(self.error(span, message))
    }

    pub(super) fn check_fallthrough(&mut self, span: Span) -> StmtKind {
        let mut kinds = self.frame_mut().targets.iter_mut().rev().map(|target| &mut target.kind);
        let message = match kinds.find(|kind| matches!(kind, TargetKind::Switch { .. })) {
            Some(TargetKind::Switch { has_next: true, fallthrough }) => {
                fallthrough.get_or_insert(span);
                return StmtKind::Fallthrough;
            }
            Some(_) => "'fallthrough' without a following 'case' or 'default' block",
            None => "'fallthrough' is only allowed inside a switch",
        };
        StmtKind::Expr(self.error(span, message))
    }

    /// Tells the innermost `switch` of the case that begins. Gives where the one before it falls through, if it does.
    pub(super) fn begin_case(&mut self, has_next: bool) -> Option<Span> {
        let kind = &mut self.frame_mut().targets.last_mut()?.kind;
        let before = std::mem::replace(kind, TargetKind::Switch { has_next, fallthrough: None });
        if let TargetKind::Switch { fallthrough, .. } = before { fallthrough } else { None }
    }

    /// The variables of a case that is fallen into get their values from those of the same names.
    pub(super) fn check_carried_variables(&mut self, from: &Case, into: &Case, fallthrough: Span) {
        let given = from.bound_locals();
        for local in into.bound_locals() {
            let Local { name, ty, span, .. } = self.locals[local];
            match given.iter().map(|&it| &self.locals[it]).find(|it| it.name == name).map(|it| it.ty) {
                None => {
                    _ = self
                        .error(fallthrough, format!("'fallthrough' from a case which doesn't bind variable '{name}'"))
                }
                Some(other) if other != ty && !self.is_error(other) && !self.is_error(ty) => {
                    let (own, other) = (self.display(ty), self.display(other));
                    self.error(
                        span,
                        format!("pattern variable bound to type '{own}', fallthrough case bound to type '{other}'"),
                    );
                }
                Some(_) => {}
            }
        }
    }

    pub(super) fn check_return(&mut self, written: Option<&'a ast::Expr>, span: Span) -> StmtKind {
        let (result, is_nil) = (self.frame().result, written.is_some_and(|it| matches!(it.kind, ast::ExprKind::Nil)));
        let message = match (written, self.initializer()) {
            _ if self.frame().kind == FrameKind::Outside => "return invalid outside of a func",
            _ if self.frame().is_in_defer => "'return' cannot transfer control out of a defer statement",
            (Some(_), Some(decl)) => match (is_nil, self.types.decl(decl).modifiers.is_failable) {
                (true, true) => return StmtKind::Fail,
                (true, false) => "only a failable initializer can return 'nil'",
                (false, _) => "'nil' is the only return value permitted in an initializer",
            },
            (Some(written), None) => return StmtKind::Return(Some(self.check_returned(written, result))),
            (None, _) if result == TypeId::VOID || self.is_error(result) => return StmtKind::Return(None),
            (None, _) if self.frame().kind == FrameKind::Closure && self.types.has(result, Contents::VARIABLE) => {
                self.frame_mut().result = TypeId::VOID;
                return StmtKind::Return(None);
            }
            (None, _) => "non-void function should return a value",
        };
        StmtKind::Expr(self.error(span, message))
    }

    fn check_returned(&mut self, written: &'a ast::Expr, result: TypeId) -> Expr {
        let is_closure = self.frame().kind == FrameKind::Closure;
        if result == TypeId::VOID && !is_closure {
            let value = self.check_expr(written, None);
            return if value.ty == result || self.is_error(value.ty) {
                value
            } else {
                self.error(written.span, "unexpected non-void return value in void function")
            };
        }
        self.check_result(written, if is_closure { Purpose::ClosureResult } else { Purpose::Return })
    }

    pub(super) fn check_yield(&mut self, written: &'a ast::Expr) -> Expr {
        let (context, span) = (self.types.decl(self.context), written.span);
        let ty = context.parent.map_or(TypeId::ERROR, |storage| match self.types.decl(storage).kind {
            DeclKind::Var => self.sema.interface_type(storage),
            DeclKind::Subscript => {
                self.types.as_function(self.sema.interface_type(storage)).map_or(TypeId::ERROR, |it| it.result)
            }
            _ => TypeId::ERROR,
        });
        match (context.kind, &written.kind) {
            _ if self.frame().kind == FrameKind::Closure || self.frame().is_in_defer => {
                self.error(span, "'yield' cannot be used in a closure or a defer statement")
            }
            (DeclKind::Accessor(AccessorKind::Read), _) => self.check_expr(written, Some((ty, Purpose::Yield))),
            (DeclKind::Accessor(AccessorKind::Modify), ast::ExprKind::Inout(place)) => {
                let place = self.check_expr(place, Some((ty, Purpose::Yield)));
                self.require_mutable(&place, Write::InOut);
                Expr { kind: ExprKind::InOut(Box::new(place)), ty, span }
            }
            (DeclKind::Accessor(AccessorKind::Modify), _) => {
                self.error(span, format!("yielding mutable value of type '{}' requires explicit '&'", self.display(ty)))
            }
            _ => self.error(span, "'yield' is only allowed in a '_read' or '_modify' accessor"),
        }
    }
}
