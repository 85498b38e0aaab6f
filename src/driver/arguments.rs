//! Reads a command line with clap, after giving one-dash long flags their second dash.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, Command, value_parser};
use clap_complete::Shell;

use super::files;
use super::process::{Outcome, Stop};

/// The option that a command declares if its unknown flags are the names of passes.
const PASS_OPTION: &str = "pass";

/// The arguments of this process. `--help`, `--version`, `--completions` and wrong usage end the command.
pub(super) fn parse<T: clap::Parser>() -> Outcome<T> {
    let completions = Arg::new("completions")
        .long("completions")
        .value_name("SHELL")
        .value_parser(value_parser!(Shell))
        .exclusive(true)
        .help("Print a completion script for a shell");
    let mut command = T::command().version(env!("CARGO_PKG_VERSION")).arg(completions);
    let words = normalize(&command, std::env::args_os());
    let matches = command.try_get_matches_from_mut(words).map_err(usage_error)?;
    if let Some(&shell) = matches.get_one::<Shell>("completions") {
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        clap_complete::generate(shell, &mut command, name, &mut script);
        files::write_output(None, &script)?;
        return Err(Stop::Status(0));
    }
    T::from_arg_matches(&matches).map_err(|error| usage_error(error.format(&mut command)))
}

fn usage_error(error: clap::Error) -> Stop {
    match error.print() {
        Err(cause) if !error.use_stderr() => files::failure("write", Path::new("<stdout>"), &cause),
        // If an error cannot be printed, the status still tells.
        _ => Stop::Status(error.exit_code() as u8),
    }
}

fn normalize(mut command: &Command, mut words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut normal: Vec<OsString> = words.next().into_iter().collect();
    while let Some(word) = words.next() {
        let text = word.to_str().unwrap_or_default();
        let flag = text.strip_prefix("--").or(text.strip_prefix('-'));
        match flag {
            // swiftc needs this before each pass control.
            Some("Xllvm") => {}
            Some("") if text == "--" => normal.extend(std::iter::once(word).chain(&mut words)),
            Some(flag) if !flag.is_empty() => {
                let (spelling, takes_value) = spell_flag(command, flag);
                normal.push(spelling.into());
                normal.extend(if takes_value { words.next() } else { None });
            }
            _ => {
                command = command.find_subcommand(text).unwrap_or(command);
                normal.push(word);
            }
        }
    }
    normal
}

/// How clap spells a flag that is given without its dashes, and whether the next word is its value.
fn spell_flag(command: &Command, flag: &str) -> (String, bool) {
    let name = flag.split('=').next().unwrap_or(flag);
    let is_short = name.len() == 1;
    let named = |name: &str| {
        command.get_arguments().find(|argument| {
            argument.get_short().is_some_and(|short| name.chars().eq([short]))
                || argument.get_long() == Some(name)
                || argument.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
        })
    };
    let argument = named(name);
    let is_automatic = matches!(name, "h" | "help" | "V" | "version");
    if argument.is_none() && !is_automatic && named(PASS_OPTION).is_some() {
        return (format!("--{PASS_OPTION}={flag}"), false);
    }
    let takes_value = name == flag
        && argument.is_some_and(|argument| argument.get_action().takes_values() && !argument.is_require_equals_set());
    (format!("{}{flag}", if is_short { "-" } else { "--" }), takes_value)
}
