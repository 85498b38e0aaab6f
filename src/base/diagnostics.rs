//! Errors and warnings as data. The driver renders them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{OrderedSet, Span};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Severity {
    Error,
    Warning,
    /// Information that was asked for.
    Remark,
}

/// A related place, or advice.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Note {
    pub(crate) span: Span,
    pub(crate) message: String,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) notes: Vec<Note>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Self { severity, span, message: message.into(), notes: Vec::new() }
    }

    pub(crate) fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub(crate) fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    #[must_use]
    pub(crate) fn with_note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note { span, message: message.into() });
        self
    }
}

/// Collects diagnostics in the order given. An exact repeat, as each specialization of a function gives, is dropped.
#[derive(Default)]
pub(crate) struct Diagnostics {
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    pending: OrderedSet<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn report(&self, diagnostic: Diagnostic) {
        let mut state = self.state();
        state.errors += usize::from(diagnostic.severity == Severity::Error);
        state.pending.insert(diagnostic);
    }

    pub(crate) fn error(&self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Counts repeats and those already taken, so that a rise always means that a step failed.
    pub(crate) fn error_count(&self) -> usize {
        self.state().errors
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    /// Removes and returns what has been reported so far.
    pub(crate) fn take(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.state().pending).into_iter().collect()
    }
}
