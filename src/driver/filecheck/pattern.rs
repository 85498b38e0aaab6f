//! One directive's pattern: fixed text, `{{regex}}`, `[[NAME:regex]]`, `[[NAME]]` and `[[@LINE+1]]`.

use std::ops::Range;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

pub(super) type Variables = FxHashMap<String, String>;

enum Piece {
    /// In the syntax of the regex crate.
    Regex(String),
    Definition {
        name: String,
        regex: String,
    },
    Use(String),
}

pub(super) struct Pattern {
    pieces: Vec<Piece>,
}

impl Pattern {
    pub(super) fn parse(mut text: &str, line: usize) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some(first) = text.chars().next() {
            let (piece, length) = if let Some(inside) = text.strip_prefix("{{") {
                let end = inside.find("}}").ok_or("found start of regex string with no end '}}'")?;
                (Piece::Regex(format!("(?:{})", from_posix(&inside[..end]))), end + 4)
            } else if let Some(inside) = text.strip_prefix("[[").filter(|inside| !inside.starts_with('[')) {
                let end = variable_end(inside).ok_or("found start of a variable with no end ']]'")?;
                (variable(&inside[..end], line)?, end + 4)
            } else {
                (Piece::Regex(regex::escape(&text[..first.len_utf8()])), first.len_utf8())
            };
            pieces.push(piece);
            text = &text[length..];
        }
        Ok(Self { pieces })
    }

    pub(super) fn has_variables(&self) -> bool {
        self.pieces.iter().any(|piece| !matches!(piece, Piece::Regex(_)))
    }

    /// The first match at or after `start`. It sets the variables that the pattern defines.
    pub(super) fn find(
        &self,
        text: &str,
        mut start: usize,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, String> {
        let regex = self.compile(variables)?;
        while let Some(captures) = regex.captures_at(text, start) {
            let found = captures.get_match().range();
            if let Some(defined) = self.definitions(&captures) {
                variables.extend(defined);
                return Ok(Some(found));
            }
            let Some(first) = text[found.start..].chars().next() else { break };
            start = found.start + first.len_utf8();
        }
        Ok(None)
    }

    /// The regex crate has no backreferences. A use of a variable of the same pattern is captured, and compared later.
    fn compile(&self, variables: &Variables) -> Result<Regex, String> {
        let mut source = String::from("(?m)");
        let mut defined = FxHashMap::default();
        for (index, piece) in self.pieces.iter().enumerate() {
            source += &match piece {
                Piece::Regex(regex) => regex.clone(),
                Piece::Definition { name, regex } => {
                    defined.insert(name, regex);
                    format!("(?<p{index}>{regex})")
                }
                Piece::Use(name) => match defined.get(name) {
                    Some(regex) => format!("(?<p{index}>{regex})"),
                    None => regex::escape(variables.get(name).ok_or_else(|| format!("undefined variable: {name}"))?),
                },
            };
        }
        Regex::new(&source)
            .map_err(|error| format!("invalid regex: {}", error.to_string().lines().last().unwrap_or_default()))
    }

    /// What a match defines, unless one of its uses differs from the definition before it.
    fn definitions(&self, captures: &Captures) -> Option<Variables> {
        let mut defined = Variables::default();
        for (index, piece) in self.pieces.iter().enumerate() {
            let captured = || captures.name(&format!("p{index}")).map(|part| part.as_str());
            match piece {
                Piece::Definition { name, .. } => drop(defined.insert(name.clone(), captured()?.to_owned())),
                Piece::Use(name) if defined.get(name).map(String::as_str) != captured() => return None,
                _ => {}
            }
        }
        Some(defined)
    }
}

/// The offset of the `]]` that is outside of all character classes.
fn variable_end(text: &str) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        match text.as_bytes().get(at..)? {
            [] => return None,
            [b']', b']', ..] if depth == 0 => return Some(at),
            [b'\\', ..] => at += 1,
            [b'[', ..] => depth += 1,
            [b']', ..] => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
}

fn variable(text: &str, line: usize) -> Result<Piece, String> {
    if let Some(offset) = text.trim_start_matches('#').strip_prefix("@LINE") {
        let offset = offset.replace(' ', "");
        let offset =
            if offset.is_empty() { Ok(0) } else { offset.parse() }.map_err(|_| "invalid offset after @LINE")?;
        return Ok(Piece::Regex(line.saturating_add_signed(offset).to_string()));
    }
    let (name, regex) = text.split_once(':').map_or((text, None), |(name, regex)| (name, Some(regex)));
    if name.is_empty()
        || !name.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '$'))
    {
        return Err(format!("invalid variable name '{name}'"));
    }
    let name = name.to_owned();
    Ok(match regex {
        Some(regex) => Piece::Definition { name, regex: from_posix(regex) },
        None => Piece::Use(name),
    })
}

/// In POSIX, a class has no escapes or nested classes, a negated one never matches a newline, and a stray brace is text.
fn from_posix(regex: &str) -> String {
    let (mut translated, mut rest, mut in_class) = (String::new(), regex, false);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let (text, length) = match first {
            '[' if in_class && after.starts_with(':') => {
                rest.find(":]").map_or((r"\[", 1), |end| (&rest[..end + 2], end + 2))
            }
            '[' if !in_class => {
                in_class = true;
                match after.as_bytes() {
                    [b'^', b']', ..] => (r"[^\n\]", 3),
                    [b'^', b'-', ..] => (r"[^\n\-", 3),
                    [b'^', ..] => (r"[^\n", 2),
                    _ => ("[", 1),
                }
            }
            ']' => {
                in_class = false;
                ("]", 1)
            }
            '[' | '\\' | '&' | '~' if in_class => {
                translated.push('\\');
                (&rest[..1], 1)
            }
            '\\' if after.starts_with(['<', '>']) => (&after[..1], 2),
            '\\' => {
                let length = 1 + after.chars().next().map_or(0, char::len_utf8);
                (&rest[..length], length)
            }
            '{' if !after.starts_with(|next: char| next.is_ascii_digit()) => (r"\{", 1),
            _ => (&rest[..first.len_utf8()], first.len_utf8()),
        };
        translated.push_str(text);
        rest = &rest[length..];
    }
    translated
}
