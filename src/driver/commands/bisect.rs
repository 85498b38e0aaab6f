//! `adc bisect`.

use std::path::Path;

use crate::base::Symbol;
use crate::codegen;
use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::files;
use crate::driver::link::{self, Linked};
use crate::driver::pipeline::{Build, generate};
use crate::driver::process::{self, Outcome, Stop};
use crate::driver::workbench::trial::Trial;
use crate::mangle::demangle::display_name;
use crate::passes::{Goal, Pass};
use crate::silgen::Extent;

/// Find the first pass, and the function, after which a test of the program fails
#[derive(clap::Args)]
#[command(after_help = "\
The test gets the path of the built program.

Examples:
  adc bisect model.swift --test ./prints-the-right-loss.sh
  adc bisect model.swift --test env")]
pub(super) struct Bisect {
    #[command(flatten)]
    trial: Trial,
    #[command(flatten)]
    build: Build,
}

/// What one build ran, and whether its program passed.
struct Attempt {
    passed: bool,
    runs: usize,
    last: Option<(Pass, Option<Symbol>)>,
}

impl Bisect {
    pub(super) fn run(self) -> Outcome {
        self.build.passes.list_if_asked()?;
        Trial::catch_interrupts();
        let scratch = files::scratch_folder()?;
        let program = scratch.path().join("program");
        let mut failing = self.attempt(self.build.passes.sil_opt_pass_count, &program)?;
        if failing.passed {
            return Err(Stop::Failed("the test passes with all the passes, so there is nothing to find".into()));
        }
        if !self.attempt(Some(0), &program)?.passed {
            return Err(Stop::Failed("the test fails without any optional pass, so none of them is the cause".into()));
        }
        let mut passing = 0;
        while failing.runs > passing + 1 {
            let middle = passing.midpoint(failing.runs);
            let attempt = self.attempt(Some(middle), &program)?;
            if attempt.passed { passing = middle } else { failing = attempt }
        }
        let Some((pass, function)) = failing.last else {
            return Err(Stop::Failed("the test gives different answers for the same program".into()));
        };
        let subject =
            function.map_or("the module".to_owned(), |name| format!("@{name} ({})", display_name(name.as_str())));
        let report = format!(
            "The test first fails after run {runs}: pass '{pass}' on {subject}\nTo see it: -sil-opt-pass-count {runs} -print-changed\n",
            runs = failing.runs,
            pass = pass.name()
        );
        files::write_output(None, report.as_bytes())
    }

    fn attempt(&self, limit: Option<usize>, program: &Path) -> Outcome<Attempt> {
        let mut build = self.build.clone();
        build.passes.sil_opt_pass_count = limit;
        let mut attempt = Attempt { passed: false, runs: 0, last: None };
        Compilation::run(&ReportOptions::without_warnings(), |compilation| {
            build.with_unit(compilation, &build.read(compilation)?, Extent::Written, |mut unit| {
                unit.run_passes(Goal::Codegen)?;
                (attempt.runs, attempt.last) = (unit.controls.optional_runs, unit.controls.last_optional_run);
                let object =
                    generate(compilation, &unit.module, |input| codegen::emit_object(input, &build.codegen_options()))?;
                files::write_file(program, &link::link(&object, Linked::Executable, &[])?, Linked::Executable.mode())
            })
        })?;
        attempt.passed = self.trial.passes(program)?;
        process::tell(&format!(
            "{} runs of optional passes: the test {}\n",
            attempt.runs,
            if attempt.passed { "passes" } else { "fails" }
        ));
        Ok(attempt)
    }
}
