//! `adc-sil-reduce`.

use std::io::IsTerminal;
use std::path::PathBuf;

use crate::base::Severity;
use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::files;
use crate::driver::frontend::{self, InputOptions};
use crate::driver::process::{self, Outcome, Stop};
use crate::driver::validity::Verifier;
use crate::driver::workbench::diff::without_comments;
use crate::driver::workbench::reduce::{self, Edit, Judge, Search};
use crate::driver::workbench::trial::Trial;
use crate::sil::Module;
use crate::sil::print::{PrintOptions, print_module};

/// Shrink a SIL module while a test still passes on it
#[derive(clap::Parser)]
#[command(
    name = "adc-sil-reduce",
    after_help = "\
Valid input stays valid. The output always holds the best result so far, so it is safe to interrupt.

Examples:
  adc-sil-reduce in.sil --test 'grep -q differentiable_function' -o out.sil
  adc-sil-reduce in.sil --test '! adc-sil-opt -sil-combine' -o out.sil"
)]
pub(super) struct SilReduce {
    /// The module
    #[arg(required = true)]
    file: Option<PathBuf>,
    /// Where to write the result. By default, to standard output at the end
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    trial: Trial,
    #[command(flatten)]
    input: InputOptions,
}

struct Reduction<'a> {
    command: &'a SilReduce,
    candidate: PathBuf,
    must_verify: bool,
    tries: usize,
    lines: usize,
}

impl SilReduce {
    pub(super) fn run(self) -> Outcome {
        let path = self.file.clone().unwrap_or_default();
        let original = files::read_text(&path)?;
        Compilation::run(&ReportOptions::without_warnings(), |compilation| {
            frontend::with_sil(
                compilation,
                compilation.add(files::display_name(&path), original.clone())?,
                &self.input,
                |_, _| Ok(()),
            )
        })?;
        Trial::catch_interrupts();
        let scratch = files::scratch_folder()?;
        let (candidate, must_verify) = (scratch.path().join("candidate.sil"), self.is_valid(&original, true));
        let mut reduction = Reduction { command: &self, candidate, must_verify, tries: 0, lines: 0 };
        if !reduction.accepts(&original)? {
            return Err(Stop::Failed("the test must exit with 0 for the input itself, within the time limit".into()));
        }
        let mut search = Search { best: original, judge: &mut reduction };
        let outcome = self.search(&mut search);
        let best = search.best;
        if std::io::stderr().is_terminal() {
            process::tell("\n");
        }
        files::write_output(self.output.as_deref(), best.as_bytes()).and(outcome)
    }

    /// Tries every kind of edit, until none of them helps.
    fn search(&self, search: &mut Search) -> Outcome {
        loop {
            let before = reduce::size(&search.best);
            for edit in Edit::ALL {
                self.with_module(&search.best.clone(), |compilation, module| {
                    let options = PrintOptions { operand_types: true, ..PrintOptions::default() };
                    let print = |module: &Module| {
                        without_comments(&print_module(module, &compilation.types, &compilation.sources, &options))
                    };
                    search.edit_functions(edit, &compilation.types, module, &print)
                })?;
                if edit == Edit::RemoveBody {
                    search.remove_items()?;
                }
            }
            if reduce::size(&search.best) == before {
                return Ok(());
            }
        }
    }

    /// Reads a candidate. What is wrong with it is not shown.
    fn with_module(&self, text: &str, rest: impl FnOnce(&Compilation, Module) -> Outcome) -> Outcome {
        let compilation = Compilation::new(&ReportOptions::default());
        let source = compilation.add("candidate.sil".into(), text.to_owned())?;
        frontend::with_sil(&compilation, source, &self.input, |module, _| rest(&compilation, module))
    }

    fn is_valid(&self, text: &str, must_verify: bool) -> bool {
        let outcome = self.with_module(text, |compilation, module| {
            if must_verify {
                Verifier::new(compilation).check_input(&module, Severity::Error);
            }
            compilation.check()
        });
        outcome.is_ok()
    }
}

impl Judge for Reduction<'_> {
    fn accepts(&mut self, candidate: &str) -> Outcome<bool> {
        Trial::check_interrupt()?;
        self.tries += 1;
        if std::io::stderr().is_terminal() {
            process::tell(&format!("\r{} tries; the best has {} lines   ", self.tries, self.lines));
        }
        if !self.command.is_valid(candidate, self.must_verify) {
            return Ok(false);
        }
        files::write_output(Some(&self.candidate), candidate.as_bytes())?;
        if !self.command.trial.passes(&self.candidate)? {
            return Ok(false);
        }
        self.lines = candidate.lines().count();
        let output = self
            .command
            .output
            .as_deref()
            .filter(|output| output.is_file() || !(output.exists() || files::is_stream(output)));
        output.map_or(Ok(()), |output| files::write_output(Some(output), candidate.as_bytes())).map(|()| true)
    }
}
