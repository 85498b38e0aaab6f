//! `==`, `hash(into:)` and `<` for structs and enums, part by part.

use super::{Deriver, joined};
use crate::sema::Sema;
use crate::types::{DeclId, DeclKind, Known, TypeId};

impl Sema<'_> {
    /// The type of each stored property, or of each value in each payload, with the declaration that has it.
    pub(in crate::sema) fn part_types(&self, nominal: DeclId) -> Vec<(DeclId, TypeId)> {
        let mut parts = Vec::new();
        for &field in self.decl(nominal).fields() {
            let ty = self.interface_type(field);
            if self.decl(field).kind == DeclKind::Var {
                parts.push((field, ty));
            } else if let Some(constructor) = self.types.as_function(ty) {
                parts.extend(constructor.params.iter().map(|param| (field, param.ty)));
            }
        }
        parts
    }
}

impl Deriver<'_> {
    pub(super) fn equals(&self) -> Option<String> {
        let boolean = self.sema.spell_known(Known::Bool);
        let unless = |left: &str, right: &str| format!("guard {left} == {right} else {{ return false }}\n");
        let body = match self.kind() {
            _ if !self.parts_conform(Known::Equatable) => return None,
            DeclKind::Enum if self.has_payloads() => {
                let cases = joined(self.fields(), "", |&case| {
                    let values = joined(0..self.arity(case), "", |at| unless(&format!("l{at}"), &format!("r{at}")));
                    let (left, right) = (self.pattern(case, "l"), self.pattern(case, "r"));
                    format!("case {left}:\nguard case {right} = b else {{ return false }}\n{values}return true\n")
                });
                format!("switch a {{\n{cases}}}")
            }
            DeclKind::Enum => {
                format!("{}{}return first == second", self.position("first", "a"), self.position("second", "b"))
            }
            _ => {
                let compare =
                    |&field: &DeclId| unless(&format!("a.{}", self.name(field)), &format!("b.{}", self.name(field)));
                format!("{}return true", joined(self.fields(), "", compare))
            }
        };
        let kind = if self.kind() == DeclKind::Enum { "enum" } else { "struct" };
        Some(format!("static func __derived_{kind}_equals(_ a: Self, _ b: Self) -> {boolean} {{\n{body}\n}}"))
    }

    pub(super) fn hash(&self) -> Option<String> {
        let sema = self.sema;
        let hasher = sema.spell(sema.types.nominal(sema.library_type("Hasher")?, &[]));
        let combine = |value: String| format!("hasher.combine({value})\n");
        let body = match self.kind() {
            _ if !sema.value_members(self.nominal, "hashValue".into(), self.context).is_empty() => {
                combine("self.hashValue".into())
            }
            _ if !self.parts_conform(Known::Hashable) => return None,
            DeclKind::Enum if self.has_payloads() => {
                let int = sema.spell_known(Known::Int);
                let cases = joined(self.fields().iter().enumerate(), "", |(position, &case)| {
                    let values = joined(0..self.arity(case), "", |at| combine(format!("l{at}")));
                    format!("case {}:\n{}{values}", self.pattern(case, "l"), combine(format!("{position} as {int}")))
                });
                format!("switch self {{\n{cases}}}")
            }
            DeclKind::Enum => self.position("position", "self") + &combine("position".into()),
            _ => joined(self.fields(), "", |&field| combine(format!("self.{}", self.name(field)))),
        };
        Some(format!("func hash(into hasher: inout {hasher}) {{\n{body}\n}}"))
    }

    /// Cases are in the order of their declarations, and equal cases in that of their payloads.
    pub(super) fn less_than(&self) -> Option<String> {
        let sema = self.sema;
        if self.kind() != DeclKind::Enum
            || sema.written_raw_type(self.nominal).is_some()
            || !self.parts_conform(Known::Comparable)
        {
            return None;
        }
        let payloads = joined(self.fields().iter().filter(|&&case| self.arity(case) > 0), "", |&case| {
            let values =
                joined(0..self.arity(case), "", |at| format!("guard l{at} == r{at} else {{ return l{at} < r{at} }}\n"));
            format!("if case {} = a, case {} = b {{\n{values}}}\n", self.pattern(case, "l"), self.pattern(case, "r"))
        });
        let (first, second) = (self.position("first", "a"), self.position("second", "b"));
        let boolean = sema.spell_known(Known::Bool);
        Some(format!(
            "static func __derived_enum_less_than(_ a: Self, _ b: Self) -> {boolean} \
             {{\n{payloads}{first}{second}return first < second\n}}"
        ))
    }

    pub(super) fn has_payloads(&self) -> bool {
        self.fields().iter().any(|&case| self.arity(case) > 0)
    }

    fn arity(&self, case: DeclId) -> usize {
        self.sema.decl(case).labels.len()
    }

    /// `.name(let l0, let l1)`.
    fn pattern(&self, case: DeclId, prefix: &str) -> String {
        match self.arity(case) {
            0 => format!(".{}", self.name(case)),
            arity => format!(".{}({})", self.name(case), joined(0..arity, ", ", |at| format!("let {prefix}{at}"))),
        }
    }

    /// Statements that declare `variable` as the position of a value's case.
    fn position(&self, variable: &str, value: &str) -> String {
        let int = self.sema.spell_known(Known::Int);
        if self.fields().is_empty() {
            return format!("let {variable}: {int} = 0\n");
        }
        let cases = joined(self.fields().iter().enumerate(), "", |(at, &case)| {
            format!("case .{}: {variable} = {at}\n", self.name(case))
        });
        format!("let {variable}: {int}\nswitch {value} {{\n{cases}}}\n")
    }
}
