//! Implicit conversions from a type to one of its supertypes.

use std::collections::VecDeque;

use super::apply::Argument;
use super::emitter::Emitter;
use super::values::Value;
use crate::mangle;
use crate::sema::tree::{Expr, ExprKind};
use crate::sil::ValueId;
use crate::types::{FunctionType, ParamOwnership, TypeId, TypeKind};

impl<'t> Emitter<'_, 't> {
    /// Whether two formal types are functions that differ only in how they may be used: escaping, throwing or
    /// being differentiable.
    fn are_alike_functions(&self, from: TypeId, to: TypeId) -> bool {
        let (Some(from), Some(to)) = (self.types.as_function(from), self.types.as_function(to)) else { return false };
        from.result == to.result && from.params.iter().map(|it| it.ty).eq(to.params.iter().map(|it| it.ty))
    }

    /// Emits an expression at any lowering of its type.
    pub(super) fn expr_as(&mut self, expr: &'t Expr, ty: TypeId) -> Value {
        let outer = self.locate(expr.span);
        let value = match &expr.kind {
            ExprKind::Closure(code) => self.closure(code, expr.ty, ty),
            ExprKind::Function(function) => self.function_value(*function, ty),
            ExprKind::Convert(operand) if self.are_alike_functions(operand.ty, expr.ty) => self.expr_as(operand, ty),
            _ => {
                let value = self.expr(expr);
                self.coerce(value, ty)
            }
        };
        self.b.span = outer;
        value
    }

    pub(super) fn conversion(&mut self, operand: &'t Expr, to: TypeId, into: Option<ValueId>) -> Value {
        if self.are_alike_functions(operand.ty, to) {
            return self.expr_as(operand, self.lower(to));
        }
        let (from, to) = (self.formal(operand.ty), self.formal(to));
        if from == to {
            return self.expr_to(operand, into);
        }
        let value = self.expr(operand);
        self.convert(value, from, to, into)
    }

    /// Converts between formal types, as `formal` gives them.
    pub(super) fn convert(&mut self, value: Value, from: TypeId, to: TypeId, into: Option<ValueId>) -> Value {
        let (types, lowered) = (self.types, self.lower(to));
        if from == to || self.are_alike_functions(from, to) {
            return self.coerce(value, lowered);
        }
        if let Some(payload) = types.optional_payload(to) {
            return match types.optional_payload(from).filter(|_| self.optional_depth(from) >= self.optional_depth(to)) {
                Some(inner) => {
                    self.map_optional(value, lowered, into, |this, it| this.convert(it, inner, payload, None))
                }
                None => {
                    let value = self.convert(value, from, payload, None);
                    self.some(value, into)
                }
            };
        }
        match (types.kind(from), types.kind(to)) {
            (_, TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. }) => self.erase(value, from, to, into),
            (TypeKind::Existential(_), _) => {
                let opened = self.open_anew(value, from).0;
                self.coerce(opened, lowered)
            }
            (TypeKind::Tuple(sources), TypeKind::Tuple(targets)) => {
                let parts = self.explode(value).into_iter().zip(sources.iter().zip(targets));
                let parts: Vec<_> = parts.map(|(part, (from, to))| self.convert(part, from.ty, to.ty, None)).collect();
                self.aggregate(lowered, &parts, into)
            }
            (TypeKind::Function(source), TypeKind::Function(target)) => {
                self.convert_function(value, source, target, lowered)
            }
            _ => self.coerce(value, lowered),
        }
    }

    fn convert_function(
        &mut self,
        value: Value,
        from: &'t FunctionType,
        to: &'t FunctionType,
        lowered: TypeId,
    ) -> Value {
        let name = mangle::reabstraction_thunk(self.types, self.type_of(value), lowered, self.signature());
        let name = self.module.unused_name(&name);
        let thunk = self.wrap_function(name, value, lowered, |this, target, mut given| {
            // A function of one tuple may stand for one of its elements, and the reverse: the leaves are the same.
            let mut arguments = VecDeque::new();
            for (source, param) in from.params.iter().zip(&to.params).filter(|_| from.params.len() == to.params.len()) {
                if param.ownership == ParamOwnership::Inout {
                    arguments.extend(given.pop_front());
                } else {
                    let argument = this.gather(&mut given, this.lower(param.ty));
                    arguments.push_back(Argument::Value(this.convert(argument, param.ty, source.ty, None)));
                }
            }
            arguments.extend(given);
            let result = this.apply(target, arguments, this.lower(from.result), None);
            let result = if to.result == TypeId::VOID {
                this.void()
            } else {
                this.convert(result, from.result, to.result, None)
            };
            this.return_value(result);
        });
        self.types.as_sil_function(lowered).map_or(thunk, |wanted| self.finish_function(thunk, wanted))
    }
}
