//! The extent of string literals, and their escapes.
//!
//! Invariant: literals inside interpolations are tracked on a list, so their depth costs no stack.

use nom::Parser;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::sequence::delimited;

use super::{Kind, Lexed, line_length, span_of};

/// The quotes of a literal, and the number of `#` around them.
#[derive(Clone, Copy)]
pub(in crate::syntax) struct Delimiter {
    pub(in crate::syntax) pounds: usize,
    pub(in crate::syntax) is_multiline: bool,
}

impl Delimiter {
    /// The opening delimiter that `bytes` starts with.
    pub(in crate::syntax) fn at(bytes: &[u8]) -> Option<Self> {
        let pounds = span_of(bytes, |byte| byte == b'#');
        match bytes[pounds..] {
            [b'"', b'"', b'"', b'#', ..] if pounds > 0 => Some(Self { pounds, is_multiline: false }),
            [b'"', b'"', b'"', ..] => Some(Self { pounds, is_multiline: true }),
            [b'"', ..] => Some(Self { pounds, is_multiline: false }),
            _ => None,
        }
    }

    fn quotes(self) -> &'static [u8] {
        if self.is_multiline { b"\"\"\"" } else { b"\"" }
    }

    pub(in crate::syntax) fn length(self) -> usize {
        self.pounds + self.quotes().len()
    }

    fn has_pounds(self, bytes: &[u8]) -> bool {
        bytes.get(..self.pounds).is_some_and(|pounds| pounds.iter().all(|&byte| byte == b'#'))
    }

    fn closes(self, bytes: &[u8]) -> bool {
        bytes.strip_prefix(self.quotes()).is_some_and(|rest| self.has_pounds(rest))
    }

    /// Whether `bytes` starts with the backslash, and the pounds, of an escape.
    pub(in crate::syntax) fn escapes(self, bytes: &[u8]) -> bool {
        bytes.strip_prefix(b"\\").is_some_and(|rest| self.has_pounds(rest))
    }
}

/// The kind and length of the literal that `bytes` starts with.
pub(super) fn literal(bytes: &[u8]) -> (Kind, usize) {
    let Some(outermost) = Delimiter::at(bytes) else {
        return (Kind::Invalid("invalid character in source file"), span_of(bytes, |byte| byte == b'#'));
    };
    // Each open literal, with the number of parentheses open in its current interpolation.
    let mut open = smallvec::SmallVec::<[(Delimiter, usize); 4]>::from_slice(&[(outermost, 0)]);
    let mut at = outermost.length();
    while let Some((delimiter, parentheses)) = open.last_mut() {
        let rest = &bytes[at..];
        if rest.is_empty() || (!delimiter.is_multiline && matches!(rest[0], b'\n' | b'\r')) {
            return (Kind::Invalid("unterminated string literal"), at);
        }
        at += match (rest, *parentheses) {
            ([b'"', ..], 0) if delimiter.closes(rest) => open.pop().map_or(1, |(closed, _)| closed.length()),
            ([b'\\', ..], 0) if delimiter.escapes(rest) => {
                let escaped = rest.get(1 + delimiter.pounds);
                *parentheses = usize::from(escaped == Some(&b'('));
                1 + delimiter.pounds + usize::from(matches!(escaped, Some(b'(' | b'"' | b'\\')))
            }
            (_, 0) => 1,
            ([b'"' | b'#', ..], _) => match Delimiter::at(rest) {
                Some(inner) => {
                    open.push((inner, 0));
                    inner.length()
                }
                None => span_of(rest, |byte| byte == b'#'),
            },
            ([b'/', b'/', ..], _) => line_length(rest),
            (_, count) => {
                *parentheses = count + usize::from(rest[0] == b'(') - usize::from(rest[0] == b')');
                1
            }
        };
    }
    (Kind::String, at)
}

pub(in crate::syntax) enum Escape {
    Character(char),
    /// A backslash at the end of a line, which joins it to the next.
    LineContinuation,
    Interpolation,
    Invalid(&'static str),
}

/// Reads what follows a backslash, and gives its length.
pub(in crate::syntax) fn escape(bytes: &[u8]) -> (Escape, usize) {
    let character = match bytes.first() {
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'0') => '\0',
        Some(&byte @ (b'\\' | b'"' | b'\'')) => char::from(byte),
        Some(b'(') => return (Escape::Interpolation, 0),
        Some(b'u') => return unicode_escape(bytes),
        _ => {
            let blanks = span_of(bytes, |byte| matches!(byte, b' ' | b'\t'));
            return match bytes.get(blanks) {
                Some(b'\n' | b'\r') => (Escape::LineContinuation, blanks),
                _ => (Escape::Invalid("invalid escape sequence in literal"), 0),
            };
        }
    };
    (Escape::Character(character), 1)
}

fn unicode_escape(bytes: &[u8]) -> (Escape, usize) {
    let digits: Lexed<&[u8]> =
        delimited(tag("u{"), take_while_m_n(1, 8, |byte: u8| byte.is_ascii_hexdigit()), tag("}")).parse(bytes);
    let Ok((rest, digits)) = digits else {
        return (Escape::Invalid("\\u{...} escape sequence expects between 1 and 8 hex digits"), 0);
    };
    let value =
        digits.iter().filter_map(|&digit| char::from(digit).to_digit(16)).fold(0, |sum, digit| sum << 4 | digit);
    (
        char::from_u32(value).map_or(Escape::Invalid("invalid unicode scalar"), Escape::Character),
        bytes.len() - rest.len(),
    )
}
