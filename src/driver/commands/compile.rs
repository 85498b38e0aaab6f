//! `adc compile`.

use std::path::PathBuf;

use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::frontend;
use crate::driver::process::Outcome;

/// Compile Swift or SIL to an executable
#[derive(clap::Args)]
pub(super) struct Compile {
    /// Swift files, which make one module, or one SIL file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Stop after checking the syntax
    #[arg(long, group = "product")]
    parse: bool,
    /// Stop after checking types
    #[arg(long, group = "product")]
    typecheck: bool,
    #[command(flatten)]
    report: ReportOptions,
}

impl Compile {
    pub(super) fn run(self) -> Outcome {
        Compilation::run(&self.report, |compilation| {
            let sources = self.files.iter().map(|path| compilation.read(path)).collect::<Outcome<Vec<_>>>()?;
            let parsed = frontend::parse_swift(compilation, &sources)?;
            if self.parse { Ok(()) } else { frontend::check_swift(compilation, parsed, "main") }
        })
    }
}
