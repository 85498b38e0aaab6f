//! `adc demangle`.

use std::io::BufRead;

use crate::driver::files;
use crate::driver::process::{Outcome, Stop};
use crate::mangle::demangle::{Style, demangle, demangle_text};

/// Turn Swift's symbol names into declarations
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  adc demangle '$s4main6squareyS2dF'
  nm program | adc demangle --simplified")]
pub(super) struct Demangle {
    /// Without any, the names in standard input are replaced
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Leave out modules and types
    #[arg(long)]
    simplified: bool,
    /// Write Array<T> and Optional<T>, and not [T] and T?
    #[arg(long, conflicts_with = "simplified")]
    no_sugar: bool,
    /// Print only the result for each name
    #[arg(long)]
    compact: bool,
}

impl Demangle {
    pub(super) fn run(self) -> Outcome {
        let style = match (self.simplified, self.no_sugar) {
            (true, _) => Style::Simplified,
            (_, true) => Style::Unsugared,
            _ => Style::Full,
        };
        if self.names.is_empty() {
            return filter(style);
        }
        self.names.iter().try_for_each(|name| {
            // A shell often eats the `$`.
            let text = demangle(name, style).or_else(|| demangle(&format!("${name}"), style));
            let text = text.as_deref().unwrap_or(name);
            let line = if self.compact { format!("{text}\n") } else { format!("{name} ---> {text}\n") };
            files::write_output(None, line.as_bytes())
        })
    }
}

/// Works a line at a time, so that it can follow a running command. Bytes that are not UTF-8 pass through.
fn filter(style: Style) -> Outcome {
    let (mut input, mut line) = (std::io::stdin().lock(), Vec::new());
    while input
        .read_until(b'\n', &mut line)
        .map_err(|error| Stop::Failed(format!("cannot read standard input: {error}")))?
        > 0
    {
        let mut output = Vec::with_capacity(line.len());
        for chunk in line.utf8_chunks() {
            output.extend(demangle_text(chunk.valid(), style).as_bytes());
            output.extend(chunk.invalid());
        }
        files::write_output(None, &output)?;
        line.clear();
    }
    Ok(())
}
