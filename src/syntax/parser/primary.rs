//! The operands that postfix chains start from: names, parentheses, collections and key paths.

use super::{Context, Failed, Feature, Parsed, Parser};
use crate::base::{Symbol, limits};
use crate::syntax::ast::*;
use crate::syntax::lexer::Kind;

/// The expression that is just this name.
pub(super) fn reference(name: Ident) -> Expr {
    Expr { kind: ExprKind::Name(DeclName { base: name, labels: None }), span: name.span }
}

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        if self.context.in_pattern
            && let Some(pattern) = self.pattern_operand()?
        {
            return Ok(pattern);
        }
        let start = self.span();
        let kind = match (self.token.kind, self.token.text) {
            (_, "any") if self.precedes_type() && self.peek().is_word() => ExprKind::Type(Box::new(self.ty()?)),
            (_, "@") => ExprKind::Type(Box::new(self.ty()?)),
            (Kind::Identifier, _) | (_, "self" | "Self" | "Any") => self.name()?,
            (Kind::Integer, _) => ExprKind::Integer(self.digits()),
            (Kind::Float, _) => ExprKind::Float(self.digits()),
            (Kind::String, _) => self.string_literal()?,
            (Kind::Pound, _) => self.pound_expression()?,
            (_, "(") => self.parenthesized()?,
            (_, "[") => self.in_context(Context::default(), Self::collection)?,
            (_, "{") => return self.closure(),
            (_, "\\") => self.key_path()?,
            (_, ".") => self.implicit_member()?,
            (_, "if" | "switch") => ExprKind::Statement(Box::new(self.statement()?)),
            (_, word) => {
                let kind = match word {
                    "true" | "false" => ExprKind::Bool(word == "true"),
                    "nil" => ExprKind::Nil,
                    "super" => ExprKind::Super,
                    "_" => ExprKind::Discard,
                    _ => return self.fail("expected expression"),
                };
                self.advance();
                kind
            }
        };
        Ok(self.expr_from(start, kind))
    }

    fn name(&mut self) -> Parsed<ExprKind> {
        if let Some(digits) = self.token.text.strip_prefix('$')
            && digits.starts_with(|first: char| first.is_ascii_digit())
        {
            let Some(index) = digits.parse::<usize>().ok().filter(|&index| index < limits::NESTING_DEPTH) else {
                return self.reject(format!("expected a number below {} after '$'", limits::NESTING_DEPTH));
            };
            self.anonymous_parameters = self.anonymous_parameters.max(index + 1);
        }
        Ok(ExprKind::Name(self.decl_name()))
    }

    fn digits(&mut self) -> Symbol {
        if self.token.text.len() > limits::NUMBER_LENGTH {
            self.report(self.span(), format!("number is too long; the limit is {} characters", limits::NUMBER_LENGTH));
        }
        self.take_as(Symbol::from(self.token.text.replace('_', "")))
    }

    fn implicit_member(&mut self) -> Parsed<ExprKind> {
        let start = self.advance();
        if self.token.kind == Kind::Integer {
            let digits = self.token.text;
            self.report(
                start,
                format!("'.{digits}' is not a valid floating point literal; it must be written '0.{digits}'"),
            );
            return Err(Failed);
        }
        if !self.token.is_word() {
            return self.fail("expected identifier after '.' expression");
        }
        Ok(ExprKind::ImplicitMember(self.decl_name()))
    }

    fn pound_expression(&mut self) -> Parsed<ExprKind> {
        let feature = match &self.token.text[1..] {
            name @ ("file" | "fileID" | "filePath" | "line" | "column" | "function") => {
                self.advance();
                return Ok(ExprKind::MagicLiteral(Symbol::new(name)));
            }
            "" if self.peek().text.starts_with('/') => Feature::Regex,
            "" | "if" | "else" | "elseif" | "endif" => return self.fail("expected expression"),
            "selector" | "keyPath" => Feature::ObjectiveC,
            _ => Feature::Macros,
        };
        self.unsupported(feature, self.span());
        Err(Failed)
    }

    fn parenthesized(&mut self) -> Parsed<ExprKind> {
        let checkpoint = self.checkpoint();
        let first = self.peek();
        let starts_as_type = first.text == "inout";
        let items = if starts_as_type { Vec::new() } else { self.arguments(")")?.items };
        if starts_as_type || self.at_function_arrow() {
            self.rewind(checkpoint);
            return Ok(ExprKind::Type(Box::new(self.ty()?)));
        }
        Ok(match <[Argument; 1]>::try_from(items) {
            Ok([only]) if only.label.name.is_empty() => ExprKind::Paren(Box::new(only.value)),
            Ok(labelled) => ExprKind::Tuple(labelled.into()),
            Err(items) => ExprKind::Tuple(items),
        })
    }

    fn collection(&mut self) -> Parsed<ExprKind> {
        const PLACE: &str = "in container literal expression";
        self.advance();
        if self.eat(":") {
            self.expect("]", PLACE)?;
            return Ok(ExprKind::Dictionary(Vec::new()));
        }
        let mut values = Vec::new();
        let mut is_dictionary = None;
        let keys = self.listed("]", PLACE, |parser| {
            let key = parser.list_element("expected expression in container literal")?;
            if *is_dictionary.get_or_insert(parser.at(":")) {
                parser.expect(":", "in dictionary literal")?;
                values.push(parser.list_element("expected value in dictionary literal")?);
            }
            Ok(key)
        })?;
        Ok(if values.is_empty() {
            ExprKind::Array(keys)
        } else {
            ExprKind::Dictionary(keys.into_iter().zip(values).collect())
        })
    }

    fn key_path(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let root = if self.token.text.starts_with('.') { None } else { Some(self.nested(Self::primary_type)?) };
        let mut components = Vec::new();
        loop {
            let has_dot = matches!(self.token.text, "." | ".?" | ".!" | ".?." | ".!.") && self.eat_character('.');
            components.push(match self.token.text {
                "[" if !self.token.follows_space => KeyPathComponent::Subscript(self.arguments("]")?),
                "?" if !self.token.follows_space => KeyPathComponent::OptionalChain(self.advance()),
                "!" if !self.token.follows_space => KeyPathComponent::ForceUnwrap(self.advance()),
                _ if !has_dot => break,
                _ if self.token.is_word() || self.token.kind == Kind::Integer => {
                    KeyPathComponent::Member(self.take_name())
                }
                _ => return self.fail("expected member name following '.'"),
            });
            self.link()?;
        }
        if components.is_empty() {
            return self.fail("key path must have at least one component");
        }
        Ok(ExprKind::KeyPath(Box::new(KeyPath { root, components })))
    }
}
