//! `adc-sil-diff`.

use std::path::{Path, PathBuf};

use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::files;
use crate::driver::frontend::{self, InputOptions};
use crate::driver::process::{Outcome, Stop};
use crate::driver::workbench::diff;
use crate::sil::print::{PrintOptions, print_module};

const DIFFERENT: u8 = 1;
const TROUBLE: u8 = 2;

/// Compare two SIL modules function by function, ignoring value numbers, comments, order and dialect
#[derive(clap::Parser)]
#[command(
    name = "adc-sil-diff",
    after_help = "\
Exits with 0 if they are the same, 1 if they differ, and 2 if one cannot be read.

Examples:
  adc-sil-diff before.sil after.sil
  adc-sil-opt -inline in.sil | adc-sil-diff in.sil -"
)]
pub(super) struct SilDiff {
    #[arg(required = true)]
    old: Option<PathBuf>,
    #[arg(required = true)]
    new: Option<PathBuf>,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    report: ReportOptions,
}

impl SilDiff {
    pub(super) fn run(self) -> Outcome {
        match self.differences() {
            Ok(false) => Ok(()),
            Ok(true) => Err(Stop::Status(DIFFERENT)),
            Err(stop) => Err(Stop::Status(stop.announce().max(TROUBLE))),
        }
    }

    /// Prints the differences, and says whether there are any.
    fn differences(&self) -> Outcome<bool> {
        let [old, new] = [&self.old, &self.new].map(|path| path.clone().unwrap_or_default());
        let names = [files::display_name(&old), files::display_name(&new)];
        let report = diff::modules([&names[0], &names[1]], &self.printed(&old)?, &self.printed(&new)?);
        files::write_output(None, report.as_bytes())?;
        Ok(!report.is_empty())
    }

    fn printed(&self, path: &Path) -> Outcome<String> {
        let mut printed = String::new();
        Compilation::run(&self.report, |compilation| {
            frontend::with_sil(compilation, compilation.read(path)?, &self.input, |module, _| {
                let options = PrintOptions { operand_types: true, sorted: true, debug_info: false };
                printed = print_module(&module, &compilation.types, &compilation.sources, &options);
                Ok(())
            })
        })?;
        Ok(printed)
    }
}
