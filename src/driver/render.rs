//! Diagnostics as text with a caret, or as JSON.

use std::io::IsTerminal;

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use crate::base::{Diagnostic, Location, Severity, SourceMap, Span};

/// The most characters of a source line that are shown.
const EXCERPT_WIDTH: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
pub(super) enum Format {
    /// A line for each diagnostic, then the source with a caret
    #[default]
    Text,
    /// One JSON object on each line
    Json,
}

pub(super) fn stderr_has_colour() -> bool {
    let is_off = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    !is_off && std::io::stderr().is_terminal()
}

pub(super) fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Remark => "remark",
    }
}

pub(super) fn text(diagnostic: &Diagnostic, sources: &SourceMap, colour: bool) -> String {
    let tint = match diagnostic.severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Magenta,
        Severity::Remark => AnsiColor::Blue,
    };
    let painter = Painter { sources, colour };
    let mut text = painter.entry(severity_name(diagnostic.severity), tint, diagnostic.span, &diagnostic.message, true);
    for note in &diagnostic.notes {
        text += &painter.entry("note", AnsiColor::Cyan, note.span, &note.message, note.span != diagnostic.span);
    }
    text
}

struct Painter<'a> {
    sources: &'a SourceMap,
    colour: bool,
}

impl Painter<'_> {
    fn paint(&self, tint: Option<AnsiColor>, text: &str) -> String {
        let style = if self.colour { Style::new().bold().fg_color(tint.map(Into::into)) } else { Style::new() };
        format!("{style}{text}{style:#}")
    }

    fn entry(&self, label: &str, tint: AnsiColor, span: Span, message: &str, shows_source: bool) -> String {
        let location = self.sources.locate(span);
        let place = location.map(|at| format!("{}:{}:{}: ", at.file.name, at.line, at.column)).unwrap_or_default();
        let message: String = message.chars().map(printable).collect();
        let mut text = format!(
            "{}{} {}\n",
            self.paint(None, &place),
            self.paint(Some(tint), &format!("{label}:")),
            self.paint(None, &message)
        );
        if let Some(location) = location.filter(|_| shows_source) {
            text += &self.excerpt(location, self.sources.text(span));
        }
        text
    }

    /// The line, or the part of a long one that is around the place, with a mark under what the span covers.
    fn excerpt(&self, location: Location, covered: &str) -> String {
        let column = location.column as usize - 1;
        let skipped = if column < EXCERPT_WIDTH { 0 } else { column - EXCERPT_WIDTH / 2 };
        let shown: Vec<char> = location.line_text.chars().skip(skipped).take(EXCERPT_WIDTH).map(printable).collect();
        let (before, after) = shown.split_at((column - skipped).min(shown.len()));
        let padding: String = before.iter().map(|&character| if character == '\t' { '\t' } else { ' ' }).collect();
        let width = covered.chars().take(after.len()).count();
        let mark = self.paint(Some(AnsiColor::Green), &format!("^{}", "~".repeat(width.saturating_sub(1))));
        format!("{}\n{padding}{mark}\n", String::from_iter(&shown))
    }
}

/// Control characters from the input must not reach a terminal.
fn printable(character: char) -> char {
    if character.is_control() && !matches!(character, '\t' | '\n') { char::REPLACEMENT_CHARACTER } else { character }
}

pub(super) fn json(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let mut object = located(diagnostic.span, &diagnostic.message, sources);
    object["severity"] = severity_name(diagnostic.severity).into();
    object["notes"] = diagnostic.notes.iter().map(|note| located(note.span, &note.message, sources)).collect();
    format!("{object}\n")
}

fn located(span: Span, message: &str, sources: &SourceMap) -> Value {
    let Some(start) = sources.locate(span) else { return json!({ "message": message }) };
    let end = sources.locate(Span::new(span.end, span.end)).unwrap_or(start);
    json!({
        "message": message, "file": start.file.name,
        "line": start.line, "column": start.column, "end_line": end.line, "end_column": end.column,
    })
}
