//! The commands, their pipelines, and all input and output.

mod arguments;
mod commands;
mod compilation;
mod expectations;
mod filecheck;
mod files;
mod frontend;
mod process;
mod render;

pub use commands::{adc, filecheck};
