//! Checks code on trial: its diagnostics and local functions count only if they are accepted.
//!
//! Invariant: however deeply closures nest, each is tried a bounded number of times.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Checker;
use super::solver::TOO_COMPLEX;
use crate::base::{Diagnostic, Span};
use crate::sema::tree::{Function, LocalId};
use crate::types::{Contents, DeclId, TypeId, TypeKind};

/// How often the statements of one closure may be tried. Each closure around it multiplies the tries.
const TRIES: usize = 1_000;

/// What checking on trial has added, for `accept` to keep.
pub(super) struct Trial {
    pub(super) has_failed: bool,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) local_functions: Vec<(DeclId, Function)>,
}

impl Trial {
    fn failed(diagnostics: Vec<Diagnostic>) -> Self {
        Self { has_failed: true, diagnostics, local_functions: Vec::new() }
    }
}

/// What is known of the closures in the outermost expression that is being checked.
#[derive(Default)]
pub(super) struct Tries {
    /// Identifies the closures being checked, with their types. 0 outside all.
    key: u64,
    /// The errors of the tries that failed.
    failed: FxHashMap<u64, Vec<Diagnostic>>,
    counts: FxHashMap<Span, usize>,
    /// Set once a closure has had its tries. Every later try fails with these errors.
    verdict: Option<Vec<Diagnostic>>,
}

impl Tries {
    /// Starts afresh, unless the expression is within a closure's statements.
    pub(super) fn begin_expression(&mut self) {
        if self.key == 0 && !self.counts.is_empty() {
            *self = Self::default();
        }
    }
}

impl Checker<'_> {
    /// Checks statements within an expression on trial, with more variables in scope.
    pub(super) fn try_statements(
        &mut self,
        span: Span,
        locals: &[LocalId],
        result: TypeId,
        check: impl FnOnce(&mut Self) -> Option<Function>,
    ) -> (Option<Function>, Trial) {
        let key = self.trial_key(span, locals, result);
        if let Some(diagnostics) = self.tries.verdict.as_ref().or(self.tries.failed.get(&key)) {
            return (None, Trial::failed(diagnostics.clone()));
        }
        let (outer_key, mark) = (std::mem::replace(&mut self.tries.key, key), self.enter_scope());
        locals.iter().for_each(|&local| self.reveal(local));
        let (function, trial) = self.on_trial(check);
        self.leave_scope(mark);
        self.tries.key = outer_key;
        if trial.has_failed {
            self.tries.failed.insert(key, trial.diagnostics.clone());
        }
        let count = self.tries.counts.entry(span).or_default();
        *count += 1;
        if *count > TRIES {
            let errors =
                if trial.has_failed { trial.diagnostics.clone() } else { vec![Diagnostic::error(span, TOO_COMPLEX)] };
            self.tries.verdict.get_or_insert(errors);
        }
        (function, trial)
    }

    fn trial_key(&self, span: Span, locals: &[LocalId], result: TypeId) -> u64 {
        // Holes are numbered anew in each try.
        let is_hole = |ty| matches!(self.types.kind(ty), TypeKind::Variable(_));
        let blank =
            |ty| self.types.transform(ty, false, Contents::VARIABLE, |part| is_hole(part).then_some(TypeId::UNKNOWN));
        let types: Vec<TypeId> = locals.iter().map(|&local| self.locals[local].ty).chain([result]).map(blank).collect();
        FxBuildHasher.hash_one((self.tries.key, span, types))
    }

    pub(super) fn on_trial<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, Trial) {
        let (failures, diagnostics, functions) = (self.failures, self.diagnostics.len(), self.local_functions.len());
        let outcome = check(self);
        let trial = Trial {
            has_failed: std::mem::replace(&mut self.failures, failures) > failures,
            diagnostics: self.diagnostics.split_off(diagnostics),
            local_functions: self.local_functions.split_off(functions),
        };
        (outcome, trial)
    }

    pub(super) fn accept(&mut self, trial: Trial) {
        self.failures += usize::from(trial.has_failed);
        self.diagnostics.extend(trial.diagnostics);
        self.local_functions.extend(trial.local_functions);
    }
}
