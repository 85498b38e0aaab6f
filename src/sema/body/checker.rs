//! The state of checking one body: its variables and their scopes, the functions being checked, and its diagnostics.
//!
//! Diagnostics are held back until the body is done, because code that is checked on trial may be thrown away.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::effects::Effects;
use super::stmt::JumpTarget;
use crate::base::{Diagnostic, Severity, Span, Symbol};
use crate::sema::Sema;
use crate::sema::lookup::nearest_name;
use crate::sema::origin::bound_names;
use crate::sema::tree::{
    Body, Expr, ExprKind, Function, Local, LocalId, LocalKind, Pattern, PatternKind, Stmt, StmtKind, TargetId,
};
use crate::syntax::ast;
use crate::types::{Contents, DeclId, FunctionParam, ParamOwnership, TypeId, TypeKind, Types};

pub(super) struct Checker<'a> {
    pub(super) sema: &'a Sema<'a>,
    pub(super) types: &'a Types,
    /// The innermost declaration around the code.
    pub(super) context: DeclId,
    pub(super) locals: PrimaryMap<LocalId, Local>,
    pub(super) self_parameter: Option<LocalId>,
    /// Those of an implicitly unwrapped type.
    pub(super) unwrapped_locals: FxHashSet<LocalId>,
    /// Constants that are declared without a value.
    pub(super) late_constants: FxHashSet<LocalId>,
    /// Those that a `let` or `var` statement declares, which another in the same block may not.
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
    revealed: Vec<Symbol>,
    targets: usize,
    diagnostics: Vec<Diagnostic>,
    /// Counts the errors, those reported elsewhere included.
    failures: usize,
    /// Identifies the closures being checked, with their types.
    trial_key: u64,
    /// The errors of trials that failed, so that nested closures are not checked exponentially often.
    failed_trials: FxHashMap<u64, Vec<Diagnostic>>,
}

/// A function or closure that is being checked.
pub(super) struct Frame {
    pub(super) kind: FrameKind,
    /// What `return` must give. Holes in it are filled by the first `return`.
    pub(super) result: TypeId,
    /// The declared result, if it has `some` types that this code defines.
    pub(super) opaque_result: Option<TypeId>,
    /// The type, or the holes, of each enclosing `if` or `switch` that gives a value.
    pub(super) values: Vec<TypeId>,
    pub(super) effects: Effects,
    /// The errors thrown so far that no `catch` has taken, each with its type if that is declared.
    pub(super) thrown: Vec<Option<TypeId>>,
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
            targets: Vec::new(),
            is_in_defer: false,
            has_delegated: false,
        }
    }

    pub(super) fn closure(result: TypeId, throws: bool) -> Self {
        Self::new(FrameKind::Closure, result, Effects::of_function(throws))
    }
}

/// What checking on trial has added, for `accept` to keep.
pub(super) struct Trial {
    pub(super) has_failed: bool,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) local_functions: Vec<(DeclId, Function)>,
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
            late_constants: FxHashSet::default(),
            declared_locals: FxHashSet::default(),
            local_functions: Vec::new(),
            frames: vec![Frame::new(FrameKind::Outside, TypeId::VOID, Effects::of_initial_value())],
            blocks: Vec::new(),
            implicit_self_uses: BTreeMap::new(),
            names: FxHashMap::default(),
            revealed: Vec::new(),
            targets: 0,
            diagnostics: Vec::new(),
            failures: 0,
            trial_key: 0,
            failed_trials: FxHashMap::default(),
        }
    }

    pub(super) fn finish(self, function: Option<Function>) -> Option<Body> {
        self.diagnostics.into_iter().for_each(|diagnostic| self.sema.diagnostics.report(diagnostic));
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

    /// Checks statements within an expression on trial, with more variables in scope.
    pub(super) fn try_statements(
        &mut self,
        span: Span,
        locals: &[LocalId],
        result: TypeId,
        check: impl FnOnce(&mut Self) -> Option<Function>,
    ) -> (Option<Function>, Trial) {
        // Holes are numbered anew in each try.
        let is_hole = |ty| matches!(self.types.kind(ty), TypeKind::Variable(_));
        let blank =
            |ty| self.types.transform(ty, false, Contents::VARIABLE, |part| is_hole(part).then_some(TypeId::UNKNOWN));
        let types: Vec<TypeId> = locals.iter().map(|&local| self.locals[local].ty).chain([result]).map(blank).collect();
        let key = FxBuildHasher.hash_one((self.trial_key, span, types));
        if let Some(diagnostics) = self.failed_trials.get(&key) {
            return (None, Trial { has_failed: true, diagnostics: diagnostics.clone(), local_functions: Vec::new() });
        }
        let (outer_key, mark) = (std::mem::replace(&mut self.trial_key, key), self.enter_scope());
        locals.iter().for_each(|&local| self.reveal(local));
        let (function, trial) = self.on_trial(check);
        self.leave_scope(mark);
        self.trial_key = outer_key;
        if trial.has_failed {
            self.failed_trials.insert(key, trial.diagnostics.clone());
        }
        (function, trial)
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

    /// `nearby` are more names in scope.
    pub(super) fn unknown_name(&self, name: ast::Ident, nearby: Vec<Symbol>) -> Diagnostic {
        let text = name.name.as_str();
        if text.strip_prefix('$').is_some_and(|digits| digits.parse::<usize>().is_ok()) {
            return Diagnostic::error(name.span, "anonymous closure argument not contained in a closure");
        }
        if let Some(message) = crate::sema::unsupported_name(name.name) {
            return Diagnostic::error(name.span, message);
        }
        if let Some(later) = self.later_declaration(name) {
            let message = format!("use of local variable '{text}' before its declaration");
            return Diagnostic::error(name.span, message).with_note(later.span, format!("'{text}' declared here"));
        }
        let declared = self.sema.similar_name(name, self.context);
        let hint = nearest_name(name.name, nearby.into_iter().chain(self.revealed.iter().copied()).chain(declared));
        let hint = hint.map(|other| format!("; did you mean '{other}'?")).unwrap_or_default();
        Diagnostic::error(name.span, format!("cannot find '{text}' in scope{hint}"))
    }

    fn later_declaration(&self, name: ast::Ident) -> Option<ast::Ident> {
        let later =
            self.blocks.iter().flat_map(|block| &block.statements).filter(|stmt| stmt.span.start > name.span.start);
        let bindings = later.flat_map(|stmt| match &stmt.kind {
            ast::StmtKind::Decl(decl) if let ast::DeclKind::Variable(variable) = &decl.kind => &variable.bindings[..],
            _ => &[],
        });
        bindings.flat_map(|binding| bound_names(&binding.pattern)).map(|it| it.0).find(|it| it.name == name.name)
    }
}
