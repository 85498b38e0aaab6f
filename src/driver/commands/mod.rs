//! A file for each command: its options, and the stages that it runs.

mod compile;
mod demangle;
mod filecheck;

use std::process::ExitCode;

use super::{arguments, process};

/// A compiler for Differentiable Swift and for SIL
#[derive(clap::Parser)]
#[command(
    name = "adc",
    args_conflicts_with_subcommands = true,
    subcommand_required = false,
    arg_required_else_help = true,
    after_help = "\
Examples:
  adc run model.swift
  adc compile model.swift -o model"
)]
enum Adc {
    Compile(compile::Compile),
    Demangle(demangle::Demangle),
}

/// The `adc` command.
pub fn adc() -> ExitCode {
    process::main(|| match arguments::parse()? {
        Adc::Compile(command) => command.run(),
        Adc::Demangle(command) => command.run(),
    })
}

/// The `adc-filecheck` command.
pub fn filecheck() -> ExitCode {
    process::main(|| arguments::parse::<filecheck::FileCheck>()?.run())
}
