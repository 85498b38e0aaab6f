//! Automatic differentiation of SIL, in reverse and forward mode.
//!
//! A function is copied and simplified (`prepare`), read as linear actions on tangents (`flow`), and analysed
//! (`activity`). Each function with something active is then split into *halves*: a primal half, which is the
//! original that also saves what is needed, and a linear half, which runs the actions backwards (`reverse`) or
//! forwards (`forward`). Halves call each other directly. Closures appear only in `edges`, which gives them Swift's
//! JVP and VJP types.
//!
//! Invariant: the output is ordinary SIL, which can be differentiated again.

mod activity;
mod closures;
mod context;
mod custom;
mod edges;
mod emit;
mod errors;
mod explain;
mod flow;
mod forward;
mod halves;
mod partials;
mod prepare;
mod primitives;
mod requests;
mod reverse;
mod shape;

pub(crate) use context::{Environment, Optimizer, Options};
pub(crate) use explain::{Explanation, Fact};
pub(crate) use requests::differentiate;

/// The semantics of code whose arithmetic may be fused and reassociated.
const FAST_MATH: &str = "autodiff.fast_math";
