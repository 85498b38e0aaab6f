//! Variables, and the accessors of variables and subscripts.

use super::attribute::modifier_named;
use super::{Parsed, Parser};
use crate::syntax::ast::*;
use crate::syntax::lexer::{Kind, Token};

impl<'a> Parser<'a> {
    pub(super) fn variable(&mut self) -> Parsed<VariableDecl> {
        let is_let = self.at("let");
        self.advance();
        let mut bindings = self.separated(|parser| parser.binding(is_let))?;
        let mut shared = None;
        for binding in bindings.iter_mut().rev() {
            if binding.ty.is_none() && binding.initializer.is_none() {
                binding.ty.clone_from(&shared);
            }
            shared = binding.ty.clone().filter(|_| binding.initializer.is_none());
        }
        Ok(VariableDecl { is_let, bindings })
    }

    fn binding(&mut self, is_let: bool) -> Parsed<Binding> {
        let pattern = self.binding_pattern(!is_let)?;
        if self.token.kind == Kind::Identifier && !self.token.starts_line {
            return self.fail(format!(
                "found an unexpected second identifier in {} declaration; is there an accidental break?",
                if is_let { "constant" } else { "variable" }
            ));
        }
        let ty = self.introduced_by(":", Self::ty)?;
        self.check_equals_sign();
        let initializer = self.introduced_by("=", |parser| parser.expression_or("expected initial value after '='"))?;
        Ok(Binding { pattern, ty, initializer, accessors: self.accessors()? })
    }

    /// The accessors in braces, if there are braces.
    pub(super) fn accessors(&mut self) -> Parsed<Vec<Accessor>> {
        if !self.at("{") {
            return Ok(Vec::new());
        }
        if self.first_accessor().is_none() {
            let (span, annotations, effects) = (self.span(), Annotations::default(), Effects::default());
            let body = Some(self.body()?);
            return Ok(vec![Accessor { annotations, kind: AccessorKind::Get, parameter: None, effects, body, span }]);
        }
        self.advance();
        let mut accessors = Vec::new();
        while !self.eat("}") {
            accessors.push(self.accessor()?);
            self.eat(";");
            self.directives();
        }
        Ok(accessors)
    }

    /// The kind of the accessor that the current `{` starts with. A statement such as `set.count` is none.
    pub(super) fn first_accessor(&self) -> Option<AccessorKind> {
        let keyword = self.after_annotations(self.peek());
        let kind = accessor_named(keyword.text)?;
        let mut next = self.after(keyword);
        if next.text == "(" {
            next = self.after_brackets(next);
            return (next.text == "{").then_some(kind);
        }
        let is_accessor = matches!(next.text, "{" | "}" | ";" | "," | "@" | "throws" | "async")
            || accessor_named(next.text).is_some()
            || modifier_named(next.text).is_some();
        is_accessor.then_some(kind)
    }

    fn after_annotations(&self, mut token: Token<'a>) -> Token<'a> {
        loop {
            if token.text == "@" {
                token = self.after(self.after(token));
                if token.text == "(" {
                    token = self.after_brackets(token);
                }
            } else if modifier_named(token.text).is_some() {
                token = self.after(token);
            } else {
                return token;
            }
        }
    }

    fn accessor(&mut self) -> Parsed<Accessor> {
        if self.at(",") {
            return self.fail("expected get or set in a protocol property");
        }
        let annotations = self.annotations()?;
        let Some(kind) = accessor_named(self.token.text) else {
            return self
                .reject("expected 'get', 'set', 'willSet', or 'didSet' keyword to start an accessor definition");
        };
        let span = self.advance();
        let parameter = self.introduced_by("(", |parser| {
            let name =
                if parser.at("_") { parser.take_name() } else { parser.identifier("as the accessor's parameter")? };
            parser.expect(")", "after the accessor's parameter")?;
            Ok(name)
        })?;
        Ok(Accessor { annotations, kind, parameter, effects: self.effects()?, body: self.optional_body()?, span })
    }
}

pub(super) fn accessor_named(text: &str) -> Option<AccessorKind> {
    Some(match text {
        "get" => AccessorKind::Get,
        "set" => AccessorKind::Set,
        "willSet" => AccessorKind::WillSet,
        "didSet" => AccessorKind::DidSet,
        "_read" => AccessorKind::Read,
        "_modify" => AccessorKind::Modify,
        "unsafeAddress" => AccessorKind::Address,
        "unsafeMutableAddress" => AccessorKind::MutableAddress,
        "init" => AccessorKind::Init,
        _ => return None,
    })
}
