//! Checks that each call that can throw is marked with `try`, and that each error has somewhere to go.

use super::closure_effects::catches_all;
use super::stmt::Tail;
use super::{Checker, Purpose};
use crate::base::{Diagnostic, Span};
use crate::sema::tree::{Callee, Case, Expr, Pattern, PatternKind, StmtKind, TargetId};
use crate::syntax::ast::{self, TryKind};
use crate::types::{DeclId, TypeId};

/// What becomes of an error that is thrown at this point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Handling {
    Handled,
    Unhandled,
    /// In a `rethrows` function: only what its parameters throw may leave.
    Rethrown,
    /// Within a `do` whose catches may all miss, in a function that does not throw.
    PartlyCaught,
    /// Out of the named place, nothing may be thrown.
    Forbidden(&'static str),
}

#[derive(Clone, Copy)]
pub(super) struct Effects {
    pub(super) handling: Handling,
    /// The `E` of the function's `throws(E)`, or of the innermost `do throws(E)`, where no other `catch` comes first.
    pub(super) error_type: Option<TypeId>,
    is_in_try: bool,
    /// Whether a call has been found that can throw, since the innermost `try` or autoclosure began.
    has_thrown: bool,
}

impl Effects {
    fn new(handling: Handling) -> Self {
        Self { handling, error_type: None, is_in_try: false, has_thrown: false }
    }

    pub(super) fn of_function(throws: bool) -> Self {
        Self::new(if throws { Handling::Handled } else { Handling::Unhandled })
    }

    pub(super) fn forbidden_in(place: &'static str) -> Self {
        Self::new(Handling::Forbidden(place))
    }
}

const ONLY_RETHROWS: &str = "a function declared 'rethrows' may only throw if its parameter does";

/// The effects around a `try`, its kind, how many errors were noted before it, and whether one was the code's own.
pub(super) struct EnclosingTry(Effects, TryKind, usize, bool);

impl<'a> Checker<'a> {
    pub(super) fn declared_effects(&self, decl: DeclId, throws: bool) -> Effects {
        let rethrows = self.types.decl(decl).modifiers.rethrows && !self.sema.is_library(decl);
        let effects = if rethrows { Effects::new(Handling::Rethrown) } else { Effects::of_function(throws) };
        Effects { error_type: self.thrown_type(decl), ..effects }
    }

    pub(super) fn check_thrown(&mut self, error: &'a ast::Expr, span: Span) -> Expr {
        self.frame_mut().thrown.push(None);
        self.frame_mut().throws_own_error = true;
        let wanted = self
            .frame()
            .effects
            .error_type
            .map_or((self.types.any_error(), Purpose::Throw), |ty| (ty, Purpose::TypedThrow));
        let error = self.check_expr(error, Some(wanted));
        if self.frame().effects.handling == Handling::Rethrown {
            self.error(span, ONLY_RETHROWS);
        } else if !self.is_error(error.ty) {
            self.note_throw(span, "error is not handled because the enclosing function is not declared 'throws'", "");
        }
        self.coerce(error, self.types.any_error())
    }

    /// If all that the body can throw is of one declared type, the catches see that type.
    pub(super) fn check_do(
        &mut self,
        target: TargetId,
        thrown_type: Option<&ast::TypeExpr>,
        body: &'a ast::Block,
        catches: &'a [ast::SwitchCase],
    ) -> StmtKind {
        if catches.is_empty() {
            return StmtKind::Do { target, body: self.check_block(body), catches: Vec::new() };
        }
        let is_exhaustive = catches_all(catches);
        let handling = match self.frame().effects.handling {
            _ if is_exhaustive => Handling::Handled,
            Handling::Unhandled => Handling::PartlyCaught,
            outer => outer,
        };
        let (earlier, threw_own) = (self.frame().thrown.len(), std::mem::take(&mut self.frame_mut().throws_own_error));
        let written = thrown_type.and_then(|it| self.specific_error(it, self.context));
        let body = self.with_handling(handling, |this| {
            this.frame_mut().effects.error_type = written;
            this.check_block(body)
        });
        let thrown = self.frame_mut().thrown.split_off(earlier);
        let declared =
            written.or(thrown.first().copied().flatten().filter(|&ty| thrown.iter().all(|&it| it == Some(ty))));
        self.frame_mut().thrown.extend((!is_exhaustive).then_some(declared));
        let ty = self.types.any_error();
        // A `rethrows` function may answer its parameter's error with one of its own.
        let (outer, catches_own) = (self.frame().effects.handling, self.frame().throws_own_error);
        self.frame_mut().throws_own_error = false;
        self.frame_mut().effects.handling =
            if outer == Handling::Rethrown && !catches_own { Handling::Handled } else { outer };
        let mut catches: Vec<Case> =
            catches.iter().map(|case| self.check_case(case, declared.unwrap_or(ty), Tail::None)).collect();
        self.frame_mut().effects.handling = outer;
        let escapes = catches_own && (self.frame().throws_own_error || !is_exhaustive);
        self.frame_mut().throws_own_error = threw_own || escapes;
        for label in catches.iter_mut().flat_map(|case| &mut case.labels).filter(|_| declared.is_some()) {
            label.pattern =
                Pattern { kind: PatternKind::Cast(Box::new(label.pattern.clone())), ty, span: label.pattern.span };
        }
        StmtKind::Do { target, body, catches }
    }

