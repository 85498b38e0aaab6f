//! Types, effects and generic clauses.

use super::{Feature, Mode, Parsed, Parser};
use crate::base::Span;
use crate::syntax::ast::*;
use crate::syntax::lexer::Kind;

/// An entry in parentheses, before it is known whether they hold a tuple or a function's parameters.
struct Element {
    label: Ident,
    parameter: FunctionTypeParameter,
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<TypeExpr> {
        self.nested(|parser| {
            let start = parser.span();
            let mut attributes = Vec::new();
            while parser.at("@") {
                attributes.push(parser.type_attribute()?);
            }
            let ty = parser.qualified_type()?;
            Ok(if attributes.is_empty() {
                ty
            } else {
                parser.type_from(start, TypeExprKind::Attributed(attributes, Box::new(ty)))
            })
        })
    }

    fn type_from(&self, start: Span, kind: TypeExprKind) -> TypeExpr {
        TypeExpr { kind, span: self.since(start) }
    }

    /// Whether the current word is followed by a type on its line, and so is a contextual keyword.
    pub(super) fn precedes_type(&self) -> bool {
        let next = self.peek();
        let starts_type =
            next.kind == Kind::Identifier || matches!(next.text, "(" | "[" | "@" | "~" | "Self" | "Any" | "inout");
        starts_type && next.follows_space && !next.starts_line
    }

    fn qualified_type(&mut self) -> Parsed<TypeExpr> {
        let start = self.span();
        let wrap = match self.token.text {
            "some" if self.precedes_type() => TypeExprKind::Opaque,
            "any" if self.precedes_type() => TypeExprKind::Existential,
            "each" | "repeat" if self.precedes_type() => {
                self.unsupported(Feature::ParameterPacks, start);
                |_| TypeExprKind::Unsupported
            }
            "sending" if self.precedes_type() => return self.past_keyword().ty(),
            _ => return self.composition_type(),
        };
        self.advance();
        let inner = self.ty()?;
        Ok(self.type_from(start, wrap(Box::new(inner))))
    }

    fn composition_type(&mut self) -> Parsed<TypeExpr> {
        let first = self.postfix_type()?;
        if !self.at("&") {
            return Ok(first);
        }
        let (start, mut members) = (first.span, vec![first]);
        while self.eat("&") {
            members.push(self.postfix_type()?);
        }
        Ok(self.type_from(start, TypeExprKind::Composition(members)))
    }

    pub(super) fn postfix_type(&mut self) -> Parsed<TypeExpr> {
        let start = self.span();
        let mut ty = self.primary_type()?;
        loop {
            let kind = if self.at_attached("?") {
                self.advance();
                TypeExprKind::Optional(Box::new(ty))
            } else if self.at_attached("!") {
                self.advance();
                TypeExprKind::ImplicitlyUnwrapped(Box::new(ty))
            } else if self.at_on_line(".") && (self.peek().kind == Kind::Identifier || self.peek().text == "Self") {
                self.advance();
                self.member_type(ty)?
            } else if self.at_attached("[") && self.peek().text == "]" && self.mode != Mode::Sil {
                return self.fail("array types are now written with the brackets around the element type");
            } else {
                return Ok(ty);
            };
            self.link()?;
            ty = self.type_from(start, kind);
        }
    }

    fn member_type(&mut self, base: TypeExpr) -> Parsed<TypeExprKind> {
        let base = Box::new(base);
        Ok(if self.eat("Type") {
            TypeExprKind::Metatype(base)
        } else if self.eat("Protocol") {
            TypeExprKind::ProtocolMetatype(base)
        } else {
            TypeExprKind::Named { base: Some(base), name: self.take_name(), arguments: self.generic_arguments()? }
        })
    }

    pub(super) fn primary_type(&mut self) -> Parsed<TypeExpr> {
        let start = self.span();
        let kind = match (self.token.kind, self.token.text) {
            (Kind::Identifier, _) | (_, "Self" | "Any") => {
                TypeExprKind::Named { base: None, name: self.take_name(), arguments: self.generic_arguments()? }
            }
            (_, "(") => return self.parenthesized_type(),
            (_, "[") => self.collection_type()?,
            (_, "_") => self.take_as(TypeExprKind::Placeholder),
            (_, "~") => {
                self.advance();
                self.unsupported(Feature::Noncopyable, start);
                TypeExprKind::Suppressed(Box::new(self.nested(Self::postfix_type)?))
            }
            (Kind::Integer, _) | (_, "-") if self.mode == Mode::Sil => {
                self.eat("-");
                self.take_as(TypeExprKind::Unsupported)
            }
            _ => return self.fail("expected type"),
        };
        Ok(self.type_from(start, kind))
    }

    fn collection_type(&mut self) -> Parsed<TypeExprKind> {
        self.advance();
        let first = Box::new(self.ty()?);
        if let Some(value) = self.introduced_by(":", Self::ty)? {
            self.expect("]", "in dictionary type")?;
            return Ok(TypeExprKind::Dictionary(first, Box::new(value)));
        }
        self.expect("]", "in array type")?;
        Ok(TypeExprKind::Array(first))
    }

