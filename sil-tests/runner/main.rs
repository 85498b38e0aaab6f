//! Makes a test of each file under `sil-tests`, and of each page of the manual. `docs/testing.md` says how to write one.
//!
//! Invariant: a file that says nothing about what to expect fails, unless it is in a folder named `Inputs`.

mod command;
mod manual;
mod program;
mod script;
mod sequences;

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
    fn read(path: PathBuf) -> Verdict<Self> {
        Ok(Self { text: std::fs::read_to_string(&path)?, path, scratch: tempfile::tempdir()? })
    }

    /// A test whose file is in its own folder.
    fn of_text(name: &str, text: &str) -> Verdict<Self> {
        let scratch = tempfile::tempdir()?;
        let path = scratch.path().join(name);
        std::fs::write(&path, text)?;
        Ok(Self { path, text: text.to_owned(), scratch })
    }

    /// The number of each line that has a `// WORD:` comment, and the text after the colon.
    fn marks(&self, word: &str) -> Vec<(usize, &str)> {
        let mark = format!("// {word}:");
        let marked =
            self.text.lines().zip(1..).filter_map(|(line, number)| Some((number, line.split_once(&mark)?.1.trim())));
        marked.collect()
    }
}

fn run(path: PathBuf) -> Verdict {
    let case = Case::read(path)?;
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

/// The files under a folder that have one of the extensions, but for those in `Inputs`.
fn files(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, walkdir::Error> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|it| it.file_name() != "Inputs");
    let mut paths = entries.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect::<Result<Vec<_>, _>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| extensions.iter().any(|known| found == *known)));
    Ok(paths)
}

fn main() -> Result<std::process::ExitCode, walkdir::Error> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (root, mut trials) = (package.join("sil-tests"), Vec::new());
    for path in files(&root, &["sil", "swift", "test"])? {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        trials.push(Trial::test(name, move || run(path)));
    }
    for page in files(&package.join("docs"), &["md"])?.into_iter().chain([package.join("README.md")]) {
        let name = format!("manual/{}", page.file_name().unwrap_or_default().display());
        trials.push(Trial::test(name, move || manual::run_examples(&Case::read(page)?)));
    }
    let mut programs = files(&root.join("programs/autodiff"), &["swift"])?;
    programs.extend(files(&root.join("programs/core"), &["swift"])?);
    programs.retain(|path| path.with_extension("out").exists());
    programs.retain(|path| std::fs::read_to_string(path).is_ok_and(|text| !text.contains("// TRAPS:")));
    for (form, seed) in sequences::FORMS.into_iter().zip(1..) {
        let programs = programs.clone();
        trials.push(Trial::test(format!("sequences/{}", form.0), move || sequences::run(programs, form, seed)));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
