//! Finds the token at an offset.
//!
//! Invariant: the lexer has no state and reports nothing, so the parser may restart it anywhere, also inside a token.

mod number;
mod string;

use nom::bytes::complete::take_while;
use nom::{IResult, Parser};

pub(super) use string::{Delimiter, Escape, escape};

type Lexed<'a, T> = IResult<&'a [u8], T, ()>;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    /// Also `$0`, a contextual keyword, and a name in backticks.
    Identifier,
    Keyword,
    /// `#name`.
    Pound,
    Integer,
    Float,
    /// A whole literal, interpolations included.
    String,
    Prefix,
    Postfix,
    Binary,
    /// Brackets, separators, and the reserved operators `=`, `->`, `.` and `?`.
    Punctuation,
    /// Malformed, with the message for it.
    Invalid(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    /// As written, so a name in backticks never equals a keyword.
    pub(super) text: &'a str,
    pub(super) start: usize,
    pub(super) starts_line: bool,
    pub(super) follows_space: bool,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(super) fn is_operator(&self) -> bool {
        matches!(self.kind, Kind::Prefix | Kind::Postfix | Kind::Binary)
    }

    /// An identifier or a keyword.
    pub(super) fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Identifier | Kind::Keyword)
    }
}

/// The first token at or after `offset`.
pub(super) fn token_at(text: &str, offset: usize) -> Token<'_> {
    let bytes = text.as_bytes();
    let (start, starts_line) = skip_trivia(bytes, offset);
    let rest = &bytes[start..];
    let (kind, length) = match rest {
        [] => (Kind::End, 0),
        [b'(' | b')' | b'{' | b'}' | b'[' | b']' | b',' | b':' | b';' | b'@' | b'\\', ..] => (Kind::Punctuation, 1),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => word(&text[start..]),
        [b'0'..=b'9', ..] => number::literal(rest, is_member_position(&bytes[..start])),
        [b'"', ..] | [b'#', b'"' | b'#', ..] => string::literal(rest),
        [b'#', ..] => (Kind::Pound, 1 + name_length(&text[start + 1..])),
        [b'`', ..] => escaped_name(rest),
        [b'/', b'*', ..] => (Kind::Invalid("unterminated '/*' comment"), rest.len()),
        [b'\'', ..] => (Kind::Invalid("single-quoted string literal found, use '\"'"), 1),
        _ => operator_or_other(text, start),
    };
    Token { kind, text: &text[start..start + length], start, starts_line, follows_space: start > offset }
}

/// Skips spaces and comments, and says whether a line ended among them. Stops at a comment that never ends.
fn skip_trivia(bytes: &[u8], mut at: usize) -> (usize, bool) {
    let mut saw_newline = at == 0;
    loop {
        match &bytes[at..] {
            [b' ' | b'\t' | 0x0b | 0x0c, ..] => at += 1,
            [b'\n' | b'\r', ..] => (at, saw_newline) = (at + 1, true),
            rest @ [b'/', b'/', ..] => at += line_length(rest),
            rest @ [b'#', b'!', ..] if at == 0 => at += line_length(rest),
            rest @ [b'/', b'*', ..] => {
                let Some(length) = block_comment_length(rest) else { break };
                saw_newline |= rest[..length].contains(&b'\n');
                at += length;
            }
            // A no-break space.
            [0xc2, 0xa0, ..] => at += 2,
            _ => break,
        }
    }
    (at, saw_newline)
}

fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())
}

