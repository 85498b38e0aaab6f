//! Facts computed from SIL. Nothing here edits it.

mod call_graph;
mod dominators;
mod loops;

pub(crate) use call_graph::CallGraph;
pub(crate) use dominators::{Dominators, reverse_post_order};
pub(crate) use loops::{Loop, LoopId, Loops};
