//! Operator sequences, prefix operators, and postfix chains with their arguments.

use super::{Context, Failed, Feature, Parsed, Parser};
use crate::base::{Span, Symbol};
use crate::syntax::ast::*;
use crate::syntax::lexer::{Kind, Token};

impl Parser<'_> {
    pub(super) fn expr_from(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    pub(super) fn starts_expression(&self) -> bool {
        can_start_expression(self.token) || (self.context.in_pattern && matches!(self.token.text, "let" | "var" | "is"))
    }

    /// Whether the current word is followed by an operand on its line, and so is a contextual keyword.
    pub(super) fn precedes_operand(&self) -> bool {
        let next = self.peek();
        next.follows_space
            && !next.starts_line
            && can_start_expression(next)
            && !matches!(next.text, "{" | "if" | "switch")
    }

    pub(super) fn expression_or(&mut self, complaint: &str) -> Parsed<Expr> {
        if self.starts_expression() { self.expression() } else { self.fail(complaint) }
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let first = parser.operand()?;
            let mut items = Vec::new();
            while let Some(item) = parser.sequence_item()? {
                items.push(item);
            }
            Ok(if items.is_empty() {
                first
            } else {
                parser.expr_from(first.span, ExprKind::Sequence(Box::new(first), items))
            })
        })
    }

    fn sequence_item(&mut self) -> Parsed<Option<SequenceItem>> {
        Ok(Some(match (self.token.kind, self.token.text) {
            (Kind::Binary, _) => {
                SequenceItem::Binary(self.take_name(), self.operand_or("expected expression after operator")?)
            }
            (_, "=") if !self.context.in_pattern => {
                self.check_equals_sign();
                SequenceItem::Assign(self.advance(), self.operand_or("expected expression in assignment")?)
            }
            (Kind::Punctuation, "?") => {
                let question = self.advance();
                let then = self.in_context(Context::default(), |parser| {
                    parser.expression_or("expected expression after '?' in ternary expression")
                })?;
                self.expect(":", "after '? ...' in ternary expression")?;
                SequenceItem::Ternary(
                    question,
                    then,
                    self.operand_or("expected expression after '? ... :' in ternary expression")?,
                )
            }
            (_, "is") => SequenceItem::Cast(CastKind::Is, self.advance(), self.ty()?),
            (_, "as") => {
                let keyword = self.advance();
                let kind = self.marked_by(CastKind::Conditional, CastKind::Forced).unwrap_or(CastKind::Coerce);
                SequenceItem::Cast(kind, keyword, self.ty()?)
            }
            _ => return Ok(None),
        }))
    }

    /// Consumes the `?` or `!` of `as?` or `try!`.
    fn marked_by<T>(&mut self, question: T, exclamation: T) -> Option<T> {
        let marked = match self.token.text {
            _ if self.token.follows_space => return None,
            "?" => question,
            "!" => exclamation,
            _ => return None,
        };
        self.advance();
        Some(marked)
    }

    fn operand_or(&mut self, complaint: &str) -> Parsed<Expr> {
        if self.starts_expression() { self.operand() } else { self.fail(complaint) }
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.span();
        match self.token.text {
            "try" => {
                self.advance();
                let kind = self.marked_by(TryKind::Optional, TryKind::Forced).unwrap_or(TryKind::Plain);
                let covered = self.expression()?;
                Ok(self.expr_from(start, ExprKind::Try(kind, Box::new(covered))))
            }
            "await" if self.precedes_operand() => self.unsupported_operand(Feature::Concurrency),
            "repeat" | "each" if self.precedes_operand() => self.unsupported_operand(Feature::ParameterPacks),
            // These only say when a value is moved or copied, which no copyable value can observe.
            "consume" | "copy" if self.precedes_operand() && self.peek().is_word() => {
                self.past_keyword().nested(Self::operand)
            }
            _ if self.token.kind == Kind::Prefix => self.prefix_expression(),
            _ => {
                let depth = self.depth;
                let chain = self.postfix_expression();
                self.depth = depth;
                chain
            }
        }
    }

    fn unsupported_operand(&mut self, feature: Feature) -> Parsed<Expr> {
        let span = self.advance();
        self.unsupported(feature, span);
        self.nested(Self::operand)
    }

    fn prefix_expression(&mut self) -> Parsed<Expr> {
        let line = || self.file.text[self.token.start + 1..].lines().next().unwrap_or_default();
        if self.token.text.starts_with('/') && line().contains('/') {
            self.unsupported(Feature::Regex, self.span());
            return Err(Failed);
        }
        let operator = self.take_name();
        let operand = self.nested(Self::operand)?;
        let negated = |digits: Symbol| Symbol::from(format!("-{digits}"));
        let kind = match (operator.name.as_str(), &operand.kind) {
            ("&", _) => ExprKind::Inout(Box::new(operand)),
            ("-", &ExprKind::Integer(digits)) => ExprKind::Integer(negated(digits)),
            ("-", &ExprKind::Float(digits)) => ExprKind::Float(negated(digits)),
            _ => ExprKind::Prefix(operator, Box::new(operand)),
        };
        Ok(self.expr_from(operator.span, kind))
    }

    fn postfix_expression(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let mut expr = self.primary()?;
        if matches!(expr.kind, ExprKind::Statement(_)) {
            return Ok(expr);
        }
        let mut is_optional_chain = false;
        loop {
            let kind = match (self.token.kind, self.token.text) {
                (_, ".") => self.member(expr)?,
                (_, "(") if !self.token.starts_line => ExprKind::Call(Box::new(expr), self.call_arguments(")")?),
                (_, "[") if !self.token.starts_line => ExprKind::Subscript(Box::new(expr), self.call_arguments("]")?),
                (_, "{") if takes_trailing_closure(&expr) && self.at_trailing_closure() => {
                    let arguments = Arguments { span: self.span(), ..Arguments::default() };
                    ExprKind::Call(Box::new(expr), self.with_trailing_closures(arguments)?)
                }
                (Kind::Postfix, "!") => self.take_as(ExprKind::ForceUnwrap(Box::new(expr))),
                (Kind::Postfix, "?") => {
                    is_optional_chain = true;
                    self.take_as(ExprKind::BindOptional(Box::new(expr)))
                }
                (Kind::Postfix, _) => ExprKind::Postfix(self.take_name(), Box::new(expr)),
                (_, "<") if let Some(arguments) = self.specialization(&expr) => {
                    ExprKind::Specialize(Box::new(expr), arguments)
                }
                _ if is_optional_chain => return Ok(self.expr_from(start, ExprKind::OptionalChain(Box::new(expr)))),
                _ => return Ok(expr),
            };
            self.link()?;
            expr = self.expr_from(start, kind);
        }
    }

    fn member(&mut self, base: Expr) -> Parsed<ExprKind> {
        self.advance();
        match self.token.text.parse() {
            Ok(index) if self.token.kind == Kind::Integer => {
                Ok(ExprKind::TupleIndex(Box::new(base), index, self.advance()))
            }
            _ if self.token.is_word() && !self.token.starts_line => {
                Ok(ExprKind::Member(Box::new(base), self.decl_name()))
            }
            _ => self.fail("expected member name following '.'"),
        }
    }

    /// After a name, `<` opens generic arguments if they parse and what follows them could not follow a comparison.
    fn specialization(&mut self, base: &Expr) -> Option<Vec<TypeExpr>> {
        if self.token.follows_space || !matches!(base.kind, ExprKind::Name(_) | ExprKind::Member(..)) {
            return None;
        }
        self.attempt(|parser| {
            let arguments = parser.generic_arguments()?;
            let ends_type = parser.token.starts_line
                || parser.at_end()
                || matches!(parser.token.text, "(" | ")" | "[" | "]" | "{" | "}" | "." | "," | ";" | ":" | "?" | "!");
            if ends_type { Ok(arguments) } else { Err(Failed) }
        })
    }

    /// Consumes a name, and labels such as `(x:_:)` if they follow.
    pub(super) fn decl_name(&mut self) -> DeclName {
        let base = self.take_name();
        let has_labels = self.at_attached("(") && self.peek().is_word();
        DeclName { base, labels: if has_labels { self.attempt(Self::name_labels) } else { None } }
    }

    fn name_labels(&mut self) -> Parsed<Vec<Symbol>> {
        self.advance();
        let mut labels = Vec::new();
        while self.token.is_word() && self.peek().text == ":" {
            labels.push(self.argument_label().name);
        }
        if self.eat(")") { Ok(labels) } else { Err(Failed) }
    }

    /// Consumes `label:` if it is there.
    pub(super) fn argument_label(&mut self) -> Ident {
        if !self.token.is_word() || self.peek().text != ":" {
            return Ident::default();
        }
        let label = self.take_name();
        self.take_as(label)
    }

    /// From the current opening bracket to `close`. In a pattern, parentheses hold patterns.
    pub(super) fn arguments(&mut self, close: &str) -> Parsed<Arguments> {
        let context = if close == ")" { Context { precedes_block: false, ..self.context } } else { Context::default() };
        let start = self.advance();
        let items = self.in_context(context, |parser| {
            parser.listed(close, "in expression list", |parser| {
                Ok(Argument {
                    label: parser.argument_label(),
                    value: parser.list_element("expected expression in list of expressions")?,
                })
            })
        })?;
        Ok(Arguments { items, trailing: 0, span: self.since(start) })
    }

    /// An expression, or an operator that stands alone.
    pub(super) fn list_element(&mut self, complaint: &str) -> Parsed<Expr> {
        if self.token.is_operator() && matches!(self.peek().text, "," | ")" | "]") {
            return Ok(super::primary::reference(self.take_name()));
        }
        if self.at(",") { self.fail("unexpected ',' separator") } else { self.expression_or(complaint) }
    }

    fn call_arguments(&mut self, close: &str) -> Parsed<Arguments> {
        let arguments = self.arguments(close)?;
        if self.at("{") && self.at_trailing_closure() { self.with_trailing_closures(arguments) } else { Ok(arguments) }
    }

    /// Before a statement's body, braces are a closure only if what follows shows that the body is still to come.
    fn at_trailing_closure(&self) -> bool {
        if matches!(self.first_accessor(), Some(AccessorKind::WillSet | AccessorKind::DidSet)) {
            return false;
        }
        if !self.context.precedes_block {
            return true;
        }
        if self.token.starts_line || self.peek().starts_line {
            return false;
        }
        let next = self.after_brackets(self.token);
        let continues =
            next.is_operator() || matches!(next.text, "{" | "where" | "," | "." | "(" | "[" | "is" | "as" | "?");
        continues && !next.starts_line
    }

    fn with_trailing_closures(&mut self, mut arguments: Arguments) -> Parsed<Arguments> {
        let mut label = Ident::default();
        loop {
            arguments.items.push(Argument { label, value: self.closure()? });
            arguments.trailing += 1;
            let colon = self.peek();
            if !self.token.is_word() || self.at("default") || colon.text != ":" || self.after(colon).text != "{" {
                break;
            }
            label = self.argument_label();
        }
        if arguments.trailing == arguments.items.len() {
            arguments.span = self.since(arguments.span);
        }
        Ok(arguments)
    }
}

fn can_start_expression(token: Token) -> bool {
    match token.kind {
        Kind::Identifier
        | Kind::Pound
        | Kind::Integer
        | Kind::Float
        | Kind::String
        | Kind::Prefix
        | Kind::Invalid(_) => true,
        Kind::Keyword => matches!(
            token.text,
            "_" | "Any" | "Self" | "false" | "if" | "nil" | "repeat" | "self" | "super" | "switch" | "true" | "try"
        ),
        Kind::Punctuation => matches!(token.text, "(" | "[" | "{" | "." | "\\" | "@"),
        Kind::Postfix | Kind::Binary | Kind::End => false,
    }
}

fn takes_trailing_closure(callee: &Expr) -> bool {
    !matches!(
        callee.kind,
        ExprKind::Integer(_)
            | ExprKind::Float(_)
            | ExprKind::Bool(_)
            | ExprKind::Nil
            | ExprKind::String(_)
            | ExprKind::Interpolation(_)
    )
}
