//! Facts computed from SIL. Nothing here edits it.

mod alias;
mod call_graph;
mod dominators;
mod effects;
mod frontiers;
mod hints;
mod liveness;
mod loops;
mod place;
mod shapes;

pub(crate) use alias::Aliases;
pub(crate) use call_graph::CallGraph;
pub(crate) use dominators::{Dominators, reverse_post_order};
pub(crate) use effects::{SIZE_TANGENTS, Summaries, Summary};
pub(crate) use frontiers::{Frontiers, Origins};
pub(crate) use liveness::{DeadEnds, Liveness, any_between};
pub(crate) use loops::{Loop, LoopId, Loops};
pub(crate) use place::{Place, Root, Step};
pub(crate) use shapes::Shapes;
