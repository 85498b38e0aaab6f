//! The commands, their pipelines, and all input and output.

pub mod api;
mod arguments;
mod commands;
mod compilation;
mod controls;
mod expectations;
mod filecheck;
mod files;
mod frontend;
mod library;
mod link;
mod pipeline;
mod process;
mod render;
mod validity;
mod workbench;

pub use commands::Tool;
