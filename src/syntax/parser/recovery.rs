//! After an error, finds where the next statement or member starts.

use super::{Parsed, Parser};
use crate::syntax::lexer::{self, Kind, Token};

impl<'a> Parser<'a> {
    /// Parses a statement or member. If that fails, skips to where the next one seems to start.
    pub(in crate::syntax) fn recovering<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let first = self.token;
        parse(self).inspect_err(|_| self.skip_item(first)).ok()
    }

    fn skip_item(&mut self, first: Token<'a>) {
        let failure = self.token.start.max(first.end());
        let indentation = self.indentation(first);
        let mut brackets = 0_usize;
        self.seek(first.start);
        while !self.at_end() && (!self.at("}") || self.token.start == first.start) {
            let may_stop = self.token.start >= failure;
            if may_stop && self.token.starts_line && self.starts_next_item(indentation, brackets) {
                return;
            }
            match self.token.text {
                "{" => {
                    let text = &self.file.text;
                    self.seek(lexer::matching_bracket(text, self.token.start).unwrap_or(text.len()));
                    continue;
                }
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            self.advance();
        }
    }

    /// Whether the current token, the first on its line, is no part of a broken item that has open brackets.
    fn starts_next_item(&self, indentation: usize, brackets: usize) -> bool {
        let continues = self.token.kind == Kind::Binary
            || matches!(self.token.text, "." | "{" | ")" | "]" | "," | "?" | ":" | "->" | "else" | "catch" | "where");
        !continues && (self.indentation(self.token) <= indentation || (brackets == 0 && self.starts_declaration()))
    }

    /// The width of the blanks before a token.
    pub(super) fn indentation(&self, token: Token) -> usize {
        self.file.text.as_bytes()[..token.start].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }
}
