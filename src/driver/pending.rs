//! The stages that are not connected yet. Each refuses its input.

pub(super) use crate::passes;

pub(super) use crate::silgen;

pub(super) use crate::sil::parse;
