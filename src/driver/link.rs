//! Turns an object into an executable or a library, with the system's `cc` and `ar`.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::Command;

use super::files;
use super::process::{Outcome, Stop};
use crate::mangle::demangle::{Style, demangle_text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Linked {
    Executable,
    SharedLibrary,
    StaticLibrary,
}

impl Linked {
    /// The permissions of its file.
    pub(super) fn mode(self) -> u32 {
        if self == Self::StaticLibrary { 0o666 } else { 0o777 }
    }
}

/// Links in a scratch folder, so that a failure leaves the output as it was. `extra` goes to `cc`.
pub(super) fn link(object: &[u8], product: Linked, extra: &[OsString]) -> Outcome<Vec<u8>> {
    let scratch = files::scratch_folder()?;
    files::write_file(&scratch.path().join("main.o"), object, 0o666)?;
    let (input, result) = (scratch.path().join("main.o"), scratch.path().join("linked"));
    if product == Linked::StaticLibrary {
        run(tool("AR", "ar").arg("rcs").arg(&result).arg(&input).env("ZERO_AR_DATE", "1"))?;
    } else {
        let shared = (product == Linked::SharedLibrary).then_some("-shared");
        run(tool("CC", "cc").args(shared).arg(&input).args(extra).args(["-lm", "-o"]).arg(&result))?;
    }
    std::fs::read(&result).map_err(|error| Stop::Failed(format!("the linker wrote no output: {error}")))
}

/// The command that an environment variable names, with its arguments, or else the usual one.
fn tool(variable: &str, usual: &str) -> Command {
    let chosen = std::env::var(variable).unwrap_or_default();
    let mut words = chosen.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or(usual));
    command.args(words);
    command
}

fn run(command: &mut Command) -> Outcome {
    let name = command.get_program().to_string_lossy().into_owned();
    let finished = command.output().map_err(|error| {
        Stop::Failed(match error.kind() {
            ErrorKind::NotFound => format!(
                "cannot link: '{name}' is not installed; install a C compiler, or use 'adc run', which needs none"
            ),
            _ => format!("cannot run '{name}': {error}"),
        })
    })?;
    if finished.status.success() {
        return Ok(());
    }
    let complaint = demangle_text(&String::from_utf8_lossy(&finished.stderr), Style::Full);
    Err(Stop::Failed(format!("linking with '{name}' failed ({})\n{}", finished.status, complaint.trim_end())))
}
