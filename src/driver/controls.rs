//! Watches the passes: prints around them, skips them, times them, and verifies what they leave.

use std::cell::RefCell;
use std::io::Write;
use std::time::{Duration, Instant};

use clap::builder::TypedValueParser;

use super::compilation::Compilation;
use super::files;
use super::process::{self, Outcome, Stop};
use super::validity::Verifier;
use super::workbench::explore::Recorder;
use super::workbench::{diff, explain, extract};
use crate::base::Symbol;
use crate::passes::{Context, Observer, Pass};
use crate::sil::print::{PrintOptions, print_function, print_module};
use crate::sil::{Body, FuncId, Library, Module};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Pass controls")]
pub(super) struct PassOptions {
    /// Print the SIL before each run of these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_parser())]
    sil_print_before: Vec<Pass>,
    /// Print the SIL after each run of these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_parser())]
    sil_print_after: Vec<Pass>,
    /// Print the SIL after each pass that changes it
    #[arg(long)]
    sil_print_all: bool,
    /// Print only this function, by its symbol or its Swift name
    #[arg(long, value_name = "NAME")]
    sil_print_function: Vec<String>,
    /// Print a diff for each pass that changes something
    #[arg(long)]
    print_changed: bool,
    /// Say, by source line, what is active, and what a gradient saves or recomputes
    #[arg(long)]
    explain_derivatives: bool,
    /// Skip these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_parser())]
    sil_disable_pass: Vec<Pass>,
    /// Skip each optional pass after this many runs
    #[arg(long, value_name = "COUNT")]
    pub(super) sil_opt_pass_count: Option<usize>,
    /// Verify after every pass
    #[arg(long, alias = "sil-verify-all", overrides_with = "enable_sil_verify_all")]
    pub(super) enable_sil_verify_all: bool,
    /// List the passes, and do nothing else
    #[arg(long)]
    list_passes: bool,
}

pub(super) fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    clap::builder::StringValueParser::new().try_map(|name| {
        Pass::named(&name).ok_or_else(|| {
            let mut names: Vec<_> = Pass::ALL.iter().map(|pass| pass.name()).collect();
            names.sort_by(|left, right| strsim::jaro(right, &name).total_cmp(&strsim::jaro(left, &name)));
            format!("there is no such pass or option; the nearest passes are -{}", names[..3].join(", -"))
        })
    })
}

impl PassOptions {
    /// With `-list-passes`, ends the command after the list.
    pub(super) fn list_if_asked(&self) -> Outcome {
        if !self.list_passes {
            return Ok(());
        }
        let width = Pass::ALL.iter().map(|pass| pass.name().len()).max().unwrap_or(0);
        let rows: String =
            Pass::ALL.iter().map(|pass| format!("-{:width$}  {}\n", pass.name(), pass.summary())).collect();
        files::write_output(None, rows.as_bytes()).and(Err(Stop::Status(0)))
    }
}

/// What a pass was given, for a reproducer.
enum Input {
    NotKept,
    Body(FuncId, Box<Body>),
    Module(Box<Module>),
}

/// A pass, and the function that it runs on unless that is the whole module.
pub(super) type Subject = (Pass, Option<Symbol>);

fn note_activity(running: Option<Subject>) {
    match running {
        Some((pass, function)) => {
            let function = function.map_or("the module", |name| name.as_str());
            process::set_activity(format_args!("running pass '{}' on {function}", pass.name()));
        }
        None => process::set_activity(format_args!("running the passes")),
    }
}

/// A run of a pass that has not ended. Runs nest, as differentiation calls other passes.
struct Run {
    number: usize,
    subject: Subject,
    started: Instant,
    in_nested_runs: Duration,
    input: Input,
    text: Option<String>,
}

pub(super) struct Controls<'a> {
    compilation: &'a Compilation,
    options: &'a PassOptions,
    verifier: Verifier<'a>,
    /// Passes that were named one by one may all be skipped. A pipeline needs some of its own.
    pub(super) may_skip_any: bool,
    pub(super) recorder: Option<Recorder<'a>>,
    /// How many optional runs there have been, and the last of them.
    pub(super) optional_runs: usize,
    pub(super) last_optional_run: Option<Subject>,
    runs: Vec<Run>,
    run_count: usize,
    failure: Option<Stop>,
}

impl<'a> Controls<'a> {
    pub(super) fn new(compilation: &'a Compilation, options: &'a PassOptions, verifier: Verifier<'a>) -> Self {
        let (recorder, optional_runs, last_optional_run, runs, run_count, failure) = Default::default();
        Self {
            compilation,
            options,
            verifier,
            may_skip_any: false,
            recorder,
            optional_runs,
            last_optional_run,
            runs,
            run_count,
            failure,
        }
    }

    /// Runs passes on the module under these controls.
    pub(super) fn run(
        &mut self,
        module: &mut Module,
        library: &dyn Library,
        passes: impl FnOnce(&mut Context),
    ) -> Outcome {
        let Compilation { types, sources, diagnostics, .. } = self.compilation;
        note_activity(None);
        let explanation = RefCell::default();
        let is_explained = self.options.explain_derivatives || self.recorder.is_some();
        let mut context = Context::new(module, types, library, sources, diagnostics, self);
        context.explanation = is_explained.then_some(&explanation);
        passes(&mut context);
        let explanation = explanation.into_inner();
        if self.options.explain_derivatives {
            explain::remarks(&explanation, types, sources).into_iter().for_each(|remark| diagnostics.report(remark));
        }
        self.recorder.iter_mut().for_each(|recorder| recorder.note_activity(&explanation));
        self.failure.take().map_or_else(|| self.compilation.check(), Err)
    }

