//! How Swift values are laid out, and the code that moves, counts and takes them apart.
//!
//! Invariant: a value is a list of machine scalars, the same in registers as in memory, and moving it is a plain copy.

mod abi;
mod counting;
mod enums;
mod layout;
mod memory;

pub(super) use abi::Abi;
pub(super) use counting::Count;
pub(super) use layout::{Layout, Layouts, Scalar, Strength};
