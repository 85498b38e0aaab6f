//! Reads text as people save it, and writes files whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::process::{Outcome, Stop};
use crate::base::limits;

/// Whether the path stands for standard input or output.
pub(super) fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub(super) fn display_name(path: &Path) -> String {
    if is_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub(super) fn failure(action: &str, path: &Path, error: &io::Error) -> Stop {
    let cause = error.to_string();
    let cause = cause.split(" (os error").next().unwrap_or_default().to_lowercase();
    Stop::Failed(format!("cannot {action} '{}': {cause}", path.display()))
}

/// The text of a file or of standard input, with no byte order mark, and with `\n` for each line ending.
pub(super) fn read_text(path: &Path) -> Outcome<String> {
    let bytes = read_bytes(path).map_err(|error| failure("read", path, &error))?;
    let text = decode(bytes, &display_name(path))?;
    Ok(if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    })
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let limit = limits::SOURCE_BYTES as u64;
    let too_large = || io::Error::other(format!("it is larger than the limit of {} mebibytes", limit >> 20));
    let (source, size): (Box<dyn Read>, u64) = if is_stream(path) {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    source.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn decode(mut bytes: Vec<u8>, name: &str) -> Outcome<String> {
    let refuse = |before: &str, cause| {
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        Stop::FailedAt(format!("{name}:{}:{column}", before.split('\n').count()), cause)
    };
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        decode_utf16(bytes, unit).ok_or_else(|| refuse("", "this starts as UTF-16, but is not valid UTF-16"))
    };
    match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(refuse("", "this is UTF-32; save the file as UTF-8"));
        }
        [0xff, 0xfe, ..] => return utf16(&bytes[2..], u16::from_le_bytes),
        [0xfe, 0xff, ..] => return utf16(&bytes[2..], u16::from_be_bytes),
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => return utf16(&bytes, u16::from_le_bytes),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => return utf16(&bytes, u16::from_be_bytes),
        [0xe2, 0x9c, 0xa8, 0x0e, ..] => {
            return Err(refuse(
                "",
                "this is a binary Swift module (.sib or .swiftmodule); make text with 'swiftc -emit-sil'",
            ));
        }
        _ if bytes.iter().take(1024).any(|&byte| byte == 0) => {
            return Err(refuse("", "this is a binary file, and not Swift or SIL text"));
        }
        _ => {}
    }
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        refuse(&valid, "invalid UTF-8; save the file as UTF-8")
    })
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, odd) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok().filter(|_| odd.is_empty())
}

/// Writes to a file, or without one, to standard output.
pub(super) fn write_output(path: Option<&Path>, bytes: &[u8]) -> Outcome {
    stream_output(path, |out| out.write_all(bytes))
}

/// Like `write_output`, for what is made in parts.
pub(super) fn stream_output(path: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    match path.filter(|path| !is_stream(path)) {
        Some(path) => replace(path, 0o666, write).map_err(|error| failure("write", path, &error)),
        None => {
            let mut stdout = io::stdout().lock();
            let written = write(&mut stdout).and_then(|()| stdout.flush());
            written.map_err(|error| failure("write", Path::new("<stdout>"), &error))
        }
    }
}

/// Replaces a file in one step, so that a failure leaves the old one.
pub(super) fn write_file(path: &Path, bytes: &[u8], mode: u32) -> Outcome {
    replace(path, mode, |out| out.write_all(bytes)).map_err(|error| failure("write", path, &error))
}

fn replace(path: &Path, mode: u32, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // A device or a pipe must be written to, not replaced.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return write(&mut File::create(path)?);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft =
        tempfile::Builder::new().prefix(".adc").permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
    write(draft.as_file_mut())?;
    draft.persist(&target)?;
    Ok(())
}

/// A folder that is removed when dropped.
pub(super) fn scratch_folder() -> Outcome<tempfile::TempDir> {
    let made = tempfile::Builder::new().prefix("adc-").tempdir();
    made.map_err(|error| failure("make a folder in", &std::env::temp_dir(), &error))
}

/// The paths, with each folder replaced by the files in it that have the extension.
pub(super) fn expand_folders(paths: &[PathBuf], extension: &str) -> Outcome<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            let entry = entry.map_err(|error| failure("read", path, &error.into()))?;
            if entry.path().extension().is_some_and(|found| found == extension) && entry.path().is_file() {
                files.push(entry.into_path());
            }
        }
        if files.len() == before {
            return Err(Stop::Failed(format!("there is no .{extension} file in '{}'", path.display())));
        }
    }
    Ok(files)
}
