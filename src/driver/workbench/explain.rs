//! `-explain-derivatives`: a remark for each source line that differentiation has something to say about.

use std::collections::BTreeMap;

use crate::autodiff::{Explanation, Fact};
use crate::base::{Diagnostic, Severity, SourceMap, Span};
use crate::codegen::stride_of;
use crate::types::{TypeId, Types};

pub(in crate::driver) fn remarks(explanation: &Explanation, types: &Types, sources: &SourceMap) -> Vec<Diagnostic> {
    let mut remarks = Vec::new();
    for facts in explanation {
        let mut lines = BTreeMap::<Span, Vec<&Fact>>::new();
        for (span, fact) in facts {
            if let Some(line) = whole_line(sources, *span) {
                lines.entry(line).or_default().push(fact);
            }
        }
        remarks.extend(
            lines.into_iter().map(|(line, facts)| Diagnostic::new(Severity::Remark, line, describe(types, &facts))),
        );
    }
    remarks
}

/// The line of the user's code on which a span starts, without its indentation.
fn whole_line(sources: &SourceMap, span: Span) -> Option<Span> {
    let location = sources.locate(span).filter(|location| !location.file.is_library)?;
    let code = location.line_text.trim();
    let start = code.as_ptr().addr().checked_sub(location.file.text.as_ptr().addr())?;
    Some(location.file.span(start, start + code.len()))
}

fn describe(types: &Types, facts: &[&Fact]) -> String {
    let mut parts = Vec::new();
    if facts.iter().any(|fact| matches!(fact, Fact::Active)) {
        parts.push("active".to_owned());
    }
    for (in_loop, when) in [(false, ""), (true, " in each iteration")] {
        let saved = facts.iter().filter_map(|fact| match **fact {
            Fact::Saved { ty, is_in_loop } if is_in_loop == in_loop => Some(ty),
            _ => None,
        });
        let saved: Vec<_> = saved.collect();
        if !saved.is_empty() {
            parts.push(format!("saves {} ({}){when}", values(saved.len()), bytes(types, &saved)));
        }
    }
    let recomputed = facts.iter().filter(|fact| matches!(fact, Fact::Recomputed)).count();
    if recomputed > 0 {
        parts.push(format!("recomputes {}", values(recomputed)));
    }
    parts.extend(facts.iter().filter_map(|fact| match fact {
        Fact::Turn(records) if records.is_empty() => Some("the loop itself saves nothing".to_owned()),
        Fact::Turn(records) => Some(format!("the loop itself saves up to {} in each iteration", bytes(types, records))),
        _ => None,
    }));
    parts.join("; ")
}

fn values(count: usize) -> String {
    format!("{count} value{}", if count == 1 { "" } else { "s" })
}

fn bytes(types: &Types, saved: &[TypeId]) -> String {
    match saved.iter().map(|&ty| stride_of(types, ty)).sum::<Option<u32>>() {
        Some(1) => "1 byte".to_owned(),
        Some(total) => format!("{total} bytes"),
        None => "a size that depends on generic arguments".to_owned(),
    }
}
