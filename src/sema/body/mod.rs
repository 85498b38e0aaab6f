//! Checks code: function bodies, initial values, default arguments and top-level statements.
//!
//! Invariant: a piece of code is checked once, on first demand, and gives a typed tree only if it has no errors.

mod arguments;
mod binding;
mod checker;
mod closure_effects;
mod constants;
mod convert;
mod effects;
mod escape;
mod exhaustive;
mod facts;
mod fold;
mod function;
mod jumps;
mod loops;
mod mutability;
mod opaque;
mod pattern;
mod purpose;
mod solver;
mod stmt;
mod thrown_types;
mod trial;
mod unknown_names;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use checker::{Checker, Frame, local_kind};
use purpose::Purpose;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sema;
use super::tree::{Body, Function};
use crate::base::{Span, Symbol};
use crate::syntax::ast;
use crate::types::{Contents, DeclId, DeclKind, TypeId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Code {
    Body(DeclId),
    InitialValue(DeclId),
    DefaultArgument(DeclId, usize),
}

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

/// What the checker remembers from one body to the next.
#[derive(Default)]
pub(crate) struct State {
    /// `None` after an error, and while the code is being checked.
    checked: Memo<Code, Option<Rc<Body>>>,
    /// The types of the variables that top-level code has declared so far.
    script_variables: Memo<DeclId, TypeId>,
    /// The copies of the constants that its `guard` statements bind.
    guarded_constants: Memo<Symbol, DeclId>,
    /// A block may be checked more than once, on trial, but declares its functions and types only once.
    local_declarations: Memo<(Span, DeclId), Rc<[DeclId]>>,
    /// The plain variables behind lazy, wrapped and observed ones.
    local_storage: boxcar::Vec<Arc<ast::Decl>>,
    /// The variables around the local type that is being checked, which its members cannot use.
    outer_variables: RefCell<Vec<Symbol>>,
    /// Each `some` type that has been defined.
    opaque_types: RefCell<Vec<TypeId>>,
    /// The local functions that throw more than what they capture does.
    local_throwers: RefCell<FxHashSet<DeclId>>,
    /// Whether a type that conforms to a protocol can be written as a kind of literal.
    literal_conformers: Memo<(DeclId, solver::LiteralKind), bool>,
    opened_existentials: Cell<u64>,
    comparisons: Memo<solver::Comparison, bool>,
    conformances: Memo<(TypeId, DeclId), bool>,
    library: Memo<&'static str, Option<DeclId>>,
    members: Memo<(TypeId, Symbol, DeclId), Rc<[DeclId]>>,
}

impl Sema<'_> {
    /// The code of a function, accessor, initializer or deinitializer; or, for the user's module, its top-level code.
    pub(crate) fn checked_body(&self, decl: DeclId) -> Option<Rc<Body>> {
        self.check_once(Code::Body(decl), decl, |checker| match checker.types.decl(decl).kind {
            DeclKind::Module => Some(checker.check_top_level()),
            _ => checker.check_function(decl),
        })
    }

    /// A function without parameters that gives the variable's initial value.
    pub(crate) fn initial_value_body(&self, variable: DeclId) -> Option<Rc<Body>> {
        self.complete(variable);
        self.check_initial_value(variable)
    }

    /// A function without parameters that gives the default value of a parameter.
    pub(crate) fn default_argument_body(&self, decl: DeclId, index: usize) -> Option<Rc<Body>> {
        self.check_once(Code::DefaultArgument(decl, index), decl, |checker| checker.check_default_argument(index))
    }

    /// The type of a default value that decides generic arguments, as `[1]` does in `f<C>(_: C = [1])`.
    pub(crate) fn deciding_default_type(&self, decl: DeclId, index: usize) -> Option<TypeId> {
        let declared = self.types.as_function(self.interface_type(decl))?.params.get(index)?.ty;
        let body = self.may_decide_generics(decl, declared).then(|| self.default_argument_body(decl, index))??;
        Some(body.function.result).filter(|&own| own != declared)
    }

    /// Whether the default value of a parameter of that type may. None of the library's does.
    fn may_decide_generics(&self, decl: DeclId, declared: TypeId) -> bool {
        let is_generic = |parent| self.generic_parameters(decl).len() > self.generic_parameters(parent).len();
        self.types.has(declared, Contents::PARAM)
            && !self.is_library(decl)
            && (self.decl(decl).kind == DeclKind::Init || self.decl(decl).parent.is_some_and(is_generic))
    }

    pub(crate) fn infer_variable_type(&self, variable: DeclId) -> TypeId {
        if self.annotations(variable).has(ast::Modifier::Lazy) {
            return Checker::new(self, variable).infer_lazy_type(variable);
        }
        let declared = self.bodies.script_variables.borrow().get(&variable).copied();
        declared.or_else(|| Some(self.check_initial_value(variable)?.function.result)).unwrap_or(TypeId::ERROR)
    }

    /// Checks all the code of the user's module.
    pub(crate) fn check_user_bodies(&self) {
        if let Some(module) = self.user_module() {
            self.checked_body(module);
            self.check_bodies_in(module);
            self.check_opaque_sizes(&self.bodies.opaque_types.take());
        }
    }

    /// Checks all the code of the library, of which a compilation otherwise checks only what it reaches.
    pub(crate) fn check_library_bodies(&self) {
        self.library_modules().into_iter().for_each(|module| self.check_bodies_in(module));
    }

    fn check_bodies_in(&self, container: DeclId) {
        self.declarations_with_code(container).into_iter().for_each(|decl| self.check_code_of(decl));
    }

    fn check_code_of(&self, decl: DeclId) {
        self.complete(decl);
        let declared = self.types.decl(decl);
        if declared.kind == DeclKind::Var && !declared.modifiers.is_top_level {
            self.check_initial_value(decl);
        }
        for index in 0..declared.labels.len() {
            self.default_argument_body(decl, index);
        }
        self.checked_body(decl);
    }

    fn written_accessors(&self, storage: DeclId) -> impl Iterator<Item = DeclId> {
        use crate::types::AccessorKind::{DidSet, Get, Modify, Read, Set, WillSet};
        [Get, Set, Read, Modify, WillSet, DidSet]
            .into_iter()
            .filter_map(move |kind| self.written_accessor(storage, kind))
    }

    fn check_initial_value(&self, variable: DeclId) -> Option<Rc<Body>> {
        self.check_once(Code::InitialValue(variable), variable, |checker| checker.check_initial_value(variable))
    }

    fn check_once(
        &self,
        code: Code,
        context: DeclId,
        check: impl FnOnce(&mut Checker<'_>) -> Option<Function>,
    ) -> Option<Rc<Body>> {
        if let Some(known) = self.bodies.checked.borrow().get(&code) {
            return known.clone();
        }
        if self.has_given_up.get() {
            return None;
        }
        self.bodies.checked.borrow_mut().insert(code, None);
        let mut checker = Checker::new(self, context);
        let function = check(&mut checker);
        let body = checker.finish(function).map(Rc::new);
        self.bodies.checked.borrow_mut().insert(code, body.clone());
        body
    }
}
