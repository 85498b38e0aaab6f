//! A position in SIL text, and the tokens that can be read there.
//!
//! Invariant: the cursor always rests on the first byte of a token, or at the end. Tokens are not stored: the
//! grammar says which kind it expects next, and that one is recognized in place.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_till1, take_while_m_n};
use nom::character::complete::{char, digit1, hex_digit1};
use nom::combinator::{map_opt, opt, recognize};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::base::{Diagnostic, SourceFile, Span, Symbol};

/// Why the text at some place could not be read. It is boxed, so that results stay small.
pub(super) struct Fault {
    start: usize,
    end: usize,
    message: String,
    note: Option<(Span, &'static str)>,
}

impl Fault {
    /// Stops the reading, and has nothing to report.
    pub(super) fn silent() -> Box<Self> {
        Self::new(0, 0, "")
    }

    pub(super) fn new(start: usize, end: usize, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { start, end, message: message.into(), note: None })
    }

    /// The name of `what` is at `span`.
    pub(super) fn redefinition(file: &SourceFile, what: &str, span: Span, earlier: Span) -> Box<Self> {
        let [start, end] = [span.start, span.end].map(|offset| (offset - file.start) as usize);
        let note = Some((earlier, "it was first defined here"));
        Box::new(Self { start, end, message: format!("redefinition of {what}"), note })
    }

    pub(super) fn diagnostic(&self, file: &SourceFile) -> Option<Diagnostic> {
        let error = Diagnostic::error(file.span(self.start, self.end), &*self.message);
        let error = self.note.into_iter().fold(error, |error, (span, note)| error.with_note(span, note));
        Some(error).filter(|_| !self.message.is_empty())
    }
}

pub(super) type Parsed<T> = Result<T, Box<Fault>>;

type Token<'a> = IResult<&'a [u8], &'a [u8], ()>;

/// The bytes that a kind of name is made of. Names are most of a module, so they are matched without combinators.
type Alphabet = [bool; 256];

const fn alphabet(has_dollar: bool) -> Alphabet {
    let mut table = [true; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || (has_dollar && byte == b'$');
        byte += 1;
    }
    table
}

static WORD: Alphabet = alphabet(false);
/// Names of functions, globals and generated declarations hold `$` too.
static SYMBOL: Alphabet = alphabet(true);

#[inline]
pub(super) fn is_word_byte(byte: u8) -> bool {
    WORD[usize::from(byte)]
}

fn number(input: &[u8]) -> Token<'_> {
    recognize((opt(char('-')), alt((recognize((tag("0x"), hex_digit1)), digit1)))).parse(input)
}

fn string(input: &[u8]) -> Token<'_> {
    let plain = take_till1(|byte| matches!(byte, b'"' | b'\\' | b'\n'));
    recognize((char('"'), many0_count(alt((plain, preceded(char('\\'), take(1_usize))))), char('"'))).parse(input)
}

fn long_string(input: &[u8]) -> Token<'_> {
    recognize((tag("\"\"\""), nom::bytes::complete::take_until("\"\"\""), tag("\"\"\""))).parse(input)
}