    /// `callee` is `None` for a getter.
    pub(super) fn note_throwing_call(&mut self, callee: Option<&Callee>, span: Span) {
        let (error, callee) = (callee.and_then(|it| self.error_of(it)), callee.and_then(Callee::declaration));
        self.frame_mut().thrown.push(error);
        let is_own_error = callee.is_some_and(|it| {
            !self.types.decl(it.decl).modifiers.rethrows
                && (!self.sema.is_local(it.decl) || self.sema.bodies.local_throwers.borrow().contains(&it.decl))
        });
        self.frame_mut().throws_own_error |= is_own_error;
        let Effects { error_type, is_in_try, .. } = self.frame().effects;
        if let Some(wanted) = error_type.filter(|&wanted| is_own_error && is_in_try && error != Some(wanted)) {
            let thrown = error.unwrap_or_else(|| self.types.any_error());
            if !self.converts(thrown, wanted) {
                self.error(span, self.mismatch_message(Purpose::TypedThrow, thrown, wanted));
            }
        }
        let effects = &mut self.frame_mut().effects;
        effects.has_thrown = true;
        let message = match (effects.is_in_try, effects.handling) {
            (true, Handling::Rethrown) if is_own_error => return self.refuse_own_error(span),
            (true, Handling::Rethrown) => {
                return self.frame_mut().rethrowing_calls.extend(callee.map(|it| (it.decl, span)));
            }
            (true, _) => {
                return self.note_throw(span, "errors thrown from here are not handled", "call can throw, but ");
            }
            (false, Handling::Handled | Handling::Rethrown) => "call can throw but is not marked with 'try'",
            (false, _) => "call can throw, but it is not marked with 'try' and the error is not handled",
        };
        self.error(span, message);
    }

    fn refuse_own_error(&mut self, call: Span) {
        self.error(call, format!("call can throw, but the error is not handled; {ONLY_RETHROWS}"));
    }

    /// Ends the body of `function`, whose local functions have all been checked by now.
    pub(super) fn finish_effects(&mut self, function: DeclId) {
        let throwers = &self.sema.bodies.local_throwers;
        throwers.borrow_mut().extend(self.frame().throws_own_error.then_some(function));
        for (callee, span) in std::mem::take(&mut self.frame_mut().rethrowing_calls) {
            if self.sema.is_local(callee) && throwers.borrow().contains(&callee) {
                self.refuse_own_error(span);
            }
        }
    }

    fn note_throw(&mut self, span: Span, unhandled: &str, lead: &str) {
        let message = match self.frame().effects.handling {
            Handling::Handled | Handling::Rethrown => return,
            Handling::Unhandled => unhandled.into(),
            Handling::PartlyCaught => {
                "errors thrown from here are not handled because the enclosing catch is not exhaustive".into()
            }
            Handling::Forbidden(place) => format!("{lead}errors cannot be thrown out of {place}"),
        };
        self.error(span, message);
    }

    pub(super) fn with_handling<T>(&mut self, handling: Handling, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame().effects;
        self.frame_mut().effects = Effects { handling, error_type: None, ..outer };
        let outcome = check(self);
        self.frame_mut().effects = outer;
        outcome
    }

    pub(super) fn enter_try(&mut self, kind: TryKind) -> EnclosingTry {
        let outer = self.frame().effects;
        let inner = if kind == TryKind::Plain { outer } else { Effects::new(Handling::Handled) };
        self.frame_mut().effects = Effects { is_in_try: true, has_thrown: false, ..inner };
        EnclosingTry(outer, kind, self.frame().thrown.len(), self.frame().throws_own_error)
    }

    pub(super) fn leave_try(&mut self, EnclosingTry(outer, kind, earlier, threw_own): EnclosingTry, span: Span) {
        if kind != TryKind::Plain {
            self.frame_mut().thrown.truncate(earlier);
            self.frame_mut().throws_own_error = threw_own;
        }
        let has_thrown = self.frame().effects.has_thrown;
        self.frame_mut().effects =
            Effects { has_thrown: outer.has_thrown || (has_thrown && kind == TryKind::Plain), ..outer };
        if !has_thrown {
            self.report(Diagnostic::warning(span, "no calls to throwing functions occur within 'try' expression"));
        }
    }

    pub(super) fn enter_autoclosure(&mut self, may_throw: bool) -> Effects {
        let outer = self.frame().effects;
        let handling = if may_throw { Handling::Handled } else { Handling::Forbidden("a non-throwing autoclosure") };
        self.frame_mut().effects = Effects { handling, has_thrown: false, ..outer };
        outer
    }

    /// Says whether the autoclosure throws.
    pub(super) fn leave_autoclosure(&mut self, outer: Effects) -> bool {
        std::mem::replace(&mut self.frame_mut().effects, outer).has_thrown
    }
}
