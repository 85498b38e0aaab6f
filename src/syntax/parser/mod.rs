//! Recursive descent over tokens that are made on demand: the cursor, errors and lookahead.
//!
//! Invariant: a function that returns `Failed` has reported why. Lists of statements and members recover from it.

mod accessor;
mod attribute;
mod closure;
mod decl;
mod directive;
mod expr;
mod function;
mod literal;
mod pattern;
mod primary;
mod recovery;
mod stmt;
mod types;

use super::ast::Ident;
use super::lexer::{self, Kind, Token};
use crate::base::{Diagnostic, Diagnostics, Severity, SourceFile, Span, Symbol, limits};

/// A link of a chain (`.member`, `else if`) deepens the tree, but real chains are far longer than real nesting is deep.
const LINKS_PER_LEVEL: usize = 8;

/// The error has been reported.
pub(super) struct Failed;
type Parsed<T> = Result<T, Failed>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Source,
    /// Function bodies are skipped.
    Library,
    /// Function bodies are skipped, and features that adc cannot compile are read all the same.
    Sil,
}

impl Mode {
    pub(super) fn of(file: &SourceFile) -> Self {
        if file.is_library { Self::Library } else { Self::Source }
    }
}

/// Parts of Swift that adc leaves out. Each is reported once in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Feature {
    Concurrency,
    Macros,
    ObjectiveC,
    Regex,
    ParameterPacks,
    Noncopyable,
}

impl Feature {
    fn description(self) -> &'static str {
        match self {
            Self::Concurrency => "concurrency ('async', 'await' and actors)",
            Self::Macros => "macros",
            Self::ObjectiveC => "Objective-C interoperability",
            Self::Regex => "regex literals",
            Self::ParameterPacks => "parameter packs",
            Self::Noncopyable => "noncopyable types",
        }
    }
}

/// What the enclosing construct forbids or expects of an expression.
#[derive(Clone, Copy, Default)]
struct Context {
    /// A `{` opens the statement's body, and not a trailing closure.
    precedes_block: bool,
    in_pattern: bool,
    /// Under `let` (false) or `var` (true), where a name is bound and not looked up.
    binds_mutably: Option<bool>,
}

#[derive(Clone, Copy)]
struct Checkpoint<'a> {
    token: Token<'a>,
    consumed: usize,
    reported: usize,
}

pub(super) struct Parser<'a> {
    file: &'a SourceFile,
    mode: Mode,
    token: Token<'a>,
    /// The end of the token before.
    consumed: usize,
    context: Context,
    /// In links.
    depth: usize,
    /// Where the nesting limit was passed. Parsing ends there.
    too_deep: Option<Span>,
    /// One more than the highest `$n` so far in the innermost closure.
    anonymous_parameters: usize,
    /// The `#if` directives whose active branch is being read.
    open_conditionals: Vec<Span>,
    reported: Vec<Diagnostic>,
    unsupported: Vec<(Feature, Span)>,
}

impl<'a> Parser<'a> {
    /// Runs `parse` from an offset, and passes on what it reported.
    pub(super) fn run<T>(
        file: &'a SourceFile,
        offset: usize,
        mode: Mode,
        diagnostics: &Diagnostics,
        parse: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut parser = Self {
            file,
            mode,
            token: lexer::token_at(&file.text, offset),
            consumed: offset,
            context: Context::default(),
            depth: 0,
            too_deep: None,
            anonymous_parameters: 0,
            open_conditionals: Vec::new(),
            reported: Vec::new(),
            unsupported: Vec::new(),
        };
        let result = parse(&mut parser);
        parser.finish(diagnostics);
        result
    }

    fn finish(mut self, diagnostics: &Diagnostics) {
        if let Some(&span) = self.open_conditionals.last() {
            self.report(span, "expected #else or #endif at end of conditional compilation block");
        }
        for (feature, span) in self.unsupported {
            self.reported.push(Diagnostic::error(span, format!("adc does not support {}", feature.description())));
        }
        if let Some(span) = self.too_deep {
            let message = format!("code is nested too deeply; the limit is {} levels", limits::NESTING_DEPTH);
            self.reported.push(Diagnostic::error(span, message));
        }
        self.reported.sort_by_key(|diagnostic| diagnostic.span.start);
        for diagnostic in self.reported {
            diagnostics.report(diagnostic);
        }
    }

    pub(super) fn consumed(&self) -> usize {
        self.consumed
    }

    /// Goes on from an offset, which may be inside the current token.
    fn seek(&mut self, offset: usize) {
        self.consumed = if self.too_deep.is_some() { self.file.text.len() } else { offset };
        self.token = lexer::token_at(&self.file.text, self.consumed);
    }

    /// Consumes the current token, and gives its place.
    fn advance(&mut self) -> Span {
        let span = self.span();
        self.seek(self.token.end());
        span
    }

    /// Consumes a keyword, for the rest of its construct to be parsed.
    fn past_keyword(&mut self) -> &mut Self {
        self.advance();
        self
    }

    /// Consumes the current token, which stands for `node`.
    fn take_as<T>(&mut self, node: T) -> T {
        self.advance();
        node
    }

