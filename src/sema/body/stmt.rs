//! Checks blocks and branches.

use super::effects::Handling;
use super::jumps::TargetKind;
use super::{Checker, Purpose};
use crate::base::{Diagnostic, Span, Symbol};
use crate::sema::tree::{Block, Callee, Case, Condition, Expr, ExprKind, Stmt, StmtKind};
use crate::syntax::ast;
use crate::types::{Known, TypeId};

/// What becomes of a block's only expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tail {
    None,
    Return,
    /// It is the value of an `if` or `switch` expression.
    Then,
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
        let (label, stmt) = self.without_label(stmt);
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
                let mark = self.enter_scope();
                let conditions = self.check_conditions(conditions);
                let bound: Vec<_> = self.revealed[mark..].iter().filter_map(|&name| self.find_local(name)).collect();
                self.declared_locals.extend(bound);
                StmtKind::Guard { conditions, otherwise }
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
                self.check_unused(&value);
                StmtKind::Expr(value)
            }
        }
    }

    fn check_unused(&mut self, value: &Expr) {
        let is_nothing =
            self.types.optional_payload(value.ty).unwrap_or(value.ty) == TypeId::VOID || self.is_never(value.ty);
        let message = match &value.kind {
            _ if is_nothing || self.is_error(value.ty) => return,
            ExprKind::Closure(_) if self.sema.sources.text(value.span).starts_with('{') => {
                return self.report(Diagnostic::error(value.span, "closure expression is unused"));
            }
            ExprKind::Function(_)
            | ExprKind::Closure(_)
            | ExprKind::Sequence(..)
            | ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Member(_)
                if self.types.as_function(value.ty).is_some() =>
            {
                return self.report(Diagnostic::error(value.span, "function is unused"));
            }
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
        self.with_target(label, TargetKind::Switch { has_next: false, fallthrough: None }, |this, target| {
            let mut unchecked = cases.iter().peekable();
            let mut cases: Vec<Case> = Vec::new();
            while let Some(written) = unchecked.next() {
                let fallthrough = this.begin_case(unchecked.peek().is_some());
                let case = this.check_case(written, subject.ty, tail);
                if let Some((before, fallthrough)) = cases.last().zip(fallthrough) {
                    this.check_carried_variables(before, &case, fallthrough);
                }
                cases.push(case);
            }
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
}
