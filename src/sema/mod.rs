//! Name lookup and type checking.
//!
//! Each fact about a declaration is worked out when it is first asked for, so the order of declarations never matters.
//! Invariant: a failure is reported once and leaves the error type behind, which silences all that depends on it.

mod body;
mod check;
mod conformance;
mod declare;
mod derive;
mod differentiation;
mod lookup;
mod origin;
mod resolve;
pub(crate) mod tree;

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

pub(crate) use differentiation::{RegisteredDerivative, Role};
pub(crate) use lookup::{Candidate, Found, nearest_name, unsupported_name};

use crate::base::{Diagnostic, Diagnostics, OrderedSet, SourceMap, Span, Symbol, limits};
use crate::syntax::ast;
use crate::types::{Decl, DeclId, DeclKind, TypeId, Types};

/// The library and at most one module of the user's, with all that is known of them.
pub(crate) struct Sema<'a> {
    pub(crate) types: &'a Types,
    pub(crate) sources: &'a SourceMap,
    pub(crate) diagnostics: &'a Diagnostics,
    origins: origin::Origins,
    tables: lookup::Tables,
    queue: RefCell<declare::Queue>,
    conformances: conformance::State,
    derived: derive::State,
    bodies: body::State,
    differentiation: differentiation::State,
    checks: check::State,
    library: RefCell<Vec<DeclId>>,
    user_module: OnceCell<DeclId>,
    script: OnceCell<ast::File>,
    /// Which of the user's files is being declared.
    file_index: Cell<u32>,
    /// The user's declarations come from a SIL file, and may name what nothing declares.
    is_lenient: Cell<bool>,
    /// The input is past a limit, so nothing more of it is resolved or reported.
    has_given_up: Cell<bool>,
    /// The questions being answered, outermost first.
    requests: RefCell<OrderedSet<(Request, DeclId)>>,
}

/// A question about a declaration whose answer may depend on itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Request {
    Referents,
    Inheritance,
    Signature,
    Accessors,
    Type,
    TypeWitness(Symbol),
    Witness(DeclId),
}

/// `from:_:`
fn spell_labels(labels: impl Iterator<Item = Symbol>) -> String {
    labels.map(|label| if label.is_empty() { "_:".into() } else { format!("{label}:") }).collect()
}

impl<'a> Sema<'a> {
    pub(crate) fn new(types: &'a Types, sources: &'a SourceMap, diagnostics: &'a Diagnostics) -> Self {
        Self {
            types,
            sources,
            diagnostics,
            origins: origin::Origins::default(),
            tables: lookup::Tables::default(),
            queue: RefCell::default(),
            conformances: conformance::State::default(),
            derived: derive::State::default(),
            bodies: body::State::default(),
            differentiation: differentiation::State::default(),
            checks: check::State::default(),
            library: RefCell::default(),
            user_module: OnceCell::new(),
            script: OnceCell::new(),
            file_index: Cell::new(0),
            is_lenient: Cell::new(false),
            has_given_up: Cell::new(false),
            requests: RefCell::default(),
        }
    }

    /// Declares every file of the library, each with the name of its module.
    pub(crate) fn declare_library(&self, files: Vec<(Symbol, ast::File)>) {
        for (name, file) in files {
            let known = self.library_modules().into_iter().find(|&module| self.decl(module).name == name);
            let module = known.unwrap_or_else(|| {
                let module = self.add_module(name);
                self.library.borrow_mut().push(module);
                module
            });
            self.declare_file(&file, module, false);
        }
        self.finish_declarations();
    }

