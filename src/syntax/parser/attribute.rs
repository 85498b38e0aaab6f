//! Attributes and modifiers, and the lookahead that tells a declaration from a statement.

use super::{Context, Feature, Mode, Parsed, Parser};
use crate::base::{Span, Symbol};
use crate::syntax::ast::*;
use crate::syntax::lexer::{Kind, Token};

impl<'a> Parser<'a> {
    pub(super) fn starts_declaration(&self) -> bool {
        let mut token = self.token;
        // No declaration has more modifiers than this, and the bound keeps a long run of them linear.
        for _ in 0..8 {
            match token.text {
                "@" | "associatedtype" | "class" | "deinit" | "enum" | "extension" | "fileprivate" | "func"
                | "import" | "init" | "internal" | "let" | "operator" | "precedencegroup" | "private" | "protocol"
                | "public" | "static" | "struct" | "subscript" | "typealias" | "var" => return true,
                "actor" | "macro" => {
                    let next = self.after(token);
                    return next.kind == Kind::Identifier && !next.starts_line;
                }
                text if modifier_named(text).is_none() => return false,
                _ => token = self.after(token),
            }
            if token.text == "(" && matches!(self.after(token).text, "set" | "safe" | "unsafe") {
                token = self.after_brackets(token);
            }
            if token.starts_line {
                return false;
            }
        }
        false
    }

    pub(super) fn annotations(&mut self) -> Parsed<Annotations> {
        let mut annotations = Annotations::default();
        loop {
            if self.at("@") {
                annotations.attributes.push(self.attribute()?);
                self.directives();
                continue;
            }
            let start = self.span();
            let Some(modifier) = self.modifier()? else { return Ok(annotations) };
            annotations.modifiers.push((modifier, self.since(start)));
        }
    }

    fn modifier(&mut self) -> Parsed<Option<Modifier>> {
        let Some(modifier) = modifier_named(self.token.text) else { return Ok(None) };
        if modifier == Modifier::Class && !self.class_is_modifier() {
            return Ok(None);
        }
        if matches!(self.token.text, "async" | "distributed") {
            self.unsupported(Feature::Concurrency, self.span());
        }
        self.advance();
        if !self.at_on_line("(") {
            return Ok(Some(modifier));
        }
        Ok(Some(match (modifier, self.parenthesized_text()?) {
            (Modifier::Access(level), "set") => Modifier::SetterAccess(level),
            (Modifier::Unowned, "unsafe") => Modifier::UnownedUnsafe,
            (Modifier::Unowned, "safe") | (Modifier::Ignored, _) => modifier,
            (_, detail) => return self.fail(format!("unexpected '({detail})' after a modifier")),
        }))
    }

    fn class_is_modifier(&self) -> bool {
        let next = self.peek();
        matches!(next.text, "func" | "var" | "let" | "subscript")
            || (modifier_named(next.text).is_some() && self.after(next).is_word())
    }

