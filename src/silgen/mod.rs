//! Checked Swift to raw SIL in ownership form, with Swift's conventions and symbol names.
//!
//! Invariant: referring to a function only declares it. `link` gives it its body, so the library is checked and
//! lowered only as far as a program reaches into it.

mod access;
mod accessors;
mod adapters;
mod apply;
mod assignments;
mod builtins;
mod calls;
mod captures;
mod casts;
mod classes;
mod cleanups;
mod closures;
mod conventions;
mod conversions;
mod declarations;
mod definitions;
mod derivatives;
mod emitter;
mod entry_points;
mod enums;
mod existentials;
mod expressions;
mod globals;
mod initializers;
mod joins;
mod library;
mod literals;
mod loops;
mod patterns;
mod places;
mod reabstraction;
mod short_circuits;
mod statements;
mod symbols;
mod values;
mod variables;
mod vtables;
mod witnesses;
mod wrappers;
mod yields;

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Symbol;
use crate::sema::Sema;
use crate::sil::{Body, FuncId, Library, Module};
use crate::types::{AccessorKind, DeclId, DeclKind, DeclRef, Entry, TypeId, Types};

/// How much of the user's module to lower at once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    /// The code that the user wrote. Passes ask for the rest as they reach it.
    Written,
    /// Implicit members, witness tables and vtables too, so that the module stands without its source.
    Whole,
    /// All of the library as well, to check that it can be lowered.
    WithLibrary,
}

/// Lowers declarations into one module.
pub(crate) struct SilGen<'a> {
    types: &'a Types,
    sema: &'a Sema<'a>,
    names: RefCell<FxHashMap<DeclRef, Symbol>>,
    function_types: RefCell<FxHashMap<DeclRef, TypeId>>,
    /// Closures and thunks, which are made along with their first user and wait here for `link`.
    unlinked: RefCell<FxHashMap<FuncId, Body>>,
    /// The classes that have a subclass, and the members that have an override.
    overridden: OnceCell<FxHashSet<DeclId>>,
    /// Whether a dump's tables have been given entries for overrides.
    has_listed_overrides: Cell<bool>,
    /// What `member_of` has found.
    members: RefCell<FxHashMap<(DeclId, Symbol), Option<DeclRef>>>,
    /// The library's functions by their `@_semantics`.
    semantics: OnceCell<FxHashMap<Symbol, DeclId>>,
}

impl<'a> SilGen<'a> {
    pub(crate) fn new(sema: &'a Sema<'a>) -> Self {
        Self {
            types: sema.types,
            sema,
            names: RefCell::default(),
            function_types: RefCell::default(),
            unlinked: RefCell::default(),
            overridden: OnceCell::new(),
            has_listed_overrides: Cell::new(false),
            members: RefCell::default(),
            semantics: OnceCell::new(),
        }
    }

    /// Lowers the user's module, which has been checked without errors.
    pub(crate) fn lower_module(&self, extent: Extent) -> Module {
        let mut module = Module::default();
        let Some(root) = self.sema.user_module() else { return module };
        module.name = self.types.decl(root).name;
        let libraries = self.sema.library_modules().into_iter();
        module.imports = libraries.map(|library| self.types.decl(library).name).collect();
        self.add_registered_derivatives(&mut module);
        self.add_main(&mut module, root);
        let library = self.sema.library_modules().into_iter().filter(|_| extent == Extent::WithLibrary);
        for decl in self.declarations_in(library.chain([root]).collect()) {
            if self.includes(extent, decl) {
                self.declare_entry_points(&mut module, decl, extent);
            }
        }
        self.link_functions(&mut module, extent);
        module
    }

    fn includes(&self, extent: Extent, decl: DeclId) -> bool {
        match extent {
            Extent::Written => !self.sema.is_library(decl) && !self.types.decl(decl).modifiers.is_implicit,
            Extent::Whole => !self.sema.is_library(decl),
            Extent::WithLibrary => true,
        }
    }

    /// Every declaration in some modules, each before its members.
    fn declarations_in(&self, mut pending: Vec<DeclId>) -> Vec<DeclId> {
        let mut found = Vec::new();
        while let Some(decl) = pending.pop() {
            found.push(decl);
            pending.extend(self.types.decl(decl).members().into_iter().rev());
        }
        found
    }

    fn declare_entry_points(&self, module: &mut Module, decl: DeclId, extent: Extent) {
        let is_whole = extent >= Extent::Whole;
        match self.types.decl(decl).kind {
            DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Extension if is_whole => {
                self.add_witness_tables(module, decl);
                self.link_vtable(module, decl);
            }
            _ if self.is_local(decl) || self.is_requirement(decl) => {}
            DeclKind::Func | DeclKind::Accessor(_) if self.sema.body(decl).is_some() => {
                self.declare_definition(module, decl);
                self.add_c_entry_point(module, decl);
                self.add_differentiability_witnesses(module, DeclRef::function(decl));
            }
            DeclKind::Var if self.types.decl(decl).modifiers.is_stored && self.is_lazy_global(decl) => {
                self.declare(module, DeclRef { decl, entry: Entry::GlobalAddressor });
            }
            DeclKind::Var if self.sema.is_wrapped(decl) => {
                let getter = self.sema.accessor(decl, AccessorKind::Get);
                getter.into_iter().for_each(|getter| _ = self.declare(module, DeclRef::function(getter)));
            }
            DeclKind::Init => {
                let allocator = DeclRef { decl, entry: Entry::Allocator };
                self.declare(module, allocator);
                self.add_differentiability_witnesses(module, allocator);
            }
            DeclKind::Deinit => _ = self.declare(module, DeclRef { decl, entry: Entry::Deallocator }),
            _ => {}
        }
    }

    /// Defines the functions within the extent that are declared, and those that they declare in turn.
    fn link_functions(&self, module: &mut Module, extent: Extent) {
        let mut done = 0;
        loop {
            let functions = module.function_ids().split_off(done);
            if functions.is_empty() {
                return;
            }
            done += functions.len();
            for function in functions {
                if module[function].decl.is_none_or(|it| self.includes(extent, it.decl)) {
                    self.link(module, function);
                }
            }
        }
    }
}
