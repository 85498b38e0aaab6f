//! Infers the result of a function from what it returns: a closure's type, or the types behind `some P`.

use super::facts::with_holes;
use super::{Checker, Purpose};
use crate::base::Span;
use crate::sema::tree::Expr;
use crate::syntax::ast;
use crate::types::{Contents, DeclKind, TypeId, TypeKind};

impl<'a> Checker<'a> {
    /// Checks a returned value. The first one fills the holes in the frame's result.
    pub(super) fn check_result(&mut self, written: &'a ast::Expr, purpose: Purpose) -> Expr {
        let (earlier, opaque) = (self.frame().result, self.frame().opaque_result);
        let value = match opaque.and_then(|ty| self.bound_with_arguments(ty)) {
            Some(bound) => self.check_conforming(written, bound, purpose),
            None => self.check_expr(written, Some((opaque.map_or(earlier, |ty| self.with_opaque_holes(ty)), purpose))),
        };
        if self.is_error(value.ty) || self.is_never(value.ty) {
            return value;
        }
        // A recursive call tells nothing.
        if let Some(declared) = opaque.filter(|&declared| declared != value.ty) {
            let is_first = self.types.has(earlier, Contents::VARIABLE);
            if self.check_underlying(declared, value.ty, value.span, is_first) && !is_first && earlier != value.ty {
                let shown = self.display(declared);
                self.error(
                    self.types.decl(self.context).span,
                    format!(
                        "function declares an opaque return type '{shown}', but the return statements \
                        in its body do not have matching underlying types"
                    ),
                );
            }
        }
        if opaque != Some(value.ty) && self.types.has(earlier, Contents::VARIABLE) {
            self.frame_mut().result = value.ty;
        }
        value
    }

    fn opaque_bound(&self, ty: TypeId) -> Option<TypeId> {
        let TypeKind::Opaque { decl, index, .. } = *self.types.kind(ty) else { return None };
        self.types.decl(decl).opaque_bounds.get()?.get(usize::from(index)).copied()
    }

    /// The bound of a type like `some Sequence<Int>`, whose argument helps to infer what is returned.
    fn bound_with_arguments(&self, ty: TypeId) -> Option<TypeId> {
        self.opaque_bound(ty)
            .filter(|&bound| matches!(self.types.kind(bound), TypeKind::Existential(it) if !it.constraints.is_empty()))
    }

    /// Puts a hole for each `some` type that the code being checked defines.
    pub(super) fn with_opaque_holes(&self, ty: TypeId) -> TypeId {
        let context = self.types.decl(self.context);
        let owner = context.parent.filter(|_| matches!(context.kind, DeclKind::Accessor(_))).unwrap_or(self.context);
        with_holes(self.types, |hole| {
            self.types.transform(ty, false, Contents::OPAQUE, |part| {
                matches!(*self.types.kind(part), TypeKind::Opaque { decl, .. } if decl == owner).then(hole)
            })
        })
    }

    /// Holds the type that the code gives against the `some` types of `declared`, and may record it as theirs.
    pub(super) fn check_underlying(&mut self, declared: TypeId, found: TypeId, span: Span, records: bool) -> bool {
        let types = self.types;
        if declared == found || self.is_error(found) || !types.has(declared, Contents::OPAQUE) {
            return true;
        }
        let TypeKind::Opaque { decl, index, .. } = *types.kind(declared) else {
            let operands = |ty| {
                let mut operands = Vec::new();
                types.kind(ty).for_each_operand(types, |operand, _| operands.push(operand));
                operands
            };
            let mut pairs = operands(declared).into_iter().zip(operands(found));
            return pairs.all(|(declared, found)| self.check_underlying(declared, found, span, records));
        };
        let is_own = |part| matches!(*types.kind(part), TypeKind::Opaque { decl: other, .. } if other == decl);
        let bound = self.opaque_bound(declared);
        let message = if let Some(bound) = bound.filter(|&bound| !self.converts(found, bound)) {
            let (what, found, bound) = (self.describe_in_full(decl), self.display(found), self.display(bound));
            format!("return type of {what} requires that '{found}' conform to '{}'", bound.trim_start_matches("any "))
        } else if let revealed = types.reveal(found, false)
            && types.transform(revealed, false, Contents::OPAQUE, |part| is_own(part).then_some(TypeId::VOID))
                != revealed
        {
            "function opaque return type was inferred in terms of itself".into()
        } else {
            if records {
                types.set_underlying_type(decl, index, found);
                self.sema.bodies.opaque_types.borrow_mut().push(declared);
            }
            return true;
        };
        self.error(span, message);
        false
    }
}
