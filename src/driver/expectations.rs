//! `-verify`: holds the diagnostics against the `expected-error {{text}}` comments of the input.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::render::severity_name;
use crate::base::{Diagnostic, SourceFile, SourceMap, Span};

/// `expected-error@+1:5 2 {{text}}`: a kind, a line offset, a column, a count or `*`, and part of the message.
static COMMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"expected-(error|warning|note|remark) *(?:@([+-]\d+)?(?::(\d+))?)? *(\d+|\*)? *\{\{(.*?)\}\}").ok()
});

struct Expectation<'a> {
    kind: &'a str,
    column: Option<u32>,
    text: &'a str,
    /// How many more must come. `None` allows any number.
    remaining: Option<usize>,
    span: Span,
}

/// Expectations by the start of their file, and the line that they are about.
type Expectations<'a> = FxHashMap<(u32, u32), Vec<Expectation<'a>>>;

/// An error for each diagnostic that was not expected, and for each expectation that was not met.
pub(super) fn mismatches(files: &[&SourceFile], produced: &[Diagnostic], sources: &SourceMap) -> Vec<Diagnostic> {
    let mut expectations = Expectations::default();
    for file in files {
        for comment in COMMENT.iter().flat_map(|pattern| pattern.captures_iter(&file.text)) {
            let (line, expectation) = read_comment(&comment, file, sources);
            expectations.entry((file.start, line)).or_default().push(expectation);
        }
    }
    let mut mismatches = Vec::new();
    for diagnostic in produced {
        let notes = diagnostic.notes.iter().filter(|note| sources.is_user_code(note.span));
        let main = (severity_name(diagnostic.severity), diagnostic.span, &diagnostic.message);
        for (kind, span, message) in std::iter::once(main).chain(notes.map(|note| ("note", note.span, &note.message))) {
            if !meet(&mut expectations, kind, span, message, sources) {
                mismatches.push(Diagnostic::error(span, format!("unexpected {kind} produced: {message}")));
            }
        }
    }
    let unmet =
        expectations.values().flatten().filter(|expectation| expectation.remaining.is_some_and(|count| count > 0));
    mismatches
        .extend(unmet.map(|unmet| Diagnostic::error(unmet.span, format!("expected {} not produced", unmet.kind))));
    mismatches
}

fn read_comment<'a>(comment: &Captures<'a>, file: &SourceFile, sources: &SourceMap) -> (u32, Expectation<'a>) {
    let part = |index| comment.get(index).map_or("", |part| part.as_str());
    let whole = comment.get_match();
    let span = file.span(whole.start(), whole.end());
    let line =
        sources.locate(span).map_or(0, |location| location.line).saturating_add_signed(part(2).parse().unwrap_or(0));
    let remaining = (part(4) != "*").then(|| part(4).parse().unwrap_or(1));
    (line, Expectation { kind: part(1), column: part(3).parse().ok(), text: part(5), remaining, span })
}

/// Uses up an expectation of this diagnostic, if there is one.
fn meet(expectations: &mut Expectations, kind: &str, span: Span, message: &str, sources: &SourceMap) -> bool {
    let Some(location) = sources.locate(span) else { return false };
    let mut on_line = expectations.get_mut(&(location.file.start, location.line)).into_iter().flatten();
    let found = on_line.find(|expectation| {
        expectation.kind == kind
            && expectation.remaining != Some(0)
            && expectation.column.is_none_or(|column| column == location.column)
            && message.contains(expectation.text)
    });
    found.map(|expectation| expectation.remaining = expectation.remaining.map(|count| count - 1)).is_some()
}