    /// What a pass is about to work on, as far as `-sil-print-function` lets it be seen.
    fn text(&self, function: Option<FuncId>, module: &Module) -> Option<String> {
        let Compilation { types, sources, .. } = self.compilation;
        let wanted = &self.options.sil_print_function;
        if function.is_none() && wanted.is_empty() {
            return Some(print_module(module, types, sources, &PrintOptions::default()));
        }
        let is_wanted = |id: &FuncId| {
            wanted.is_empty() || extract::names_of(module[*id].name.as_str()).iter().any(|name| wanted.contains(name))
        };
        let functions = function.map_or_else(|| module.function_ids(), |id| vec![id]).into_iter().filter(is_wanted);
        functions
            .map(|id| print_function(module, id, types, sources, &PrintOptions::default()))
            .reduce(|all, one| all + &one)
    }

    fn print(moment: &str, number: usize, pass: Pass, function: Option<FuncId>, text: &str) {
        let unit = if function.is_some() { "function" } else { "module" };
        process::tell(&format!("  *** SIL {unit} {moment} #{number}, pass {}\n{text}", pass.name()));
    }

    fn print_after(&self, run: &Run, pass: Pass, function: Option<FuncId>, module: &Module, changed: bool) {
        let options = self.options;
        let has_no_moment =
            options.sil_print_before.is_empty() && options.sil_print_after.is_empty() && !options.print_changed;
        let prints_changes = options.sil_print_all || (has_no_moment && !options.sil_print_function.is_empty());
        if (options.sil_print_after.contains(&pass) || (changed && prints_changes))
            && let Some(text) = self.text(function, module)
        {
            Self::print("after", run.number, pass, function, &text);
        }
        if changed && options.print_changed {
            let [old, new] = [run.text.clone(), self.text(function, module)]
                .map(|text| diff::without_comments(&text.unwrap_or_default()));
            if old != new {
                let subject = function.map_or("the module".to_owned(), |id| format!("@{}", module[id].name));
                process::tell(&format!(
                    "  *** pass {} (#{}) changed {subject}\n{}",
                    pass.name(),
                    run.number,
                    diff::unified(&old, &new)
                ));
            }
        }
    }

    /// Writes what the pass was given to a file that stays, and says how to run the pass on it.
    fn reproducer(&self, pass: Pass, input: Input, module: &Module) -> Option<String> {
        let before = match input {
            Input::NotKept => return None,
            Input::Module(before) => *before,
            Input::Body(id, body) => {
                let mut before = module.clone();
                before[id].set_body(*body);
                before
            }
        };
        let text = print_module(&before, &self.compilation.types, &self.compilation.sources, &PrintOptions::default());
        let (mut file, path) =
            tempfile::Builder::new().prefix("adc-reproducer-").suffix(".sil").tempfile().ok()?.keep().ok()?;
        file.write_all(text.as_bytes()).ok()?;
        Some(format!("\nnote: to reproduce: adc-sil-opt -{} -enable-sil-verify-all {}", pass.name(), path.display()))
    }
}

impl Observer for Controls<'_> {
    fn should_run(&mut self, pass: Pass, function: Option<FuncId>, module: &Module) -> bool {
        let (options, subject) = (self.options, (pass, function.map(|id| module[id].name)));
        if self.may_skip_any || !pass.is_required() {
            if options.sil_disable_pass.contains(&pass)
                || options.sil_opt_pass_count.is_some_and(|count| self.optional_runs >= count)
            {
                return false;
            }
            self.optional_runs += 1;
            self.last_optional_run = Some(subject);
        }
        self.run_count += 1;
        note_activity(Some(subject));
        if let Some(text) = options.sil_print_before.contains(&pass).then(|| self.text(function, module)).flatten() {
            Self::print("before", self.run_count, pass, function, &text);
        }
        let input = match function {
            _ if !options.enable_sil_verify_all => Input::NotKept,
            Some(id) => module[id].body().map_or(Input::NotKept, |body| Input::Body(id, Box::new(body.clone()))),
            None => Input::Module(Box::new(module.clone())),
        };
        let text = options.print_changed.then(|| self.text(function, module)).flatten();
        self.runs.push(Run {
            number: self.run_count,
            subject,
            started: Instant::now(),
            in_nested_runs: Duration::ZERO,
            input,
            text,
        });
        true
    }

    fn after(&mut self, pass: Pass, function: Option<FuncId>, module: &Module, changed: bool) -> bool {
        let Some(run) = self.runs.pop() else { return true };
        self.compilation.add_time(pass.name(), run.started.elapsed().saturating_sub(run.in_nested_runs));
        self.print_after(&run, pass, function, module, changed);
        if let Some(recorder) = self.recorder.as_mut().filter(|_| changed) {
            recorder.record(pass.name(), module, function);
        }
        let needs_verifying =
            changed && self.options.enable_sil_verify_all && !self.compilation.diagnostics.has_errors();
        if needs_verifying
            && self.failure.is_none()
            && let Some(culprit) = self.verifier.invalid_part(module, function)
        {
            let reproducer = self.reproducer(pass, run.input, module).unwrap_or_default();
            self.failure =
                Some(Stop::Internal(format!("pass '{}' left invalid SIL in {culprit}{reproducer}", pass.name())));
        }
        if let Some(outer) = self.runs.last_mut() {
            outer.in_nested_runs += run.started.elapsed();
        }
        note_activity(self.runs.last().map(|outer| outer.subject));
        self.failure.is_none()
    }
}
