//! The passes that bring canonical SIL down to what code generation takes.

mod ownership;

pub(crate) use ownership::eliminate_ownership;
