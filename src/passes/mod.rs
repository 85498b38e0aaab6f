//! The pass manager and the passes.
//!
//! Invariant: every pass takes valid SIL to valid SIL, with or without ownership, and leaves alone what it does not
//! understand. While differentiation is pending, none looks through a barrier.

mod closure;
mod combine;
mod copies;
mod dce;
mod differentiation;
mod edit;
mod inline;
mod lower;
mod manager;
mod mandatory;
mod mem2reg;
mod pipeline;
mod registry;
mod signatures;
mod simplify_cfg;
pub(crate) mod specialize;
mod sroa;
mod witnesses;

pub(crate) use manager::{Context, Observer};
pub(crate) use pipeline::Goal;
pub(crate) use registry::{Pass, pass_graph};
