//! Runs the examples on a page of the manual. The language of a fenced block says how.
//!
//! Invariant: a block in a language that is not known here fails, so no example goes untested by accident.

use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

use crate::{Case, Verdict, command, program, script};

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/examples")
}

/// The blocks share a folder, which starts as a copy of `docs/examples`.
pub(crate) fn run_examples(page: &Case) -> Verdict {
    command::run(page, "cp", &["-R".as_ref(), examples().join(".").as_ref(), ".".as_ref()])?.expect_status(0)?;
    let mut lines = page.text.lines().zip(1..);
    while let Some((language, number)) = lines.find_map(|(line, number)| Some((line.strip_prefix("```")?, number))) {
        let block = lines.by_ref().map(|(line, _)| line).take_while(|&line| line != "```");
        let block: String = block.flat_map(|line| [line, "\n"]).collect();
        let verdict = match language {
            "console" => run_session(page, &block),
            "swift" => run_swift(&block),
            "sil" => run_sil(&block),
            // rustdoc runs Rust. The others are synopses, and commands that need more than adc.
            "rust" | "text" | "sh" => Ok(()),
            _ => Err(format!("no test runs a block in the language '{language}'").into()),
        };
        verdict.map_err(|failure| format!("line {number}: {}", failure.message().unwrap_or_default()))?;
    }
    Ok(())
}

/// The lines after `$ ` print the other lines, in which `...` stands for any text. They fail only if those say so.
fn run_session(page: &Case, block: &str) -> Verdict {
    let (commands, output): (Vec<_>, Vec<_>) = block.split_inclusive('\n').partition(|line| line.starts_with("$ "));
    let script: String = commands.iter().map(|line| &line[2..]).collect();
    let script = format!("set -eo pipefail; exec 2>&1\n{script}");
    let finished = command::run(page, "bash", &["-c".as_ref(), script.as_ref()])?;
    let expected = output.concat();
    let pattern = expected.split("...").map(regex::escape).collect::<Vec<_>>().join(".*");
    let is_as_shown = Regex::new(&format!("(?s)^{pattern}$"))?.is_match(&finished.stdout);
    if is_as_shown && (finished.status == Some(0)) != expected.contains("error: ") {
        return Ok(());
    }
    Err(format!("the commands ended with {:?}, and printed\n{}", finished.status, finished.stdout).into())
}

/// An excerpt of an example, or a program that prints the comments after its `print`s.
fn run_swift(block: &str) -> Verdict {
    let mut files = WalkDir::new(examples()).into_iter().flatten();
    if files.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|text| text.contains(block))) {
        return Ok(());
    }
    let case = Case::of_text("example.swift", block)?;
    let arguments = ["run".as_ref(), "-verify".as_ref(), case.path.as_os_str()];
    let stdout = command::run(&case, "adc", &arguments)?.expect_status(0)?.stdout;
    let comments = block.lines().filter_map(|line| Some(line.strip_prefix("print(")?.split_once(" // ")?.1));
    if stdout.lines().eq(comments) { Ok(()) } else { Err(format!("the program printed\n{stdout}").into()) }
}

fn run_sil(block: &str) -> Verdict {
    let case = Case::of_text("example.sil", block)?;
    if case.marks("RUN").is_empty() { program::verifies(&case) } else { script::run_lines(&case) }
}
