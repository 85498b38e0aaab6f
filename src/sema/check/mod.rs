//! The rules that declarations must obey. The library is trusted to obey them, but for `check_library`.
//!
//! Invariant: nothing here changes what a name or a type means.

mod classes;
mod conformances;
mod members;
mod nominals;
mod redeclarations;
mod signatures;
mod written_types;

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::Sema;
use crate::types::{DeclId, DeclKind};

#[derive(Default)]
pub(super) struct State {
    /// Holds a list while checks have to wait.
    deferred: RefCell<Option<Vec<written_types::Pending>>>,
    /// The value types that have been found not to hold themselves.
    finite: RefCell<FxHashSet<DeclId>>,
}

impl Sema<'_> {
    pub(super) fn check_module(&self, module: DeclId) {
        self.check_precedence_groups();
        self.check_declarations(&self.decl(module).members());
    }

    pub(super) fn check_locals(&self, decls: &[DeclId]) {
        self.check_declarations(decls);
    }

    /// Checks the declarations of one scope, and all within them.
    fn check_declarations(&self, decls: &[DeclId]) {
        let mut all = decls.to_vec();
        let mut next = 0;
        while let Some(&decl) = all.get(next) {
            next += 1;
            if self.nominal_of(decl).is_some() {
                all.extend(self.decl(decl).members());
            }
        }
        all.sort_by_key(|&decl| self.decl(decl).span.start);
        all.retain(|&decl| self.decl(decl).kind != DeclKind::Extension || self.nominal_of(decl).is_some());
        for &decl in &all {
            self.check_declaration(decl);
        }
        self.check_redeclarations(&all);
        // A conformance's witnesses have been derived by now, and a derived type may have conformances of its own.
        self.deferring_checks(|| self.finish_declarations());
    }

    fn check_declaration(&self, id: DeclId) {
        let decl = self.decl(id);
        let is_global = decl.kind == DeclKind::Var && self.member_owner(id).is_none();
        // A global's initial value may use what top-level code has bound before it, so its turn comes with that code.
        if is_global {
            _ = self.written_type(id)
        } else {
            self.complete(id)
        }
        if self.nominal_of(id).is_some() {
            self.check_type(id);
            self.check_conformances_of(id);
        }
        if !decl.modifiers.is_implicit {
            self.check_member(id);
            self.check_override(id);
            self.check_differentiation_attributes(id);
        }
    }
}
