//! Reports integer arithmetic on constants that is sure to trap.

use std::ops::RangeInclusive;

use super::Checker;
use crate::sema::tree::{Expr, ExprKind, Literal};
use crate::types::TypeId;

impl Checker<'_> {
    /// The signedness and width of one of the library's integer types.
    pub(super) fn integer_format(&self, ty: TypeId) -> Option<(bool, u64)> {
        let (decl, _) = self.types.as_nominal(ty).filter(|&(decl, _)| self.sema.is_library(decl))?;
        let name = self.types.decl(decl).name.as_str();
        let width = name.trim_start_matches('U').strip_prefix("Int")?;
        Some((!name.starts_with('U'), if width.is_empty() { 64 } else { width.parse().ok()? }))
    }

    fn integer_range(&self, ty: TypeId) -> Option<RangeInclusive<i128>> {
        let (is_signed, bits) = self.integer_format(ty)?;
        let lowest = if is_signed { -(1 << (bits - 1)) } else { 0 };
        Some(lowest..=lowest + (1_i128 << bits) - 1)
    }

    pub(super) fn check_constant_arithmetic(&mut self, call: &Expr) {
        if let Some(message) = self.arithmetic_fault(call).filter(|_| self.sema.sources.is_user_code(call.span)) {
            self.error(call.span, message);
        }
    }

    fn arithmetic_fault(&self, call: &Expr) -> Option<String> {
        let (operator, [left, right]) = self.integer_operation(call)?;
        let divisor = self.constant(right)?;
        if divisor == 0 && matches!(operator, "/" | "%" | "/=" | "%=") {
            return Some("division by zero".into());
        }
        let (left, range) = (self.constant(left)?, self.integer_range(call.ty)?);
        (!range.contains(&apply(operator, left, divisor)?)).then(|| {
            let ty = self.display(call.ty);
            format!("arithmetic operation '{left} {operator} {divisor}' (on type '{ty}') results in an overflow")
        })
    }

    /// The name and the operands of one of the library's binary operators on integers.
    fn integer_operation<'e>(&self, expr: &'e Expr) -> Option<(&'static str, [&'e Expr; 2])> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let ([left, right], decl) = (&call.arguments[..], call.callee.declaration()?.decl) else { return None };
        let is_operator = self.types.decl(decl).modifiers.fixity.is_some() && self.sema.is_library(decl);
        (is_operator && left.ty == right.ty && self.integer_format(left.ty).is_some())
            .then(|| (self.types.decl(decl).name.as_str(), [left, right]))
    }

    /// `None` also for a value that overflows, which has had its error.
    fn constant(&self, expr: &Expr) -> Option<i128> {
        let range = self.integer_range(expr.ty)?;
        let value = match &expr.kind {
            ExprKind::Literal(Literal::Integer(value)) => value.try_into().ok()?,
            ExprKind::Member(member)
                if self.types.as_nominal(self.instance_type(member.base.ty)?) == self.types.as_nominal(expr.ty) =>
            {
                match self.types.decl(member.storage.decl).name.as_str() {
                    _ if !self.sema.is_library(member.storage.decl) => return None,
                    "min" => *range.start(),
                    "max" => *range.end(),
                    _ => return None,
                }
            }
            _ => {
                let (operator, [left, right]) = self.integer_operation(expr)?;
                let right = self.constant(right)?;
                apply(operator, self.constant(left)?, right)?
            }
        };
        range.contains(&value).then_some(value)
    }
}

fn apply(operator: &str, left: i128, right: i128) -> Option<i128> {
    match operator {
        "+" => Some(left + right),
        "-" => Some(left - right),
        "*" => Some(left.saturating_mul(right)),
        "/" => left.checked_div(right),
        _ => None,
    }
}
