//! Closures: their signatures and capture lists.

use super::primary::reference;
use super::{Context, Parsed, Parser};
use crate::syntax::ast::*;
use crate::syntax::lexer::Kind;

impl Parser<'_> {
    pub(super) fn closure(&mut self) -> Parsed<Expr> {
        let start = self.advance();
        let mut closure = Box::<Closure>::default();
        if self.at_closure_signature() {
            self.in_context(Context::default(), |parser| parser.closure_signature(&mut closure))?;
        }
        let outer = std::mem::take(&mut self.anonymous_parameters);
        let statements = self.statements();
        closure.anonymous_parameters = std::mem::replace(&mut self.anonymous_parameters, outer);
        self.close_brace("at end of closure")?;
        closure.body = Block { statements, span: self.since(start) };
        Ok(self.expr_from(start, ExprKind::Closure(closure)))
    }

    /// Looks for the `in`, skipping what is in brackets.
    fn at_closure_signature(&self) -> bool {
        let mut token = self.token;
        while token.text == "@" {
            token = self.after(self.after(token));
        }
        if token.text == "[" {
            token = self.after_brackets(token);
        }
        if token.text == "(" {
            token = self.after_brackets(token);
        } else {
            while token.kind == Kind::Identifier || token.text == "_" {
                token = self.after(token);
                if token.text != "," {
                    break;
                }
                token = self.after(token);
            }
        }
        matches!(token.text, "in" | "->" | "throws") || (token.text == "async" && self.after(token).text != "let")
    }

    fn closure_signature(&mut self, closure: &mut Closure) -> Parsed<()> {
        closure.attributes = self.attributes()?;
        if self.eat("[") {
            closure.captures = self.listed("]", "at end of capture list", Self::capture)?;
        }
        if self.eat("(") {
            closure.parameters = Some(self.listed(")", "in parameter", Self::closure_parameter)?);
        } else if self.token.kind == Kind::Identifier || self.at("_") {
            closure.parameters = Some(self.separated(|parser| Ok(untyped_parameter(parser.take_name())))?);
        }
        closure.effects = self.effects()?;
        closure.result = self.introduced_by("->", Self::ty)?;
        self.expect("in", "after the closure signature").map(drop)
    }

    fn closure_parameter(&mut self) -> Parsed<ClosureParameter> {
        self.attributes()?;
        if self.token.kind != Kind::Identifier && !self.at("_") {
            return self.fail("expected parameter name followed by ':'");
        }
        let mut name = self.take_name();
        if self.token.kind == Kind::Identifier || self.at("_") {
            name = self.take_name();
        }
        Ok(match self.introduced_by(":", Self::parameter_type)? {
            Some(FunctionTypeParameter { specifier, ty, is_variadic }) => {
                ClosureParameter { name, specifier, ty: Some(ty), is_variadic }
            }
            None => untyped_parameter(name),
        })
    }

    fn capture(&mut self) -> Parsed<Capture> {
        let strength = match self.token.text {
            _ if matches!(self.peek().text, "," | "]" | "=") => CaptureStrength::Strong,
            "weak" => CaptureStrength::Weak,
            "unowned" => CaptureStrength::Unowned,
            _ => CaptureStrength::Strong,
        };
        if strength != CaptureStrength::Strong {
            self.advance();
            if self.at("(") {
                self.skip_brackets()?;
            }
        }
        let name = if self.at("self") { self.take_name() } else { self.identifier("in capture list")? };
        let value = self.introduced_by("=", Self::expression)?.unwrap_or_else(|| reference(name));
        Ok(Capture { strength, name, value })
    }
}

fn untyped_parameter(name: Ident) -> ClosureParameter {
    ClosureParameter { name, specifier: Specifier::Default, ty: None, is_variadic: false }
}
