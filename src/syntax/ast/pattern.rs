//! Patterns.

use super::{Expr, Ident, TypeExpr};
use crate::base::Span;

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub(crate) kind: PatternKind,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum PatternKind {
    Wildcard,
    /// Binds a name. `is_mutable` comes from the nearest enclosing `var` or `let`, which has no node of its own.
    Name {
        name: Ident,
        is_mutable: bool,
    },
    /// Never one unlabelled element.
    Tuple(Vec<PatternElement>),
    /// `.name`, `.name(payload)`, `Type.name` or `Type.name(payload)`.
    ///
    /// If lookup finds no such case, the pattern is matched with `~=` against `expression`, which is there unless the
    /// payload binds or discards something.
    Case {
        ty: Option<Box<TypeExpr>>,
        name: Ident,
        payload: Option<Vec<PatternElement>>,
        expression: Option<Box<Expr>>,
    },
    /// `pattern?`.
    Optional(Box<Pattern>),
    /// `is T`.
    Is(Box<TypeExpr>),
    /// `pattern as T`.
    Cast(Box<Pattern>, Box<TypeExpr>),
    /// Matched with `~=`. Also `nil`, `true` and `false`.
    Expr(Box<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) struct PatternElement {
    pub(crate) label: Ident,
    pub(crate) pattern: Pattern,
}
