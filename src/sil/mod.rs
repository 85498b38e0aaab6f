//! The intermediate representation: Swift's SIL.
//!
//! A `Module` holds functions, globals and tables. A function's `Body` holds blocks, instructions and values, and
//! keeps use lists and predecessors exact through every edit. All instructions have one shape: an `Op`, value
//! operands, and immediates. The `Builder` method for each shows its layout.

mod apply;
mod body;
mod builder;
pub(crate) mod builtin;
mod cloner;
mod edit;
mod foreign;
mod immediate;
pub(crate) mod infer;
mod library;
mod members;
mod module;
mod op;
mod ownership;
pub(crate) mod parse;
pub(crate) mod print;
mod syntax;
mod tables;
mod text;

pub(crate) use body::{BlockId, Body, Def, InstId, Use, ValueId};
pub(crate) use builder::Builder;
pub(crate) use cloner::{Cloner, KeepTypes, Substitute, TypeMap};
pub(crate) use edit::Position;
pub(crate) use immediate::{Flag, Imm};
pub(crate) use library::{Callee, Library};
pub(crate) use module::{FuncId, Function, Global, GlobalId, Inlining, Linkage, Module, Stage};
pub(crate) use op::{Effects, Op};
pub(crate) use ownership::Ownership;
pub(crate) use tables::{DifferentiabilityWitness, VTable, VTableEntry, WitnessEntry, WitnessId, WitnessTable};
pub(crate) use text::ModuleText;
