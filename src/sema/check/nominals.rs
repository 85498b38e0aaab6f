//! The rules for types and extensions as a whole: what they inherit, and their raw values.

use rustc_hash::FxHashMap;

use crate::base::Diagnostic;
use crate::sema::Sema;
use crate::syntax::ast::{self, ExprKind};
use crate::types::{BuiltinType, Contents, DeclId, DeclKind, TypeId};

impl Sema<'_> {
    pub(super) fn check_type(&self, id: DeclId) {
        let decl = self.decl(id);
        if decl.kind == DeclKind::Protocol {
            return self.check_protocol(id);
        }
        for (position, entry) in self.inheritance_clause(id).iter().enumerate() {
            self.inheritance_fault(id, entry, position).into_iter().for_each(|message| self.error(entry.span, message));
        }
        match decl.kind {
            DeclKind::Class => self.check_class_initializers(id),
            DeclKind::Struct => self.check_size(id),
            DeclKind::Enum => {
                self.check_size(id);
                self.check_raw_values(id);
            }
            _ => {}
        }
        if self.has_attribute(id, "propertyWrapper") && self.wrapper_property(id, "wrappedValue", id).is_none() {
            let message = format!(
                "property wrapper type '{}' does not contain a non-static property named 'wrappedValue'",
                decl.name
            );
            self.error(decl.span, message);
        }
    }

    fn check_protocol(&self, protocol: DeclId) {
        self.check_protocol_requirements(protocol);
        for primary in self.generics(protocol).into_iter().flat_map(|generics| &generics.parameters) {
            if self.member_types(protocol, primary.name.name, protocol).is_empty() {
                let (name, protocol) = (primary.name.name, self.decl(protocol).name);
                let message = format!(
                    "an associated type named '{name}' must be declared in the protocol '{protocol}' or a \
                     protocol it inherits"
                );
                self.error(primary.name.span, message);
            }
        }
    }

    fn inheritance_fault(&self, id: DeclId, entry: &ast::TypeExpr, position: usize) -> Option<String> {
        let (kind, nominal) = (self.decl(id).kind, self.nominal_of(id)?);
        let (ty, name) = (self.resolve_constraint(entry, id), self.decl(nominal).name);
        let shown = self.show(ty, id);
        if self.types.has(ty, Contents::ERROR) {
            return None;
        } else if self.decl(nominal).kind == DeclKind::Protocol {
            return Some(format!("extension of protocol '{name}' cannot have an inheritance clause"));
        } else if let Some(existential) = self.types.as_existential(ty) {
            if existential.is_any_object && kind != DeclKind::Class {
                return Some("only protocols can inherit from 'AnyObject'".into());
            }
            let is_repeated = |protocol: &DeclId| {
                self.inheritance_clause(id)[..position]
                    .iter()
                    .any(|earlier| self.inherited_referents(earlier, id) == [*protocol])
            };
            let redundant =
                existential.protocols.iter().find(|&it| is_repeated(it) || self.is_redundant(id, nominal, *it))?;
            let protocol = self.decl(*redundant).name;
            return Some(match self.generic_signature(id) == self.generic_signature(nominal) {
                true => format!("redundant conformance of '{name}' to protocol '{protocol}'"),
                false => format!(
                    "conflicting conformance of '{}' to protocol '{protocol}'; there cannot be more than one \
                     conformance, even with different conditional bounds",
                    self.show(self.declared_type(nominal), id)
                ),
            });
        }
        let class = self.types.as_nominal(ty).map(|(decl, _)| self.decl(decl)).filter(|it| it.kind == DeclKind::Class);
        match (kind, class) {
            (DeclKind::Class, Some(_)) if position > 0 => {
                Some(match self.decl(id).superclass.get().filter(|&&it| it != ty) {
                    Some(&first) => {
                        format!("multiple inheritance from classes '{}' and '{shown}'", self.show(first, id))
                    }
                    None => format!("superclass '{shown}' must appear first in the inheritance clause"),
                })
            }
            (DeclKind::Class, Some(class)) => {
                class.modifiers.is_final.then(|| format!("inheritance from a final class '{shown}'"))
            }
            (DeclKind::Class, None) => Some(format!("inheritance from non-protocol, non-class type '{shown}'")),
            (DeclKind::Enum, _) if position == 0 => None,
            (DeclKind::Enum, _) => Some(format!("raw type '{shown}' must appear first in the enum inheritance clause")),
            _ => Some(format!("inheritance from non-protocol type '{shown}'")),
        }
    }

    /// Whether the user has already stated the conformance elsewhere.
    fn is_redundant(&self, context: DeclId, nominal: DeclId, protocol: DeclId) -> bool {
        let first = self.declared_conformance(nominal, protocol).map(|id| self.types.conformance(id).context);
        first.is_some_and(|first| {
            first != context && !self.is_library(first) && self.listed_protocols(first).contains(&protocol)
        })
    }

    /// Whether a literal is too large for one of the library's integer types, or too long for a character.
    fn range_fault(&self, literal: &str, ty: TypeId, context: DeclId) -> Option<String> {
        let conforms = |name| self.library_type(name).is_some_and(|protocol| self.conforms(ty, protocol, context));
        let shown = self.show(ty, context);
        if let Some(text) = literal.strip_prefix('"') {
            let is_long = text.len() > 2 && text.is_ascii() && !text.contains('\\');
            let is_refused = is_long && !conforms("ExpressibleByStringLiteral");
            return is_refused.then(|| format!("cannot convert value of type 'String' to raw type '{shown}'"));
        }
        let (&[field], value) = (self.types.fields(ty), literal.parse::<i128>().ok()?) else { return None };
        let BuiltinType::Integer(bits @ 1..=64) = self.types.as_builtin(self.interface_type(field))? else {
            return None;
        };
        let lowest = if conforms("SignedInteger") { -(1 << (bits - 1)) } else { 0 };
        let fits = (lowest..lowest + (1i128 << bits)).contains(&value);
        (!fits).then(|| format!("integer literal '{value}' overflows when stored into '{shown}'"))
    }

    fn check_raw_values(&self, id: DeclId) {
        let cases = self.decl(id).fields().iter().filter_map(|&case| self.origin(case)?.case());
        let Some(written) = self.written_raw_type(id) else {
            let values = cases.filter_map(|case| case.raw_value.as_ref());
            return values.for_each(|it| {
                self.error(it.span, "enum case cannot have a raw value if the enum does not have a raw type")
            });
        };
        let raw_type = self.resolve_type(written, id);
        let accepts = |kind: &str| {
            self.library_type(&format!("ExpressibleBy{kind}Literal")).is_some_and(|it| self.conforms(raw_type, it, id))
        };
        let shown = self.show(raw_type, id);
        if !["Integer", "Float", "UnicodeScalar"].into_iter().any(accepts) {
            return self.error(
                written.span,
                format!("raw type '{shown}' is not expressible by a string, integer, or floating-point literal"),
            );
        } else if self.decl(id).fields().is_empty() {
            return self.error(written.span, "an enum with no cases cannot declare a raw type");
        }
        let mut used = FxHashMap::default();
        for (case, literal) in cases.zip(self.raw_values(id)) {
            let span = case.raw_value.as_ref().map_or(case.name.span, |value| value.span);
            let mismatch = |kind, ty| {
                (!accepts(kind)).then(|| format!("cannot convert value of type '{ty}' to raw type '{shown}'"))
            };
            let fault = match case.raw_value.as_ref().map(|value| &value.kind) {
                _ if case.payload.is_some() => Some("enum with raw type cannot have cases with arguments".into()),
                Some(ExprKind::Integer(_)) => mismatch("Integer", "Int"),
                Some(ExprKind::Float(_)) => mismatch("Float", "Double"),
                Some(ExprKind::String(_)) => mismatch("UnicodeScalar", "String"),
                Some(_) => Some("raw value for enum case must be a literal".into()),
                None if literal.is_some() => None,
                None if accepts("Integer") => Some(
                    "enum case must declare a raw value when the preceding raw \
                    value is not an integer"
                        .into(),
                ),
                None => Some(
                    "enum cases require explicit raw values when the raw type is not expressible by \
                    integer or string literal"
                        .into(),
                ),
            };
            if let Some(message) = fault.or_else(|| self.range_fault(literal.as_deref()?, raw_type, id)) {
                self.error(span, message);
            } else if let Some(first) = used.insert(literal, span) {
                let error = Diagnostic::error(span, "raw value for enum case is not unique");
                self.report(error.with_note(first, "raw value previously used here"));
            }
        }
    }
}
