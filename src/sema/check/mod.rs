//! The rules that declarations must obey. The library is trusted to obey them, but for `check_library`.
//!
//! Invariant: nothing here changes what a name or a type means.

mod classes;
mod conformances;
mod members;
mod modifiers;
mod nominals;
mod redeclarations;
mod requirements;
mod signatures;
mod size;
mod storage;
mod written_types;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Sema;
use crate::types::{DeclId, DeclKind, SignatureId, TypeId};

#[derive(Default)]
pub(super) struct State {
    /// Holds a list while checks have to wait.
    deferred: RefCell<Option<Vec<written_types::Pending>>>,
    /// Signatures as they are written, each with its declaration, that have yet to be checked.
    signatures: RefCell<Vec<(SignatureId, DeclId)>>,
    /// The types without generic parameters that have been found to be finite.
    extents: RefCell<FxHashMap<TypeId, size::Extent>>,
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
            if self.has_given_up.get() {
                return;
            }
            self.check_declaration(decl);
        }
        self.check_redeclarations(&all);
        // A conformance's witnesses have been derived by now, and a derived type may have conformances of its own.
        self.deferring_checks(|| self.finish_declarations());
        self.check_waiting_requirements();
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
