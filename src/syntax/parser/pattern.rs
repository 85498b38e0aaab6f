//! Patterns. One that can fail to match is read as an expression, and then converted.

use super::{Context, Parsed, Parser};
use crate::syntax::ast::*;
use crate::syntax::lexer::Kind;

impl Parser<'_> {
    /// A pattern of names, wildcards and tuples, as declarations and loops have.
    pub(super) fn binding_pattern(&mut self, is_mutable: bool) -> Parsed<Pattern> {
        let start = self.span();
        let kind = match (self.token.kind, self.token.text) {
            (Kind::Identifier, _) => return Ok(self.name_pattern(is_mutable)),
            (_, "_") => self.take_as(PatternKind::Wildcard),
            (_, keyword @ ("var" | "let")) if !self.token.starts_line => {
                self.advance();
                return self.nested(|parser| parser.binding_pattern(keyword == "var"));
            }
            (_, "(") => {
                self.advance();
                let mut elements = self.listed(")", "at end of tuple pattern", |parser| {
                    let label = parser.argument_label();
                    Ok(PatternElement { label, pattern: parser.nested(|parser| parser.binding_pattern(is_mutable))? })
                })?;
                if elements.len() == 1 && elements[0].label.name.is_empty() {
                    return Ok(elements.remove(0).pattern);
                }
                PatternKind::Tuple(elements)
            }
            (Kind::Keyword, _) if !self.token.starts_line && !self.at("in") => return self.fail_on_keyword(),
            _ => return self.fail("expected pattern"),
        };
        Ok(Pattern { kind, span: self.since(start) })
    }

    pub(super) fn name_pattern(&mut self, is_mutable: bool) -> Pattern {
        let name = self.take_name();
        Pattern { kind: PatternKind::Name { name, is_mutable }, span: name.span }
    }

    pub(super) fn matching_pattern(&mut self, precedes_block: bool) -> Parsed<Pattern> {
        let context = Context { precedes_block, in_pattern: true, binds_mutably: None };
        self.in_context(context, |parser| parser.expression_or("expected pattern")).map(to_pattern)
    }

    /// Inside a pattern, the operands that no expression has: `let ...`, `is T`, and a name under `let`.
    pub(super) fn pattern_operand(&mut self) -> Parsed<Option<Expr>> {
        let start = self.span();
        let pattern = match (self.token.text, self.context.binds_mutably) {
            (keyword @ ("let" | "var"), _) => {
                self.advance();
                let context = Context { binds_mutably: Some(keyword == "var"), ..self.context };
                to_pattern(self.in_context(context, |parser| parser.expression_or("expected pattern"))?)
            }
            ("is", _) => {
                self.advance();
                Pattern { kind: PatternKind::Is(Box::new(self.ty()?)), span: self.since(start) }
            }
            (_, Some(is_mutable))
                if self.token.kind == Kind::Identifier && !matches!(self.peek().text, "." | "(" | "<" | "[") =>
            {
                self.name_pattern(is_mutable)
            }
            _ => return Ok(None),
        };
        Ok(Some(self.expr_from(start, ExprKind::Pattern(Box::new(pattern)))))
    }
}

fn to_pattern(expr: Expr) -> Pattern {
    let span = expr.span;
    if let Some(kind) = case_pattern(&expr) {
        return Pattern { kind, span };
    }
    let kind = match expr.kind {
        ExprKind::Pattern(pattern) => return *pattern,
        ExprKind::Paren(inner) => return to_pattern(*inner),
        ExprKind::OptionalChain(inner) if matches!(inner.kind, ExprKind::BindOptional(_)) => return to_pattern(*inner),
        ExprKind::BindOptional(inner) => PatternKind::Optional(Box::new(to_pattern(*inner))),
        ExprKind::Discard => PatternKind::Wildcard,
        ExprKind::Tuple(elements) => PatternKind::Tuple(elements.into_iter().map(to_element).collect()),
        ExprKind::Sequence(first, items) => match &items[..] {
            [SequenceItem::Cast(CastKind::Coerce, _, ty)] => {
                PatternKind::Cast(Box::new(to_pattern(*first)), Box::new(ty.clone()))
            }
            _ => PatternKind::Expr(Box::new(Expr { kind: ExprKind::Sequence(first, items), span })),
        },
        kind => PatternKind::Expr(Box::new(Expr { kind, span })),
    };
    Pattern { kind, span }
}

fn to_element(argument: Argument) -> PatternElement {
    PatternElement { label: argument.label, pattern: to_pattern(argument.value) }
}

fn case_pattern(expr: &Expr) -> Option<PatternKind> {
    let (callee, arguments) = match &expr.kind {
        ExprKind::Call(callee, arguments) if arguments.trailing == 0 => (&**callee, Some(&arguments.items)),
        _ => (expr, None),
    };
    let (ty, name) = match &callee.kind {
        ExprKind::ImplicitMember(name) => (None, name.base),
        ExprKind::Member(base, name) if name.base.name != "self" => (Some(Box::new(to_type(base)?)), name.base),
        _ => return None,
    };
    let payload = arguments.map(|arguments| arguments.iter().cloned().map(to_element).collect());
    Some(PatternKind::Case { ty, name, payload, expression: is_value(expr).then(|| Box::new(expr.clone())) })
}

/// Whether nothing in it binds or discards.
fn is_value(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Pattern(_) | ExprKind::Discard => false,
        ExprKind::Call(_, Arguments { items, .. }) | ExprKind::Tuple(items) => {
            items.iter().all(|item| is_value(&item.value))
        }
        ExprKind::Paren(inner)
        | ExprKind::OptionalChain(inner)
        | ExprKind::BindOptional(inner)
        | ExprKind::Sequence(inner, _) => is_value(inner),
        _ => true,
    }
}

/// Reads `A.B<C>` as a type.
fn to_type(expr: &Expr) -> Option<TypeExpr> {
    let (named, arguments) = match &expr.kind {
        ExprKind::Specialize(named, arguments) => (&**named, arguments.clone()),
        _ => (expr, Vec::new()),
    };
    let (base, name) = match &named.kind {
        ExprKind::Name(name) if name.base.name != "self" => (None, name.base),
        ExprKind::Member(base, name) => (Some(Box::new(to_type(base)?)), name.base),
        _ => return None,
    };
    Some(TypeExpr { kind: TypeExprKind::Named { base, name, arguments }, span: expr.span })
}
