//! Runs a command with a time limit, and with the tools under test first on its path.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::{Case, Verdict};

const TIME_LIMIT: Duration = Duration::from_secs(300);

pub(crate) struct Finished {
    /// `None` after a signal.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Finished {
    pub(crate) fn expect_status(self, expected: i32) -> Verdict<Self> {
        if self.status == Some(expected) {
            return Ok(self);
        }
        let status = self.status.map_or("a signal".to_owned(), |status| status.to_string());
        Err(format!("expected exit status {expected}, got {status}\n{}", self.stderr).into())
    }
}

pub(crate) fn run(case: &Case, program: impl AsRef<OsStr>, arguments: &[&OsStr]) -> Verdict<Finished> {
    let tools = Path::new(env!("CARGO_BIN_EXE_adc")).with_file_name("");
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let (stdout, stderr) = (case.scratch.path().join(".stdout"), case.scratch.path().join(".stderr"));
    let mut child = Command::new(program)
        .args(arguments)
        .env("PATH", std::env::join_paths(std::iter::once(tools).chain(std::env::split_paths(&inherited)))?)
        .current_dir(case.scratch.path())
        .stdin(Stdio::null())
        .stdout(File::create(&stdout)?)
        .stderr(File::create(&stderr)?)
        .process_group(0)
        .spawn()?;
    let group = i32::try_from(child.id())?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()));
    let Ok(status) = receiver.recv_timeout(TIME_LIMIT) else {
        // SAFETY: the call only sends a signal, to the group of the child, which is still running.
        unsafe { libc::killpg(group, libc::SIGKILL) };
        return Err(format!("no answer in {} s", TIME_LIMIT.as_secs()).into());
    };
    let read = |path| std::fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Finished { status: status?.code(), stdout: read(&stdout)?, stderr: read(&stderr)? })
}
