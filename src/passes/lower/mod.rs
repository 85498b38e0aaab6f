//! The passes that bring canonical SIL down to what code generation takes.

mod loadable;
mod ownership;
mod stack_closures;

pub(crate) use loadable::loadable_by_address;
pub(super) use ownership::eliminate_ownership;
