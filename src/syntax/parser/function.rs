//! Functions, initializers and subscripts: their parameters and bodies.

use std::sync::{Arc, OnceLock};

use super::{Context, Failed, Mode, Parsed, Parser};
use crate::base::Symbol;
use crate::syntax::ast::*;

impl Parser<'_> {
    pub(super) fn function(&mut self) -> Parsed<FunctionDecl> {
        let (kind, name) = self.function_name()?;
        let mut generics = self.generic_parameters()?;
        if name.name == "init" && !self.at("(") {
            return self.fail("expected '(' for initializer parameters");
        }
        let mut parameters = if kind == FunctionKind::Deinit { Vec::new() } else { self.parameters(true)? };
        if kind == FunctionKind::Operator {
            parameters.iter_mut().for_each(|parameter| parameter.label.name = Symbol::EMPTY);
        }
        let effects = self.effects()?;
        let result = self.introduced_by("->", |parser| {
            if parser.at("{") { parser.fail("expected type for function result") } else { parser.ty() }
        })?;
        if self.at_on_line("throws") || self.at_on_line("rethrows") {
            return self.fail(format!("'{}' may only occur before '->'", self.token.text));
        }
        if self.at(":") {
            return self.fail("expected '->' after function parameter tuple");
        }
        generics.requirements.extend(self.where_clause()?);
        Ok(FunctionDecl { kind, name, generics, parameters, effects, result, body: self.optional_body()? })
    }

    fn function_name(&mut self) -> Parsed<(FunctionKind, Ident)> {
        if self.at("deinit") {
            return Ok((FunctionKind::Deinit, self.take_name()));
        }
        if self.at("init") {
            let name = self.take_name();
            return Ok(match () {
                () if self.eat_character('?') => (FunctionKind::FailableInit, name),
                () if self.eat_character('!') => (FunctionKind::UnwrappedInit, name),
                () => (FunctionKind::Init, name),
            });
        }
        self.advance();
        if !self.token.is_operator() {
            return Ok((FunctionKind::Func, self.identifier("in function declaration")?));
        }
        // In `func ==<T>(`, the `<` opens the generic parameters.
        if let Some(operator) = self.token.text.strip_suffix('<')
            && !operator.is_empty()
            && self.peek().is_word()
        {
            self.token.text = operator;
        }
        Ok((FunctionKind::Operator, self.take_name()))
    }

    pub(super) fn subscript(&mut self) -> Parsed<SubscriptDecl> {
        self.advance();
        let mut generics = self.generic_parameters()?;
        let parameters = self.parameters(false)?;
        self.expect("->", "for subscript element type")?;
        let result = self.ty()?;
        generics.requirements.extend(self.where_clause()?);
        if !self.at("{") && self.mode != Mode::Sil {
            return self.fail("expected '{' in subscript to specify getter and setter implementation");
        }
        Ok(SubscriptDecl { generics, parameters, result, accessors: self.accessors()? })
    }

    fn parameters(&mut self, names_are_labels: bool) -> Parsed<Vec<Parameter>> {
        self.expect("(", "in argument list of function declaration")?;
        self.listed(")", "in parameter", |parser| parser.parameter(names_are_labels))
    }

    fn parameter(&mut self, names_are_labels: bool) -> Parsed<Parameter> {
        let attributes = self.attributes()?;
        if self.at("inout") {
            return self
                .fail("'inout' before a parameter name is not allowed, place it before the parameter type instead");
        }
        if !self.token.is_word() {
            return self.fail("expected parameter name followed by ':'");
        }
        let first = self.take_name();
        let (label, name) = if self.token.is_word() {
            (first, self.take_name())
        } else {
            (if names_are_labels { first } else { Ident { name: Symbol::EMPTY, ..first } }, first)
        };
        if name.span == first.span && (self.at(",") || self.at(")")) {
            self.report(first.span, "unnamed parameters must be written with the empty name '_'");
            return Err(Failed);
        }
        self.expect(":", "following argument label and parameter name")?;
        if self.at(",") || self.at(")") {
            return self.fail("expected parameter type following ':'");
        }
        self.parameter_rest(attributes, label, name)
    }

    fn parameter_rest(&mut self, attributes: Vec<Attribute>, label: Ident, name: Ident) -> Parsed<Parameter> {
        let FunctionTypeParameter { specifier, ty, is_variadic } = self.parameter_type()?;
        let default = self.introduced_by("=", Self::default_argument)?.map(Arc::new);
        Ok(Parameter { attributes, label, name, specifier, ty, is_variadic, default })
    }

    fn default_argument(&mut self) -> Parsed<Expr> {
        if self.mode != Mode::Sil {
            return self
                .in_context(Context::default(), |parser| parser.expression_or("expected initial value after '='"));
        }
        // SIL has a function for each default, and swiftc may print anything here, such as `default`.
        let start = self.span();
        let checkpoint = self.checkpoint();
        match self.expression() {
            Ok(value) if self.at(",") || self.at(")") => return Ok(value),
            _ => self.rewind(checkpoint),
        }
        while !self.at_end() && !self.at(",") && !self.at(")") {
            if matches!(self.token.text, "(" | "[" | "{") {
                self.skip_brackets()?
            } else {
                self.advance()
            };
        }
        Ok(self.expr_from(start, ExprKind::Error))
    }

    /// The associated values of an enum case, whose labels are optional.
    pub(super) fn payload(&mut self) -> Parsed<Vec<Parameter>> {
        self.advance();
        self.listed(")", "in parameter", |parser| {
            let next = parser.peek();
            if parser.token.is_word() && (next.text == ":" || (next.is_word() && parser.after(next).text == ":")) {
                return parser.parameter(true);
            }
            let unnamed = Ident { name: Symbol::EMPTY, span: parser.span() };
            parser.parameter_rest(Vec::new(), unnamed, unnamed)
        })
    }

    pub(super) fn optional_body(&mut self) -> Parsed<Option<Body>> {
        if self.at("{") { self.body().map(Some) } else { Ok(None) }
    }

    pub(super) fn body(&mut self) -> Parsed<Body> {
        if self.mode != Mode::Source {
            return Ok(Body { span: self.skip_brackets()?, block: Arc::default() });
        }
        let outer = self.anonymous_parameters;
        let block = self.block("in body of function declaration")?;
        self.anonymous_parameters = outer;
        Ok(Body { span: block.span, block: Arc::new(OnceLock::from(block)) })
    }
}
