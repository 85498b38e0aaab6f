//! Typed statements and patterns.

use super::{Expr, LocalId, Node, TargetId};
use crate::base::Span;
use crate::types::{DeclId, TypeId};

/// A scope. The span ends with the closing brace.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) statements: Vec<Stmt>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Stmt {
    pub(crate) kind: StmtKind,
    pub(crate) span: Span,
}

impl Stmt {
    pub(in crate::sema) fn of(value: Expr) -> Self {
        Self { span: value.span, kind: StmtKind::Expr(value) }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum StmtKind {
    /// The value is dropped. A value of type `Never` ends the path.
    Expr(Expr),
    /// `let` or `var`. The pattern always matches. An optional `var` has its `nil` written out.
    Bind {
        pattern: Pattern,
        value: Option<Expr>,
    },
    /// Where a local function or accessor is declared. Its code is in `Body::local_functions`.
    LocalFunction(DeclId),

    /// `else if` is an `otherwise` block of one statement.
    If {
        target: TargetId,
        conditions: Vec<Condition>,
        then: Block,
        otherwise: Option<Block>,
    },
    /// Whether `otherwise` falls through is not checked here.
    Guard {
        conditions: Vec<Condition>,
        otherwise: Block,
    },
    While {
        target: TargetId,
        conditions: Vec<Condition>,
        body: Block,
    },
    Repeat {
        target: TargetId,
        body: Block,
        condition: Expr,
    },
    ForIn(Box<ForIn>),
    /// The cases are exhaustive; `default` is a wildcard.
    Switch {
        target: TargetId,
        subject: Expr,
        cases: Vec<Case>,
    },
    /// The catches match an `any Error`. An error that none matches goes outwards.
    Do {
        target: TargetId,
        body: Block,
        catches: Vec<Case>,
    },
    Defer(Block),

    Break(TargetId),
    Continue(TargetId),
    /// Into the body of the next case, which binds no variables.
    Fallthrough,
    /// No value when the result is `()` and none was written.
    Return(Option<Expr>),
    /// `return nil` in a failable initializer.
    Fail,
    /// The operand is an `any Error`.
    Throw(Expr),
    /// `InOut` in `_modify`.
    Yield(Expr),
    /// Gives the value of the innermost `ExprKind::Statement`.
    Then(Expr),
}

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    /// A `Bool`.
    Bool(Expr),
    /// `case pattern = value`. `let x = value` is a match of `.some(let x)`.
    Match(Pattern, Expr),
}

/// `var iterator = make_iterator; while let element = next { if case pattern = element, filter { body } }`
#[derive(Clone, Debug)]
pub(crate) struct ForIn {
    pub(crate) target: TargetId,
    /// A constant that holds `sequence`.
    pub(crate) sequence_local: LocalId,
    /// May be an `Open`, whose opened type then lasts for the whole loop.
    pub(crate) sequence: Expr,
    pub(crate) iterator: LocalId,
    /// `sequence_local.makeIterator()`
    pub(crate) make_iterator: Expr,
    /// `iterator.next()`, converted to an optional of the pattern's type.
    pub(crate) next: Expr,
    pub(crate) pattern: Pattern,
    pub(crate) filter: Option<Expr>,
    pub(crate) body: Block,
}

#[derive(Clone, Debug)]
pub(crate) struct Case {
    /// Tried in order. All bind the same locals.
    pub(crate) labels: Vec<CaseLabel>,
    pub(crate) body: Block,
}

impl Case {
    pub(crate) fn bound_locals(&self) -> Vec<LocalId> {
        self.labels.first().map(|label| label.pattern.bound_locals()).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CaseLabel {
    pub(crate) pattern: Pattern,
    pub(crate) guard: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub(crate) kind: PatternKind,
    /// The type of the value that is matched.
    pub(crate) ty: TypeId,
    pub(crate) span: Span,
}

impl Pattern {
    pub(in crate::sema) fn local(&self) -> Option<LocalId> {
        if let PatternKind::Local(local) = self.kind { Some(local) } else { None }
    }

    pub(in crate::sema) fn bound_locals(&self) -> Vec<LocalId> {
        let mut locals = Vec::from_iter(self.local());
        Node::Pattern(self).for_each_child(&mut |child| {
            if let Node::Pattern(part) = child {
                locals.extend(part.bound_locals());
            }
        });
        locals
    }
}

#[derive(Clone, Debug)]
pub(crate) enum PatternKind {
    Wildcard,
    Local(LocalId),
    /// Initializes a variable of top-level code, or the storage of a local variable that has accessors.
    Global(DeclId),
    Tuple(Vec<Pattern>),
    /// An enum case, `Optional`'s too. One pattern for each associated value; or none, to ignore them; or a single
    /// one for the tuple of several.
    Case {
        case: DeclId,
        payload: Vec<Pattern>,
    },
    Bool(bool),
    /// `is T` and `pattern as T`: a conditional cast to the inner pattern's type.
    Cast(Box<Pattern>),
    /// An expression pattern: binds the value to `subject` and evaluates `test`, a call of `~=`.
    Test {
        subject: LocalId,
        test: Box<Expr>,
    },
}