    /// Consumes parentheses, and gives what is between them.
    pub(super) fn parenthesized_text(&mut self) -> Parsed<&'a str> {
        if !self.at("(") {
            return self.fail("expected '('");
        }
        let start = self.token.end();
        self.skip_brackets()?;
        Ok(self.file.text[start..self.consumed - 1].trim())
    }

    pub(super) fn attributes(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.at("@") {
            attributes.push(self.attribute()?);
        }
        Ok(attributes)
    }

    fn attribute(&mut self) -> Parsed<Attribute> {
        let start = self.span();
        let name = self.attribute_name()?;
        let has_arguments = self.peek().text == "(" && !self.peek().starts_line;
        if !is_built_in(name.text) {
            return self.custom_attribute(start);
        }
        self.advance();
        let arguments = match name.text {
            "differentiable" => self.differentiable_arguments(has_arguments)?,
            "derivative" | "transpose" => self.derivative_arguments()?,
            _ if has_arguments && !takes_no_arguments(name.text) => self.built_in_arguments()?,
            _ => AttributeArguments::None,
        };
        Ok(Attribute { name: Symbol::new(name.text), arguments, span: self.since(start) })
    }

    /// On a type, parentheses after an attribute usually hold the function's parameters.
    pub(super) fn type_attribute(&mut self) -> Parsed<Attribute> {
        let start = self.span();
        let name = self.attribute_name()?;
        self.advance();
        // A global actor may be named with its module.
        while self.at_attached(".") {
            self.advance();
            self.identifier("after '.'")?;
        }
        let arguments = match name.text {
            "differentiable" => {
                let has_kind = self.at("(") && differentiability_named(self.peek().text).is_some();
                self.differentiable_arguments(has_kind)?
            }
            "convention" | "_opaqueReturnTypeOf" | "isolated" | "opened" => self.built_in_arguments()?,
            _ => AttributeArguments::None,
        };
        Ok(Attribute { name: Symbol::new(name.text), arguments, span: self.since(start) })
    }

    /// Consumes the `@`, and gives the name after it.
    fn attribute_name(&mut self) -> Parsed<Token<'a>> {
        let start = self.advance();
        if !self.token.is_word() {
            return self.fail("expected an attribute name");
        }
        match self.token.text {
            "objc" | "objcMembers" | "IBAction" | "IBOutlet" | "NSManaged" | "NSCopying" => {
                self.unsupported(Feature::ObjectiveC, start);
            }
            "globalActor" | "TaskLocal" => self.unsupported(Feature::Concurrency, start),
            "attached" | "freestanding" | "Observable" => self.unsupported(Feature::Macros, start),
            _ => {}
        }
        Ok(self.token)
    }

    fn custom_attribute(&mut self, start: Span) -> Parsed<Attribute> {
        let ty = self.nested(Self::postfix_type)?;
        let name = if let TypeExprKind::Named { name, .. } = &ty.kind { name.name } else { Symbol::EMPTY };
        let arguments = match (self.at_on_line("("), self.mode) {
            (false, _) => None,
            (true, Mode::Sil) => self.skip_brackets().map(|_| None)?,
            (true, _) => Some(self.in_context(Context::default(), |parser| parser.arguments(")"))?.items),
        };
        Ok(Attribute {
            name,
            arguments: AttributeArguments::Custom { ty: Box::new(ty), arguments },
            span: self.since(start),
        })
    }

    fn built_in_arguments(&mut self) -> Parsed<AttributeArguments> {
        let first = self.peek();
        if first.kind != Kind::String || self.after(first).text != ")" {
            return Ok(AttributeArguments::Text(Symbol::new(self.parenthesized_text()?)));
        }
        self.advance();
        let text = self.plain_string()?;
        self.advance();
        Ok(AttributeArguments::String(text))
    }

    fn differentiable_arguments(&mut self, has_arguments: bool) -> Parsed<AttributeArguments> {
        let mut attribute = DifferentiableAttribute {
            kind: DifferentiabilitySpelling::Bare,
            parameters: Vec::new(),
            requirements: Vec::new(),
        };
        if has_arguments {
            self.advance();
            if let Some(kind) = differentiability_named(self.token.text) {
                attribute.kind = kind;
                self.advance();
                self.eat(",");
            }
            attribute.parameters = self.wrt_clause()?;
            attribute.requirements = self.where_clause()?;
            if !self.eat(")") {
                return self.fail("expected 'reverse', 'wrt:' or 'where' in '@differentiable' attribute");
            }
        }
        Ok(AttributeArguments::Differentiable(Box::new(attribute)))
    }

    fn wrt_clause(&mut self) -> Parsed<Vec<WrtParameter>> {
        if !self.eat("wrt") {
            return Ok(Vec::new());
        }
        self.expect(":", "after 'wrt'")?;
        if self.eat("(") {
            self.listed(")", "after the parameters", Self::wrt_parameter)
        } else {
            Ok(vec![self.wrt_parameter()?])
        }
    }

    fn wrt_parameter(&mut self) -> Parsed<WrtParameter> {
        match (self.token.kind, self.token.text.parse()) {
            (Kind::Identifier, _) => Ok(WrtParameter::Named(self.take_name())),
            (Kind::Integer, Ok(index)) => Ok(WrtParameter::Index(index, self.advance())),
            _ if self.at("self") => Ok(WrtParameter::SelfValue(self.advance())),
            _ => self.fail("expected a parameter, which can be a function parameter name, parameter index, or 'self'"),
        }
    }

    fn derivative_arguments(&mut self) -> Parsed<AttributeArguments> {
        self.expect("(", "in the attribute")?;
        if !(self.eat("of") && self.eat(":")) {
            return self.fail("missing label 'of:' in the attribute");
        }
        let base = self.nested(Self::original_base)?;
        if !self.token.is_word() && !self.token.is_operator() {
            return self.fail("expected an original function name");
        }
        let original = self.decl_name();
        let accessor = self.introduced_by(".", |parser| match super::accessor::accessor_named(parser.token.text) {
            Some(kind) => Ok(parser.take_as(kind)),
            None => parser.fail("expected 'get' or 'set'"),
        })?;
        let parameters = if self.eat(",") { self.wrt_clause()? } else { Vec::new() };
        self.expect(")", "in the attribute")?;
        Ok(AttributeArguments::Derivative(Box::new(DerivativeAttribute { base, original, accessor, parameters })))
    }

    /// The `Base.` of `Base.name`. In `Double.+`, the dot is lexed as part of the operator.
    fn original_base(&mut self) -> Parsed<Option<TypeExpr>> {
        let mut base: Option<TypeExpr> = None;
        while self.token.is_word() {
            self.link()?;
            let (checkpoint, start) = (self.checkpoint(), base.as_ref().map_or(self.span(), |base| base.span));
            let name = self.take_name();
            let arguments = self.generic_arguments()?;
            let span = self.since(start);
            let ends_with_accessor = |parser: &Self| {
                matches!(parser.token.text, "get" | "set" | "_modify") && matches!(parser.peek().text, "," | ")")
            };
            if !self.eat_character('.') || ends_with_accessor(self) {
                self.rewind(checkpoint);
                break;
            }
            base = Some(TypeExpr { kind: TypeExprKind::Named { base: base.map(Box::new), name, arguments }, span });
        }
        Ok(base)
    }
}

