//! A file for each command: its options, and the stages that it runs.

mod bisect;
mod compile;
mod demangle;
mod explore;
mod filecheck;
mod graphs;
mod run;
mod sil_diff;
mod sil_extract;
mod sil_opt;
mod sil_reduce;
mod sil_verify;

use std::process::ExitCode;

use super::arguments::parse;
use super::process::{self, Outcome};

/// One of the programs in `tools`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Tool {
    /// `adc`
    Adc,
    /// `adc-filecheck`
    FileCheck,
    /// `adc-sil-diff`
    SilDiff,
    /// `adc-sil-extract`
    SilExtract,
    /// `adc-sil-opt`
    SilOpt,
    /// `adc-sil-reduce`
    SilReduce,
    /// `adc-sil-verify`
    SilVerify,
}

impl Tool {
    /// Runs the tool with the arguments of this process.
    pub fn main(self) -> ExitCode {
        process::main(match self {
            Self::Adc => || parse::<Adc>()?.run(),
            Self::FileCheck => || parse::<filecheck::FileCheck>()?.run(),
            Self::SilDiff => || parse::<sil_diff::SilDiff>()?.run(),
            Self::SilExtract => || parse::<sil_extract::SilExtract>()?.run(),
            Self::SilOpt => || parse::<sil_opt::SilOpt>()?.run(),
            Self::SilReduce => || parse::<sil_reduce::SilReduce>()?.run(),
            Self::SilVerify => || parse::<sil_verify::SilVerify>()?.run(),
        })
    }
}

/// A compiler for Differentiable Swift and for SIL
#[derive(clap::Parser)]
#[command(
    name = "adc",
    subcommand_required = false,
    arg_required_else_help = true,
    propagate_version = true,
    after_help = "\
Long options take one dash or two.

Examples:
  adc run model.swift
  adc compile model.swift -o model"
)]
enum Adc {
    Compile(compile::Compile),
    Run(run::Run),
    Demangle(demangle::Demangle),
    Explore(explore::Explore),
    Bisect(bisect::Bisect),
}

impl Adc {
    fn run(self) -> Outcome {
        match self {
            Self::Compile(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Demangle(command) => command.run(),
            Self::Explore(command) => command.run(),
            Self::Bisect(command) => command.run(),
        }
    }
}
