//! Source text and places in it.
//!
//! Invariant: files occupy disjoint ranges of one offset space, so a span needs no file ID. Offset 0 is in no file.

use std::sync::{Mutex, OnceLock, PoisonError};

use nom::Input;
use nom_locate::LocatedSpan;

/// A range of global byte offsets.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default, Debug)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    /// For what the compiler made up.
    pub(crate) const NONE: Self = Self { start: 0, end: 0 };

    pub(crate) fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub(crate) fn is_none(self) -> bool {
        self.start == 0
    }

    /// This span, or `fallback` if there is none.
    pub(crate) fn or(self, fallback: Self) -> Self {
        if self.is_none() { fallback } else { self }
    }

    /// The smallest span that covers both.
    pub(crate) fn to(self, other: Self) -> Self {
        Self { start: self.or(other).start.min(other.or(self).start), end: self.end.max(other.end) }
    }
}

pub(crate) struct SourceFile {
    pub(crate) name: String,
    pub(crate) text: String,
    /// The global offset of the first byte.
    pub(crate) start: u32,
    /// Part of the embedded library, or generated: not a place to send the user to.
    pub(crate) is_library: bool,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// The span of a range of offsets within this file.
    pub(crate) fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.start + start as u32, self.start + end as u32)
    }

    /// The text of a span that is in this file.
    pub(crate) fn slice(&self, span: Span) -> &str {
        let [start, end] = [span.start, span.end].map(|offset| offset.saturating_sub(self.start) as usize);
        self.text.get(start..end).unwrap_or_default()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

/// A place as people name it. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy)]
pub(crate) struct Location<'a> {
    pub(crate) file: &'a SourceFile,
    pub(crate) line: u32,
    pub(crate) column: u32,
    /// The whole line, without its ending.
    pub(crate) line_text: &'a str,
}

#[derive(Default)]
pub(crate) struct SourceMap {
    files: boxcar::Vec<SourceFile>,
    used: Mutex<u32>,
}

impl SourceMap {
    /// Adds one of the user's files. The caller keeps the total under `limits::SOURCE_BYTES`.
    pub(crate) fn add(&self, name: impl Into<String>, text: String) -> &SourceFile {
        self.add_file(name.into(), text, false)
    }

    /// Adds library or generated source.
    pub(crate) fn add_library(&self, name: impl Into<String>, text: String) -> &SourceFile {
        self.add_file(name.into(), text, true)
    }

    fn add_file(&self, name: String, text: String, is_library: bool) -> &SourceFile {
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        // The gap gives the end of each file an offset of its own.
        let start = *used + 1;
        *used = start + text.len() as u32;
        &self.files[self.files.push(SourceFile { name, text, start, is_library, line_starts: OnceLock::new() })]
    }

    pub(crate) fn file(&self, span: Span) -> Option<&SourceFile> {
        let (mut low, mut high) = (0, self.files.count());
        while low < high {
            let middle = low.midpoint(high);
            if self.files[middle].start <= span.start { low = middle + 1 } else { high = middle }
        }
        self.files.get(low.checked_sub(1)?)
    }

    /// Whether the span is in a file that the user gave.
    pub(crate) fn is_user_code(&self, span: Span) -> bool {
        self.file(span).is_some_and(|file| !file.is_library)
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        self.file(span).map_or("", |file| file.slice(span))
    }

    /// Where the span starts.
    pub(crate) fn locate(&self, span: Span) -> Option<Location<'_>> {
        let file = self.file(span)?;
        let offset = file.text.floor_char_boundary((span.start - file.start) as usize);
        let line = file.line_starts().partition_point(|&start| start as usize <= offset);
        let line_start = file.line_starts()[line - 1] as usize;
        let rest = &file.text[line_start..];
        let column = LocatedSpan::new(rest).take_from(offset - line_start).get_utf8_column();
        let line_text = rest.lines().next().unwrap_or_default();
        Some(Location { file, line: line as u32, column: column as u32, line_text })
    }
}