fn differentiability_named(text: &str) -> Option<DifferentiabilitySpelling> {
    match text {
        "reverse" => Some(DifferentiabilitySpelling::Reverse),
        "_forward" | "forward" => Some(DifferentiabilitySpelling::Forward),
        "_linear" | "linear" => Some(DifferentiabilitySpelling::Linear),
        _ => None,
    }
}

pub(super) fn modifier_named(text: &str) -> Option<Modifier> {
    Some(match text {
        "private" => Modifier::Access(AccessLevel::Private),
        "fileprivate" => Modifier::Access(AccessLevel::FilePrivate),
        "internal" => Modifier::Access(AccessLevel::Internal),
        "package" => Modifier::Access(AccessLevel::Package),
        "public" => Modifier::Access(AccessLevel::Public),
        "open" => Modifier::Access(AccessLevel::Open),
        "static" => Modifier::Static,
        "class" => Modifier::Class,
        "final" => Modifier::Final,
        "override" => Modifier::Override,
        "required" => Modifier::Required,
        "convenience" => Modifier::Convenience,
        "mutating" => Modifier::Mutating,
        "nonmutating" => Modifier::NonMutating,
        "consuming" | "__consuming" => Modifier::Consuming,
        "borrowing" => Modifier::Borrowing,
        "lazy" => Modifier::Lazy,
        "weak" => Modifier::Weak,
        "unowned" => Modifier::Unowned,
        "indirect" => Modifier::Indirect,
        "prefix" => Modifier::Prefix,
        "postfix" => Modifier::Postfix,
        "infix" => Modifier::Infix,
        "dynamic" => Modifier::Dynamic,
        "optional" => Modifier::Optional,
        "nonisolated" | "isolated" | "distributed" | "async" | "_const" => Modifier::Ignored,
        _ => return None,
    })
}

/// Swift's own attributes start in lower case or with an underscore, but for these few.
fn is_built_in(name: &str) -> bool {
    name.starts_with(|first: char| first == '_' || first.is_ascii_lowercase())
        || matches!(name, "Sendable" | "MainActor" | "IBAction" | "IBOutlet" | "NSManaged" | "NSCopying")
}

/// Those that may stand before the parameters of a closure.
fn takes_no_arguments(name: &str) -> bool {
    matches!(name, "Sendable" | "MainActor")
}
