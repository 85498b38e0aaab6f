//! The passes that bring canonical SIL down to what code generation takes.

mod loadable;
mod ownership;

pub(crate) use loadable::loadable_by_address;
pub(crate) use ownership::eliminate_ownership;
