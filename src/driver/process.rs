//! How a command starts and ends: its stack, its exit status, and what it says when adc itself is at fault.

use std::io::Write;
use std::panic::PanicHookInfo;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use crate::base::limits;

const REFUSED: u8 = 1;
pub(super) const WRONG_USAGE: u8 = 2;
/// `EX_SOFTWARE`.
const INTERNAL_ERROR: u8 = 70;

/// Why a command did not succeed.
#[derive(Debug)]
pub(super) enum Stop {
    /// Diagnostics have said why.
    Reported,
    /// A cause that has no place in the source.
    Failed(String),
    /// A cause at a `file:line:column` of text that could not be decoded.
    FailedAt(String, &'static str),
    Usage(String),
    /// A fault of adc's.
    Internal(String),
    /// There is nothing to say.
    Status(u8),
}

pub(super) type Outcome<T = ()> = Result<T, Stop>;

/// What the compiler is doing, for the report of an internal error.
static ACTIVITY: Mutex<String> = Mutex::new(String::new());

pub(super) fn set_activity(activity: std::fmt::Arguments) {
    let mut current = ACTIVITY.lock().unwrap_or_else(PoisonError::into_inner);
    current.clear();
    // Writing to a string cannot fail.
    let _ = std::fmt::write(&mut *current, activity);
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub(super) fn tell(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Runs a command on a stack that has room for input nested to the limits.
pub(super) fn main(command: fn() -> Outcome) -> ExitCode {
    // SAFETY: no other thread exists yet. With the default action, a closed pipe ends the process quietly.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    std::panic::set_hook(Box::new(report_panic));
    let run = move || {
        // Without a pool of ours, rayon makes one with smaller stacks. As one of it, this thread works where it would wait.
        let _ = rayon::ThreadPoolBuilder::new().stack_size(limits::STACK_BYTES).use_current_thread().build_global();
        command()
    };
    let outcome = match std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(run) {
        Ok(thread) => thread.join().unwrap_or(Err(Stop::Status(INTERNAL_ERROR))),
        Err(error) => Err(Stop::Failed(format!("cannot start a thread: {error}"))),
    };
    ExitCode::from(outcome.map_or_else(Stop::announce, |()| 0))
}

impl Stop {
    /// Says what there is to say, and gives the exit status.
    pub(super) fn announce(self) -> u8 {
        let (message, status) = match self {
            Self::Reported => return REFUSED,
            Self::Status(status) => return status,
            Self::FailedAt(place, message) => {
                tell(&format!("{place}: error: {message}\n"));
                return REFUSED;
            }
            Self::Failed(message) => (message, REFUSED),
            Self::Usage(message) => (message, WRONG_USAGE),
            Self::Internal(message) => (internal_error(&message), INTERNAL_ERROR),
        };
        tell(&format!("error: {message}\n"));
        status
    }
}

fn internal_error(cause: &str) -> String {
    format!(
        "internal error: {cause}\nnote: this is a bug in adc, and not in your code; please report it with the input"
    )
}

fn report_panic(panic: &PanicHookInfo) {
    let mut cause = panic.payload_as_str().unwrap_or("unknown cause").to_owned();
    if let Some(place) = panic.location() {
        cause += &format!(" (at {place})");
    }
    let activity = ACTIVITY.try_lock().map(|activity| activity.clone()).unwrap_or_default();
    if !activity.is_empty() {
        cause += &format!("\nnote: while {activity}");
    }
    tell(&format!("error: {}\n", internal_error(&cause)));
    let backtrace = std::backtrace::Backtrace::capture();
    if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
        tell(&backtrace.to_string());
    }
}
