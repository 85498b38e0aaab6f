//! Errors and warnings as the library's users see them: owned, and placed by line and column.

use std::fmt;

use crate::base::{self, SourceMap, Span};
use crate::driver::compilation::Compilation;
use crate::driver::process::Stop;

/// How grave a [`Diagnostic`] is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Severity {
    /// The input is refused.
    Error,
    /// The input is accepted, but is probably not what was meant.
    Warning,
    /// Information, or a part of another diagnostic.
    Note,
}

/// A place in a file.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Location {
    /// The name that the file was given.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

/// One error or warning.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How grave it is.
    pub severity: Severity,
    /// What is wrong, in words that may change between versions.
    pub message: String,
    /// Where, if it is about one place.
    pub location: Option<Location>,
    /// Related places, and advice.
    pub notes: Vec<Diagnostic>,
}

/// Why a module could not be read, verified, transformed or compiled.
#[derive(Clone, Debug)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Location {
    pub(super) fn of(span: Span, sources: &SourceMap) -> Option<Self> {
        sources.locate(span).map(|place| Self { file: place.file.name.clone(), line: place.line, column: place.column })
    }
}

impl Diagnostic {
    fn new(severity: Severity, message: String, location: Option<Location>) -> Self {
        Self { severity, message, location, notes: Vec::new() }
    }

    pub(super) fn convert(mut diagnostics: Vec<base::Diagnostic>, sources: &SourceMap) -> Vec<Self> {
        diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        let convert = |base::Diagnostic { severity, span, message, notes }| {
            let severity = match severity {
                base::Severity::Error => Severity::Error,
                base::Severity::Warning => Severity::Warning,
                base::Severity::Remark => Severity::Note,
            };
            let notes =
                notes.into_iter().map(|note| Self::new(Severity::Note, note.message, Location::of(note.span, sources)));
            Self { notes: notes.collect(), ..Self::new(severity, message, Location::of(span, sources)) }
        };
        diagnostics.into_iter().map(convert).collect()
    }
}

impl Error {
    /// In the order of the text. At least one is an error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(super) fn from_diagnostics(diagnostics: Vec<base::Diagnostic>, sources: &SourceMap) -> Self {
        Self { diagnostics: Diagnostic::convert(diagnostics, sources) }
    }

    pub(super) fn from_message(message: String) -> Self {
        Self { diagnostics: vec![Diagnostic::new(Severity::Error, message, None)] }
    }

    /// All that the compilation has reported, and why it stopped.
    pub(super) fn from_stop(compilation: &Compilation, stop: Stop) -> Self {
        let mut error = Self::from_diagnostics(compilation.diagnostics.take(), &compilation.sources);
        if let Stop::Failed(message) | Stop::Usage(message) | Stop::Internal(message) = stop {
            error.diagnostics.push(Diagnostic::new(Severity::Error, message, None));
        }
        error
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

/// `file:line:column: error: message`, and a line for each note.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(out, "{location}: ")?;
        }
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        write!(out, "{severity}: {}", self.message)?;
        self.notes.iter().try_for_each(|note| write!(out, "\n{note}"))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}
