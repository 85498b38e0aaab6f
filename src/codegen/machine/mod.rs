//! From Cranelift functions to machine code: targets, compilation, object files and running in this process.
//!
//! Nothing here knows of SIL.

mod compile;
mod debug;
mod image;
mod instructions;
pub(super) mod jit;
mod loops;
pub(super) mod object;
mod spills;
mod target;

pub(super) use image::{Data, Image, Referent};
pub(super) use target::{Placement, Target};