    /// Declares the user's module and checks its declarations. `script` is the file with top-level code.
    pub(crate) fn declare_module(&self, name: Symbol, files: Vec<ast::File>, script: Option<usize>) -> DeclId {
        let module = *self.user_module.get_or_init(|| self.add_module(name));
        let entry_point = self.entry_point(&files);
        self.note_builder_names(&files);
        for (index, file) in files.into_iter().enumerate() {
            let is_script = script == Some(index) && entry_point.is_none();
            self.file_index.set(index as u32);
            self.declare_file(&file, module, is_script);
            if is_script {
                self.script.get_or_init(|| file);
            }
        }
        self.file_index.set(0);
        entry_point.into_iter().for_each(|call| _ = self.script.set(call));
        self.deferring_checks(|| self.finish_declarations());
        self.check_module(module);
        module
    }

    /// Declares the Swift declarations of a SIL file. Nothing is an error: an undeclared name is an external type.
    pub(crate) fn declare_sil(&self, name: Symbol, decls: Vec<Arc<ast::Decl>>) -> DeclId {
        self.is_lenient.set(true);
        let module = *self.user_module.get_or_init(|| self.add_module(name));
        for decl in &decls {
            self.declare(decl, module, declare::Placement::Written);
        }
        self.finish_declarations();
        self.complete_all(module);
        module
    }

    /// Completes and checks every declaration of the library, which a compilation does only for those that it reaches.
    pub(crate) fn check_library(&self) {
        self.library_modules().into_iter().for_each(|module| self.check_module(module));
    }

    fn add_module(&self, name: Symbol) -> DeclId {
        self.types.declare(Decl::new(DeclKind::Module, name, None, Span::NONE))
    }

    pub(crate) fn user_module(&self) -> Option<DeclId> {
        self.user_module.get().copied()
    }

    pub(crate) fn library_modules(&self) -> Vec<DeclId> {
        self.library.borrow().clone()
    }

    /// The declarations and statements of the file with top-level code.
    pub(crate) fn top_level_code(&self) -> &[ast::Stmt] {
        self.script.get().map_or(&[], |file| &file.items)
    }

    pub(crate) fn is_library(&self, decl: DeclId) -> bool {
        self.types.ancestors(decl).last().is_some_and(|module| self.library.borrow().contains(&module))
    }

    /// Whether the declaration comes from a SIL file.
    fn is_foreign(&self, decl: DeclId) -> bool {
        self.is_lenient.get() && !self.is_library(decl)
    }

    fn decl(&self, decl: DeclId) -> &'a Decl {
        self.types.decl(decl)
    }

    fn error(&self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Reports a limit whose every consequence would be slow to work out, and would say nothing new.
    fn give_up(&self, span: Span, message: String) {
        self.error(span, message);
        self.has_given_up.set(!self.is_lenient.get());
    }

    fn report(&self, diagnostic: Diagnostic) {
        let is_excused = self.is_lenient.get() && self.sources.is_user_code(diagnostic.span);
        if !is_excused && !self.has_given_up.get() {
            self.diagnostics.report(diagnostic);
        }
    }

    /// A type as diagnostics show it.
    fn show(&self, ty: TypeId, context: DeclId) -> String {
        self.types.display(ty, self.parameter_signature(context))
    }

    /// Answers a request, unless it is already being answered or too many others are.
    fn guarded<T>(&self, request: Request, decl: DeclId, answer: impl FnOnce() -> T) -> Option<T> {
        if self.requests.borrow().len() >= limits::DEPENDENCY_DEPTH {
            let message = format!(
                "declarations depend on each other too deeply; the limit is {} levels",
                limits::DEPENDENCY_DEPTH
            );
            let is_written = |&span: &Span| self.sources.is_user_code(span);
            let innermost = self.requests.borrow().iter().map(|&(_, it)| self.decl(it).span).rfind(is_written);
            self.give_up(innermost.unwrap_or(self.decl(decl).span), message);
            return None;
        }
        if self.has_given_up.get() || !self.requests.borrow_mut().insert((request, decl)) {
            return None;
        }
        let result = answer();
        self.requests.borrow_mut().pop();
        Some(result)
    }

    fn is_pending(&self, request: Request, decl: DeclId) -> bool {
        self.requests.borrow().contains(&(request, decl))
    }
}
