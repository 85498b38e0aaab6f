//! Function types, formal and lowered, and the lists in parentheses that they share with tuples.

use super::Level;
use super::attributes::{Attributes, Passing};
use crate::base::Symbol;
use crate::sil::parse::Parser;
use crate::sil::parse::cursor::{Parsed, Reader};
use crate::types::{
    FunctionParam, FunctionType, ParamConvention, ParamOwnership, Representation, ResultConvention, SignatureId,
    SilFunctionType, SilParam, SilResult, SubsId, TypeId, TypeKind,
};

/// A tuple element, a parameter or a result.
pub(super) struct Element {
    start: usize,
    pub(super) label: Symbol,
    pub(super) ty: TypeId,
    passing: Passing,
    is_variadic: bool,
}

impl Parser<'_> {
    pub(super) fn elements(&mut self, level: Level) -> Parsed<Vec<Element>> {
        self.cursor.expect(b'(')?;
        self.list_until(b')', |parser| {
            let label = parser.element_label();
            Ok(Element { label, ..parser.element(level)? })
        })
    }

    /// `name:` or `_ name:`, if it comes next.
    fn element_label(&mut self) -> Symbol {
        let mut ahead = self.cursor;
        let Some(label) = ahead.try_identifier() else { return Symbol::EMPTY };
        if label == "_" {
            ahead.try_identifier();
        }
        if !ahead.eat(b':') {
            return Symbol::EMPTY;
        }
        self.cursor = ahead;
        if label == "_" { Symbol::EMPTY } else { Symbol::new(label) }
    }

    fn element(&mut self, level: Level) -> Parsed<Element> {
        let (start, attributes) = (self.cursor.at, self.attributes()?);
        let ty = self.attributed_type(start, &attributes, level)?;
        let is_variadic = self.cursor.eat_text("...");
        Ok(Element { start, label: Symbol::EMPTY, ty, passing: attributes.passing, is_variadic })
    }

    pub(super) fn is_at_arrow(&self) -> bool {
        self.cursor.is_at("->")
            || (!self.cursor.starts_line && matches!(self.cursor.peek_word(), "async" | "throws" | "rethrows"))
    }

    /// A function or box type that may start with a generic signature.
    pub(super) fn generic_type(&mut self, attributes: &Attributes, level: Level) -> Parsed<TypeId> {
        let start = self.cursor.at;
        let signature = self.generic_signature()?;
        if self.cursor.peek() == b'{' {
            let fields = self.under(signature, Self::box_fields)?;
            let args = if signature.is_empty() { SubsId::EMPTY } else { self.arguments_for(signature)? };
            return Ok(self.types.intern(TypeKind::Box { signature, fields, args }));
        }
        let ty = self.under(signature, |parser| {
            let pattern =
                if parser.cursor.eat_text("@substituted") { parser.generic_signature()? } else { SignatureId::EMPTY };
            let level = if pattern.is_empty() { level } else { Level::Lowered };
            let ty = parser.under(pattern, |parser| {
                // A method's formal type has attributes after its signature.
                let later = if parser.cursor.peek() == b'@' { Some(parser.attributes()?) } else { None };
                let parameters = parser.elements(level)?;
                parser.function_type(start, parameters, later.as_ref().unwrap_or(attributes), level)
            })?;
            if pattern.is_empty() {
                return Ok(ty);
            }
            parser.cursor.expect_text("for")?;
            let pattern_args = parser.arguments_for(pattern)?;
            Ok(parser
                .types
                .edit_sil_function(ty, |function| (function.pattern, function.pattern_args) = (pattern, pattern_args)))
        })?;
        let Some(formal) = self.types.as_function(ty) else { return self.invocation(ty, signature) };
        let generic = self.types.function(FunctionType { signature, ..formal.clone() });
        let is_spelled = matches!(self.types.written_kind(ty), TypeKind::Sugar { .. });
        Ok(if is_spelled { self.spelled(generic, start) } else { generic })
    }

    /// Gives a lowered function type its invocation signature, and applies the substitutions that may follow it.
    fn invocation(&mut self, function: TypeId, signature: SignatureId) -> Parsed<TypeId> {
        if signature.is_empty() || self.cursor.starts_line || !self.cursor.eat_text("for") {
            return Ok(self.types.edit_sil_function(function, |function| function.signature = signature));
        }
        Ok(self.types.subst_lowered(function, signature, self.arguments_for(signature)?))
    }

    fn arguments_for(&mut self, signature: SignatureId) -> Parsed<SubsId> {
        let start = self.cursor.at;
        self.cursor.expect(b'<')?;
        let args = self.list_until(b'>', |parser| parser.ty(Level::Canonical))?;
        match self.types.signature(signature).params.len() {
            count if count == args.len() => Ok(self.types.subs(&args)),
            count => Err(self.cursor.fault(start, format!("expected {count} generic arguments, found {}", args.len()))),
        }
    }

    /// Reads what follows the parameters.
    pub(super) fn function_type(
        &mut self,
        start: usize,
        parameters: Vec<Element>,
        attributes: &Attributes,
        level: Level,
    ) -> Parsed<TypeId> {
        if level == Level::Lowered && self.cursor.is_at("->") {
            return self.lowered_function_type(&parameters, attributes);
        }
        let mut loses_something = self.cursor.eat_text("async") || !attributes.carried.is_empty();
        let throws = self.cursor.eat_text("throws") || self.cursor.eat_text("rethrows");
        if throws && self.cursor.peek() == b'(' {
            self.elements(level)?;
            loses_something = true;
        }
        self.cursor.expect_text("->")?;
        let result = self.element(level)?;
        loses_something |= parameters.iter().chain([&result]).any(|it| !it.passing.carried.is_empty());
        let ty = self.types.function(FunctionType {
            throws,
            is_noescape: attributes.is_noescape,
            differentiability: attributes.differentiability,
            representation: attributes.representation,
            ..FunctionType::new(parameters.iter().map(|it| self.formal_parameter(it)), result.ty)
        });
        // How the function is passed is printed by the type around it.
        let own = self.cursor.since(start);
        let passing = ["@autoclosure ", "@noDerivative ", "inout ", "__owned ", "__shared ", "@escaping "];
        let own = passing.iter().fold(own, |own, prefix| own.strip_prefix(prefix).unwrap_or(own));
        Ok(if loses_something { self.spelled(ty, self.cursor.previous_end - own.len()) } else { ty })
    }

    fn formal_parameter(&self, element: &Element) -> FunctionParam {
        let &Passing { ownership, is_autoclosure, no_derivative, is_escaping, .. } = &element.passing;
        let ty = match self.types.as_function(element.ty) {
            _ if element.is_variadic => self.types.array(element.ty),
            Some(function) if !is_escaping && ownership != ParamOwnership::Inout => {
                let underlying = self.types.function(FunctionType { is_noescape: true, ..function.clone() });
                match *self.types.written_kind(element.ty) {
                    TypeKind::Sugar { form, .. } => self.types.intern(TypeKind::Sugar { form, underlying }),
                    _ => underlying,
                }
            }
            _ => element.ty,
        };
        FunctionParam { ty, ownership, is_variadic: element.is_variadic, is_autoclosure, no_derivative }
    }

    fn lowered_function_type(&mut self, parameters: &[Element], attributes: &Attributes) -> Parsed<TypeId> {
        self.cursor.expect_text("->")?;
        let params = parameters.iter().map(|it| self.lowered_parameter(it)).collect::<Parsed<_>>()?;
        let callee = match attributes.representation {
            Representation::Thick => attributes.callee.unwrap_or(ParamConvention::Unowned),
            _ => ParamConvention::Unowned,
        };
        let mut function = SilFunctionType {
            representation: attributes.representation,
            callee,
            coroutine: attributes.coroutine,
            differentiability: attributes.differentiability,
            is_noescape: attributes.is_noescape,
            extra: carried(&attributes.carried),
            ..SilFunctionType::thin(params, Vec::new())
        };
        for element in self.results()? {
            if element.passing.is_yield {
                function.yields.push(self.lowered_parameter(&element)?);
            } else if !element.passing.is_error {
                function.results.push(lowered_result(&element));
            } else if function.error.replace(lowered_result(&element)).is_some() {
                return Err(self.cursor.fault(element.start, "a function has at most one error result"));
            }
        }
        // `-> Void` is `-> ()`.
        if function.results == [SilResult::new(TypeId::VOID, ResultConvention::Unowned)] {
            function.results.clear();
        }
        Ok(self.types.sil_function(function))
    }

    fn results(&mut self) -> Parsed<Vec<Element>> {
        if self.cursor.peek() != b'(' {
            return Ok(vec![self.element(Level::Lowered)?]);
        }
        let (start, elements) = (self.cursor.at, self.elements(Level::Lowered)?);
        if !self.is_at_arrow() && !self.cursor.touches(b'?') && !self.cursor.touches(b'.') {
            return Ok(elements);
        }
        let ty = self.nested(|parser| {
            parser.after_parentheses((start, start), elements, &Attributes::default(), Level::Lowered)
        })?;
        Ok(vec![Element { start, label: Symbol::EMPTY, ty, passing: Passing::default(), is_variadic: false }])
    }

    fn lowered_parameter(&self, Element { ty, passing, start, .. }: &Element) -> Parsed<SilParam> {
        if passing.parameter.is_none() && passing.result.is_some() {
            return Err(self.cursor.fault(*start, "this convention is for results, not for parameters"));
        }
        let convention = passing.parameter.unwrap_or(ParamConvention::Unowned);
        Ok(SilParam { ty: *ty, convention, no_derivative: passing.no_derivative, extra: carried(&passing.carried) })
    }
}

fn lowered_result(Element { ty, passing, .. }: &Element) -> SilResult {
    // Borrowing accessors return with a parameter's convention.
    let borrowed = match (passing.result, passing.parameter) {
        (None, Some(ParamConvention::Guaranteed)) => Some("@guaranteed".to_owned()),
        (None, Some(ParamConvention::Inout)) => Some("@inout".to_owned()),
        _ => None,
    };
    let extra = carried(&passing.carried.iter().cloned().chain(borrowed).collect::<Vec<_>>());
    let convention = passing.result.unwrap_or(ResultConvention::Unowned);
    SilResult { ty: *ty, convention, no_derivative: passing.no_derivative, extra }
}

/// Carried attributes as they print, in an order that does not depend on how they were written.
fn carried(attributes: &[String]) -> Symbol {
    let mut sorted: Vec<&str> = attributes.iter().map(String::as_str).collect();
    sorted.sort_by_key(|&it| (it.starts_with("@pack_") || it.starts_with("@in_c"), it == "@async", it == "@Sendable"));
    if sorted.is_empty() { Symbol::EMPTY } else { Symbol::new(&sorted.join(" ")) }
}
