//! Checks that each call that can throw is marked with `try`, and that each error has somewhere to go.

use super::Checker;
use crate::base::{Diagnostic, Span};
use crate::syntax::ast::{self, ExprKind, SequenceItem, StmtKind, TryKind};

/// What becomes of an error that is thrown at this point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Handling {
    Handled,
    Unhandled,
    /// Within a `do` whose catches may all miss, in a function that does not throw.
    PartlyCaught,
    /// Out of the named place, nothing may be thrown.
    Forbidden(&'static str),
}

#[derive(Clone, Copy)]
pub(super) struct Effects {
    pub(super) handling: Handling,
    is_in_try: bool,
    /// Whether a call has been found that can throw, since the innermost `try` or autoclosure began.
    has_thrown: bool,
}

impl Effects {
    fn new(handling: Handling) -> Self {
        Self { handling, is_in_try: false, has_thrown: false }
    }

    pub(super) fn of_function(throws: bool) -> Self {
        Self::new(if throws { Handling::Handled } else { Handling::Unhandled })
    }

    pub(super) fn of_initial_value() -> Self {
        Self::new(Handling::Forbidden("an initial value or a default argument"))
    }
}

/// The effects around a `try`, and its kind.
pub(super) struct EnclosingTry(Effects, TryKind);

impl Checker<'_> {
    pub(super) fn note_throwing_call(&mut self, span: Span) {
        let effects = &mut self.frame_mut().effects;
        effects.has_thrown = true;
        let message = match (effects.is_in_try, effects.handling) {
            (true, _) => return self.note_throw(span, "errors thrown from here are not handled"),
            (false, Handling::Handled) => "call can throw but is not marked with 'try'",
            (false, _) => "call can throw, but it is not marked with 'try' and the error is not handled",
        };
        self.error(span, message);
    }

    pub(super) fn note_throw(&mut self, span: Span, unhandled: &str) {
        let message = match self.frame().effects.handling {
            Handling::Handled => return,
            Handling::Unhandled => unhandled.into(),
            Handling::PartlyCaught => "errors thrown from here are not handled because the enclosing catch is not exhaustive".into(),
            Handling::Forbidden(place) => format!("errors cannot be thrown out of {place}"),
        };
        self.error(span, message);
    }

    pub(super) fn with_handling<T>(&mut self, handling: Handling, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame_mut().effects.handling, handling);
        let outcome = check(self);
        self.frame_mut().effects.handling = outer;
        outcome
    }

    pub(super) fn enter_try(&mut self, kind: TryKind) -> EnclosingTry {
        let outer = self.frame().effects;
        let handling = if kind == TryKind::Plain { outer.handling } else { Handling::Handled };
        self.frame_mut().effects = Effects { handling, is_in_try: true, has_thrown: false };
        EnclosingTry(outer, kind)
    }

    pub(super) fn leave_try(&mut self, EnclosingTry(outer, kind): EnclosingTry, span: Span) {
        let has_thrown = self.frame().effects.has_thrown;
        self.frame_mut().effects = Effects { has_thrown: outer.has_thrown || (has_thrown && kind == TryKind::Plain), ..outer };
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

/// Whether a closure says that it throws, or has a `throw` or `try` that it does not catch itself.
pub(super) fn closure_throws(closure: &ast::Closure) -> bool {
    closure.effects.throws != ast::Throws::No || block_throws(&closure.body)
}

pub(super) fn catches_all(catches: &[ast::SwitchCase]) -> bool {
    use ast::PatternKind::{Name, Wildcard};
    let mut labels = catches.iter().flat_map(|case| &case.labels);
    labels.any(|label| label.guard.is_none() && matches!(label.pattern.kind, Wildcard | Name { .. }))
}

fn block_throws(block: &ast::Block) -> bool {
    block.statements.iter().any(statement_throws)
}

fn statement_throws(stmt: &ast::Stmt) -> bool {
    let in_conditions = |conditions: &[ast::Condition]| {
        conditions.iter().any(|condition| {
            let (ast::Condition::Expr(value) | ast::Condition::Unwrap { value, .. } | ast::Condition::Case { value, .. }) = condition;
            throws(value)
        })
    };
    let in_cases = |cases: &[ast::SwitchCase]| {
        cases.iter().any(|case| block_throws(&case.body) || case.labels.iter().flat_map(|label| &label.guard).any(throws))
    };
    match &stmt.kind {
        StmtKind::Throw(_) => true,
        StmtKind::Decl(decl) => matches!(&decl.kind, ast::DeclKind::Variable(variable)
            if variable.bindings.iter().flat_map(|binding| &binding.initializer).any(throws)),
        StmtKind::Expr(value) | StmtKind::Return(Some(value)) | StmtKind::Yield(value) => throws(value),
        StmtKind::If { conditions, then, otherwise } => {
            in_conditions(conditions) || block_throws(then) || otherwise.as_deref().is_some_and(statement_throws)
        }
        StmtKind::Block(block) => block_throws(block),
        StmtKind::Guard { conditions, otherwise: block } | StmtKind::While { conditions, body: block } => {
            in_conditions(conditions) || block_throws(block)
        }
        StmtKind::Repeat { body, condition } => block_throws(body) || throws(condition),
        StmtKind::For(each) => throws(&each.sequence) || each.filter.iter().any(throws) || block_throws(&each.body),
        StmtKind::Switch { subject, cases } => throws(subject) || in_cases(cases),
        StmtKind::Do { body, catches } => (!catches_all(catches) && block_throws(body)) || in_cases(catches),
        StmtKind::Labeled(_, inner) => statement_throws(inner),
        StmtKind::Defer(_) | StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Fallthrough | StmtKind::Return(None) => false,
    }
}

fn throws(expr: &ast::Expr) -> bool {
    let in_arguments = |arguments: &[ast::Argument]| arguments.iter().any(|argument| throws(&argument.value));
    match &expr.kind {
        ExprKind::Try(kind, _) => *kind == TryKind::Plain,
        ExprKind::Interpolation(parts) => {
            parts.iter().any(|part| matches!(part, ast::StringPart::Value(arguments) if in_arguments(&arguments.items)))
        }
        ExprKind::Array(elements) => elements.iter().any(throws),
        ExprKind::Dictionary(pairs) => pairs.iter().any(|(key, value)| throws(key) || throws(value)),
        ExprKind::Tuple(elements) => in_arguments(elements),
        ExprKind::Call(base, arguments) | ExprKind::Subscript(base, arguments) => throws(base) || in_arguments(&arguments.items),
        ExprKind::Member(operand, _)
        | ExprKind::TupleIndex(operand, ..)
        | ExprKind::Paren(operand)
        | ExprKind::Prefix(_, operand)
        | ExprKind::Postfix(_, operand)
        | ExprKind::Inout(operand)
        | ExprKind::ForceUnwrap(operand)
        | ExprKind::BindOptional(operand)
        | ExprKind::OptionalChain(operand) => throws(operand),
        ExprKind::Sequence(first, items) => {
            throws(first)
                || items.iter().any(|item| match item {
                    SequenceItem::Binary(_, right) | SequenceItem::Assign(_, right) => throws(right),
                    SequenceItem::Ternary(_, then, otherwise) => throws(then) || throws(otherwise),
                    SequenceItem::Cast(..) => false,
                })
        }
        ExprKind::Statement(stmt) => statement_throws(stmt),
        _ => false,
    }
}
