//! A toolkit for Swift's SIL, and a compiler for Differentiable Swift.

mod analysis;
mod autodiff;
mod base;
mod codegen;
#[doc(hidden)]
pub mod driver;
mod mangle;
mod passes;
mod sema;
mod sil;
mod silgen;
mod stdlib;
mod syntax;
mod types;
mod verify;
