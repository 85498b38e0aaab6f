//! `adc explore`.

use std::path::PathBuf;

use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::files;
use crate::driver::pipeline::Build;
use crate::driver::process::Outcome;
use crate::driver::workbench::explore::Recorder;
use crate::passes::Goal;
use crate::silgen::Extent;

/// Write a web page that shows the source beside its SIL, pass by pass
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  adc explore model.swift -o model.html
  adc explore -Onone module.sil -o module.html")]
pub(super) struct Explore {
    /// Where to write the page. By default, to standard output
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    report: ReportOptions,
}

impl Explore {
    pub(super) fn run(self) -> Outcome {
        self.build.passes.list_if_asked()?;
        Compilation::run(&self.report, |compilation| {
            let sources = self.build.read(compilation)?;
            self.build.with_unit(compilation, &sources, Extent::Written, |mut unit| {
                let mut recorder = Recorder::new(&compilation.types, &compilation.sources, sources.clone());
                recorder.record("the input", &unit.module, None);
                unit.controls.recorder = Some(recorder);
                unit.run_passes(Goal::Canonical)?;
                let page = unit.controls.recorder.map(Recorder::page).unwrap_or_default();
                files::write_output(self.output.as_deref(), page.as_bytes())
            })
        })
    }
}