/// What follows a backslash.
fn escape(input: &str) -> IResult<&str, char, ()> {
    let hex = take_while_m_n(1, 8, |digit: char| digit.is_ascii_hexdigit());
    let code = map_opt(delimited(tag("u{"), hex, char('}')), |hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
    let letter = map_opt(nom::character::complete::anychar, |letter| match letter {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '0' => Some('\0'),
        '"' | '\'' | '\\' => Some(letter),
        _ => None,
    });
    alt((code, letter)).parse(input)
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    /// Where the last token ended.
    pub(super) previous_end: usize,
    /// Whether the next token is the first on its line.
    pub(super) starts_line: bool,
    /// Whether the file ends where the text does.
    ends_file: bool,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, at: usize) -> Self {
        let mut cursor = Self { text, at, previous_end: at, starts_line: true, ends_file: true };
        cursor.advance(0);
        cursor.starts_line = true;
        cursor
    }

    /// A cursor that sees only one range of the text.
    pub(super) fn within(text: &'a str, range: std::ops::Range<usize>) -> Self {
        Self { ends_file: range.end == text.len(), ..Self::new(&text[..range.end], range.start) }
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    pub(super) fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Whether the next token is this one, with no space before it.
    pub(super) fn touches(&self, byte: u8) -> bool {
        self.peek() == byte && self.at == self.previous_end
    }

    /// Whether the next token is this one, on the same line.
    pub(super) fn continues_with(&self, byte: u8) -> bool {
        self.peek() == byte && !self.starts_line
    }

    /// Steps over a token of this length, and the space and comments after it.
    #[inline(always)]
    pub(super) fn advance(&mut self, length: usize) {
        let end = self.at + length;
        (self.at, self.previous_end, self.starts_line) = (end, end, false);
        let starts_token = |byte: u8| byte > b' ' && byte != b'/';
        match self.text.as_bytes().get(end..end + 2) {
            Some(&[next, _]) if starts_token(next) => {}
            Some(&[b' ', next]) if starts_token(next) => self.at = end + 1,
            _ => self.skip_space(),
        }
    }

    fn skip_space(&mut self) {
        let (text, mut at) = (self.text.as_bytes(), self.at);
        while let Some(&byte) = text.get(at) {
            if byte == b'\n' {
                self.starts_line = true;
            } else if byte != b' ' && (byte > b' ' || (byte != b'\t' && byte != b'\r')) {
                break;
            }
            at += 1;
        }
        self.at = at;
        if self.peek() == b'/' {
            self.skip_comments();
        }
    }

    #[inline(never)]
    fn skip_comments(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' | b'\r' => self.at += 1,
                b'\n' => (self.at, self.starts_line) = (self.at + 1, true),
                b'/' if self.skip_comment() => {}
                _ => return,
            }
        }
    }

    fn skip_comment(&mut self) -> bool {
        let rest = self.rest();
        if rest.starts_with(b"//") {
            self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            return true;
        }
        let (mut length, mut depth) = (0, 0_usize);
        while depth > 0 || length == 0 {
            match rest.get(length..length + 2) {
                Some(b"/*") => (length, depth) = (length + 2, depth + 1),
                Some(b"*/") if depth > 0 => (length, depth) = (length + 2, depth - 1),
                Some(_) if depth > 0 => length += 1,
                // A comment that never ends is left for the grammar to refuse.
                _ => return false,
            }
        }
        self.starts_line |= rest[..length].contains(&b'\n');
        self.at += length;
        true
    }

    pub(super) fn skip_rest(&mut self) {
        self.advance(self.rest().len());
    }

    /// Moves to the first token of the next line.
    pub(super) fn skip_line(&mut self) {
        self.advance(memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len()));
    }

    /// Steps over one token of any kind.
    pub(super) fn skip_token(&mut self) {
        let input = self.rest();
        let length = match self.peek() {
            b'"' => alt((long_string, string)).parse(input).map_or(0, |(_, token)| token.len()),
            _ => self.peek_name(0, &SYMBOL).len(),
        };
        self.advance(length.max(1).min(input.len()));
    }

    /// The text from `start` to the end of the last token.
    pub(super) fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.previous_end.max(start)]
    }

    pub(super) fn span_since(&self, file: &SourceFile, start: usize) -> Span {
        file.span(start, self.previous_end)
    }

    /// The text since `start`, on one line.
    pub(super) fn one_line(&self, start: usize) -> Symbol {
        let text = self.since(start);
        if !text.contains('\n') {
            return Symbol::new(text);
        }
        let lines = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code).trim());
        Symbol::new(&lines.collect::<Vec<_>>().join(" "))
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    /// Consumes punctuation, or a whole word.
    #[inline]
    pub(super) fn eat_text(&mut self, text: &str) -> bool {
        let is_next = self.is_at(text);
        if is_next {
            self.advance(text.len());
        }
        is_next
    }

    #[inline]
    pub(super) fn is_at(&self, text: &str) -> bool {
        let ends_in_word = text.bytes().next_back().is_some_and(is_word_byte);
        let rest = self.rest().strip_prefix(text.as_bytes());
        rest.is_some_and(|rest| !ends_in_word || !rest.first().is_some_and(|&next| is_word_byte(next)))
    }

    /// Consumes a comma and a word, or neither.
    pub(super) fn eat_clause(&mut self, keyword: &str) -> bool {
        let mut ahead = *self;
        let is_next = ahead.eat(b',') && ahead.eat_text(keyword);
        if is_next {
            *self = ahead;
        }
        is_next
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_token(&char::from(byte))) }
    }

    pub(super) fn expect_text(&mut self, text: &str) -> Parsed<()> {
        if self.eat_text(text) { Ok(()) } else { Err(self.expected_token(&text)) }
    }

    #[cold]
    fn expected_token(&self, token: &dyn std::fmt::Display) -> Box<Fault> {
        self.expected(&format!("'{token}'"))
    }

    pub(super) fn expect_end_of_item(&mut self) -> Parsed<()> {
        while self.eat(b';') {}
        if self.is_done() { Ok(()) } else { Err(self.unexpected("a declaration")) }
    }

    fn token(&mut self, recognize: impl Fn(&'a [u8]) -> Token<'a>, what: &str) -> Parsed<&'a str> {
        let token = recognize(self.rest()).ok().and_then(|(_, token)| self.text.get(self.at..self.at + token.len()));
        let token = token.ok_or_else(|| self.expected(what))?;
        self.advance(token.len());
        Ok(token)
    }

    /// The name that follows the next `skipped` bytes, or nothing.
    #[inline(always)]
    fn peek_name(&self, skipped: usize, alphabet: &Alphabet) -> &'a str {
        let rest = self.text.get(self.at + skipped..).unwrap_or_default();
        let length = rest.bytes().position(|byte| !alphabet[usize::from(byte)]).unwrap_or(rest.len());
        rest.get(..length).unwrap_or_default()
    }

    fn name(&mut self, alphabet: &Alphabet, what: &str) -> Parsed<&'a str> {
        let name = self.peek_name(0, alphabet);
        if name.is_empty() {
            return Err(self.expected(what));
        }
        self.advance(name.len());
        Ok(name)
    }

    /// The next word, or nothing.
    #[inline]
    pub(super) fn peek_word(&self) -> &'a str {
        self.peek_name(0, &WORD)
    }

    /// The word after the next byte, or nothing.
    pub(super) fn peek_after_sigil(&self) -> &'a str {
        self.peek_name(1, &WORD)
    }

    pub(super) fn is_at_value(&self) -> bool {
        self.peek() == b'%' || self.is_at("undef")
    }

    #[inline]
    pub(super) fn word(&mut self, what: &str) -> Parsed<&'a str> {
        self.name(&WORD, what)
    }

    /// A name, without the backticks that it may be in.
    pub(super) fn identifier(&mut self, what: &str) -> Parsed<&'a str> {
        if self.peek() != b'`' {
            return self.name(&SYMBOL, what);
        }
        let quoted = |input| recognize((char('`'), take_till1(|it| it == b'`' || it == b'\n'), char('`'))).parse(input);
        Ok(self.token(quoted, what)?.trim_matches('`'))
    }

    pub(super) fn try_identifier(&mut self) -> Option<&'a str> {
        (is_word_byte(self.peek()) || self.peek() == b'`').then(|| self.identifier("a name").ok()).flatten()
    }

    /// The name after a sigil such as `%` or `@`.
    #[inline(always)]
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Parsed<&'a str> {
        if self.peek() != sigil {
            return Err(self.expected(what));
        }
        let name = self.peek_name(1, &SYMBOL);
        self.advance(1 + name.len());
        if name.is_empty() { self.name(&SYMBOL, what) } else { Ok(name) }
    }

    /// A decimal or hexadecimal number of any size, as it is written.
    pub(super) fn number_text(&mut self) -> Parsed<&'a str> {
        self.token(number, "a number")
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        let start = self.at;
        self.number_text()?.parse().map_err(|_| self.fault(start, "this number is out of range"))
    }

    /// The contents of a string literal, with its escapes resolved.
    pub(super) fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let start = self.at;
        // Most are the names of builtins and variables.
        let name = self.peek_name(1, &SYMBOL);
        if self.peek() == b'"' && !name.is_empty() && self.rest().get(1 + name.len()) == Some(&b'"') {
            self.advance(name.len() + 2);
            return Ok(name.into());
        }
        if self.is_at("\"\"\"") {
            let quoted = self.token(long_string, "the end of the string")?;
            return Ok(quoted[3..quoted.len() - 3].trim().into());
        }
        let quoted = self.token(string, "a string")?;
        let mut rest = &quoted[1..quoted.len() - 1];
        let mut resolved = String::new();
        while let Some(at) = rest.bytes().position(|byte| byte == b'\\') {
            let (plain, escaped) = (&rest[..at], &rest[at + 1..]);
            let (after, character) =
                escape(escaped).map_err(|_| self.fault(start, "this string has an invalid escape"))?;
            resolved += plain;
            resolved.push(character);
            rest = after;
        }
        Ok(if resolved.is_empty() { rest.into() } else { (resolved + rest).into() })
    }

    /// Steps over a bracket and all up to its match, and gives what is between them.
    pub(super) fn bracketed(&mut self, open: u8, close: u8) -> Parsed<&'a str> {
        let opening = self.at;
        self.expect(open)?;
        let (start, mut depth) = (self.at, 0_usize);
        while depth > 0 || self.peek() != close {
            if self.is_done() || (self.starts_line && self.is_at("sil")) {
                return Err(self.fault_at(opening, format!("this '{}' is never closed", char::from(open))));
            }
            depth = depth + usize::from(self.peek() == open) - usize::from(self.peek() == close);
            if !self.eat_text("->") {
                self.skip_token();
            }
        }
        let inside = self.since(start);
        self.advance(1);
        Ok(inside)
    }

    /// `[label 0 1]`
    pub(super) fn indices(&mut self, label: &str) -> Parsed<Vec<u32>> {
        self.expect(b'[')?;
        self.expect_text(label)?;
        let mut indices = vec![self.number()?];
        while !self.eat(b']') {
            indices.push(self.number()?);
        }
        Ok(indices)
    }

    /// A fault in the text from `start` to the end of the last token.
    #[cold]
    pub(super) fn fault(&self, start: usize, message: impl Into<String>) -> Box<Fault> {
        Fault::new(start, self.previous_end.max(start), message)
    }

    /// A fault at one byte.
    #[cold]
    pub(super) fn fault_at(&self, start: usize, message: impl Into<String>) -> Box<Fault> {
        Fault::new(start, start + 1, message)
    }

    /// A fault at the next token, or at the end of this line if that token is on another.
    #[cold]
    pub(super) fn expected(&self, what: &str) -> Box<Fault> {
        if self.is_done() || (self.starts_line && self.previous_end < self.at) {
            let ending = if self.is_done() && self.ends_file { "file" } else { "line" };
            return self.fault(self.previous_end, format!("expected {what} before the end of the {ending}"));
        }
        self.unexpected(what)
    }

    /// A fault at the next token.
    #[cold]
    pub(super) fn unexpected(&self, wanted: &str) -> Box<Fault> {
        let mut ahead = *self;
        ahead.skip_token();
        let found: String = ahead.since(self.at).chars().take(40).collect();
        ahead.fault(self.at, format!("expected {wanted}, found '{}'", found.escape_debug()))
    }
}

/// A parser, as far as lists are concerned.
pub(super) trait Reader<'a>: Sized {
    fn cursor(&mut self) -> &mut Cursor<'a>;

    /// Items with commas between them, up to and including the closing bracket.
    fn list_until<T>(&mut self, close: u8, mut read: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor().eat(close) {
            if !items.is_empty() && !self.cursor().eat(b',') {
                return Err(self.cursor().expected(&format!("',' or '{}'", char::from(close))));
            }
            items.push(read(self)?);
        }
        Ok(items)
    }
}
