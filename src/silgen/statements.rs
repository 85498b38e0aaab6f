//! Statements, but for loops and `switch`.

use std::collections::VecDeque;

use super::apply::Argument;
use super::cleanups::{Cleanup, Exit};
use super::emitter::Emitter;
use super::places::Intent;
use super::values::Value;
use crate::base::Span;
use crate::sema::tree::{self, Block, Case, Condition, Expr, ExprKind, Pattern, PatternKind, Stmt, StmtKind, TargetId};
use crate::sil::{Flag, Imm, Op, ValueId};
use crate::types::{AccessorKind, DeclKind, Known, TypeId};

/// The closing brace of a block.
pub(super) fn end_of(block: &Block) -> Span {
    if block.span.is_none() { Span::NONE } else { Span::new(block.span.end - 1, block.span.end) }
}

impl<'t> Emitter<'_, 't> {
    pub(super) fn function_body(&mut self, code: &'t tree::Function, mut arguments: VecDeque<Argument<'t>>) {
        self.bind_parameters(&code.parameters, &mut arguments);
        self.bind_parameters(code.self_parameter.as_slice(), &mut arguments);
        if code.parameters.iter().any(|&it| self.types.as_known(self.source.local(it).ty, Known::Never).is_some()) {
            self.unreachable();
        }
        self.block(&code.block);
        self.locate(end_of(&code.block));
        if code.result == TypeId::VOID || !self.ty.yields.is_empty() {
            return self.return_void();
        }
        let (kind, result) = (self.function_kind(), self.types.display(code.result, self.signature()));
        let message = match self.types.as_known(code.result, Known::Never) {
            Some(_) => format!(
                "{kind} with uninhabited return type 'Never' is missing call to another never-returning function on \
                 all paths"
            ),
            None => format!("missing return in {kind} expected to return '{result}'"),
        };
        self.forbid(self.b.span, message);
    }

    fn function_kind(&self) -> &'static str {
        let Some(decl) = self.module[self.function].decl.map(|it| it.decl) else { return "closure" };
        match self.types.decl(decl).kind {
            DeclKind::Accessor(AccessorKind::Get) => "getter",
            _ if self.silgen.is_local(decl) => "local function",
            _ if self.silgen.owner(decl).is_none() => "global function",
            _ if self.silgen.is_static(decl) => "static method",
            _ => "instance method",
        }
    }

    pub(super) fn block(&mut self, block: &'t Block) {
        self.scope(|this| this.statements(&block.statements));
    }

    pub(super) fn statements(&mut self, statements: &'t [Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &'t Stmt) {
        let outer = self.locate(statement.span);
        match &statement.kind {
            StmtKind::Expr(expr) => {
                self.scope(|this| this.expr(expr));
                if self.types.as_known(expr.ty, Known::Never).is_some() {
                    self.unreachable();
                }
            }
            StmtKind::Bind { pattern, value: Some(value) } => self.binding(pattern, value),
            StmtKind::Bind { pattern, value: None } => self.declaration(pattern),
            StmtKind::LocalFunction(decl) => _ = self.local_function(*decl),
            StmtKind::If { target, conditions, then, otherwise } => {
                self.if_statement(*target, conditions, then, otherwise.as_ref());
            }
            StmtKind::Guard { conditions, otherwise } => self.guard(conditions, otherwise),
            StmtKind::While { target, conditions, body } => self.while_loop(*target, conditions, body),
            StmtKind::Repeat { target, body, condition } => self.repeat_loop(*target, body, condition),
            StmtKind::ForIn(each) => self.scope(|this| this.for_in(each)),
            StmtKind::Switch { target, subject, cases } => self.breakable(*target, |this, end| {
                let subject = this.full_expr(subject);
                this.cases(subject, cases, end, Self::unreachable);
            }),
            StmtKind::Do { target, body, catches } => self.do_statement(*target, body, catches),
            StmtKind::Defer(block) => _ = self.push_cleanup(Cleanup::Defer(block)),
            StmtKind::Break(target) => self.leave(self.exits.breaks.get(target).copied(), &[]),
            StmtKind::Continue(target) => self.leave(self.exits.continues.get(target).copied(), &[]),
            StmtKind::Fallthrough => self.fall_through(),
            StmtKind::Return(value) => self.scope(|this| this.return_statement(value.as_ref())),
            StmtKind::Fail => self.leave(self.exits.failed, &[]),
            StmtKind::Throw(error) => {
                let error = self.full_expr(error);
                self.throw(error);
            }
            StmtKind::Yield(value) => self.scope(|this| this.yield_statement(value)),
            StmtKind::Then(value) => match self.exits.then {
                Some(join) => self.join_with(join, |this, into| this.expr_to(value, into)),
                None => self.unreachable(),
            },
        }
        self.b.span = outer;
    }

    fn binding(&mut self, pattern: &'t Pattern, value: &'t Expr) {
        match (&pattern.kind, &value.kind) {
            (PatternKind::Local(local), _) => self.bind_to_expr(*local, value),
            (PatternKind::Global(variable), _) => {
                let address = self.allocate_global(*variable);
                self.expr_into(value, address);
            }
            (PatternKind::Wildcard, _) => _ = self.scope(|this| this.expr(value)),
            (PatternKind::Tuple(parts), ExprKind::Tuple(values)) if parts.len() == values.len() => {
                parts.iter().zip(values).for_each(|(part, value)| self.binding(part, value));
            }
            _ => {
                let value = self.full_expr(value);
                self.match_pattern(pattern, value, None);
            }
        }
    }

    fn declaration(&mut self, pattern: &'t Pattern) {
        match &pattern.kind {
            PatternKind::Local(local) => _ = self.declare_unset(*local, Flag::Var),
            PatternKind::Global(variable) => {
                let address = self.allocate_global(*variable);
                let address = self.mark_uninitialized(address, Flag::Var);
                self.unset_globals.insert(*variable, address);
            }
            PatternKind::Tuple(parts) => parts.iter().for_each(|part| self.declaration(part)),
            _ => {}
        }
    }

    /// Emits a statement that `break` can leave, in a scope of its own.
    pub(super) fn breakable(&mut self, target: TargetId, emit: impl FnOnce(&mut Self, Exit)) {
        let end = self.exit();
        self.exits.breaks.insert(target, end);
        self.scope(|this| emit(this, end));
        self.fall_into(end);
    }

    /// Continues if all the conditions hold, with their variables bound in the current scope.
    pub(super) fn conditions(&mut self, conditions: &'t [Condition], otherwise: Exit) {
        for condition in conditions {
            match condition {
                Condition::Bool(condition) => self.require_true(condition, otherwise),
                Condition::Match(pattern, value) => {
                    let value = self.full_expr(value);
                    self.match_pattern(pattern, value, Some(otherwise));
                }
            }
        }
    }

    fn if_statement(
        &mut self,
        target: TargetId,
        conditions: &'t [Condition],
        then: &'t Block,
        otherwise: Option<&'t Block>,
    ) {
        self.breakable(target, |this, end| {
            let is_false = this.exit();
            this.scope(|this| {
                this.conditions(conditions, is_false);
                this.block(then);
                this.jump(end, &[]);
            });
            this.resume(is_false.block);
            otherwise.into_iter().for_each(|block| this.block(block));
        });
    }

    fn guard(&mut self, conditions: &'t [Condition], otherwise: &'t Block) {
        let (is_false, depth) = (self.exit(), self.cleanups.len());
        self.conditions(conditions, is_false);
        self.aside(depth, |this| {
            this.enter(is_false.block);
            this.block(otherwise);
            let message = "'guard' body must not fall through, consider using a 'return' or 'throw' to exit the scope";
            this.forbid(end_of(otherwise).or(this.b.span), message.into());
        });
    }

    fn do_statement(&mut self, target: TargetId, body: &'t Block, catches: &'t [Case]) {
        self.breakable(target, |this, end| {
            if catches.is_empty() {
                return this.block(body);
            }
            this.catching(
                |this| this.block(body),
                |this, error| this.cases(error, catches, end, |this| this.throw(Value::borrowed(error.id))),
            );
        });
    }

    fn throw(&mut self, error: Value) {
        let error = self.take(error);
        self.leave(self.exits.throw, &[error]);
    }

    fn return_statement(&mut self, value: Option<&'t Expr>) {
        if let Some(end) = self.exits.body_end {
            return if self.initialized_self.is_some() { self.return_self(end) } else { self.jump(end, &[]) };
        }
        let Some(value) = value else { return self.return_void() };
        let ty = self.lower(value.ty);
        let value = match (self.result_address(ty), &self.ty.results[..]) {
            (Some(address), _) => {
                self.expr_into(value, address);
                Value::borrowed(address)
            }
            (None, [only]) if self.types.as_sil_function(ty).is_some() => self.expr_as(value, only.ty),
            _ => self.expr(value),
        };
        self.return_value(value);
    }

    fn yield_statement(&mut self, value: &'t Expr) {
        let argument = match &value.kind {
            ExprKind::InOut(storage) => Argument::InOut(self.place(storage, Intent::Write)),
            _ => Argument::Borrow(self.place(value, Intent::Read)),
        };
        self.yield_argument(argument);
    }

    pub(super) fn yield_argument(&mut self, argument: Argument<'t>) {
        let Some(&param) = self.ty.yields.first() else { return };
        let value = self.operand(param, &mut VecDeque::from([argument]));
        self.yield_value(value.id);
    }

    pub(super) fn yield_value(&mut self, value: ValueId) {
        let (resume, unwind) = (self.new_block(), self.new_block());
        self.b.effect(Op::Yield, &[value], &[Imm::Block(resume), Imm::Block(unwind)]);
        self.enter(unwind);
        self.leave(self.exits.unwind, &[]);
        self.resume(resume);
    }
}
