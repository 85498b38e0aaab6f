//! `&&`, `||` and `??` as plain branches. The library's functions mean the same, but cost a closure at each use.

use super::SilGen;
use super::cleanups::Exit;
use super::emitter::Emitter;
use super::values::Value;
use crate::sema::tree::{Callee, Expr, ExprKind, Literal, Stmt, StmtKind};
use crate::sil::ValueId;
use crate::types::{Known, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    And,
    Or,
    Coalesce,
}

/// An operator with its operands, the right one out of its closure.
pub(super) type ShortCircuit<'t> = (Operator, &'t Expr, &'t Expr);

/// The expression that an autoclosure stands for.
fn delayed(closure: &Expr) -> Option<&Expr> {
    match &closure.kind {
        ExprKind::Convert(operand) => delayed(operand),
        ExprKind::Closure(code) => match &code.block.statements[..] {
            [Stmt { kind: StmtKind::Return(Some(value)), .. }] => Some(value),
            _ => None,
        },
        _ => None,
    }
}

impl SilGen<'_> {
    pub(super) fn short_circuit<'t>(&self, expr: &'t Expr) -> Option<ShortCircuit<'t>> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let (Callee::Function(callee) | Callee::Method { method: callee, .. }) = &call.callee else { return None };
        let [left, right] = &call.arguments[..] else { return None };
        let right = delayed(right).filter(|right| right.ty == expr.ty && self.sema.is_library(callee.decl))?;
        let is_bool = self.types.as_known(left.ty, Known::Bool).is_some();
        let operator = match self.types.decl(callee.decl).name.as_str() {
            "&&" if is_bool => Operator::And,
            "||" if is_bool => Operator::Or,
            "??" => Operator::Coalesce,
            _ => return None,
        };
        Some((operator, left, right))
    }
}

impl<'t> Emitter<'_, 't> {
    pub(super) fn short_circuit(
        &mut self,
        (operator, left, right): ShortCircuit<'t>,
        ty: TypeId,
        into: Option<ValueId>,
    ) -> Value {
        let (join, undecided) = (self.begin_join(ty, into), self.exit());
        self.join_with(join, |this, _| match operator {
            Operator::Coalesce => {
                let optional = this.expr(left);
                this.unwrap(optional, Some(undecided))
            }
            _ => {
                this.require_that(left, operator == Operator::Or, undecided);
                this.boolean(operator == Operator::Or)
            }
        });
        self.resume(undecided.block);
        self.join_with(join, |this, into| this.expr_to(right, into));
        self.end_join(join)
    }

    /// Continues if a `Bool` is true, and else leaves.
    pub(super) fn require_true(&mut self, condition: &'t Expr, otherwise: Exit) {
        self.require_that(condition, true, otherwise);
    }

    fn require_that(&mut self, condition: &'t Expr, expected: bool, otherwise: Exit) {
        match self.silgen.short_circuit(condition) {
            Some((operator, left, right)) if operator == if expected { Operator::And } else { Operator::Or } => {
                self.require_that(left, expected, otherwise);
                self.require_that(right, expected, otherwise);
            }
            Some((Operator::And | Operator::Or, left, right)) => {
                let decided = self.exit();
                self.require_that(left, !expected, decided);
                self.require_that(right, expected, otherwise);
                self.fall_into(decided);
            }
            _ if let ExprKind::Literal(Literal::Bool(value)) = condition.kind => {
                if value != expected {
                    self.jump(otherwise, &[]);
                }
            }
            _ => {
                let bit = self.scope(|this| {
                    let value = this.expr(condition);
                    this.b.element(value.id, 0)
                });
                self.require(bit, expected, otherwise);
            }
        }
    }
}
