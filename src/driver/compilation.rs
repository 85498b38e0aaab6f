//! What one run of a command owns: its sources, types and diagnostics, and the time that each stage took.

use std::cell::RefCell;
use std::path::Path;
use std::time::{Duration, Instant};

use super::process::{self, Outcome, Stop};
use super::render::{self, Format};
use super::{expectations, files};
use crate::base::{Diagnostic, Diagnostics, OrderedMap, Severity, SourceFile, SourceMap, Span, limits};
use crate::types::Types;

/// More would bury the first, which matter most.
const DIAGNOSTICS_SHOWN: usize = 1000;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Diagnostics")]
pub(super) struct ReportOptions {
    /// How to write diagnostics
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    diagnostics_format: Format,
    /// Succeed if the diagnostics are those that the input's expected-error, -warning and -note comments ask for
    #[arg(long)]
    verify: bool,
    /// Show no warnings
    #[arg(long)]
    suppress_warnings: bool,
    /// Show where the time goes
    #[arg(long)]
    time_passes: bool,
}

impl ReportOptions {
    /// For input that is compiled many times.
    pub(super) fn without_warnings() -> Self {
        Self { suppress_warnings: true, ..Self::default() }
    }
}

pub(super) struct Compilation {
    pub(super) sources: SourceMap,
    pub(super) diagnostics: Diagnostics,
    pub(super) types: Types,
    options: ReportOptions,
    /// The whole of each file that the user gave.
    inputs: RefCell<Vec<Span>>,
    times: RefCell<OrderedMap<&'static str, Duration>>,
    started: Instant,
}

impl Compilation {
    pub(super) fn new(options: &ReportOptions) -> Self {
        Self {
            sources: SourceMap::default(),
            diagnostics: Diagnostics::default(),
            types: Types::default(),
            options: options.clone(),
            inputs: RefCell::default(),
            times: RefCell::default(),
            started: Instant::now(),
        }
    }

    /// Runs `work`, then shows what it reported. An error fails the run, unless `-verify` expects it.
    pub(super) fn run(options: &ReportOptions, work: impl FnOnce(&Self) -> Outcome) -> Outcome {
        let compilation = Self::new(options);
        let outcome = work(&compilation).and_then(|()| compilation.check());
        match outcome {
            Ok(()) | Err(Stop::Reported) if options.verify => compilation.compare_with_expectations(),
            // As a diagnostic, it is shown in the format that was asked for.
            Err(Stop::Failed(cause)) => {
                compilation.diagnostics.error(Span::NONE, cause);
                compilation.flush();
                Err(Stop::Reported)
            }
            _ => {
                compilation.flush();
                outcome
            }
        }
    }

    pub(super) fn read(&self, path: &Path) -> Outcome<&SourceFile> {
        self.add(files::display_name(path), files::read_text(path)?)
    }

    pub(super) fn add(&self, name: String, text: String) -> Outcome<&SourceFile> {
        let mut inputs = self.inputs.borrow_mut();
        if inputs.last().map_or(0, |last| last.end as usize) + text.len() > limits::SOURCE_BYTES {
            return Err(Stop::Failed(format!(
                "the input is larger than the limit of {} mebibytes",
                limits::SOURCE_BYTES >> 20
            )));
        }
        let file = self.sources.add(name, text);
        inputs.push(file.span(0, file.text.len()));
        Ok(file)
    }

    /// Stops if an error has been reported.
    pub(super) fn check(&self) -> Outcome {
        if self.diagnostics.has_errors() { Err(Stop::Reported) } else { Ok(()) }
    }

    /// Runs one stage, such as "parsing", under the clock.
    pub(super) fn stage<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        process::set_activity(format_args!("{name}"));
        let started = Instant::now();
        let result = work();
        self.add_time(name, started.elapsed());
        result
    }

    pub(super) fn add_time(&self, name: &'static str, time: Duration) {
        if self.options.time_passes {
            *self.times.borrow_mut().entry(name).or_default() += time;
        }
    }

    /// Shows the diagnostics and times so far.
    pub(super) fn flush(&self) {
        self.show(self.diagnostics.take());
        let times = self.times.take();
        if !times.is_empty() {
            for (name, time) in times.into_iter().chain([("in all", self.started.elapsed())]) {
                process::tell(&format!("{:10.2} ms  {name}\n", time.as_secs_f64() * 1e3));
            }
        }
    }

    fn show(&self, mut diagnostics: Vec<Diagnostic>) {
        diagnostics.retain(|diagnostic| !self.options.suppress_warnings || diagnostic.severity != Severity::Warning);
        // A mistake of the user's may also break the code that is generated from it.
        let is_in_library = |it: &Diagnostic| self.sources.file(it.span).is_some_and(|file| file.is_library);
        if diagnostics.iter().any(|it| it.severity == Severity::Error && self.sources.is_user_code(it.span)) {
            diagnostics.retain(|it| it.severity != Severity::Error || !is_in_library(it));
        }
        diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        diagnostics
            .dedup_by(|one, other| (one.span, &one.message) == (other.span, &other.message) && !one.span.is_none());
        if diagnostics.len() > DIAGNOSTICS_SHOWN {
            // Errors must not be crowded out by warnings.
            diagnostics.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
            let hidden = diagnostics.drain(DIAGNOSTICS_SHOWN..).count();
            diagnostics.push(Diagnostic::new(
                Severity::Remark,
                Span::NONE,
                format!("{hidden} more diagnostics are not shown"),
            ));
        }
        let colour = render::stderr_has_colour();
        for diagnostic in &diagnostics {
            process::tell(&match self.options.diagnostics_format {
                Format::Text => render::text(diagnostic, &self.sources, colour),
                Format::Json => render::json(diagnostic, &self.sources),
            });
        }
    }

    fn compare_with_expectations(&self) -> Outcome {
        let files: Vec<_> = self.inputs.borrow().iter().filter_map(|&span| self.sources.file(span)).collect();
        let mismatches = expectations::mismatches(&files, &self.diagnostics.take(), &self.sources);
        let outcome = if mismatches.is_empty() { Ok(()) } else { Err(Stop::Reported) };
        self.show(mismatches);
        outcome
    }
}
