//! `adc-filecheck`.

use std::path::PathBuf;

use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::filecheck::{self, Options};
use crate::driver::files;
use crate::driver::process::Outcome;

/// Match standard input against the CHECK lines of a file, as LLVM's FileCheck does
#[derive(clap::Parser)]
#[command(
    name = "adc-filecheck",
    after_help = "\
Examples:
  adc-sil-opt -dce test.sil | adc-filecheck test.sil
  adc-filecheck test.sil --input-file output.txt --check-prefixes CHECK,OPT"
)]
pub(super) struct FileCheck {
    /// The file with the directives
    #[arg(required = true)]
    checks: Option<PathBuf>,
    /// The text to match
    #[arg(long, value_name = "FILE", default_value = "-")]
    input_file: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl FileCheck {
    pub(super) fn run(self) -> Outcome {
        Compilation::run(&ReportOptions::default(), |compilation| {
            let checks = compilation.read(&self.checks.unwrap_or_default())?;
            let input = self.options.canonical(&files::read_text(&self.input_file)?);
            let input = compilation.add(files::display_name(&self.input_file), input)?;
            filecheck::check(checks, input, &self.options, &compilation.diagnostics);
            Ok(())
        })
    }
}
