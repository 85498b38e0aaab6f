//! Checks reverse mode against forward mode against central differences, on seeded random functions at both levels.
//!
//! `ADC_RANDOM_FUNCTIONS=5000 cargo test --release --test random` checks more of them.

mod generator;

use std::process::Command;

use generator::{Generator, PRELUDE};
use rayon::prelude::*;

const FUNCTIONS_IN_A_PROGRAM: usize = 20;

/// Builds and runs one program with a function for each seed. Gives what went wrong at each level.
fn failures(seeds: &[u64]) -> Vec<String> {
    let functions: String = seeds.iter().map(|&seed| Generator::new(seed).function(&format!("f{seed}"))).collect();
    let path = format!("{}/random-{}.swift", env!("CARGO_TARGET_TMPDIR"), seeds[0]);
    std::fs::write(&path, format!("{PRELUDE}{functions}")).expect("the program can be written");
    let expected: String = seeds.iter().map(|seed| format!("f{seed} agrees\n")).collect();
    let failure = |level| {
        let run = Command::new(env!("CARGO_BIN_EXE_adc")).args(["run", "--check-leaks", level, &path]).output();
        let run = run.expect("adc starts");
        let [stdout, stderr] = [&run.stdout, &run.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let wrong = stdout.lines().filter(|line| !line.ends_with("agrees"));
        let lines: Vec<_> = wrong.chain(stderr.lines().filter(|line| line.contains("error"))).collect();
        let has_failed = !run.status.success() || stdout != expected;
        has_failed.then(|| format!("{path} {level}: {}\n{}", run.status, lines.join("\n")))
    };
    ["-Onone", "-O"].into_iter().filter_map(failure).collect()
}

#[test]
fn derivatives_agree_with_differences() {
    let count = std::env::var("ADC_RANDOM_FUNCTIONS").map_or(3, |count| count.parse().expect("a number"));
    let seeds: Vec<u64> = (0..count).collect();
    let failures: Vec<_> = seeds.par_chunks(FUNCTIONS_IN_A_PROGRAM).flat_map(failures).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
