//! `adc-sil-verify`.

use std::path::PathBuf;

use crate::base::{OrderedMap, Severity};
use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::files;
use crate::driver::frontend::{self, InputOptions};
use crate::driver::process::{Outcome, Stop};
use crate::driver::validity::Verifier;

/// Report every defect in SIL files. Valid SIL gives no output
#[derive(clap::Parser)]
#[command(
    name = "adc-sil-verify",
    after_help = "\
Examples:
  adc-sil-verify module.sil
  adc-sil-verify --stats dumps/"
)]
pub(super) struct SilVerify {
    /// Files, or folders to search for .sil files
    #[arg(default_value = "-", value_name = "FILE|FOLDER")]
    paths: Vec<PathBuf>,
    /// Say how many checks were skipped for want of a declaration, and for which types
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    report: ReportOptions,
}

impl SilVerify {
    pub(super) fn run(self) -> Outcome {
        let mut skipped = OrderedMap::<String, usize>::default();
        let mut status = 0;
        for path in files::expand_folders(&self.paths, "sil")? {
            let outcome = Compilation::run(&self.report, |compilation| {
                let (_, module) = frontend::read_sound_parts(compilation, &path, &self.input)?;
                for (ty, count) in Verifier::new(compilation).check_input(&module, Severity::Error) {
                    *skipped.entry(ty).or_default() += count;
                }
                Ok(())
            });
            status = status.max(outcome.map_or_else(Stop::announce, |()| 0));
        }
        if self.stats {
            skipped.sort_by(|left, left_count, right, right_count| (right_count, left).cmp(&(left_count, right)));
            let rows: String = skipped.iter().map(|(ty, count)| format!("{count:8}  {ty}\n")).collect();
            let total: usize = skipped.values().sum();
            files::write_output(None, format!("{total} checks skipped for want of a declaration\n{rows}").as_bytes())?;
        }
        if status == 0 { Ok(()) } else { Err(Stop::Status(status)) }
    }
}
