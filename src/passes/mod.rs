//! The pass manager and the passes.
//!
//! Invariant: every pass takes valid SIL to valid SIL, with or without ownership, and leaves alone what it does not
//! understand. While differentiation is pending, none looks through a barrier.

mod closure;
mod combine;
mod copies;
mod cse;
mod dce;
mod dead_stores;
mod differentiation;
mod edit;
mod fuse;
mod globals;
mod inline;
mod loops;
mod lower;
mod manager;
pub(crate) mod mandatory;
mod mem2reg;
mod pipeline;
mod ranges;
mod reference_counts;
mod registry;
mod scalarize;
mod signatures;
mod simplify_cfg;
pub(crate) mod specialize;
mod sroa;
mod witnesses;

pub(crate) use manager::{Context, Observer};
pub(crate) use pipeline::Goal;
pub(crate) use registry::{Pass, pass_graph};
