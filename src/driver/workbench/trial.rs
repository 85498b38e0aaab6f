//! Runs the user's test command on a candidate.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::driver::process::{Outcome, Stop};

/// The status with which a shell reports an interrupt.
const INTERRUPTED: u8 = 130;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub(in crate::driver) struct Trial {
    /// A shell command. It gets a path as its last argument, and passes by exiting with 0
    #[arg(long, required = true, value_name = "COMMAND", allow_hyphen_values = true)]
    test: Option<String>,
    /// A try that takes longer fails
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    timeout: u64,
}

impl Trial {
    /// From now on, an interrupt ends the test that is running, and then the command, in good order.
    pub(in crate::driver) fn catch_interrupts() {
        extern "C" fn note(_: libc::c_int) {
            IS_INTERRUPTED.store(true, Ordering::Relaxed);
        }
        for signal in [libc::SIGINT, libc::SIGTERM] {
            // SAFETY: the handler only stores to an atomic.
            unsafe { libc::signal(signal, note as *const () as libc::sighandler_t) };
        }
    }

    pub(in crate::driver) fn check_interrupt() -> Outcome {
        if IS_INTERRUPTED.load(Ordering::Relaxed) { Err(Stop::Status(INTERRUPTED)) } else { Ok(()) }
    }

    pub(in crate::driver) fn passes(&self, candidate: &Path) -> Outcome<bool> {
        let failed = |error| Stop::Failed(format!("cannot run the test: {error}"));
        let script = format!("{} \"$1\"", self.test.as_deref().unwrap_or_default().trim_end());
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, "sh"]).arg(candidate).process_group(0);
        let mut child =
            shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map_err(failed)?;
        let started = Instant::now();
        while started.elapsed().as_secs() < self.timeout && Self::check_interrupt().is_ok() {
            match child.try_wait().map_err(failed)? {
                Some(status) => return Ok(status.success()),
                None => std::thread::sleep((started.elapsed() / 8).min(Duration::from_millis(50))),
            }
        }
        kill_group(&mut child).map_err(failed)?;
        Self::check_interrupt().map(|()| false)
    }
}

fn kill_group(leader: &mut Child) -> std::io::Result<()> {
    // SAFETY: the call only sends a signal. The leader has not been waited for, so its ID is still its own.
    unsafe { libc::killpg(leader.id() as libc::pid_t, libc::SIGKILL) };
    leader.wait().map(drop)
}