    fn parenthesized_type(&mut self) -> Parsed<TypeExpr> {
        let start = self.advance();
        let mut elements = self.listed(")", "at end of tuple list", Self::type_element)?;
        if self.at_function_arrow() {
            let effects = self.effects()?;
            self.expect("->", "in function type")?;
            let parameters = elements.into_iter().map(|element| element.parameter).collect();
            let function = FunctionTypeExpr { parameters, effects, result: self.ty()? };
            return Ok(self.type_from(start, TypeExprKind::Function(Box::new(function))));
        }
        for Element { parameter, .. } in &elements {
            if parameter.specifier != Specifier::Default || parameter.is_variadic {
                self.report(parameter.ty.span, "'inout' and '...' may only be used on parameters");
            }
        }
        if elements.len() == 1 && elements[0].label.name.is_empty() {
            return Ok(elements.remove(0).parameter.ty);
        }
        let elements =
            elements.into_iter().map(|Element { label, parameter }| TupleTypeElement { label, ty: parameter.ty });
        Ok(self.type_from(start, TypeExprKind::Tuple(elements.collect())))
    }

    pub(super) fn at_function_arrow(&self) -> bool {
        matches!(self.token.text, "->" | "throws" | "rethrows")
            || (self.at("async") && matches!(self.peek().text, "->" | "throws"))
    }

    fn type_element(&mut self) -> Parsed<Element> {
        let mut label = Ident::default();
        if self.token.is_word() && !self.at("inout") {
            let next = self.peek();
            let has_two_names = next.is_word() && self.after(next).text == ":";
            if next.text == ":" || has_two_names {
                label = self.take_name();
                if has_two_names {
                    self.advance();
                }
                self.advance();
            }
        }
        Ok(Element { label, parameter: self.parameter_type()? })
    }

    /// `inout T...`. Attributes may stand on either side of the specifier.
    pub(super) fn parameter_type(&mut self) -> Parsed<FunctionTypeParameter> {
        let start = self.span();
        let (mut specifier, mut attributes) = (Specifier::Default, Vec::new());
        loop {
            match self.token.text {
                "@" => {
                    attributes.push(self.type_attribute()?);
                    continue;
                }
                "inout" => specifier = Specifier::Inout,
                "borrowing" | "__shared" if self.precedes_type() => specifier = Specifier::Borrowing,
                "consuming" | "__owned" if self.precedes_type() => specifier = Specifier::Consuming,
                "isolated" | "_const" if self.precedes_type() => {}
                _ => break,
            }
            self.advance();
        }
        let mut ty = self.ty()?;
        if !attributes.is_empty() {
            ty = self.type_from(start, TypeExprKind::Attributed(attributes, Box::new(ty)));
        }
        Ok(FunctionTypeParameter { specifier, ty, is_variadic: self.eat("...") })
    }

    pub(super) fn effects(&mut self) -> Parsed<Effects> {
        let mut effects = Effects::default();
        if self.at_on_line("async") || self.at_on_line("reasync") {
            effects.is_async = true;
            let span = self.advance();
            self.unsupported(Feature::Concurrency, span);
        }
        if self.eat("rethrows") {
            effects.throws = Throws::Rethrows;
        } else if self.eat("throws") {
            effects.throws = Throws::Throws;
            if self.at_on_line("(") {
                self.advance();
                effects.thrown_type = Some(Box::new(self.ty()?));
                self.expect(")", "after thrown error type")?;
            }
        }
        Ok(effects)
    }

    /// `<A, B>`, or nothing.
    pub(super) fn generic_arguments(&mut self) -> Parsed<Vec<TypeExpr>> {
        if !self.at_attached("<") && !self.at_attached("<~") && !self.at_attached("<-") {
            return Ok(Vec::new());
        }
        self.eat_character('<');
        let arguments = self.separated(Self::ty)?;
        if self.eat_character('>') {
            Ok(arguments)
        } else {
            self.fail("expected '>' to complete generic argument list")
        }
    }

    /// `<T: P, U>`, or nothing.
    pub(super) fn generic_parameters(&mut self) -> Parsed<Generics> {
        if !self.eat_character('<') {
            return Ok(Generics::default());
        }
        let parameters = self.separated(Self::generic_parameter)?;
        let requirements = self.where_clause()?;
        if !self.eat_character('>') {
            return self.fail("expected '>' to complete generic parameter list");
        }
        Ok(Generics { parameters, requirements })
    }

    fn generic_parameter(&mut self) -> Parsed<GenericParameter> {
        self.attributes()?;
        if self.at("each") && self.precedes_type() {
            let span = self.advance();
            self.unsupported(Feature::ParameterPacks, span);
        } else if self.mode == Mode::Sil {
            self.eat("let");
        }
        let name = self.identifier("to name generic parameter")?;
        Ok(GenericParameter { name, constraint: self.introduced_by(":", Self::ty)? })
    }

    pub(super) fn where_clause(&mut self) -> Parsed<Vec<Requirement>> {
        if self.eat("where") { self.separated(Self::requirement) } else { Ok(Vec::new()) }
    }

    fn requirement(&mut self) -> Parsed<Requirement> {
        let subject = self.ty()?;
        if self.eat(":") {
            Ok(Requirement::Conforms(subject, self.ty()?))
        } else if self.eat("==") {
            Ok(Requirement::SameType(subject, self.ty()?))
        } else {
            self.fail("expected ':' or '==' to indicate a conformance or same-type requirement")
        }
    }
}
