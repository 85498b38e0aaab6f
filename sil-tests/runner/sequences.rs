//! Checks that any sequence of optimizing passes keeps a program's SIL valid, and its output the same.
//!
//! The sequences are seeded. `ADC_RANDOM_SEQUENCES` sets how many there are for each form of the SIL.

use std::path::PathBuf;

use proptest::collection::vec;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};

use crate::{Case, Verdict, command, program};

const LENGTH: usize = 40;

/// A name, the options with which `adc compile` prints that form, and the passes that must come first.
type Form = (&'static str, &'static str, &'static str);

pub(crate) const FORMS: [Form; 3] = [
    ("generic", "-emit-silgen", "-diagnostics"),
    ("specialized", "-emit-sil -Onone", ""),
    ("without-ownership", "-emit-sil -sil-disable-pass licm,loop-version,loop-unroll,loop-vectorize", ""),
];

/// Those from the first that is optional to the last before differentiation.
fn optimizing_passes() -> Vec<String> {
    let names = adc::pass_names().skip_while(|&name| name != "allocbox-to-stack");
    names.take_while(|&name| name != "differentiation").map(|name| format!("-{name}")).collect()
}

pub(crate) fn run(programs: Vec<PathBuf>, form: Form, seed: u64) -> Verdict {
    let cases = std::env::var("ADC_RANDOM_SEQUENCES").map_or(Ok(2), |count| count.parse())?;
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let inputs = (select(programs), vec(select(optimizing_passes()), LENGTH));
    Ok(TestRunner::new(config).run(&inputs, |(path, passes)| {
        check(path, form, &passes.join(" "))
            .map_err(|it| TestCaseError::fail(it.message().unwrap_or_default().to_owned()))
    })?)
}

fn check(path: PathBuf, (_, options, first): Form, passes: &str) -> Verdict {
    let case = Case::read(path)?;
    let script = format!(
        "adc compile {options} \"$0\" -o before.sil \
         && adc-sil-opt -enable-sil-verify-all {first} {passes} before.sil -o after.sil \
         && adc run -Onone -check-leaks after.sil"
    );
    let finished = command::run(&case, "bash", &["-c".as_ref(), script.as_ref(), case.path.as_ref()])?;
    program::compare_output(&case, &finished.expect_status(0)?.stdout, false)
}
