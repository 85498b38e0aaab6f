//! Turns solved drafts into the typed tree, and makes the checks that need final types: mutability, `try`, and the
//! range of literals.

mod closure;
mod key_path;
mod literal;
mod reference;

use super::Solver;
use super::draft::{DraftId, DraftKind};
use super::state::Flags;
use crate::base::{Diagnostic, Span};
use crate::sema::body::Purpose;
use crate::sema::body::mutability::Write;
use crate::sema::tree::{Expr, ExprKind};
use crate::syntax::ast::TryKind;
use crate::types::{Contents, TypeId, TypeKind, Types};

impl Solver<'_, '_> {
    pub(super) fn build_root(&mut self, root: DraftId) -> Expr {
        let span = self.drafts[root].span;
        if let Some(&id) = self.ambiguities.first() {
            let diagnostic = self.explain_ambiguity(id);
            self.checker.report(diagnostic);
            return self.checker.poison(span);
        }
        // The elements of an empty literal that nothing constrains, as in `print([])`.
        for variable in 0..self.variables.len() {
            let ty = self.types.intern(TypeKind::Variable(variable as u32));
            if self.flags(ty).has(Flags::ELEMENT) {
                self.unify(ty, self.checker.any());
            }
        }
        for (local, ty) in std::mem::take(&mut self.open_locals) {
            self.checker.locals[local].ty = self.final_type(ty, span);
        }
        let expr = self.build(root);
        if self.mistakes.is_some() { self.checker.poison(span) } else { expr }
    }

    /// The first type that was left open, or is past a limit, is an error, and silences the rest.
    fn final_type(&mut self, ty: TypeId, span: Span) -> TypeId {
        let ty = self.resolve(ty);
        let excess = self.types.excess(ty).or_else(|| self.is_oversized.get().then(Types::size_limit_message));
        if excess.is_none() && !self.types.has(ty, Contents::VARIABLE) {
            return ty;
        }
        if self.mistakes.replace(Vec::new()).is_none() {
            let mut unknown = Vec::new();
            self.for_each_unbound(ty, &mut |variable| unknown.push(variable));
            let diagnostic =
                excess.map_or_else(|| self.explain_unknown(&unknown, span), |it| Diagnostic::error(span, it));
            self.checker.report(diagnostic);
        }
        TypeId::ERROR
    }

    fn build_as(&mut self, draft: DraftId, ty: TypeId) -> Expr {
        self.build_for(Purpose::Value, draft, ty)
    }

    fn build_for(&mut self, purpose: Purpose, draft: DraftId, ty: TypeId) -> Expr {
        let value = self.build(draft);
        let value = self.checker.coerce_for(purpose, value, ty);
        self.checker.require_explicit_self(&value);
        value
    }

    fn boxed(&mut self, draft: DraftId) -> Box<Expr> {
        Box::new(self.build(draft))
    }

