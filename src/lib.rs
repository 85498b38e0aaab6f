//! A toolkit for Swift's SIL, and a compiler for Differentiable Swift.
//!
#![doc = include_str!("../docs/rust-api.md")]
#![warn(missing_docs)]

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

pub use driver::api::{
    Block, CompileOptions, Context, Diagnostic, Error, Function, Global, Instruction, Location, Module, PrintOptions,
    ReadOptions, Severity, Type, Value, demangle, pass_names,
};
