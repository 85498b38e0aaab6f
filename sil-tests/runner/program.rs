//! Tests that are a whole input: a program with its output or its errors, or a module for the verifier.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use similar::TextDiff;

use crate::command::{self, Finished};
use crate::{Case, Verdict};

static LEVELS: [&str; 2] = ["-Onone", "-O"];

static FLOAT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?\d+\.\d+(?:e[-+]?\d+)?|-?\d+e[-+]?\d+").expect("the pattern is valid"));

/// A debug build of adc is slow, so by default it takes each of the large programs at one level, chosen by its name.
fn levels(case: &Case) -> &'static [&'static str] {
    let folder = case.path.parent().unwrap_or(&case.path);
    let is_large = folder.parent().is_some_and(|above| above.ends_with("programs")) && !folder.ends_with("core");
    let wants_both = ["ADC_BOTH_LEVELS", "ADC_UPDATE_EXPECTED"].iter().any(|name| std::env::var_os(name).is_some());
    if !is_large || wants_both || !cfg!(debug_assertions) {
        return &LEVELS;
    }
    let name = case.path.file_name().unwrap_or_default().as_encoded_bytes();
    std::slice::from_ref(&LEVELS[name.iter().map(|&byte| usize::from(byte)).sum::<usize>() % LEVELS.len()])
}

fn at_each_level(case: &Case, check: impl Fn(&str) -> Verdict) -> Verdict {
    levels(case).iter().try_for_each(|level| {
        check(level).map_err(|failure| format!("{level}: {}", failure.message().unwrap_or_default()).into())
    })
}

fn compile(case: &Case, level: &str) -> Verdict<Finished> {
    let options = ["compile", level, "-enable-sil-verify-all", "-check-leaks", "-o", "program"];
    let arguments: Vec<_> = options.iter().map(AsRef::as_ref).chain([case.path.as_os_str()]).collect();
    command::run(case, "adc", &arguments)
}

/// The program prints its `.out` file, and then succeeds, or traps with the text of its `TRAPS` comment.
pub(crate) fn runs(case: &Case) -> Verdict {
    at_each_level(case, |level| {
        compile(case, level)?.expect_status(0)?;
        let finished = command::run(case, case.scratch.path().join("program"), &[])?;
        let stdout = match case.marks("TRAPS").first() {
            None => finished.expect_status(0)?.stdout,
            Some((_, phrase)) if finished.status != Some(0) && contains(&finished.stderr, phrase) => finished.stdout,
            Some((_, phrase)) => {
                return Err(format!("expected a trap that says '{phrase}'\n{}", finished.stderr).into());
            }
        };
        compare_output(case, &stdout, level == LEVELS[0])
    })
}

/// On request, the first level rewrites the expected output. The second must still agree with it.
pub(crate) fn compare_output(case: &Case, actual: &str, may_update: bool) -> Verdict {
    let path = case.path.with_extension("out");
    let expected = std::fs::read_to_string(&path)?;
    if expected == actual || (case.text.contains("import _Differentiation") && is_close(&expected, actual)) {
        return Ok(());
    }
    if may_update && std::env::var_os("ADC_UPDATE_EXPECTED").is_some() {
        return Ok(std::fs::write(path, actual)?);
    }
    Err(format!(
        "wrong output\n{}",
        TextDiff::from_lines(expected.as_str(), actual).unified_diff().header("expected", "actual")
    )
    .into())
}

/// Derivative code may reassociate sums, so the last 3 digits of a Float are free, and the last 7 of a Double.
fn is_close(expected: &str, actual: &str) -> bool {
    let same_number = |(expected, actual): (regex::Match, regex::Match)| {
        let mantissa = expected.as_str().split('e').next().unwrap_or_default();
        let digits = mantissa.chars().filter(char::is_ascii_digit).skip_while(|&digit| digit == '0').count();
        let (relative, absolute) = if digits <= 9 { (2e-5, 1e-7) } else { (1e-9, 1e-12) };
        let [left, right] = [expected, actual].map(|number| number.as_str().parse().unwrap_or(f64::NAN));
        (left - right).abs() <= (relative * left.abs().max(right.abs())).max(absolute)
    };
    FLOAT.split(expected).eq(FLOAT.split(actual))
        && FLOAT.find_iter(expected).zip(FLOAT.find_iter(actual)).all(same_number)
}

fn contains(text: &str, phrase: &str) -> bool {
    text.to_lowercase().contains(&phrase.to_lowercase())
}

/// The messages of the errors in the test's own file, by line.
fn errors(case: &Case, stderr: &str) -> BTreeMap<usize, String> {
    let prefix = format!("{}:", case.path.display());
    let mut errors = BTreeMap::<usize, String>::new();
    for (place, message) in stderr.lines().filter_map(|line| line.strip_prefix(&prefix)?.split_once(": error: ")) {
        if let Some(number) = place.split(':').next().and_then(|number| number.parse().ok()) {
            errors.entry(number).or_default().push_str(message);
        }
    }
    errors
}

/// The lines with an `ERROR` comment, and no others, get an error that has the comment's text.
pub(crate) fn is_refused(case: &Case) -> Verdict {
    let expected = case.marks("ERROR");
    at_each_level(case, |level| {
        let stderr = compile(case, level)?.expect_status(1)?.stderr;
        let errors = errors(case, &stderr);
        let is_met = |(line, phrase): &(usize, &str)| errors.get(line).is_some_and(|message| contains(message, phrase));
        if errors.len() == expected.len() && expected.iter().all(is_met) {
            return Ok(());
        }
        Err(format!("expected the errors {expected:#?}\n{stderr}").into())
    })
}

pub(crate) fn verifies(case: &Case) -> Verdict {
    command::run(case, "adc-sil-verify", &[case.path.as_os_str()])?.expect_status(0).map(drop)
}

/// There is an error on the line with the `INVALID` comment.
pub(crate) fn fails_to_verify(case: &Case) -> Verdict {
    let stderr = command::run(case, "adc-sil-verify", &[case.path.as_os_str()])?.expect_status(1)?.stderr;
    let errors = errors(case, &stderr);
    if case.marks("INVALID").iter().any(|(line, _)| errors.contains_key(line)) {
        return Ok(());
    }
    Err(format!("no error on the marked line\n{stderr}").into())
}
