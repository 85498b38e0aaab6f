//! Which declarations have which name in which scope.
//!
//! Invariant: a type's table holds the members of all its extensions, and the library's modules share one table.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::operators::Operators;
use crate::base::{Span, Symbol};
use crate::sema::Sema;
use crate::types::{Decl, DeclId, DeclKind, Fixity};

pub(in crate::sema) type Decls = SmallVec<[DeclId; 4]>;
/// Each with its block.
type Locals = Vec<(DeclId, Span)>;
type Answers = FxHashMap<Query, Rc<[DeclId]>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Library,
    /// A nominal type, the user's module or `Builtin`.
    Of(DeclId),
    /// Every operator function, global or not.
    Operators,
    /// Those of every protocol.
    AssociatedTypes,
}

/// What a cached lookup was made in, and whether the library made it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Query {
    Member { nominal: Option<DeclId>, protocols: Vec<DeclId>, from_library: bool },
    Operator { fixity: Fixity, from_library: bool },
}

#[derive(Default)]
pub(in crate::sema) struct Tables {
    entries: RefCell<FxHashMap<(Scope, Symbol), Decls>>,
    /// By context and name.
    locals: RefCell<FxHashMap<(DeclId, Symbol), Locals>>,
    /// The context and block whose locals are being declared.
    open_block: Cell<Option<(DeclId, Span)>>,
    externals: RefCell<FxHashMap<(DeclKind, Symbol), DeclId>>,
    /// By name, so that a new declaration drops just the answers that it may change.
    answers: RefCell<FxHashMap<Symbol, Answers>>,
    pub(super) operators: Operators,
    /// How often a name to suggest has been asked for.
    pub(super) searches: Cell<usize>,
}

impl Sema<'_> {
    pub(super) fn module_scope(&self, module: DeclId) -> Scope {
        if self.is_library(module) && self.decl(module).name != "Builtin" { Scope::Library } else { Scope::Of(module) }
    }

    /// Makes a declaration visible in its parent. Does nothing within an extension that is not bound yet.
    pub(in crate::sema) fn add_to_tables(&self, id: DeclId) {
        let decl = self.decl(id);
        let Some(parent) = decl.parent.filter(|_| !decl.name.is_empty()) else { return };
        let scope = match self.decl(parent).kind {
            DeclKind::Module => Some(self.module_scope(parent)),
            _ => self.nominal_of(parent).map(Scope::Of),
        };
        let Some(scope) = scope else { return };
        let shared = match decl.kind {
            DeclKind::AssociatedType => Some(Scope::AssociatedTypes),
            // A derived operator is reached through its requirement, which keeps overload sets small.
            _ if decl.modifiers.is_implicit => None,
            _ => decl.modifiers.fixity.map(|_| Scope::Operators),
        };
        for scope in std::iter::once(scope).chain(shared) {
            self.tables.entries.borrow_mut().entry((scope, decl.name)).or_default().push(id);
        }
        if shared.is_some() || decl.modifiers.fixity.is_none() {
            self.tables.answers.borrow_mut().remove(&decl.name);
        }
    }

    pub(super) fn entries(&self, scope: Scope, name: Symbol) -> Decls {
        self.tables.entries.borrow().get(&(scope, name)).cloned().unwrap_or_default()
    }

    pub(in crate::sema) fn is_associated_type_name(&self, name: Symbol) -> bool {
        !self.entries(Scope::AssociatedTypes, name).is_empty()
    }

    /// Every name in the scopes, in no particular order.
    pub(super) fn names_in(&self, scopes: &[Scope]) -> Vec<Symbol> {
        self.tables.entries.borrow().keys().filter(|(scope, _)| scopes.contains(scope)).map(|key| key.1).collect()
    }

    /// The members of a type and of its extensions that `context` can see. The library never sees the user's.
    pub(in crate::sema) fn direct_members(&self, nominal: DeclId, name: Symbol, context: DeclId) -> Decls {
        let mut members = self.entries(Scope::Of(nominal), name);
        if !members.is_empty() && self.is_library(context) {
            members.retain(|member| self.is_library(*member));
        }
        members
    }

    /// Nothing is kept while a question is open, as a declaration that it concerns may be incomplete.
    pub(super) fn cached(&self, name: Symbol, query: Query, find: impl FnOnce() -> Vec<DeclId>) -> Rc<[DeclId]> {
        if let Some(known) = self.tables.answers.borrow().get(&name).and_then(|answers| answers.get(&query)) {
            return known.clone();
        }
        let found: Rc<[DeclId]> = find().into();
        if self.requests.borrow().iter().rev().all(|&(_, decl)| self.decl(decl).kind == DeclKind::Var) {
            self.tables.answers.borrow_mut().entry(name).or_default().insert(query, found.clone());
        }
        found
    }

    pub(in crate::sema) fn forget_lookups(&self) {
        self.tables.answers.borrow_mut().clear();
    }

    /// What `declare` adds directly to `context` meanwhile is local to the block.
    pub(in crate::sema) fn within_block<T>(&self, context: DeclId, block: Span, declare: impl FnOnce() -> T) -> T {
        let outer = self.tables.open_block.replace(Some((context, block)));
        let result = declare();
        self.tables.open_block.set(outer);
        result
    }

    pub(in crate::sema) fn open_block(&self, context: DeclId) -> Option<Span> {
        self.tables.open_block.get().filter(|open| open.0 == context).map(|open| open.1)
    }

    /// At the top level, 0 is left for the global of that name.
    pub(in crate::sema) fn next_discriminator(&self, context: DeclId, name: Symbol) -> u32 {
        let earlier = self.tables.locals.borrow().get(&(context, name)).map_or(0, Vec::len);
        earlier as u32 + u32::from(self.decl(context).kind == DeclKind::Module)
    }

    pub(in crate::sema) fn add_local(&self, decl: DeclId, context: DeclId, block: Span) {
        self.tables.locals.borrow_mut().entry((context, self.decl(decl).name)).or_default().push((decl, block));
    }

    /// Whether it is declared directly in a block of code.
    pub(crate) fn is_local(&self, decl: DeclId) -> bool {
        self.decl(decl).modifiers.is_local
    }

    /// Those of the innermost block around `at` that has any, or of every block if `at` is none.
    pub(super) fn locals(&self, context: DeclId, name: Symbol, at: Span) -> Decls {
        let locals = self.tables.locals.borrow();
        let Some(named) = locals.get(&(context, name)) else { return Decls::new() };
        let visible = named.iter().filter(|(_, block)| at.is_none() || (block.start..block.end).contains(&at.start));
        let innermost = visible.clone().map(|local| local.1.start).max();
        visible.filter(|local| at.is_none() || Some(local.1.start) == innermost).map(|local| local.0).collect()
    }

    /// Stands for a type or protocol that a dump names without declaring it.
    pub(in crate::sema) fn external_declaration(&self, kind: DeclKind, name: Symbol) -> DeclId {
        *self.tables.externals.borrow_mut().entry((kind, name)).or_insert_with(|| {
            let mut decl = Decl::new(kind, name, None, Span::NONE);
            decl.modifiers.is_external = true;
            self.types.declare(decl)
        })
    }

    pub(crate) fn external_protocol(&self, name: Symbol) -> DeclId {
        self.external_declaration(DeclKind::Protocol, name)
    }
}
