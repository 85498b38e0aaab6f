//! Name lookup and type checking.

pub(crate) mod tree;
