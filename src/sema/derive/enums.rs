//! An enum's raw values, and the list of its cases.

use super::{Deriver, joined};
use crate::base::Symbol;
use crate::sema::Sema;
use crate::syntax::ast::ExprKind;
use crate::types::{DeclId, DeclKind};

/// The value of an integer literal as the parser gives it.
fn integer_value(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let prefixed =
        [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(|(it, radix)| Some((digits.strip_prefix(it)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((digits, 10));
    Some(sign * i128::from_str_radix(digits, radix).ok()?)
}

impl Sema<'_> {
    /// The literal for each case, written or implied. `None` for a case that needs one and has none.
    pub(in crate::sema) fn raw_values(&self, decl: DeclId) -> Vec<Option<String>> {
        let raw_type = self.written_raw_type(decl).map(|written| self.resolve_type(written, decl));
        let accepts = |name| raw_type.zip(self.library_type(name)).is_some_and(|(ty, it)| self.conforms(ty, it, decl));
        let is_text = accepts("ExpressibleByStringLiteral");
        let mut next = accepts("ExpressibleByIntegerLiteral").then_some(0);
        let raw_value = |&case: &DeclId| {
            let written = self.origin(case)?.case()?.raw_value.as_ref();
            let integer = match written.map(|value| &value.kind) {
                None if is_text => return Some(format!("\"{}\"", self.decl(case).name)),
                None => next,
                Some(ExprKind::Integer(text)) => integer_value(text.as_str()),
                Some(_) => None,
            };
            next = integer.and_then(|value| value.checked_add(1));
            integer.map(|value| value.to_string()).or_else(|| Some(self.sources.text(written?.span).to_owned()))
        };
        self.decl(decl).fields().iter().map(raw_value).collect()
    }
}

impl Deriver<'_> {
    pub(super) fn all_cases(&self) -> Option<String> {
        let ty = self.sema.spell(self.sema.types.array(self.sema.self_type(self.context)));
        let cases = joined(self.fields(), ", ", |&case| format!("Self.{}", self.name(case)));
        (self.kind() == DeclKind::Enum && !self.has_payloads())
            .then(|| format!("static var allCases: {ty} {{ [{cases}] }}"))
    }

    /// The spelled raw type, and each case's name with its literal. What is amiss with them is reported elsewhere.
    fn raw_table(&self) -> Option<(Symbol, Vec<(String, String)>)> {
        let sema = self.sema;
        let ty = sema.spell(sema.resolve_type(sema.written_raw_type(self.nominal)?, self.nominal));
        let rows = self.fields().iter().zip(sema.raw_values(self.nominal));
        Some((ty, rows.filter_map(|(&case, literal)| Some((self.name(case), literal?))).collect()))
    }

    pub(super) fn raw_value(&self) -> Option<String> {
        let (ty, rows) = self.raw_table()?;
        let cases = joined(rows, "", |(name, literal)| format!("case .{name}: return {literal}\n"));
        Some(format!("var rawValue: {ty} {{\nswitch self {{\n{cases}}}\n}}"))
    }

    pub(super) fn raw_value_initializer(&self) -> Option<String> {
        let (ty, rows) = self.raw_table()?;
        let tests = joined(rows, "", |(name, literal)| {
            format!("if rawValue == ({literal} as {ty}) {{\nself = .{name}\nreturn\n}}\n")
        });
        Some(format!("init?(rawValue: {ty}) {{\n{tests}return nil\n}}"))
    }
}