    fn after(&self, token: Token) -> Token<'a> {
        lexer::token_at(&self.file.text, token.end())
    }

    fn peek(&self) -> Token<'a> {
        self.after(self.token)
    }

    /// The token after the brackets that `open` opens.
    fn after_brackets(&self, open: Token) -> Token<'a> {
        let text = &self.file.text;
        lexer::token_at(text, lexer::matching_bracket(text, open.start).unwrap_or(text.len()))
    }

    /// Consumes the brackets that the current token opens, unread.
    fn skip_brackets(&mut self) -> Parsed<Span> {
        let start = self.span();
        let Some(end) = lexer::matching_bracket(&self.file.text, self.token.start) else {
            return self.fail(format!("this '{}' is never closed", self.token.text));
        };
        self.seek(end);
        Ok(self.since(start))
    }

    fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    /// At `text`, on the line of the token before.
    fn at_on_line(&self, text: &str) -> bool {
        !self.token.starts_line && self.at(text)
    }

    /// At `text`, with no space before it.
    fn at_attached(&self, text: &str) -> bool {
        !self.token.follows_space && self.at(text)
    }

    fn at_end(&self) -> bool {
        self.token.kind == Kind::End
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    /// Consumes the first character of a token, as for each `>` of `>>`.
    fn eat_character(&mut self, character: char) -> bool {
        let found = self.token.text.starts_with(character);
        if found {
            self.seek(self.token.start + 1);
        }
        found
    }

    /// Reports an `=` that has a space on only one side.
    fn check_equals_sign(&mut self) {
        if self.at("=")
            && self.token.follows_space != self.peek().follows_space
            && !self.peek().starts_line
            && !matches!(self.peek().text, ")" | ";" | "")
        {
            self.report(self.span(), "'=' must have consistent whitespace on both sides");
        }
    }

    /// `eat`, then `parse` if it was there.
    fn introduced_by<T>(&mut self, text: &str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if self.eat(text) { parse(self).map(Some) } else { Ok(None) }
    }

    fn expect(&mut self, text: &str, place: &str) -> Parsed<Span> {
        if self.at(text) { Ok(self.advance()) } else { self.fail(format!("expected '{text}' {place}")) }
    }

    fn span(&self) -> Span {
        self.file.span(self.token.start, self.token.end())
    }

    /// From `start` to the last token consumed.
    fn since(&self, start: Span) -> Span {
        Span::new(start.start, (self.file.start + self.consumed as u32).max(start.start))
    }

    /// Consumes the current token as a name.
    fn take_name(&mut self) -> Ident {
        let name = if self.at("_") { Symbol::EMPTY } else { Symbol::new(self.token.text.trim_matches('`')) };
        Ident { name, span: self.advance() }
    }

    fn identifier(&mut self, place: &str) -> Parsed<Ident> {
        match self.token.kind {
            Kind::Identifier => Ok(self.take_name()),
            Kind::Keyword if !self.token.starts_line => self.fail_on_keyword(),
            _ => self.fail(format!("expected identifier {place}")),
        }
    }

    fn fail_on_keyword<T>(&mut self) -> Parsed<T> {
        self.fail(format!("keyword '{}' cannot be used as an identifier here", self.token.text))
    }

    /// Reports an error that parsing can go on from. A second one at the same place would follow from the first.
    fn report(&mut self, span: Span, message: impl Into<String>) {
        let repeats = |last: &Diagnostic| last.severity == Severity::Error && last.span.start == span.start;
        if self.too_deep.is_none() && !self.reported.last().is_some_and(repeats) {
            self.reported.push(Diagnostic::error(span, message));
        }
    }

    /// Reports that the current token is not what was expected. What a line lacks is reported at its end.
    fn fail<T>(&mut self, message: impl Into<String>) -> Parsed<T> {
        match self.token.kind {
            Kind::Invalid(complaint) => self.report(self.span(), complaint),
            _ if self.token.starts_line || self.at_end() => {
                self.report(self.file.span(self.consumed, self.consumed), message)
            }
            _ => self.report(self.span(), message),
        }
        Err(Failed)
    }

    /// Reports that the current token cannot start what was expected, wherever on its line it is.
    fn reject<T>(&mut self, message: impl Into<String>) -> Parsed<T> {
        self.token.starts_line = false;
        self.fail(message)
    }

    fn unsupported(&mut self, feature: Feature, span: Span) {
        if self.mode != Mode::Sil && self.unsupported.iter().all(|&(other, _)| other != feature) {
            self.unsupported.push((feature, span));
        }
    }

    fn checkpoint(&self) -> Checkpoint<'a> {
        Checkpoint { token: self.token, consumed: self.consumed, reported: self.reported.len() }
    }

    /// Goes back, and forgets what was reported since.
    fn rewind(&mut self, checkpoint: Checkpoint<'a>) {
        if self.too_deep.is_none() {
            (self.token, self.consumed) = (checkpoint.token, checkpoint.consumed);
            self.reported.truncate(checkpoint.reported);
        }
    }

    /// Tries a reading that contains no expression, so that retries cannot multiply.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let checkpoint = self.checkpoint();
        parse(self).inspect_err(|_| self.rewind(checkpoint)).ok()
    }

    /// Counts one link of a chain, until the enclosing `nested` ends.
    fn link(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= limits::NESTING_DEPTH * LINKS_PER_LEVEL {
            return Ok(());
        }
        self.too_deep = self.too_deep.or(Some(self.span()));
        self.advance();
        Err(Failed)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.depth;
        self.depth += LINKS_PER_LEVEL - 1;
        let result = self.link().and_then(|()| parse(self));
        self.depth = outer;
        result
    }

    fn in_context<T>(&mut self, context: Context, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = parse(self);
        self.context = outer;
        result
    }

    /// One or more items with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items up to and including `close`. The last may have a comma after it.
    fn listed<T>(&mut self, close: &str, place: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.at(close) {
                let is_cut_off =
                    self.token.starts_line || self.at_end() || matches!(self.token.text, ")" | "]" | "}" | "{" | ";");
                return self.fail(if is_cut_off {
                    format!("expected '{close}' {place}")
                } else {
                    "expected ',' separator".into()
                });
            }
        }
        Ok(items)
    }
}
