//! The pass manager and the passes.

mod differentiation;
mod lower;
mod mandatory;
pub(crate) mod specialize;
