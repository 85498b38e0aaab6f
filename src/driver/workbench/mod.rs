//! What the debugging commands are made of.

pub(super) mod diff;
pub(super) mod dot;
pub(super) mod explain;
pub(super) mod explore;
pub(super) mod extract;
mod listing;
pub(super) mod log;
mod outline;
pub(super) mod reduce;
pub(super) mod trial;
