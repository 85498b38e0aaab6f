//! Makes a test of each file under `sil-tests`. `docs/testing.md` says how to write one.
//!
//! Invariant: a file that says nothing about what to expect fails, unless it is in a folder named `Inputs`.

mod command;
mod program;
mod script;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

type Verdict<T = ()> = Result<T, Failed>;
type Check = fn(&Case) -> Verdict;

/// One test file, and an empty folder for it to write in.
struct Case {
    path: PathBuf,
    text: String,
    scratch: tempfile::TempDir,
}

impl Case {
    /// The number of each line that has a `// WORD:` comment, and the text after the colon.
    fn marks(&self, word: &str) -> Vec<(usize, &str)> {
        let mark = format!("// {word}:");
        let marked =
            self.text.lines().zip(1..).filter_map(|(line, number)| Some((number, line.split_once(&mark)?.1.trim())));
        marked.collect()
    }
}

fn run(path: PathBuf) -> Verdict {
    let case = Case { text: std::fs::read_to_string(&path)?, path, scratch: tempfile::tempdir()? };
    let name = case.path.to_string_lossy();
    let checks: [(bool, Check); 5] = [
        (!case.marks("RUN").is_empty(), script::run_lines),
        (case.path.with_extension("out").exists(), program::runs),
        (!case.marks("ERROR").is_empty(), program::is_refused),
        (name.ends_with(".valid.sil"), program::verifies),
        (name.ends_with(".invalid.sil"), program::fails_to_verify),
    ];
    if checks.iter().all(|(applies, _)| !applies) {
        return Err("the file has no RUN line, no ERROR comment and no .out file".into());
    }
    checks.iter().filter(|(applies, _)| *applies).try_for_each(|(_, check)| check(&case))
}

fn main() -> Result<std::process::ExitCode, walkdir::Error> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("sil-tests");
    let mut trials = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name().into_iter().filter_entry(|entry| entry.file_name() != "Inputs")
    {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| ["sil", "swift", "test"].iter().any(|known| extension == *known)) {
            let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
            trials.push(Trial::test(name, move || run(path)));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
