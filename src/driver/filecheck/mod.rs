//! Matches text against directives, with the meaning that LLVM's FileCheck gives them.
//!
//! Invariant: a file without directives fails, so a misspelt prefix cannot pass a test.

mod directive;
mod pattern;

use std::ops::Range;

use crate::base::{Diagnostic, Diagnostics, SourceFile};
use directive::{Directive, Kind};
use pattern::Variables;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The words that start a directive
    #[arg(long, alias = "check-prefix", value_name = "PREFIXES", value_delimiter = ',', default_value = "CHECK")]
    check_prefixes: Vec<String>,
    /// A pattern that must not occur outside of the matches
    #[arg(long, value_name = "PATTERN")]
    implicit_check_not: Vec<String>,
    /// Do not treat each run of spaces and tabs as one space
    #[arg(long)]
    strict_whitespace: bool,
    /// Accept empty input
    #[arg(long)]
    allow_empty: bool,
}

impl Options {
    /// The text with its blanks as they are compared.
    pub(super) fn canonical(&self, text: &str) -> String {
        let mut canonical = String::with_capacity(text.len());
        for character in text.chars() {
            if self.strict_whitespace || !matches!(character, ' ' | '\t') {
                canonical.push(character);
            } else if !canonical.ends_with(' ') {
                canonical.push(' ');
            }
        }
        canonical
    }
}

type Checked<T> = Result<T, Diagnostic>;

/// Reports the first failure after each label.
pub(super) fn check(checks: &SourceFile, input: &SourceFile, options: &Options, diagnostics: &Diagnostics) {
    let (directives, implicit) = match directive::read(checks, options) {
        Ok(read) => read,
        Err(error) => return diagnostics.report(error),
    };
    if input.text.is_empty() && !options.allow_empty {
        return diagnostics.error(input.span(0, 0), "the input is empty");
    }
    let mut matcher = Matcher { input, implicit: &implicit, variables: Variables::default() };
    let mut start = 0;
    for group in directives.split_inclusive(|directive| directive.kind == Kind::Label) {
        let mut end = input.text.len();
        if let Some(label) = group.last().filter(|last| last.kind == Kind::Label) {
            match matcher.require(label, start..end) {
                Ok(found) => end = found.end,
                Err(error) => return diagnostics.report(error),
            }
        }
        if let Err(error) = matcher.sequence(group, start..end) {
            diagnostics.report(error);
        }
        start = end;
    }
    if let Err(error) = matcher.exclude(&[], start..input.text.len()) {
        diagnostics.report(error);
    }
}

struct Matcher<'a> {
    input: &'a SourceFile,
    implicit: &'a [Directive],
    variables: Variables,
}

impl Matcher<'_> {
    fn sequence(&mut self, directives: &[Directive], Range { start: mut at, end }: Range<usize>) -> Checked<()> {
        let mut excluded: &[Directive] = &[];
        let same_group =
            |left: &Directive, right: &Directive| left.kind == right.kind && matches!(left.kind, Kind::Not | Kind::Dag);
        for group in directives.chunk_by(same_group) {
            let found = match group[0].kind {
                Kind::Not => {
                    excluded = group;
                    continue;
                }
                Kind::Dag => self.in_any_order(group, at..end)?,
                _ => self.in_order(&group[0], at..end)?,
            };
            self.exclude(std::mem::take(&mut excluded), at..found.start)?;
            at = found.end;
        }
        self.exclude(excluded, at..end)
    }

    fn in_order(&mut self, directive: &Directive, range: Range<usize>) -> Checked<Range<usize>> {
        if directive.kind == Kind::Empty {
            let next_line = self.input.text[range.clone()].find('\n').map(|newline| range.start + newline + 1);
            return match next_line {
                Some(at) if self.input.text[at..].chars().next().is_none_or(|first| first == '\n') => Ok(at..at),
                _ => Err(self.failure(
                    directive,
                    "the next line is not empty",
                    next_line.unwrap_or(range.end),
                    "this is the line",
                )),
            };
        }
        let mut found = self.require(directive, range.clone())?;
        let lines_between = self.input.text[range.start..found.start].matches('\n').count();
        let complaint = match directive.kind {
            Kind::Next if lines_between != 1 => "is not on the line after the previous match",
            Kind::Same if lines_between != 0 => "is not on the same line as the previous match",
            Kind::Count(count) => {
                for _ in 1..count {
                    found.end = self.require(directive, found.end..range.end)?.end;
                }
                return Ok(found);
            }
            _ => return Ok(found),
        };
        let failure = self.failure(directive, complaint, found.start, "the match is here");
        Err(failure.with_note(self.input.span(range.start, range.start), "the previous match ended here"))
    }

    /// Matches that do not overlap. Gives the range that covers them all.
    fn in_any_order(&mut self, directives: &[Directive], range: Range<usize>) -> Checked<Range<usize>> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in directives {
            let mut found = self.require(directive, range.clone())?;
            while let Some(other) = taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                found = self.require(directive, other.end..range.end)?;
            }
            taken.push(found);
        }
        Ok(taken.into_iter().reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or(range))
    }

    fn exclude(&mut self, directives: &[Directive], range: Range<usize>) -> Checked<()> {
        for directive in directives.iter().chain(self.implicit) {
            if let Some(found) = self.find(directive, range.clone())? {
                return Err(self.failure(directive, "excluded string found in input", found.start, "found here"));
            }
        }
        Ok(())
    }

    fn require(&mut self, directive: &Directive, range: Range<usize>) -> Checked<Range<usize>> {
        let found = self.find(directive, range.clone())?;
        found.ok_or_else(|| {
            let next = range.end - self.input.text[range].trim_start().len();
            self.failure(directive, "expected string not found in input", next, "scanning from here")
        })
    }

    fn find(&mut self, directive: &Directive, range: Range<usize>) -> Checked<Option<Range<usize>>> {
        let found = directive.pattern.find(&self.input.text[..range.end], range.start, &mut self.variables);
        found.map_err(|cause| Diagnostic::error(directive.span, cause))
    }

    fn failure(&self, directive: &Directive, complaint: &str, at: usize, note: &str) -> Diagnostic {
        Diagnostic::error(directive.span, format!("{}: {complaint}", directive.name))
            .with_note(self.input.span(at, at), note)
    }
}
