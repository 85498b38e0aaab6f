//! Type inference for one expression.
//!
//! `generate` turns syntax into drafts and constraints. `relate` and `overload` propagate what is certain, which
//! settles most expressions in linear time. `search` decides the rest, with `guess` and `rank`. `build` turns the
//! solution into the typed tree, and `diagnose` explains why there is none.

mod build;
mod closure;
mod commit;
mod constraint;
mod diagnose;
mod draft;
mod generate;
mod guess;
mod implicit_calls;
mod key_path;
mod names;
mod overload;
mod pointers;
mod rank;
mod relate;
mod search;
mod spelled_types;
mod state;
mod structural;

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use constraint::{Constraint, Origin, Reason, Score};
use diagnose::Failure;
pub(super) use diagnose::TOO_COMPLEX;
pub(super) use draft::LiteralKind;
use draft::{
    Checked, ClosureShape, ClosureSite, Draft, DraftId, DraftKind, Resolution, ScopeEntry, ScopeId, Use, UseId,
};
pub(super) use implicit_calls::Operand;
pub(super) use rank::Comparison;
use state::{Change, Entry, Variable};

use super::{Checker, Purpose};
use crate::base::{Diagnostic, Span, limits};
use crate::sema::tree::{Expr, ExprKind, LocalId};
use crate::syntax::ast;
use crate::types::{DeclId, DeclKind, TypeId, Types};

pub(super) struct Solver<'c, 'a> {
    checker: &'c mut Checker<'a>,
    types: &'a Types,
    /// The declaration whose generic signature applies.
    context: DeclId,

    drafts: Vec<Draft<'a>>,
    uses: Vec<Rc<Use<'a>>>,
    closures: Vec<ClosureSite<'a>>,
    scopes: Vec<ScopeEntry>,
    scope: ScopeId,
    /// Closure parameters whose types had holes when their statements were entered, and are inferred here.
    open_locals: Vec<(LocalId, TypeId)>,

    variables: Vec<Variable>,
    entries: Vec<Entry>,
    queues: [VecDeque<usize>; Constraint::PRIORITIES],
    trail: Vec<Change>,
    origin: Origin,
    score: Score,
    resolutions: Vec<Option<Rc<Resolution>>>,
    shapes: Vec<Option<Rc<ClosureShape>>>,
    checked: Vec<Option<Rc<Checked>>>,
    ambiguities: Vec<UseId>,

    steps: usize,
    /// The steps allowed.
    budget: usize,
    /// How many attempts of the search are open.
    depth: usize,
    /// A type has been met that is past the limit on size. Nothing more is walked.
    is_oversized: Cell<bool>,
    is_probing: bool,
    /// Keeps open what is nearly always safe to decide early. Slower, so only for a second try.
    is_lenient: bool,
    is_diagnosing: bool,
    /// A variable that nothing determines is no failure.
    allows_unknowns: bool,
    /// Set by a mistake that no choice of types could mend, such as an unknown name. Empty if already reported.
    mistakes: Option<Vec<Diagnostic>>,
    failure: Option<Rc<Failure>>,
}

/// The type that the context wants, and what for. Variables in it are holes to fill.
pub(super) type Wanted = (TypeId, Purpose);
pub(super) type Expected = Option<Wanted>;

/// Steps that each part of an expression adds to its budget, so that no literal is too long to check.
const STEPS_PER_DRAFT: usize = 100;

/// Makes the draft of an expression. It runs once for each try.
type Generate<'g, 'a> = &'g dyn Fn(&mut Solver<'_, 'a>) -> DraftId;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Strict,
    Lenient,
    Diagnosing,
}

/// Why a try gave no expression.
struct Unsolved {
    diagnostics: Vec<Diagnostic>,
    /// No other try can do better.
    is_final: bool,
    /// The expression is a call or a name, whose own type is worth telling.
    is_use: bool,
}

impl<'a> Checker<'a> {
    /// After an error, the result has the error type.
    pub(super) fn check_expr(&mut self, expr: &'a ast::Expr, expected: Expected) -> Expr {
        self.infer(expr.span, expected, &|solver| solver.generate(expr))
    }

    /// Checks an expression whose type must convert to `bound`, and leaves it unconverted.
    pub(super) fn check_conforming(&mut self, expr: &'a ast::Expr, bound: TypeId, purpose: Purpose) -> Expr {
        self.infer(expr.span, None, &|solver| {
            let draft = solver.generate(expr);
            let (value, result) = (solver.drafts[draft].ty, bound);
            solver.demand(Constraint::Returns { value, result }, expr.span, Reason::Value(purpose, value, result));
            draft
        })
    }

    pub(super) fn converts(&mut self, from: TypeId, to: TypeId) -> bool {
        let context = self.context;
        let mut solver = Solver::new(self, context, Span::NONE);
        solver.convert(from, to) && solver.solve()
    }

