//! Names, source locations, diagnostics and limits: what every other folder builds on.

mod arena;
mod diagnostics;
pub(crate) mod limits;
mod source;
mod symbol;

pub(crate) use arena::{Arena, Interner};
pub(crate) use diagnostics::{Diagnostic, Diagnostics, Note, Severity};
pub(crate) use source::{Location, SourceFile, SourceMap, Span};
pub(crate) use symbol::Symbol;

/// A hash map that iterates in insertion order, for wherever order reaches output.
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// A hash set that iterates in insertion order.
pub(crate) type OrderedSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// Declares a 32-bit typed index, usable in `Arena`, `PrimaryMap` and `SecondaryMap`.
macro_rules! define_id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    };
}
pub(crate) use define_id;
