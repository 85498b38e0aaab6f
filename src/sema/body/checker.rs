//! The state of checking one body: its variables and their scopes, the functions being checked, and its diagnostics.
//!
//! Diagnostics are held back until the body is done, because code that is checked on trial may be thrown away.

use std::collections::BTreeMap;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effects;
use super::jumps::JumpTarget;
use super::solver::Wanted;
use super::trial::Tries;
use crate::base::{Diagnostic, Severity, Span, Symbol};
use crate::sema::Sema;

use crate::sema::tree::{
    Body, Expr, ExprKind, Function, Local, LocalId, LocalKind, Pattern, PatternKind, Stmt, StmtKind, TargetId,
};
use crate::syntax::ast;
use crate::types::{DeclId, FunctionParam, ParamOwnership, TypeId, Types};

pub(super) struct Checker<'a> {
    pub(super) sema: &'a Sema<'a>,
    pub(super) types: &'a Types,
    /// The innermost declaration around the code.
    pub(super) context: DeclId,
    pub(super) locals: PrimaryMap<LocalId, Local>,
    pub(super) self_parameter: Option<LocalId>,
    /// Those of an implicitly unwrapped type.
    pub(super) unwrapped_locals: FxHashSet<LocalId>,
    /// The entries of capture lists.
    pub(super) captures: FxHashSet<LocalId>,
    /// Those of a function type that says `throws(E)`, with the `E`.
    pub(super) thrown_types: FxHashMap<LocalId, TypeId>,
    /// Constants that are declared without a value.
    pub(super) late_constants: FxHashSet<LocalId>,
    /// Those that a `let`, `var` or `guard` statement declares, which another in the same block may not.
    pub(super) declared_locals: FxHashSet<LocalId>,
    pub(super) local_functions: Vec<(DeclId, Function)>,
    /// Innermost last.
    pub(super) frames: Vec<Frame>,
    /// The blocks that are being checked, outermost first.
    pub(super) blocks: Vec<&'a ast::Block>,
    /// The members of a class that were named without `self`, by where.
    pub(super) implicit_self_uses: BTreeMap<Span, DeclId>,
    /// What each name means, innermost last. `None` is a local declaration, which name lookup finds.
    names: FxHashMap<Symbol, Vec<Option<LocalId>>>,
    /// The names in scope, in the order of their declarations.
    pub(super) revealed: Vec<Symbol>,
    targets: usize,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// Counts the errors, those reported elsewhere included.
    pub(super) failures: usize,
    pub(super) tries: Tries,
}

/// A function or closure that is being checked.
pub(super) struct Frame {
    pub(super) kind: FrameKind,
    /// What `return` must give. Holes in it are filled by the first `return`.
    pub(super) result: TypeId,
    /// The declared result, if it has `some` types that this code defines.
    pub(super) opaque_result: Option<TypeId>,
    /// The type, or the holes, of each enclosing `if` or `switch` that gives a value.
    pub(super) values: Vec<Wanted>,
    pub(super) effects: Effects,
    /// The errors thrown so far that no `catch` has taken, each with its type if that is declared.
    pub(super) thrown: Vec<Option<TypeId>>,
    /// Whether one of them is of the code's own making, and not a parameter's.
    pub(super) throws_own_error: bool,
    /// The calls of local functions that may only rethrow. Those functions may not have been checked yet.
    pub(super) rethrowing_calls: Vec<(DeclId, Span)>,
    pub(super) targets: Vec<JumpTarget>,
    pub(super) is_in_defer: bool,
    pub(super) has_delegated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    Declaration,
    Closure,
    /// Top-level code, an initial value or a default argument.
    Outside,
}

impl Frame {
    pub(super) fn new(kind: FrameKind, result: TypeId, effects: Effects) -> Self {
        Self {
            kind,
            result,
            opaque_result: None,
            values: Vec::new(),
            effects,
            thrown: Vec::new(),
            throws_own_error: false,
            rethrowing_calls: Vec::new(),
            targets: Vec::new(),
            is_in_defer: false,
            has_delegated: false,
        }
    }

    pub(super) fn closure(result: TypeId, throws: bool) -> Self {
        Self::new(FrameKind::Closure, result, Effects::of_function(throws))
    }
}

pub(super) fn local_kind(param: &FunctionParam) -> LocalKind {
    if param.ownership == ParamOwnership::Inout { LocalKind::InOut } else { LocalKind::Let }
}

