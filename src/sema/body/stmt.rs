//! Checks blocks, branches and jumps.

use super::checker::FrameKind;
use super::effects::Handling;
use super::mutability::Write;
use super::{Checker, Purpose};
use crate::base::{Diagnostic, Span, Symbol};
use crate::sema::tree::{Block, Callee, Case, Condition, Expr, ExprKind, Stmt, StmtKind, TargetId};
use crate::syntax::ast;
use crate::types::{AccessorKind, Contents, DeclKind, Known, TypeId};

/// What becomes of a block's only expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tail {
    None,
    Return,
    /// It is the value of an `if` or `switch` expression.
    Then,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TargetKind {
    Loop,
    /// Says whether the case after the current one, if there is one, binds variables.
    Switch {
        next_binds: Option<bool>,
    },
    /// An `if` or a `do`, which only a label can name.
    Other,
}

pub(super) struct JumpTarget {
    id: TargetId,
    label: Symbol,
    kind: TargetKind,
}

fn is_single_value(block: &ast::Block) -> bool {
    matches!(&block.statements[..], [only] if matches!(only.kind, ast::StmtKind::Expr(_)) || gives_value(only))
}

/// Whether it is an `if` or `switch` each of whose branches is one expression, or throws.
pub(super) fn gives_value(stmt: &ast::Stmt) -> bool {
    let is_branch = |block: &ast::Block| {
        is_single_value(block)
            || matches!(
                block.statements.last(),
                Some(ast::Stmt {
                    kind: ast::StmtKind::Throw(_) | ast::StmtKind::Then(_) | ast::StmtKind::Fallthrough,
                    ..
                })
            )
    };
    match &stmt.kind {
        ast::StmtKind::If { then, otherwise, .. } => is_branch(then) && otherwise.as_deref().is_some_and(gives_value),
        ast::StmtKind::Block(block) => is_branch(block),
        ast::StmtKind::Switch { cases, .. } => !cases.is_empty() && cases.iter().all(|case| is_branch(&case.body)),
        _ => false,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_block(&mut self, block: &'a ast::Block) -> Block {
        self.check_block_as(block, Tail::None)
    }

    pub(super) fn check_block_as(&mut self, block: &'a ast::Block, tail: Tail) -> Block {
        let has_value = tail != Tail::None && is_single_value(block);
        let mut statements = Vec::with_capacity(block.statements.len());
        self.in_scope(|this| {
            this.declare_hoisted(block);
            this.blocks.push(block);
            let (first_local, mut checked) = (this.locals.next_key(), 0);
            for stmt in &block.statements {
                if matches!(stmt.kind, ast::StmtKind::Guard { .. }) {
                    this.check_local_functions(&statements[std::mem::replace(&mut checked, statements.len())..]);
                }
                match &stmt.kind {
                    ast::StmtKind::Decl(decl) => {
                        this.check_local_declaration(decl, block.span, first_local, &mut statements)
                    }
                    _ => this.check_statement(stmt, if has_value { tail } else { Tail::None }, &mut statements),
                }
            }
            this.check_local_functions(&statements[checked..]);
            this.blocks.pop();
        });
        Block { statements, span: block.span }
    }

    pub(super) fn check_statement(&mut self, stmt: &'a ast::Stmt, tail: Tail, output: &mut Vec<Stmt>) {
        let (label, stmt) = match &stmt.kind {
            ast::StmtKind::Labeled(label, inner) => {
                if self.frame().targets.iter().any(|target| target.label == label.name) {
                    self.error(label.span, format!("label '{}' cannot be reused on an inner statement", label.name));
                }
                (label.name, &**inner)
            }
            _ => (Symbol::EMPTY, stmt),
        };
        let span = stmt.span;
        let kind = match &stmt.kind {
            ast::StmtKind::Decl(_) | ast::StmtKind::Labeled(..) => {
                StmtKind::Expr(self.error(span, "labels are only valid on loops, if, do and switch statements"))
            }
            ast::StmtKind::Expr(written) => self.check_expression_statement(written, tail),
            ast::StmtKind::Then(written) => self.check_expression_statement(written, Tail::Then),
            ast::StmtKind::If { conditions, then, otherwise } => {
                self.with_target(label, TargetKind::Other, |this, target| {
                    let (conditions, then) =
                        this.in_scope(|this| (this.check_conditions(conditions), this.check_block_as(then, tail)));
                    StmtKind::If {
                        target,
                        conditions,
                        then,
                        otherwise: otherwise.as_deref().map(|it| this.check_else(it, tail)),
                    }
                })
            }
            ast::StmtKind::Block(block) => {
                StmtKind::Do { target: self.new_target(), body: self.check_block(block), catches: Vec::new() }
            }
            ast::StmtKind::Guard { conditions, otherwise } => {
                let otherwise = self.check_block(otherwise);
                StmtKind::Guard { conditions: self.check_conditions(conditions), otherwise }
            }
            ast::StmtKind::While { conditions, body } => self.with_target(label, TargetKind::Loop, |this, target| {
                this.in_scope(|this| StmtKind::While {
                    target,
                    conditions: this.check_conditions(conditions),
                    body: this.check_block(body),
                })
            }),
            ast::StmtKind::Repeat { body, condition } => self.with_target(label, TargetKind::Loop, |this, target| {
                StmtKind::Repeat { target, body: this.check_block(body), condition: this.check_boolean(condition) }
            }),
            ast::StmtKind::For(each) => {
                self.with_target(label, TargetKind::Loop, |this, target| this.check_for(each, target))
            }
            ast::StmtKind::Switch { subject, cases } => self.check_switch(label, subject, cases, tail, span),
            ast::StmtKind::Do { thrown_type, body, catches } => {
                self.with_target(label, TargetKind::Other, |this, target| {
                    this.check_do(target, thrown_type.as_deref(), body, catches)
                })
            }
            ast::StmtKind::Defer(block) => self.check_defer(block),
            ast::StmtKind::Break(label) => self.check_jump(*label, false, span),
            ast::StmtKind::Continue(label) => self.check_jump(*label, true, span),
            ast::StmtKind::Fallthrough => self.check_fallthrough(span),
            ast::StmtKind::Return(value) => self.check_return(value.as_ref(), span),
            ast::StmtKind::Throw(error) => StmtKind::Throw(self.check_thrown(error, span)),
            ast::StmtKind::Yield(value) => StmtKind::Yield(self.check_yield(value)),
        };
        output.push(Stmt { kind, span });
    }

    fn with_target(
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

    fn check_else(&mut self, otherwise: &'a ast::Stmt, tail: Tail) -> Block {
        if let ast::StmtKind::Block(block) = &otherwise.kind {
            return self.check_block_as(block, tail);
        }
        let mut statements = Vec::new();
        self.check_statement(otherwise, tail, &mut statements);
        Block { statements, span: otherwise.span }
    }

    fn check_expression_statement(&mut self, written: &'a ast::Expr, tail: Tail) -> StmtKind {
        let value = match (tail, self.frame().values.last()) {
            (Tail::Then, Some(&expected)) => self.check_expr(written, Some(expected)),
            (Tail::Return, _) if self.frame().targets.is_empty() => self.check_result(written, Purpose::ImplicitReturn),
            (Tail::Return, _) => self.check_result(written, Purpose::Branch),
            _ => self.check_expr(written, None),
        };
        match tail {
            _ if self.is_never(value.ty) || self.is_error(value.ty) => StmtKind::Expr(value),
            Tail::Return => StmtKind::Return(Some(value)),
            Tail::Then => {
                self.frame_mut().values.last_mut().into_iter().for_each(|expected| expected.0 = value.ty);
                StmtKind::Then(value)
            }
            Tail::None => {
                self.warn_if_unused(&value);
                StmtKind::Expr(value)
            }
        }
    }

    fn warn_if_unused(&mut self, value: &Expr) {
        let is_nothing =
            self.types.optional_payload(value.ty).unwrap_or(value.ty) == TypeId::VOID || self.is_never(value.ty);
        let message = match &value.kind {
            _ if is_nothing || self.is_error(value.ty) => return,
            ExprKind::Call(call) => match &call.callee {
                Callee::Function(callee) | Callee::Method { method: callee, .. }
                    if !self.sema.has_attribute(callee.decl, "discardableResult") =>
                {
                    match self.types.decl(callee.decl) {
                        decl if decl.modifiers.fixity.is_some() => {
                            format!("result of operator '{}' is unused", decl.name)
                        }
                        _ => format!("result of call to '{}' is unused", self.sema.labelled_name(callee.decl)),
                    }
                }
                _ => return,
            },
            ExprKind::Local(_) | ExprKind::Literal(_) => {
                format!("expression of type '{}' is unused", self.display(value.ty))
            }
            _ => return,
        };
        self.report(Diagnostic::warning(value.span, message));
    }

    pub(super) fn check_boolean(&mut self, written: &'a ast::Expr) -> Expr {
        if let ast::ExprKind::Sequence(_, items) = &written.kind
            && let Some(&ast::SequenceItem::Assign(span, _)) = items.first()
        {
            return self.error(span, "use of '=' in a boolean context, did you mean '=='?");
        }
        self.check_expr(written, Some((self.types.known_type(Known::Bool, &[]), Purpose::Condition)))
    }

    /// What the conditions bind stays in scope.
    fn check_conditions(&mut self, conditions: &'a [ast::Condition]) -> Vec<Condition> {
        let check = |condition: &'a ast::Condition| match condition {
            ast::Condition::Expr(written) => Condition::Bool(self.check_boolean(written)),
            ast::Condition::Unwrap { pattern, ty, value } => self.check_unwrapping(pattern, ty.as_ref(), value),
            ast::Condition::Case { pattern, value } => {
                let value = self.check_expr(value, None);
                Condition::Match(self.bind_pattern(pattern, value.ty), value)
            }
        };
        conditions.iter().map(check).collect()
    }

    fn check_switch(
        &mut self,
        label: Symbol,
        subject: &'a ast::Expr,
        cases: &'a [ast::SwitchCase],
        tail: Tail,
        span: Span,
    ) -> StmtKind {
        let subject = self.check_expr(subject, None);
        let is_default = |case: &ast::SwitchCase| self.sema.sources.text(case.labels[0].pattern.span) == "default";
        if let Some([_, late]) = cases.windows(2).find(|pair| is_default(&pair[0])) {
            self.error(
                late.labels[0].pattern.span,
                "additional 'case' blocks cannot appear after the 'default' block of a 'switch'",
            );
        }
        self.with_target(label, TargetKind::Switch { next_binds: None }, |this, target| {
            let check = |(index, case): (usize, &'a ast::SwitchCase)| {
                let next = cases.get(index + 1).map(|next| next.labels.iter().any(|it| binds_variables(&it.pattern)));
                this.frame_mut()
                    .targets
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.kind = TargetKind::Switch { next_binds: next });
                this.check_case(case, subject.ty, tail)
            };
            let cases: Vec<Case> = cases.iter().enumerate().map(check).collect();
            this.check_exhaustive(subject.ty, &cases, Span::new(span.start, subject.span.end.max(span.start)));
            StmtKind::Switch { target, subject, cases }
        })
    }

    pub(super) fn check_case(&mut self, case: &'a ast::SwitchCase, subject: TypeId, tail: Tail) -> Case {
        self.in_scope(|this| Case {
            labels: this.check_labels(&case.labels, subject),
            body: this.check_block_as(&case.body, tail),
        })
    }

    fn check_defer(&mut self, block: &'a ast::Block) -> StmtKind {
        let frame = self.frame_mut();
        let outer = (std::mem::take(&mut frame.targets), std::mem::replace(&mut frame.is_in_defer, true));
        let block = self.with_handling(Handling::Forbidden("a defer body"), |this| this.check_block(block));
        let frame = self.frame_mut();
        (frame.targets, frame.is_in_defer) = outer;
        StmtKind::Defer(block)
    }

    fn check_jump(&mut self, label: Option<ast::Ident>, is_continue: bool, span: Span) -> StmtKind {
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

    fn check_fallthrough(&mut self, span: Span) -> StmtKind {
        let mut kinds = self.frame().targets.iter().rev().map(|target| target.kind);
        let message = match kinds.find(|kind| matches!(kind, TargetKind::Switch { .. })) {
            Some(TargetKind::Switch { next_binds: Some(false) }) => return StmtKind::Fallthrough,
            Some(TargetKind::Switch { next_binds: Some(true) }) => {
                "adc does not support 'fallthrough' into a case that binds variables"
            }
            Some(_) => "'fallthrough' without a following 'case' or 'default' block",
            None => "'fallthrough' is only allowed inside a switch",
        };
        StmtKind::Expr(self.error(span, message))
    }

    fn check_return(&mut self, written: Option<&'a ast::Expr>, span: Span) -> StmtKind {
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

    fn check_yield(&mut self, written: &'a ast::Expr) -> Expr {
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

fn binds_variables(pattern: &ast::Pattern) -> bool {
    use ast::PatternKind::{Case, Cast, Name, Optional, Tuple};
    match &pattern.kind {
        Name { .. } => true,
        Tuple(parts) | Case { payload: Some(parts), .. } => parts.iter().any(|part| binds_variables(&part.pattern)),
        Optional(inner) | Cast(inner, _) => binds_variables(inner),
        _ => false,
    }
}
