//! `adc-sil-extract`.

use std::path::PathBuf;

use regex::Regex;

use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::files;
use crate::driver::frontend::{self, InputOptions};
use crate::driver::process::{self, Outcome, Stop};
use crate::driver::workbench::{extract, log};
use crate::sil::Module;
use crate::sil::print::{PrintOptions, print_module};

/// Keep some functions of a SIL module and what they need, or dig SIL out of a log
#[derive(clap::Parser)]
#[command(
    name = "adc-sil-extract",
    after_help = "\
Examples:
  adc-sil-extract module.sil --func 'loss(_:)' -o loss.sil
  adc-sil-extract module.sil --pattern 'pullback of .*Layer'
  adc-sil-extract --from-log build.log -o module.sil"
)]
pub(super) struct SilExtract {
    /// The module or the log. By default, standard input
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    /// A function to keep: its symbol, or its Swift name, in which * stands for anything
    #[arg(short, long = "func", alias = "function", value_name = "NAME")]
    functions: Vec<String>,
    /// Keep the functions whose symbol or Swift name has a match of this regular expression
    #[arg(short, long = "pattern", value_name = "REGEX")]
    patterns: Vec<Regex>,
    /// Only declare the functions that those refer to
    #[arg(long)]
    shallow: bool,
    /// The file is a build log, or the output of -sil-print-all
    #[arg(long)]
    from_log: bool,
    /// Which of the log's dumps to take, from 1. By default, the last
    #[arg(long, value_name = "NUMBER", requires = "from_log")]
    dump: Option<usize>,
    /// List the log's dumps
    #[arg(long, requires = "from_log")]
    list: bool,
    /// Where to write. By default, to standard output. A folder gets each dump of a log
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    report: ReportOptions,
}

impl SilExtract {
    pub(super) fn run(self) -> Outcome {
        let selects = !self.functions.is_empty() || !self.patterns.is_empty();
        if !selects && !self.from_log {
            return Err(Stop::Usage("say what to extract, with --func, --pattern or --from-log".into()));
        }
        let (name, mut text) = (files::display_name(&self.file), files::read_text(&self.file)?);
        if self.from_log {
            let Some(dump) = self.dump_in_log(&name, &text)? else { return Ok(()) };
            text = dump;
        }
        if !selects {
            return files::write_output(self.output.as_deref(), text.as_bytes());
        }
        Compilation::run(&self.report, |compilation| {
            frontend::with_sil(compilation, compilation.add(name, text)?, &self.input, |module, _| {
                self.extract(compilation, module)
            })
        })
    }

    /// The one dump to go on with, unless all of them were asked for.
    fn dump_in_log(&self, name: &str, text: &str) -> Outcome<Option<String>> {
        let mut dumps = log::dumps(text);
        let count = dumps.len();
        if count == 0 {
            return Err(Stop::Failed(format!("there is no SIL in '{name}'")));
        }
        if self.list {
            let rows: String =
                dumps.iter().zip(1..).map(|(dump, number)| format!("{number:4}  {}\n", dump.title)).collect();
            return files::write_output(None, rows.as_bytes()).map(|()| None);
        }
        if let Some(folder) = self.output.as_ref().filter(|output| output.is_dir()) {
            let write = |(dump, number): (&log::Dump, usize)| {
                files::write_output(Some(&folder.join(format!("{number:04}.sil"))), dump.text.as_bytes())
            };
            return dumps.iter().zip(1..).try_for_each(write).map(|()| None);
        }
        match self.dump {
            Some(number) if (1..=count).contains(&number) => dumps.truncate(number),
            Some(_) => return Err(Stop::Usage(format!("the log's dumps are numbered from 1 to {count}"))),
            None if count > 1 => {
                process::tell(&format!("note: this is the last of {count} dumps; see --list and --dump\n"))
            }
            None => {}
        }
        Ok(dumps.pop().map(|dump| dump.text))
    }

    fn extract(&self, compilation: &Compilation, mut module: Module) -> Outcome {
        let wildcards = self.functions.iter().map(|name| {
            let pattern = format!("^{}$", regex::escape(name.trim_start_matches('@')).replace(r"\*", ".*"));
            Ok((name.as_str(), Regex::new(&pattern).map_err(|error| Stop::Usage(error.to_string()))?))
        });
        let patterns = self.patterns.iter().map(|pattern| Ok((pattern.as_str(), pattern.clone())));
        let mut roots = Vec::new();
        for selector in wildcards.chain(patterns) {
            let (written, pattern): (&str, Regex) = selector?;
            let before = roots.len();
            let matches = |symbol: &&str| extract::names_of(symbol).iter().any(|name| pattern.is_match(name));
            roots.extend(module.functions().map(|(_, function)| function.name.as_str()).filter(matches));
            if roots.len() == before {
                return Err(Stop::Failed(format!("no function matches '{written}'")));
            }
        }
        for (_, function) in
            module.functions_mut().filter(|(_, function)| self.shallow && !roots.contains(&function.name.as_str()))
        {
            *function = function.as_declaration();
        }
        let printed = print_module(&module, &compilation.types, &compilation.sources, &PrintOptions::default());
        files::write_output(self.output.as_deref(), extract::keep(&printed, &roots).as_bytes())
    }
}
