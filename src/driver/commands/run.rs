//! `adc run`.

use std::ffi::OsString;

use crate::codegen;
use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::pipeline::{Build, generate};
use crate::driver::process::{Outcome, Stop};

/// Compile Swift or SIL in memory, and run it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  adc run model.swift
  adc run -Onone main.swift layers.swift -- --epochs 10")]
pub(super) struct Run {
    #[command(flatten)]
    build: Build,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGUMENT", help_heading = "Arguments")]
    arguments: Vec<OsString>,
    #[command(flatten)]
    report: ReportOptions,
}

impl Run {
    pub(super) fn run(self) -> Outcome {
        self.build.passes.list_if_asked()?;
        Compilation::run(&self.report, |compilation| {
            let module = self.build.lower(compilation)?;
            compilation.flush();
            let name = self.build.files[0].clone().into_os_string();
            let arguments: Vec<_> = std::iter::once(name).chain(self.arguments).collect();
            match generate(compilation, &module, |input| {
                codegen::run(input, &self.build.codegen_options(), &arguments)
            })? {
                0 => Ok(()),
                status => Err(Stop::Status(status as u8)),
            }
        })
    }
}
