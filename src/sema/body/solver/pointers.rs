//! Arguments that become pointers: `&variable`, an array, a string, or a pointer of another kind.
//!
//! Invariant: what such a pointer points into is alive until the call returns.

use super::constraint::Score;
use super::draft::{DraftId, DraftKind, LiteralKind};
use super::state::Flags;
use super::{Operand, Solver};
use crate::base::Symbol;
use crate::sema::body::{Checker, Purpose};
use crate::sema::tree::{Block, Expr, ExprKind, Stmt, StmtKind};
use crate::types::{Known, TypeId};

impl Solver<'_, '_> {
    /// Whether the argument suits a pointer parameter. `None` if it is passed as any other argument is.
    pub(super) fn pass_pointer(&mut self, value: DraftId, to: TypeId, is_operand: bool) -> Option<bool> {
        let (types, from, to) = (self.types, self.head(self.drafts[value].ty), self.head(to));
        let pointer = types.optional_payload(to).filter(|_| !is_operand).map_or(to, |payload| self.head(payload));
        if !self.checker.is_pointer(pointer) {
            return None;
        }
        let pointee = types.as_nominal(pointer)?.1.first().copied();
        let source = types.optional_payload(from).filter(|_| pointer != to).map_or(from, |payload| self.head(payload));
        let given = if matches!(self.drafts[value].kind, DraftKind::InOut(_)) {
            types.array_element(from).unwrap_or(from)
        } else if self.checker.pointer_converts(source, pointer) {
            types.as_nominal(source)?.1.first().copied().unwrap_or(TypeId::VOID)
        } else {
            return (!is_operand && self.checker.is_constant_pointer(pointer)).then(|| self.lend(from, pointee))?;
        };
        self.penalize(Score::TO_OPTIONAL);
        Some(pointee.is_none_or(|pointee| self.unify(given, pointee)))
    }

    /// An array stands for a pointer to its elements, and a string for one to its bytes.
    fn lend(&mut self, from: TypeId, pointee: Option<TypeId>) -> Option<bool> {
        let (types, flags) = (self.types, self.flags(from));
        let is_text = |kind| {
            matches!(
                kind,
                LiteralKind::Interpolation | LiteralKind::String | LiteralKind::Grapheme | LiteralKind::Scalar
            )
        };
        let fits = if types.array_element(from).is_some() || flags.has(Flags::literal(LiteralKind::Array)) {
            let element = pointee.unwrap_or_else(|| self.fresh(self.origin.span));
            self.unify(from, types.array(element))
        } else if types.as_known(from, Known::String).is_some() || flags.literal_kinds().any(is_text) {
            let bytes = ["Int8", "UInt8"].map(|name| self.checker.library_type(name, &[]));
            self.unify(from, types.known_type(Known::String, &[]))
                && pointee.is_none_or(|pointee| bytes.contains(&Some(self.head(pointee))))
        } else {
            return None;
        };
        self.penalize(Score::FUNCTION_CONVERSION);
        Some(fits)
    }
}

impl Checker<'_> {
    pub(super) fn is_pointer_conversion(&self, from: TypeId, to: TypeId) -> bool {
        let [from, to] = [from, to].map(|ty| self.types.optional_payload(ty).unwrap_or(ty));
        from != to && self.is_pointer(to)
    }

    pub(super) fn pointer_to(&mut self, mut value: Expr, pointer: TypeId) -> Expr {
        let (span, mut statements) = (value.span, Vec::new());
        let call = |this: &mut Self, name, label: Symbol, argument: &Expr, expected| {
            this.call_library(name, &[(label, Operand::Checked(argument))], expected, span)
        };
        if self.types.as_known(value.ty, Known::String).is_some() && !matches!(value.kind, ExprKind::InOut(_)) {
            value = call(self, "_terminatedBytes", Symbol::EMPTY, &value, None);
        }
        let (label, owner) = match &value.kind {
            _ if self.types.array_element(value.ty).is_none() => (Symbol::EMPTY, None),
            ExprKind::InOut(array) => (Symbol::EMPTY, local_root(array).cloned()),
            _ => {
                value = self.hold(value, &mut statements);
                ("elementsOf".into(), Some(value.clone()))
            }
        };
        if let Some(owner) = owner {
            let keep = Stmt::of(call(self, "_fixLifetime", Symbol::EMPTY, &owner, None));
            statements.push(Stmt { kind: StmtKind::Defer(Block { statements: vec![keep], span }), span });
        }
        call(self, "_pointerArgument", label, &value, Some((pointer, Purpose::Argument))).after(statements)
    }
}

/// The local variable that a place is part of.
fn local_root(place: &Expr) -> Option<&Expr> {
    match &place.kind {
        ExprKind::Local(_) => Some(place),
        ExprKind::Member(member) => local_root(&member.base),
        ExprKind::TupleElement(base, _) | ExprKind::Force(base) => local_root(base),
        _ => None,
    }
}