impl<'a> Checker<'a> {
    pub(super) fn new(sema: &'a Sema<'a>, context: DeclId) -> Self {
        Self {
            sema,
            types: sema.types,
            context,
            locals: PrimaryMap::new(),
            self_parameter: None,
            unwrapped_locals: FxHashSet::default(),
            captures: FxHashSet::default(),
            thrown_types: FxHashMap::default(),
            late_constants: FxHashSet::default(),
            declared_locals: FxHashSet::default(),
            local_functions: Vec::new(),
            frames: vec![Frame::new(
                FrameKind::Outside,
                TypeId::VOID,
                Effects::forbidden_in("a global variable initializer"),
            )],
            blocks: Vec::new(),
            implicit_self_uses: BTreeMap::new(),
            names: FxHashMap::default(),
            revealed: Vec::new(),
            targets: 0,
            diagnostics: Vec::new(),
            failures: 0,
            tries: Tries::default(),
        }
    }

    pub(super) fn finish(self, function: Option<Function>) -> Option<Body> {
        self.diagnostics.into_iter().for_each(|diagnostic| self.sema.report(diagnostic));
        let function = function.filter(|_| self.failures == 0)?;
        Some(Body { locals: self.locals, function, local_functions: self.local_functions })
    }

    pub(super) fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame {
        let innermost = self.frames.len() - 1;
        &mut self.frames[innermost]
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        self.failures += usize::from(is_error);
        if is_error || self.sema.sources.is_user_code(diagnostic.span) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub(super) fn error(&mut self, span: Span, message: impl Into<String>) -> Expr {
        self.report(Diagnostic::error(span, message));
        self.poison(span)
    }

    /// Stands for an expression whose error has been reported.
    pub(super) fn poison(&mut self, span: Span) -> Expr {
        self.failures += 1;
        Expr { kind: ExprKind::Discard, ty: TypeId::ERROR, span }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failures > 0
    }

    /// The variable is not in scope until it is revealed.
    pub(super) fn new_local(&mut self, name: ast::Ident, ty: TypeId, kind: LocalKind) -> LocalId {
        self.locals.push(Local { name: name.name, ty, kind, span: name.span })
    }

    pub(super) fn temporary(&mut self, ty: TypeId, kind: LocalKind, span: Span) -> LocalId {
        self.new_local(ast::Ident { name: Symbol::EMPTY, span }, ty, kind)
    }

    pub(super) fn read(&self, local: LocalId, span: Span) -> Expr {
        Expr { kind: ExprKind::Local(local), ty: self.locals[local].ty, span }
    }

    /// Adds a statement that binds the value to a temporary constant, and gives a reference to it.
    pub(super) fn hold(&mut self, value: Expr, statements: &mut Vec<Stmt>) -> Expr {
        self.hold_as(LocalKind::Let, value, statements)
    }

    pub(super) fn hold_as(&mut self, kind: LocalKind, value: Expr, statements: &mut Vec<Stmt>) -> Expr {
        let (ty, span) = (value.ty, value.span);
        let local = self.temporary(ty, kind, span);
        let pattern = Pattern { kind: PatternKind::Local(local), ty, span };
        statements.push(Stmt { kind: StmtKind::Bind { pattern, value: Some(value) }, span });
        self.read(local, span)
    }

    pub(super) fn new_target(&mut self) -> TargetId {
        self.targets += 1;
        TargetId::new(self.targets - 1)
    }

    pub(super) fn enter_scope(&self) -> usize {
        self.revealed.len()
    }

    pub(super) fn leave_scope(&mut self, mark: usize) {
        for name in self.revealed.drain(mark..) {
            self.names.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub(super) fn in_scope<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.enter_scope();
        let outcome = check(self);
        self.leave_scope(mark);
        outcome
    }

    pub(super) fn reveal(&mut self, local: LocalId) {
        self.give_meaning(self.locals[local].name, Some(local));
    }

    pub(super) fn give_meaning(&mut self, name: Symbol, local: Option<LocalId>) {
        if !name.is_empty() {
            self.names.entry(name).or_default().push(local);
            self.revealed.push(name);
        }
    }

    pub(super) fn find_local(&self, name: Symbol) -> Option<LocalId> {
        *self.names.get(&name)?.last()?
    }

    /// The variable that the innermost one of that name hides.
    pub(super) fn shadowed_local(&self, name: Symbol) -> Option<LocalId> {
        *self.names.get(&name)?.iter().nth_back(1)?
    }
}
