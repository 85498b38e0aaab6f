//! Checks that the cases of a `switch` leave no value out, and names one that they do.
//!
//! The patterns form a matrix with a row for each label. Its first column is split by constructor, until no column
//! is left (covered) or no row is (a missing value).

use rustc_hash::FxHashMap;

use super::Checker;
use crate::base::{Diagnostic, Span, limits};
use crate::sema::tree::{Case, Node, Pattern, PatternKind};
use crate::types::{DeclId, DeclKind, Known, TypeId};

/// The last entry is the first column. `None` matches anything.
type Row<'p> = Vec<Option<&'p Pattern>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Constructor {
    Tuple,
    Case(DeclId),
    Bool(bool),
}

fn constructor(pattern: &Pattern) -> Option<(Constructor, &[Pattern])> {
    match &pattern.kind {
        PatternKind::Tuple(parts) => Some((Constructor::Tuple, parts)),
        PatternKind::Case { case, payload } => Some((Constructor::Case(*case), payload)),
        PatternKind::Bool(value) => Some((Constructor::Bool(*value), &[])),
        _ => None,
    }
}

fn any_part(pattern: &Pattern, test: &dyn Fn(&Pattern) -> bool) -> bool {
    let mut is_found = test(pattern);
    Node::Pattern(pattern)
        .for_each_child(&mut |child| is_found |= matches!(child, Node::Pattern(part) if any_part(part, test)));
    is_found
}

impl Checker<'_> {
    pub(super) fn check_exhaustive(&mut self, subject: TypeId, cases: &[Case], span: Span) {
        let labels = || cases.iter().flat_map(|case| &case.labels);
        if self.is_error(subject) || labels().any(|label| any_part(&label.pattern, &|part| self.is_error(part.ty))) {
            return;
        }
        let certain =
            labels().filter(|label| label.guard.is_none() && !any_part(&label.pattern, &|part| self.is_opaque(part)));
        let mut steps = 0;
        let Some(missing) =
            self.missing(certain.map(|label| vec![Some(&label.pattern)]).collect(), vec![subject], &mut steps)
        else {
            return;
        };
        let diagnostic = match missing.concat().as_str() {
            _ if steps > limits::EXHAUSTIVENESS_STEPS => Diagnostic::error(
                span,
                "the compiler is unable to check that this switch is exhaustive in reasonable time",
            ),
            "_" => Diagnostic::error(span, "switch must be exhaustive").with_note(span, "add a default clause"),
            value => Diagnostic::error(span, "switch must be exhaustive")
                .with_note(span, format!("add missing case: '{value}'")),
        };
        self.report(diagnostic);
    }

    /// Whether the pattern may fail for a reason that types do not show.
    fn is_opaque(&self, pattern: &Pattern) -> bool {
        match &pattern.kind {
            PatternKind::Test { .. } => true,
            PatternKind::Cast(inner) => {
                let always_casts = inner.ty == pattern.ty || self.is_any(inner.ty);
                !always_casts || !matches!(inner.kind, PatternKind::Wildcard | PatternKind::Local(_))
            }
            _ => false,
        }
    }

    /// Values for the columns, first column last, that no row matches.
    fn missing(&self, rows: Vec<Row<'_>>, mut columns: Vec<TypeId>, steps: &mut usize) -> Option<Vec<String>> {
        *steps += 1 + rows.len();
        if *steps > limits::EXHAUSTIVENESS_STEPS {
            return Some(vec![String::new(); columns.len()]);
        }
        if rows.iter().any(|row| row.iter().flatten().all(|pattern| constructor(pattern).is_none())) {
            return None;
        }
        let Some(ty) = columns.pop() else { return Some(Vec::new()) };
        let is_split = rows.iter().any(|row| row.last().copied().flatten().and_then(constructor).is_some());
        let Some(constructors) = self.constructors(ty).filter(|all| is_split || all.is_empty()) else {
            let rest = rows.into_iter().map(|mut row| (row.pop(), row).1).collect();
            return self.missing(rest, columns, steps).map(|values| [values, vec!["_".into()]].concat());
        };
        let mut by_constructor: FxHashMap<Option<Constructor>, Vec<&Row>> = FxHashMap::default();
        for row in &rows {
            by_constructor
                .entry(row.last().copied().flatten().and_then(constructor).map(|it| it.0))
                .or_default()
                .push(row);
        }
        constructors.into_iter().find_map(|(wanted, parts)| {
            let matching = [Some(wanted), None].into_iter().filter_map(|key| by_constructor.get(&key)).flatten();
            let narrowed = matching.filter_map(|row| narrow(row, parts.len())).collect();
            let mut values =
                self.missing(narrowed, columns.iter().chain(parts.iter().rev()).copied().collect(), steps)?;
            let inner: Vec<String> = values.drain(values.len() - parts.len()..).rev().collect();
            values.push(match wanted {
                Constructor::Tuple => format!("({})", inner.join(", ")),
                Constructor::Bool(value) => value.to_string(),
                Constructor::Case(case) if inner.is_empty() => format!(".{}", self.types.decl(case).name),
                Constructor::Case(case) => format!(".{}({})", self.types.decl(case).name, inner.join(", ")),
            });
            Some(values)
        })
    }

    /// All the forms that a value of the type can take, with the types of their parts, if they can be listed.
    fn constructors(&self, ty: TypeId) -> Option<Vec<(Constructor, Vec<TypeId>)>> {
        let types = self.types;
        if let Some(elements) = types.as_tuple(ty) {
            return Some(vec![(Constructor::Tuple, elements.iter().map(|element| element.ty).collect())]);
        }
        if types.as_known(ty, Known::Bool).is_some() {
            return Some([true, false].map(|value| (Constructor::Bool(value), Vec::new())).into());
        }
        types.nominal_kind(ty).filter(|&kind| kind == DeclKind::Enum)?;
        let cases = types.fields(ty).iter().map(|&case| (Constructor::Case(case), self.payload_types(case, ty)));
        Some(cases.filter(|(_, parts)| !parts.iter().any(|&part| self.is_never(part))).collect())
    }
}

/// The row with the parts of its first pattern as the first columns.
fn narrow<'p>(row: &Row<'p>, count: usize) -> Option<Row<'p>> {
    let (first, rest) = row.split_last()?;
    let parts = match first.and_then(constructor) {
        Some((_, [whole])) if count > 1 => constructor(whole).map_or(&[][..], |(_, parts)| parts),
        Some((_, parts)) => parts,
        None => &[],
    };
    Some(rest.iter().copied().chain((0..count).rev().map(|index| parts.get(index))).collect())
}
