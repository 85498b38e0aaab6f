//! Statements.

use std::sync::Arc;

use super::{Decl, Expr, Ident, Pattern, TypeExpr};
use crate::base::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub(crate) statements: Vec<Stmt>,
    /// Braces included.
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Stmt {
    pub(crate) kind: StmtKind,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum StmtKind {
    Decl(Arc<Decl>),
    /// Assignments too.
    Expr(Expr),
    /// The `else` is another `If`, or a `Block`.
    If {
        conditions: Vec<Condition>,
        then: Block,
        otherwise: Option<Box<Stmt>>,
    },
    /// Only the last `else` of an `If`.
    Block(Block),
    Guard {
        conditions: Vec<Condition>,
        otherwise: Block,
    },
    While {
        conditions: Vec<Condition>,
        body: Block,
    },
    Repeat {
        body: Block,
        condition: Expr,
    },
    For(Box<ForStmt>),
    Switch {
        subject: Expr,
        cases: Vec<SwitchCase>,
    },
    Do {
        /// The `E` of `do throws(E)`.
        thrown_type: Option<Box<TypeExpr>>,
        body: Block,
        catches: Vec<SwitchCase>,
    },
    Defer(Block),
    Labeled(Ident, Box<Stmt>),
    Break(Option<Ident>),
    Continue(Option<Ident>),
    Fallthrough,
    Return(Option<Expr>),
    Throw(Expr),
    /// `yield x`, or `yield &x`.
    Yield(Expr),
    /// Ends a branch of an `if` or `switch` expression with its value. Only a result builder's transform writes it.
    Then(Expr),
}

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    /// `#available` is `true`, and `#unavailable` is `false`.
    Expr(Expr),
    /// `let pattern: T = value`. In `if let x`, the value is the name.
    Unwrap { pattern: Pattern, ty: Option<TypeExpr>, value: Expr },
    /// `case pattern = value`.
    Case { pattern: Pattern, value: Expr },
}

#[derive(Clone, Debug)]
pub(crate) struct ForStmt {
    /// After `for case`, elements that do not match are skipped.
    pub(crate) pattern: Pattern,
    pub(crate) ty: Option<TypeExpr>,
    pub(crate) sequence: Expr,
    pub(crate) filter: Option<Expr>,
    pub(crate) body: Block,
}

/// A `case`, `default` or `catch`.
#[derive(Clone, Debug)]
pub(crate) struct SwitchCase {
    /// Never empty. `default` is a wildcard, and a bare `catch` binds `error`.
    pub(crate) labels: Vec<CaseLabel>,
    pub(crate) body: Block,
}

#[derive(Clone, Debug)]
pub(crate) struct CaseLabel {
    pub(crate) pattern: Pattern,
    pub(crate) guard: Option<Expr>,
}