    fn build(&mut self, draft: DraftId) -> Expr {
        let span = self.drafts[draft].span;
        let ty = self.final_type(self.drafts[draft].ty, span);
        if self.mistakes.is_some() {
            return self.checker.poison(span);
        }
        let kind = match self.drafts[draft].kind.clone() {
            DraftKind::Checked(expr) => return (*expr).clone(),
            DraftKind::Local(local) => ExprKind::Local(local),
            DraftKind::Literal(literal) => return self.checker.build_literal(literal, ty, span),
            DraftKind::Interpolation(parts) => return self.checker.build_interpolation(parts, ty, span),
            DraftKind::Collection { kind, elements, element } => {
                let element = self.final_type(element, span);
                let elements = elements.iter().map(|&value| self.build_as(value, element)).collect();
                let array = Expr { kind: ExprKind::Array(elements), ty: self.types.array(element), span };
                return if array.ty == ty { array } else { self.checker.initialize_from_literal(kind, ty, array) };
            }
            DraftKind::Tuple(elements) => ExprKind::Tuple(elements.iter().map(|&value| self.build(value)).collect()),
            DraftKind::Metatype => ExprKind::Metatype,
            DraftKind::TypeOf(operand) => ExprKind::TypeOf(self.boxed(operand)),
            DraftKind::Use(id) => return self.build_use(id, ty),
            DraftKind::Unapplied(id) => return self.build_unapplied(id, ty),
            DraftKind::InOut(_) => {
                return self.checker.error(span, "'&' may only be used to pass an argument to inout parameter");
            }
            DraftKind::Force(operand) => ExprKind::Force(self.boxed(operand)),
            DraftKind::MaybeForce(operand) => {
                let value = self.build(operand);
                return self.as_solved(value, ty);
            }
            DraftKind::BindOptional(operand) => ExprKind::BindOptional(self.boxed(operand)),
            DraftKind::OptionalChain(inner) => ExprKind::OptionalChain(Box::new(self.build_as(inner, ty))),
            DraftKind::Try(kind, operand) => return self.build_try(kind, operand, ty, span),
            DraftKind::Closure(id) => return self.build_closure(id, ty),
            DraftKind::Assign { destination, value } => {
                let destination = self.build_destination(destination);
                let value = self.build_for(Purpose::Assignment, value, destination.ty);
                ExprKind::Assign { destination: Box::new(destination), value: Box::new(value) }
            }
            DraftKind::Discard => {
                return self
                    .checker
                    .error(span, "'_' can only appear in a pattern or on the left side of an assignment");
            }
            DraftKind::Ternary([condition, then, otherwise]) => ExprKind::Ternary {
                condition: self.boxed(condition),
                then: Box::new(self.build_as(then, ty)),
                otherwise: Box::new(self.build_as(otherwise, ty)),
            },
            DraftKind::Coerce(operand) => return self.build_as(operand, ty),
            DraftKind::Escape(operand) => ExprKind::Convert(self.boxed(operand)),
            DraftKind::Cast { kind, operand, target } => {
                ExprKind::Cast { kind, operand: self.boxed(operand), target: self.final_type(target, span) }
            }
            DraftKind::Delegate { call, is_super } => {
                let call = self.boxed(call);
                self.checker.note_delegation(&call, is_super);
                ExprKind::Delegate { call, is_super }
            }
        };
        Expr { kind, ty, span }
    }

    /// Forces an implicitly unwrapped optional, or erases opened types, as the solution has it.
    fn as_solved(&mut self, value: Expr, ty: TypeId) -> Expr {
        if self.types.optional_payload(value.ty) == Some(ty) {
            return Expr { span: value.span, kind: ExprKind::Force(Box::new(value)), ty };
        }
        self.checker.coerce(value, ty)
    }

    fn build_try(&mut self, kind: TryKind, operand: DraftId, ty: TypeId, span: Span) -> Expr {
        let outer = self.checker.enter_try(kind);
        let value = self.build_as(operand, ty);
        self.checker.leave_try(outer, span);
        let may_fail = self.checker.initializer().is_some_and(|it| self.types.decl(it).modifiers.is_failable);
        match kind {
            TryKind::Optional if !may_fail && matches!(self.drafts[operand].kind, DraftKind::Delegate { .. }) => self
                .checker
                .error(span, "a non-failable initializer cannot use 'try?' to delegate to another initializer"),
            TryKind::Plain => value,
            TryKind::Optional => Expr { kind: ExprKind::OptionalTry(Box::new(value)), ty, span },
            TryKind::Forced => Expr { kind: ExprKind::ForceTry(Box::new(value)), ty, span },
        }
    }

    fn build_destination(&mut self, draft: DraftId) -> Expr {
        let kind = match self.drafts[draft].kind.clone() {
            DraftKind::Discard => ExprKind::Discard,
            DraftKind::Tuple(parts) => {
                ExprKind::Tuple(parts.iter().map(|&part| self.build_destination(part)).collect())
            }
            _ => {
                let place = self.build(draft);
                self.checker.require_mutable(&place, Write::Assignment);
                return place;
            }
        };
        let span = self.drafts[draft].span;
        Expr { kind, ty: self.final_type(self.drafts[draft].ty, span), span }
    }
}
