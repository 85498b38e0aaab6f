//! Checks reverse mode against forward mode against central differences, on seeded random functions at both levels.
//!
//! `ADC_RANDOM_FUNCTIONS=5000 cargo test --release --test random` checks more of them.

mod generator;

use std::process::Command;

use generator::{Generator, PRELUDE};

const FUNCTIONS_IN_A_PROGRAM: usize = 20;

#[test]
fn derivatives_agree_with_differences() {
    let count = std::env::var("ADC_RANDOM_FUNCTIONS").map_or(3, |count| count.parse().expect("a number"));
    let seeds: Vec<u64> = (0..count).collect();
    let mut failures = Vec::new();
    for seeds in seeds.chunks(FUNCTIONS_IN_A_PROGRAM) {
        let functions: String = seeds.iter().map(|&seed| Generator::new(seed).function(&format!("f{seed}"))).collect();
        let path = format!("{}/random-{}.swift", env!("CARGO_TARGET_TMPDIR"), seeds[0]);
        std::fs::write(&path, format!("{PRELUDE}{functions}")).expect("the program can be written");
        let expected: String = seeds.iter().map(|seed| format!("f{seed} agrees\n")).collect();
        for level in ["-Onone", "-O"] {
            let run = Command::new(env!("CARGO_BIN_EXE_adc")).args(["run", "--check-leaks", level, &path]).output();
            let run = run.expect("adc starts");
            let [stdout, stderr] = [&run.stdout, &run.stderr].map(|bytes| String::from_utf8_lossy(bytes));
            if !run.status.success() || stdout != expected {
                let wrong = stdout.lines().filter(|line| !line.ends_with("agrees"));
                let lines: Vec<_> = wrong.chain(stderr.lines().filter(|line| line.contains("error"))).collect();
                failures.push(format!("{path} {level}: {}\n{}", run.status, lines.join("\n")));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
