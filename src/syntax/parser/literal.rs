//! The contents of string literals: escapes, indentation and interpolations.

use std::ops::Range;

use super::{Context, Failed, Parsed, Parser};
use crate::base::Symbol;
use crate::syntax::ast::{ExprKind, StringPart};
use crate::syntax::lexer::{self, Delimiter, Escape, Kind, Token};

/// The part of a literal that is still to be read, and what has been made of the rest.
struct Reader<'a> {
    delimiter: Delimiter,
    rest: Range<usize>,
    /// What each line of a multi-line literal starts with.
    indentation: &'a str,
    text: String,
    parts: Vec<StringPart>,
}

impl Reader<'_> {
    fn end_text(&mut self) {
        if !self.text.is_empty() {
            self.parts.push(StringPart::Text(std::mem::take(&mut self.text).into()));
        }
    }
}

impl<'a> Parser<'a> {
    /// A literal that may not have interpolations.
    pub(super) fn plain_string(&mut self) -> Parsed<Symbol> {
        if self.token.kind == Kind::String
            && let ExprKind::String(text) = self.string_literal()?
        {
            return Ok(text);
        }
        self.fail("expected a string literal without interpolations")
    }

    pub(super) fn string_literal(&mut self) -> Parsed<ExprKind> {
        let token = self.token;
        let contents = self.string_contents(token);
        self.seek(token.end());
        let mut reader = contents?;
        if reader.parts.is_empty() {
            return Ok(ExprKind::String(reader.text.into()));
        }
        reader.end_text();
        Ok(ExprKind::Interpolation(reader.parts))
    }

    fn string_contents(&mut self, token: Token<'a>) -> Parsed<Reader<'a>> {
        let delimiter = Delimiter::at(token.text.as_bytes()).ok_or(Failed)?;
        let rest = token.start + delimiter.length()..token.end() - delimiter.length();
        let mut reader = Reader { delimiter, rest, indentation: "", text: String::new(), parts: Vec::new() };
        if delimiter.is_multiline {
            self.trim_multiline(&mut reader)?;
        }
        while !reader.rest.is_empty() {
            let rest = &self.file.text[reader.rest.clone()];
            let plain = rest.find(['\\', '\n', '\r']).unwrap_or(rest.len());
            reader.text.push_str(&rest[..plain]);
            reader.rest.start += plain;
            match &rest.as_bytes()[plain..] {
                [] => {}
                special if delimiter.escapes(special) => self.string_escape(&mut reader)?,
                [b'\\', ..] => {
                    reader.text.push('\\');
                    reader.rest.start += 1;
                }
                _ => {
                    reader.text.push('\n');
                    self.next_string_line(&mut reader)?;
                }
            }
        }
        Ok(reader)
    }

    fn fail_in_string<T>(&mut self, offset: usize, message: &str) -> Parsed<T> {
        self.report(self.file.span(offset, offset), message);
        Err(Failed)
    }

    /// Drops the line breaks next to the delimiters. The blanks before the closing one are the indentation.
    fn trim_multiline(&mut self, reader: &mut Reader<'a>) -> Parsed<()> {
        let Range { start, end } = reader.rest;
        let contents = &self.file.text[start..end];
        let after_blanks = contents.trim_start_matches([' ', '\t']);
        if !after_blanks.starts_with(['\n', '\r']) {
            return self.fail_in_string(start, "multi-line string literal content must begin on a new line");
        }
        let lines = contents.trim_end_matches([' ', '\t']);
        let Some(trimmed) = lines.strip_suffix("\r\n").or(lines.strip_suffix(['\n', '\r'])) else {
            return self.fail_in_string(end, "multi-line string literal closing delimiter must begin on a new line");
        };
        reader.indentation = &contents[lines.len()..];
        reader.rest = end - after_blanks.len()..start + trimmed.len();
        if reader.rest.is_empty() { Ok(()) } else { self.next_string_line(reader) }
    }

    /// Consumes a line break and the indentation after it, which only a blank line may lack.
    fn next_string_line(&mut self, reader: &mut Reader) -> Parsed<()> {
        let text = &self.file.text;
        reader.rest.start += if text[reader.rest.start..].starts_with("\r\n") { 2 } else { 1 };
        let line = &text[reader.rest.start..];
        let after_blanks = line.trim_start_matches([' ', '\t']);
        if line.starts_with(reader.indentation) {
            reader.rest.start += reader.indentation.len();
        } else if after_blanks.starts_with(['\n', '\r']) {
            reader.rest.start += line.len() - after_blanks.len();
        } else {
            return self
                .fail_in_string(reader.rest.start, "insufficient indentation of line in multi-line string literal");
        }
        Ok(())
    }

    fn string_escape(&mut self, reader: &mut Reader) -> Parsed<()> {
        let backslash = reader.rest.start;
        let after = backslash + 1 + reader.delimiter.pounds;
        let (escape, length) = lexer::escape(&self.file.text.as_bytes()[after..]);
        reader.rest.start = after + length;
        match escape {
            Escape::Character(character) => reader.text.push(character),
            Escape::LineContinuation if reader.rest.is_empty() => {
                return self.fail_in_string(backslash, "escaped newline at the last line is not allowed");
            }
            Escape::LineContinuation => self.next_string_line(reader)?,
            Escape::Invalid(complaint) => return self.fail_in_string(backslash, complaint),
            Escape::Interpolation => {
                reader.end_text();
                self.seek(after);
                let arguments = self.in_context(Context::default(), |parser| parser.arguments(")"))?;
                reader.parts.push(StringPart::Value(arguments));
                reader.rest.start = self.consumed;
            }
        }
        Ok(())
    }
}
