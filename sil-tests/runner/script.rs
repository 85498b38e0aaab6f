//! Runs the `RUN:` lines of a file in a shell.

use std::path::Path;

use crate::{Case, Verdict, command};

/// `not` wants a refusal, which a crash is not. Each run of passes verifies after every one.
const PRELUDE: &str = r#"set -o pipefail
not() { "$@"; case $? in 1 | 2) return 0 ;; *) return 1 ;; esac; }
FileCheck() { adc-filecheck "$@"; }
adc-sil-opt() { command adc-sil-opt -enable-sil-verify-all "$@"; }
"#;

pub(crate) fn run_lines(case: &Case) -> Verdict {
    let mut line = String::new();
    for (number, part) in case.marks("RUN") {
        line.push_str(part.trim_end_matches('\\'));
        if !part.ends_with('\\') {
            let script = format!("{PRELUDE}{}", substitute(case, &line));
            let finished = command::run(case, "bash", &["-c".as_ref(), script.as_ref()])?;
            let stdout = finished.stdout.clone();
            finished.expect_status(0).map_err(|failure| {
                format!("line {number}: {line}\n{}{stdout}", failure.message().unwrap_or_default())
            })?;
            line.clear();
        }
    }
    if line.is_empty() { Ok(()) } else { Err("the last RUN line ends with a backslash".into()) }
}

fn substitute(case: &Case, line: &str) -> String {
    let quoted = |path: &Path| format!("'{}'", path.display().to_string().replace('\'', r"'\''"));
    let pieces = line.split("%%").map(|piece| {
        piece
            .replace("%s", &quoted(&case.path))
            .replace("%S", &quoted(case.path.parent().unwrap_or(&case.path)))
            .replace("%t", &quoted(&case.scratch.path().join("t")))
    });
    pieces.collect::<Vec<_>>().join("%")
}
