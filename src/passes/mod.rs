//! The pass manager and the passes.

mod differentiation;
mod lower;
mod mandatory;
mod specialize;