    fn infer(&mut self, span: Span, expected: Expected, generate: Generate<'_, 'a>) -> Expr {
        if expected.is_some_and(|(ty, _)| self.is_error(ty)) {
            return self.poison(span);
        }
        self.tries.begin_expression();
        let mut outcome = self.try_solving(Mode::Strict, span, expected, generate);
        if outcome.as_ref().is_err_and(|unsolved| !unsolved.is_final) {
            outcome = self.try_solving(Mode::Lenient, span, expected, generate);
        }
        if let Err(Unsolved { is_final: false, is_use, .. }) = outcome {
            if is_use && let Some(value) = expected.and_then(|wanted| self.blame_context(span, wanted, generate)) {
                return value;
            }
            outcome = self.try_solving(Mode::Diagnosing, span, expected, generate);
        }
        outcome.unwrap_or_else(|unsolved| {
            unsolved.diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
            self.poison(span)
        })
    }

    /// If the expression is sound on its own, the fault is the mismatch with its context, unless it never returns.
    fn blame_context(&mut self, span: Span, wanted: Wanted, generate: Generate<'_, 'a>) -> Option<Expr> {
        let (alone, trial) = self.on_trial(|this| this.try_solving(Mode::Strict, span, None, generate));
        let value = alone.ok().filter(|_| !trial.has_failed)?;
        if self.is_never(value.ty) && wanted.1.allows_never() {
            self.accept(trial);
            return Some(value);
        }
        if self.infers_arguments_within(&value, wanted.0) {
            return None;
        }
        if matches!(value.kind, ExprKind::OptionalTry(_)) && self.types.optional_payload(value.ty) == Some(wanted.0) {
            let shown = self.display(value.ty);
            return Some(self.error(
                span,
                format!(
                    "value of optional type '{shown}' not unwrapped; did you mean to use 'try!' or chain with '?'?"
                ),
            ));
        }
        let message = self.mismatch_message(wanted.1, value.ty, wanted.0);
        Some(self.error(span, message))
    }

    /// Whether a call gives the wanted generic type, with arguments that its closure or its initializer's values decide.
    fn infers_arguments_within(&self, value: &Expr, wanted: TypeId) -> bool {
        let ExprKind::Call(call) = &value.kind else { return false };
        let declaration = |ty| self.types.as_nominal(ty).map(|it| it.0);
        let is_initializer =
            call.callee.declaration().is_some_and(|it| self.types.decl(it.decl).kind == DeclKind::Init);
        let takes_closure = call.arguments.iter().any(|it| matches!(it.kind, ExprKind::Closure(_)));
        (takes_closure || (is_initializer && !call.arguments.is_empty()))
            && declaration(value.ty).is_some_and(|it| Some(it) == declaration(wanted))
    }

    fn try_solving(
        &mut self,
        mode: Mode,
        span: Span,
        expected: Expected,
        generate: Generate<'_, 'a>,
    ) -> Result<Expr, Unsolved> {
        let context = self.context;
        let mut solver = Solver::new(self, context, span);
        (solver.is_lenient, solver.is_diagnosing) = (mode == Mode::Lenient, mode == Mode::Diagnosing);
        let mut root = generate(&mut solver);
        let is_use = matches!(
            solver.drafts[root].kind,
            DraftKind::Use(_)
                | DraftKind::Force(_)
                | DraftKind::Try(ast::TryKind::Optional, _)
                | DraftKind::OptionalChain(_)
        );
        if let Some((ty, purpose)) = expected {
            let ty = solver.open_holes(ty, span);
            solver.demand_value(root, ty, purpose);
            root = solver.add(DraftKind::Coerce(root), ty, span);
        }
        solver.budget += STEPS_PER_DRAFT * solver.drafts.len();
        if solver.mistakes.is_none() && solver.solve() {
            return Ok(solver.build_root(root));
        }
        let is_final = solver.mistakes.is_some() || solver.is_oversized.get();
        Err(Unsolved { diagnostics: solver.into_diagnostics(span), is_final, is_use })
    }
}

impl<'c, 'a> Solver<'c, 'a> {
    fn new(checker: &'c mut Checker<'a>, context: DeclId, span: Span) -> Self {
        Self {
            types: checker.types,
            checker,
            context,
            drafts: Vec::new(),
            uses: Vec::new(),
            closures: Vec::new(),
            scopes: Vec::new(),
            scope: None,
            open_locals: Vec::new(),
            variables: Vec::new(),
            entries: Vec::new(),
            queues: Default::default(),
            trail: Vec::new(),
            origin: Origin { span, reason: Reason::Other },
            score: Score::default(),
            resolutions: Vec::new(),
            shapes: Vec::new(),
            checked: Vec::new(),
            ambiguities: Vec::new(),
            steps: 0,
            budget: limits::SOLVER_STEPS,
            depth: 0,
            is_oversized: Cell::new(false),
            is_probing: false,
            is_lenient: false,
            is_diagnosing: false,
            allows_unknowns: false,
            mistakes: None,
            failure: None,
        }
    }

    /// Counts work, and says whether to go on.
    fn spend(&mut self, steps: usize) -> bool {
        // The lenient try mostly runs on code that is simply wrong, and must not delay its error for long.
        self.steps += if self.is_lenient { 16 * steps } else { steps };
        self.steps <= self.budget && self.mistakes.is_none() && !self.is_oversized.get()
    }
}
