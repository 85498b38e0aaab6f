//! A valid program with some lines or words changed gets located errors or valid SIL: never a crash.
//!
//! `PROPTEST_CASES` sets how many programs are tried.

use std::process::Command;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use regex::Regex;

const PROGRAMS: &[&str] = &[
    include_str!("../sema-bodies/desugaring.swift"),
    include_str!("../sema-bodies/overloads.swift"),
    include_str!("../sema-bodies/result-builders.swift"),
    include_str!("../sema-decls/associated-types.swift"),
    include_str!("../sema-decls/inherited-initializers.swift"),
    include_str!("../sema-decls/witnesses.swift"),
    include_str!("../sema-decls/wrappers.swift"),
];

const MODIFIERS: &[&str] = &["static", "mutating", "lazy", "weak", "unowned", "override", "private", "indirect"];

#[derive(Clone, Copy, Debug)]
enum Edit {
    DropLine,
    RepeatLine,
    SwapLines,
    ReplaceName,
    ReplaceType,
    AddModifier,
}

const EDITS: &[Edit] =
    &[Edit::DropLine, Edit::RepeatLine, Edit::SwapLines, Edit::ReplaceName, Edit::ReplaceType, Edit::AddModifier];

impl Edit {
    /// The pieces of a program that it chooses among. A line is one whose braces balance, so that the result parses.
    fn pieces(self) -> &'static str {
        match self {
            Self::DropLine | Self::RepeatLine | Self::SwapLines => r"(?m)^(?:[^{}\n]|\{[^{}\n]*\})+\n",
            Self::ReplaceName => r"\b[a-z]\w*\b[(.)]",
            Self::ReplaceType => r"\b[A-Z]\w*",
            Self::AddModifier => r"\b(?:var|let|func|init|case)\b",
        }
    }

    fn apply(self, text: &str, [first, second]: [Index; 2]) -> String {
        let pieces: Vec<_> = Regex::new(self.pieces()).expect("the pattern is valid").find_iter(text).collect();
        let (piece, other) = (first.get(&pieces), second.get(&pieces));
        let (early, late) = if piece.start() <= other.start() { (piece, other) } else { (other, piece) };
        let replaced = |new: &str| [&text[..piece.start()], new, &text[piece.end()..]].concat();
        match self {
            Self::SwapLines if early != late => {
                let between = &text[early.end()..late.start()];
                [&text[..early.start()], late.as_str(), between, early.as_str(), &text[late.end()..]].concat()
            }
            Self::DropLine | Self::SwapLines => replaced(""),
            Self::RepeatLine => replaced(&[other.as_str(), piece.as_str()].concat()),
            Self::ReplaceName => {
                let (name, mark) = (other.as_str(), piece.as_str());
                replaced(&[&name[..name.len() - 1], &mark[mark.len() - 1..]].concat())
            }
            Self::ReplaceType => replaced(other.as_str()),
            Self::AddModifier => replaced(&format!("{} {}", second.get(MODIFIERS), piece.as_str())),
        }
    }
}

fn mutated_program() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((prop::sample::select(EDITS), any::<[Index; 2]>()), 1..4);
    (prop::sample::select(PROGRAMS), edits).prop_map(|(program, edits)| {
        edits.into_iter().fold(program.to_owned(), |text, (edit, choices)| edit.apply(&text, choices))
    })
}

fn config() -> ProptestConfig {
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() };
    if std::env::var_os("PROPTEST_CASES").is_some() { config } else { ProptestConfig { cases: 64, ..config } }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_mutated_program_gets_located_errors_or_valid_sil(program in mutated_program()) {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("main.swift"), program)?;
        let mut adc = Command::new(env!("CARGO_BIN_EXE_adc"));
        adc.args(["compile", "-emit-silgen", "-enable-sil-verify-all", "main.swift"]).current_dir(&folder);
        let output = adc.output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        let is_located = errors.lines().any(|line| line.starts_with("main.swift:") && line.contains(": error: "));
        prop_assert!(output.status.success() || (output.status.code() == Some(1) && is_located), "{errors}");
    }
}