fn block_comment_length(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1_usize);
    while depth > 0 {
        match &bytes[at..] {
            [] => return None,
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}

/// The offset after the bracket that closes the one at `start`, found without making tokens.
pub(super) fn matching_bracket(text: &str, start: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let (open, close) = match bytes.get(start)? {
        b'(' => (b'(', b')'),
        b'[' => (b'[', b']'),
        _ => (b'{', b'}'),
    };
    let (mut at, mut depth) = (start + 1, 1_usize);
    while depth > 0 {
        let byte = *bytes.get(at)?;
        at += match byte {
            b'"' | b'#' if Delimiter::at(&bytes[at..]).is_some() => string::literal(&bytes[at..]).1,
            b'#' => span_of(&bytes[at..], |byte| byte == b'#'),
            b'/' if bytes.get(at + 1) == Some(&b'/') => line_length(&bytes[at..]),
            b'/' if bytes.get(at + 1) == Some(&b'*') => block_comment_length(&bytes[at..])?,
            _ => 1,
        };
        if byte == open {
            depth += 1;
        } else if byte == close {
            depth -= 1;
        }
    }
    Some(at)
}

/// The number of leading bytes that pass the test.
fn span_of(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    let taken: Lexed<&[u8]> = take_while(test).parse(bytes);
    taken.map_or(0, |(_, taken)| taken.len())
}

fn name_length(text: &str) -> usize {
    let ascii = span_of(text.as_bytes(), |byte| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$'));
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    text.find(|character| !is_name_character(character)).unwrap_or(text.len())
}

fn is_name_character(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || matches!(character, '_' | '$');
    }
    !(is_operator_character(character)
        || character.is_whitespace()
        || character.is_control()
        || matches!(character, '\u{2010}'..='\u{201f}' | '\u{feff}'))
}

fn is_operator_character(character: char) -> bool {
    matches!(character,
        '/' | '=' | '-' | '+' | '!' | '*' | '%' | '<' | '>' | '&' | '|' | '^' | '~' | '?'
        | '\u{a1}'..='\u{a7}' | '\u{a9}' | '\u{ab}' | '\u{ac}' | '\u{ae}' | '\u{b0}' | '\u{b1}' | '\u{b6}' | '\u{bb}'
        | '\u{bf}' | '\u{d7}' | '\u{f7}' | '\u{2016}' | '\u{2017}' | '\u{2020}'..='\u{2027}' | '\u{2030}'..='\u{203e}'
        | '\u{2041}'..='\u{2053}' | '\u{2055}'..='\u{205e}' | '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{2775}'
        | '\u{2794}'..='\u{2bff}' | '\u{2e00}'..='\u{2e7f}' | '\u{3001}'..='\u{3003}' | '\u{3008}'..='\u{3030}')
}

fn word(text: &str) -> (Kind, usize) {
    let length = name_length(text);
    let kind = match &text[..length] {
        "_" | "Any" | "Self" | "as" | "associatedtype" | "break" | "case" | "catch" | "class" | "continue"
        | "default" | "defer" | "deinit" | "do" | "else" | "enum" | "extension" | "fallthrough" | "false"
        | "fileprivate" | "for" | "func" | "guard" | "if" | "import" | "in" | "init" | "inout" | "internal" | "is"
        | "let" | "nil" | "operator" | "precedencegroup" | "private" | "protocol" | "public" | "repeat"
        | "rethrows" | "return" | "self" | "static" | "struct" | "subscript" | "super" | "switch" | "throw"
        | "throws" | "true" | "try" | "typealias" | "var" | "where" | "while" => Kind::Keyword,
        _ => Kind::Identifier,
    };
    (kind, length)
}

fn escaped_name(bytes: &[u8]) -> (Kind, usize) {
    let length = span_of(&bytes[1..], |byte| !matches!(byte, b'`' | b'\n'));
    match bytes.get(1 + length) {
        Some(b'`') if length > 0 => (Kind::Identifier, length + 2),
        _ => (Kind::Invalid("expected a name between backticks"), 1),
    }
}

/// After one dot, digits are a tuple index: `pair.0.1` has no float in it.
fn is_member_position(before: &[u8]) -> bool {
    before.ends_with(b".") && !before.ends_with(b"..")
}

fn operator_or_other(text: &str, start: usize) -> (Kind, usize) {
    let rest = &text[start..];
    let first = rest.chars().next().unwrap_or_default();
    if first == '.' || is_operator_character(first) {
        operator(text, start)
    } else if is_name_character(first) {
        (Kind::Identifier, name_length(rest))
    } else if matches!(first, '\u{201c}' | '\u{201d}') {
        (Kind::Invalid("unicode curly quote found, replace with '\"'"), first.len_utf8())
    } else {
        (Kind::Invalid("invalid character in source file"), first.len_utf8())
    }
}

/// The spaces around an operator decide its fixity.
fn operator(text: &str, start: usize) -> (Kind, usize) {
    let (before, rest) = text.split_at(start);
    let left_bound = !matches!(
        before.as_bytes(),
        [] | [.., b' ' | b'\t' | b'\n' | b'\r' | b'(' | b'[' | b'{' | b',' | b';' | b':']
            | [.., b'*', b'/']
            | [.., 0xc2, 0xa0]
    );
    if left_bound && rest.starts_with(['?', '!']) {
        return (Kind::Postfix, 1);
    }
    let allows_dots = rest.starts_with('.');
    let ends_operator = |&(at, character): &(usize, char)| {
        matches!(rest.as_bytes()[at..], [b'/', b'/' | b'*', ..])
            || !(is_operator_character(character) || (allows_dots && character == '.'))
    };
    let length = rest.char_indices().skip(1).find(ends_operator).map_or(rest.len(), |(at, _)| at);
    let right_bound = match rest.as_bytes()[length..] {
        [] | [b' ' | b'\t' | b'\n' | b'\r' | b')' | b']' | b'}' | b',' | b';' | b':', ..] => false,
        [b'/', b'/' | b'*', ..] | [0xc2, 0xa0, ..] => false,
        [b'.', ..] => !left_bound,
        _ => true,
    };
    let kind = match (&rest[..length], left_bound, right_bound) {
        ("=" | "->" | "." | "?", ..) => Kind::Punctuation,
        (_, false, true) => Kind::Prefix,
        (_, true, false) => Kind::Postfix,
        _ => Kind::Binary,
    };
    (kind, length)
}
