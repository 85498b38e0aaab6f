//! The syntax tree: Swift as it was written, with no name resolved and no operator folded.
//!
//! Invariants: the tree is immutable, and its depth is bounded by `base::limits`. A missing name or label, and `_`, are
//! `Symbol::EMPTY`. Inactive `#if` branches are absent.

mod attribute;
mod decl;
mod expr;
mod pattern;
mod stmt;
mod types;

pub(crate) use attribute::*;
pub(crate) use decl::*;
pub(crate) use expr::*;
pub(crate) use pattern::*;
pub(crate) use stmt::*;
pub(crate) use types::*;

use crate::base::{Span, Symbol};

/// A name and where it stands. Backticks are removed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ident {
    pub(crate) name: Symbol,
    pub(crate) span: Span,
}

/// A reference to a declaration: `f`, `+`, `init`, or with labels, `f(x:_:)`.
#[derive(Clone, Debug)]
pub(crate) struct DeclName {
    pub(crate) base: Ident,
    pub(crate) labels: Option<Vec<Symbol>>,
}

/// The declarations and top-level statements of one file, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct File {
    pub(crate) items: Vec<Stmt>,
}
