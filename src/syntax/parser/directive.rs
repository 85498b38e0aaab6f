//! `#if` and the other directives that stand between statements, members and cases.
//!
//! Conditions are answered as Swift 6.0.3 answers them on the host, in its default language mode, with no `-D` flags.

use super::{Parsed, Parser};
use crate::base::Diagnostic;
use crate::syntax::lexer::Kind;

const COMPILER_VERSION: [u32; 3] = [6, 0, 3];
const LANGUAGE_VERSION: [u32; 3] = [5, 10, 0];
const IS_APPLE: bool = cfg!(target_vendor = "apple");

impl Parser<'_> {
    /// Consumes directives, and the branches that they switch off.
    pub(super) fn directives(&mut self) {
        while self.token.kind == Kind::Pound {
            match self.token.text {
                "#if" => self.enter_active_branch(),
                "#else" | "#elseif" | "#endif" => self.leave_active_branch(),
                "#error" | "#warning" | "#sourceLocation" => drop(self.recovering(Self::message_directive)),
                _ => return,
            }
        }
    }

    fn enter_active_branch(&mut self) {
        self.open_conditionals.push(self.span());
        while !self.at_end() && !self.at("#endif") {
            let is_else = self.at("#else");
            self.advance();
            if is_else || self.any_condition().unwrap_or(false) {
                return;
            }
            self.skip_branch();
        }
    }

    fn leave_active_branch(&mut self) {
        if self.open_conditionals.is_empty() {
            let span = self.advance();
            return self.report(span, "unexpected conditional compilation block terminator");
        }
        while !self.at_end() {
            if self.eat("#endif") {
                self.open_conditionals.pop();
                return;
            }
            self.advance();
            self.skip_branch();
        }
    }

    /// Stops at the directive that ends the current branch.
    fn skip_branch(&mut self) {
        let mut depth = 0_usize;
        while !self.at_end() {
            match self.token.text {
                "#else" | "#elseif" | "#endif" if depth == 0 => return,
                "#if" => depth += 1,
                "#endif" => depth -= 1,
                _ => {}
            }
            self.advance();
        }
    }

    fn any_condition(&mut self) -> Parsed<bool> {
        let mut holds = self.all_conditions()?;
        while self.eat("||") {
            holds |= self.all_conditions()?;
        }
        Ok(holds)
    }

    fn all_conditions(&mut self) -> Parsed<bool> {
        let mut holds = self.nested(Self::simple_condition)?;
        while self.eat("&&") {
            holds &= self.nested(Self::simple_condition)?;
        }
        Ok(holds)
    }

    fn simple_condition(&mut self) -> Parsed<bool> {
        if self.eat_character('!') {
            return Ok(!self.nested(Self::simple_condition)?);
        }
        if self.eat("(") {
            let holds = self.any_condition()?;
            self.expect(")", "in conditional compilation expression")?;
            return Ok(holds);
        }
        if !self.token.is_word() || self.token.starts_line {
            return self.fail("invalid conditional compilation expression");
        }
        let (name, start) = (self.token.text, self.advance());
        if !self.at_on_line("(") {
            return Ok(name == "true");
        }
        let argument = self.parenthesized_text()?;
        Ok(platform_condition(name, argument).unwrap_or_else(|| {
            self.report(start, "unexpected platform condition (expected 'os', 'arch', or 'swift')");
            false
        }))
    }

    fn message_directive(&mut self) -> Parsed<()> {
        let (name, start) = (self.token.text, self.advance());
        if name == "#sourceLocation" {
            return self.parenthesized_text().map(drop);
        }
        self.expect("(", "after the directive")?;
        let message = self.plain_string()?.as_str();
        self.expect(")", "to end the directive")?;
        let make = if name == "#error" { Diagnostic::error } else { Diagnostic::warning };
        self.reported.push(make(self.since(start), message));
        Ok(())
    }
}

fn platform_condition(name: &str, argument: &str) -> Option<bool> {
    Some(match name {
        "os" if IS_APPLE => matches!(argument, "macOS" | "OSX"),
        "os" => argument == "Linux",
        "arch" => argument == if cfg!(target_arch = "aarch64") { "arm64" } else { "x86_64" },
        "canImport" => {
            matches!(argument, "Swift" | "_Differentiation" | "Foundation" | "Dispatch")
                || argument == if IS_APPLE { "Darwin" } else { "Glibc" }
        }
        "swift" => version_condition(LANGUAGE_VERSION, argument)?,
        "compiler" => version_condition(COMPILER_VERSION, argument)?,
        "_endian" => argument == "little",
        "_pointerBitWidth" => argument == "_64",
        "_runtime" => argument == "_Native",
        "targetEnvironment" | "hasFeature" | "hasAttribute" => false,
        _ => return None,
    })
}

/// Evaluates `>=5.9` or `<6`.
fn version_condition(actual: [u32; 3], condition: &str) -> Option<bool> {
    let at_least = condition.strip_prefix(">=");
    let mut wanted = [0; 3];
    for (slot, part) in wanted.iter_mut().zip(at_least.or(condition.strip_prefix('<'))?.trim().split('.')) {
        *slot = part.parse().ok()?;
    }
    Some((actual >= wanted) == at_least.is_some())
}
