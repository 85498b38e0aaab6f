//! Turns the syntax of an expression into drafts, and schedules the constraints between their types.

use std::rc::Rc;

use num_bigint::BigInt;

use super::Solver;
use super::constraint::{Constraint, Origin, Reason};
use super::draft::{Arguments, ClosureSyntax, Draft, DraftId, DraftKind, LiteralKind};
use super::state::{Flags, Role};
use crate::base::{Diagnostic, Span, Symbol};
use crate::sema::body::Purpose;
use crate::sema::body::fold::Folded;
use crate::sema::resolve::tuple_fault;
use crate::sema::tree::{CastKind, Literal};
use crate::syntax::ast::{self, ExprKind, SequenceItem};
use crate::types::{Contents, Fixity, Known, TupleElement, TypeId, TypeKind};

impl<'a> Solver<'_, 'a> {
    pub(super) fn add(&mut self, kind: DraftKind<'a>, ty: TypeId, span: Span) -> DraftId {
        if self.types.has(ty, Contents::ERROR) {
            self.mistakes.get_or_insert_default();
        }
        self.drafts.push(Draft { kind, ty, span });
        self.drafts.len() - 1
    }

    pub(super) fn mistake(&mut self, diagnostic: Diagnostic) -> DraftId {
        let span = diagnostic.span;
        self.mistakes.get_or_insert_default().push(diagnostic);
        self.add(DraftKind::Discard, TypeId::ERROR, span)
    }

    pub(super) fn demand(&mut self, constraint: Constraint, span: Span, reason: Reason) {
        let outer = std::mem::replace(&mut self.origin, Origin { span, reason });
        self.schedule(constraint);
        self.origin = outer;
    }

    pub(super) fn demand_value(&mut self, value: DraftId, to: TypeId, purpose: Purpose) {
        let Draft { ty: from, span, .. } = self.drafts[value];
        self.demand(Constraint::Convert { from, to }, span, Reason::Value(purpose, from, to));
    }

    pub(super) fn generate(&mut self, expr: &'a ast::Expr) -> DraftId {
        if self.is_type(expr) {
            return self
                .mistake(Diagnostic::error(expr.span, "expected member name or constructor call after type name"));
        }
        if !links(expr).any(|link| matches!(link.kind, ExprKind::ImplicitMember(_))) {
            return self.generate_link(expr, None);
        }
        let ty = self.fresh_with(Flags::IMPLICIT_BASE, Role::Value, expr.span);
        let chain = self.generate_link(expr, Some(ty));
        self.coerce_draft(chain, ty, Purpose::Value, expr.span)
    }

    /// `implicit` is the type that a `.member` at the start of the chain is looked up in.
    pub(super) fn generate_link(&mut self, expr: &'a ast::Expr, implicit: Option<TypeId>) -> DraftId {
        let span = expr.span;
        if let Some(ty) = self.written_type(expr) {
            return self.add(DraftKind::Metatype, self.checker.metatype(ty), span);
        }
        match &expr.kind {
            ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::ImplicitMember(_) => {
                self.name(expr, None, implicit, span)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, implicit, span),
            ExprKind::Subscript(base, arguments) => {
                let (base, style) = self.member_base(base, implicit);
                let name = ast::Ident { name: "subscript".into(), span: arguments.span };
                let arguments = self.arguments(arguments);
                self.member(base, style, name, Some(arguments), span)
            }
            ExprKind::TupleIndex(base, index, at) => {
                let (base, style) = self.member_base(base, implicit);
                self.member(base, style, ast::Ident { name: index.to_string().into(), span: *at }, None, span)
            }
            ExprKind::ForceUnwrap(operand) | ExprKind::BindOptional(operand) => {
                let operand = self.generate_link(operand, implicit);
                self.unwrapped(operand, matches!(expr.kind, ExprKind::ForceUnwrap(_)), span)
            }
            ExprKind::OptionalChain(inner) if !self.binds_optional(inner) => self.generate_link(inner, implicit),
            ExprKind::OptionalChain(inner) => {
                let inner = self.generate_link(inner, implicit);
                self.flattened(DraftKind::OptionalChain(inner), inner, span)
            }
            ExprKind::Specialize(base, _) => match self.generate_link(base, implicit) {
                base if self.checker.is_error(self.drafts[base].ty) => base,
                _ => self.mistake(Diagnostic::error(span, "cannot explicitly specialize a generic function")),
            },
            _ => self.generate_literal(expr).unwrap_or_else(|| self.generate_compound(expr)),
        }
    }

    fn generate_literal(&mut self, expr: &'a ast::Expr) -> Option<DraftId> {
        let span = expr.span;
        Some(match &expr.kind {
            ExprKind::Integer(digits) => self.literal(Literal::Integer(parse_integer(digits.as_str())), span),
            ExprKind::Float(text) => self.literal(Literal::Float(*text), span),
            ExprKind::Bool(value) => self.literal(Literal::Bool(*value), span),
            ExprKind::Nil => self.literal(Literal::Nil, span),
            ExprKind::String(text) => self.literal(Literal::String(text.as_str().into()), span),
            ExprKind::MagicLiteral(name) => self.literal(self.checker.magic_literal(*name, span), span),
            ExprKind::Interpolation(parts) => {
                let ty = self.literal_type(LiteralKind::Interpolation, TypeId::VOID, span);
                self.add(DraftKind::Interpolation(parts), ty, span)
            }
            ExprKind::Array(elements) => {
                let elements: Vec<_> = elements.iter().map(|element| self.generate(element)).collect();
                self.array(&elements, span)
            }
            ExprKind::Dictionary(pairs) => {
                let pairs: Vec<_> =
                    pairs.iter().map(|(key, value)| [self.generate(key), self.generate(value)]).collect();
                self.dictionary(&pairs, span)
            }
            _ => return None,
        })
    }

    /// What is neither a literal nor a link of a postfix chain.
    fn generate_compound(&mut self, expr: &'a ast::Expr) -> DraftId {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Paren(inner) => self.generate(inner),
            ExprKind::Tuple(elements) if let Some(message) = tuple_fault(elements.iter().map(|it| it.label.name)) => {
                self.mistake(Diagnostic::error(span, message))
            }
            ExprKind::Tuple(elements) => {
                let values: Vec<DraftId> = elements.iter().map(|element| self.generate(&element.value)).collect();
                self.tuple(elements.iter().map(|element| element.label.name), values.into(), span)
            }
            ExprKind::Prefix(name, operand) | ExprKind::Postfix(name, operand) => {
                let fixity = if matches!(expr.kind, ExprKind::Prefix(..)) { Fixity::Prefix } else { Fixity::Postfix };
                let operand = self.generate(operand);
                self.operator(*name, fixity, &[operand], span)
            }
            ExprKind::Sequence(first, items) => match self.checker.fold(first, items) {
                Ok(folded) => self.folded(&folded),
                Err(diagnostic) => self.mistake(diagnostic),
            },
            ExprKind::Inout(operand) => {
                let operand = self.generate(operand);
                self.add(DraftKind::InOut(operand), self.drafts[operand].ty, span)
            }
            ExprKind::Try(kind, operand) => {
                let operand = self.generate(operand);
                match kind {
                    ast::TryKind::Optional => self.flattened(DraftKind::Try(*kind, operand), operand, span),
                    _ => self.add(DraftKind::Try(*kind, operand), self.drafts[operand].ty, span),
                }
            }
            ExprKind::Closure(closure) => self.closure(ClosureSyntax::Closure(closure), span),
            ExprKind::KeyPath(path) => self.closure(ClosureSyntax::KeyPath(path), span),
            ExprKind::Statement(stmt) => self.closure(ClosureSyntax::Statement(stmt), span),
            ExprKind::Discard => {
                let ty = self.fresh(span);
                self.add(DraftKind::Discard, ty, span)
            }
            ExprKind::Super => self.mistake(Diagnostic::error(span, "expected '.' or '[' after 'super'")),
            ExprKind::Pattern(_) => self.mistake(Diagnostic::error(span, "pattern cannot appear in an expression")),
            // The error has been reported.
            _ => self.add(DraftKind::Discard, TypeId::ERROR, span),
        }
    }

    /// Whether a chain has a `?` that unwraps a value. The one in `Int?.none` spells a type.
    fn binds_optional(&self, chain: &ast::Expr) -> bool {
        links(chain).any(|link| matches!(&link.kind, ExprKind::BindOptional(operand) if !self.is_type(operand)))
    }

    pub(super) fn arguments(&mut self, arguments: &'a ast::Arguments) -> Arguments {
        Arguments {
            labels: arguments.items.iter().map(|item| item.label.name).collect(),
            values: arguments.items.iter().map(|item| self.generate(&item.value)).collect(),
            trailing: arguments.trailing,
        }
    }

    pub(super) fn coerce_draft(&mut self, operand: DraftId, ty: TypeId, purpose: Purpose, span: Span) -> DraftId {
        self.demand_value(operand, ty, purpose);
        self.add(DraftKind::Coerce(operand), ty, span)
    }

    fn literal_type(&mut self, kind: LiteralKind, element: TypeId, span: Span) -> TypeId {
        let ty = self.fresh_with(Flags::literal(kind), Role::Value, span);
        let outer = std::mem::replace(&mut self.origin, Origin { span, reason: Reason::Other });
        self.defer(Constraint::Literal { ty, kind, element });
        self.origin = outer;
        ty
    }

    pub(super) fn literal(&mut self, literal: Literal, span: Span) -> DraftId {
        let ty = self.literal_type(LiteralKind::of(&literal), TypeId::VOID, span);
        self.add(DraftKind::Literal(literal), ty, span)
    }

    pub(super) fn array(&mut self, elements: &[DraftId], span: Span) -> DraftId {
        let (elements, element) = (Rc::<[DraftId]>::from(elements), self.fresh_with(Flags::ELEMENT, Role::Value, span));
        elements.iter().for_each(|&value| self.demand_value(value, element, Purpose::Element));
        let ty = self.literal_type(LiteralKind::Array, element, span);
        self.add(DraftKind::Collection { kind: LiteralKind::Array, elements, element }, ty, span)
    }

    pub(super) fn dictionary(&mut self, pairs: &[[DraftId; 2]], span: Span) -> DraftId {
        let (key_type, value_type) = (self.fresh(span), self.fresh_with(Flags::ELEMENT, Role::Value, span));
        let element = self.types.tuple([key_type, value_type]);
        let mut pair = |&[key, value]: &[DraftId; 2]| {
            self.demand_value(key, key_type, Purpose::Key);
            self.demand_value(value, value_type, Purpose::Entry);
            self.tuple(
                [Symbol::EMPTY; 2].into_iter(),
                [key, value].into(),
                self.drafts[key].span.to(self.drafts[value].span),
            )
        };
        let elements = pairs.iter().map(&mut pair).collect();
        let ty = self.literal_type(LiteralKind::Dictionary, element, span);
        self.add(DraftKind::Collection { kind: LiteralKind::Dictionary, elements, element }, ty, span)
    }

    fn tuple(&mut self, labels: impl Iterator<Item = Symbol>, values: Rc<[DraftId]>, span: Span) -> DraftId {
        let elements = labels.zip(&*values).map(|(label, &value)| TupleElement { label, ty: self.drafts[value].ty });
        let ty = self.types.intern(TypeKind::Tuple(elements.collect()));
        self.add(DraftKind::Tuple(values), ty, span)
    }

    pub(super) fn unwrapped(&mut self, operand: DraftId, is_forced: bool, span: Span) -> DraftId {
        if let DraftKind::Delegate { call, is_super } = self.drafts[operand].kind {
            let call = self.unwrapped(call, is_forced, span);
            return self.add(DraftKind::Delegate { call, is_super }, TypeId::VOID, span);
        }
        let (optional, payload) = (self.drafts[operand].ty, self.fresh(span));
        let constraint = Constraint::Payload { optional, payload };
        self.demand(constraint, span, Reason::Unwrap { operand: optional, is_forced });
        self.add(if is_forced { DraftKind::Force(operand) } else { DraftKind::BindOptional(operand) }, payload, span)
    }

    pub(super) fn flattened(&mut self, kind: DraftKind<'a>, inner: DraftId, span: Span) -> DraftId {
        let payload = self.fresh(span);
        let result = self.types.optional(payload);
        self.demand(Constraint::Flatten { inner: self.drafts[inner].ty, result }, span, Reason::Other);
        self.add(kind, result, span)
    }

    fn folded(&mut self, folded: &Folded<'a>) -> DraftId {
        match folded {
            Folded::Operand(expr) => self.generate(expr),
            Folded::Cast(operand, kind, target) => {
                let operand = self.folded(operand);
                self.cast(operand, *kind, target)
            }
            Folded::Infix(left, item, right) => match **left {
                Folded::Operand(ast::Expr { kind: ExprKind::OptionalChain(chain), .. })
                    if self.checker.is_assignment(item) =>
                {
                    let left = self.generate(chain);
                    let whole = self.infix(left, item, right);
                    self.flattened(DraftKind::OptionalChain(whole), whole, self.drafts[whole].span)
                }
                _ => {
                    let left = self.folded(left);
                    self.infix(left, item, right)
                }
            },
        }
    }

    fn infix(&mut self, left: DraftId, item: &'a SequenceItem, right: &Folded<'a>) -> DraftId {
        let middle = if let SequenceItem::Ternary(_, then, _) = item { self.generate(then) } else { left };
        if let SequenceItem::Binary(_, operand @ ast::Expr { kind: ExprKind::Try(..), .. }) = item
            && !self.checker.is_assignment(item)
        {
            return self.mistake(Diagnostic::error(
                operand.span,
                "'try' cannot appear to the right of a non-assignment operator",
            ));
        }
        let right = self.folded(right);
        let span = self.drafts[left].span.to(self.drafts[right].span);
        match item {
            SequenceItem::Binary(name, _) => self.operator(*name, Fixity::Infix, &[left, right], span),
            SequenceItem::Ternary(..) => {
                let ty = self.fresh(span);
                self.demand_value(left, self.types.known_type(Known::Bool, &[]), Purpose::Condition);
                self.demand_value(middle, ty, Purpose::Branch);
                self.demand_value(right, ty, Purpose::Branch);
                self.add(DraftKind::Ternary([left, middle, right]), ty, span)
            }
            SequenceItem::Assign(..) | SequenceItem::Cast(..) => {
                if matches!(self.drafts[left].kind, DraftKind::Discard) && self.mistakes.is_none() {
                    self.drafts[left].ty = self.drafts[right].ty;
                } else {
                    self.demand_value(right, self.drafts[left].ty, Purpose::Assignment);
                }
                self.add(DraftKind::Assign { destination: left, value: right }, TypeId::VOID, span)
            }
        }
    }

    fn cast(&mut self, operand: DraftId, kind: ast::CastKind, written: &ast::TypeExpr) -> DraftId {
        let span = self.drafts[operand].span.to(written.span);
        let target = match written.kind {
            ast::TypeExprKind::Opaque(_) => self.checker.sema.resolve_type(written, self.context),
            _ => self.annotated_type(written),
        };
        let (kind, ty) = match kind {
            ast::CastKind::Coerce => return self.coerce_draft(operand, target, Purpose::Coercion, span),
            ast::CastKind::Is => (CastKind::Test, self.types.known_type(Known::Bool, &[])),
            ast::CastKind::Conditional => (CastKind::Conditional, self.types.optional(target)),
            ast::CastKind::Forced => (CastKind::Forced, target),
        };
        self.add(
            DraftKind::Cast { kind, operand, target },
            if self.checker.is_error(target) { target } else { ty },
            span,
        )
    }
}

/// A postfix expression, then each of its bases.
fn links(expr: &ast::Expr) -> impl Iterator<Item = &ast::Expr> {
    std::iter::successors(Some(expr), |link| match &link.kind {
        ExprKind::Member(base, _)
        | ExprKind::TupleIndex(base, ..)
        | ExprKind::Call(base, _)
        | ExprKind::Subscript(base, _)
        | ExprKind::ForceUnwrap(base)
        | ExprKind::BindOptional(base)
        | ExprKind::OptionalChain(base) => Some(base),
        _ => None,
    })
}

fn parse_integer(text: &str) -> BigInt {
    let digits = text.trim_start_matches('-');
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    let (digits, radix) = radix.map_or((digits, 10), |(prefix, radix)| (&digits[prefix.len()..], radix));
    let magnitude = BigInt::parse_bytes(digits.as_bytes(), radix).unwrap_or_default();
    if text.starts_with('-') { -magnitude } else { magnitude }
}
