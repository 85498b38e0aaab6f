//! Turns Swift's mangled names back into what `swift-demangle` prints.
//!
//! A mangled name is a postfix program: each operator pops its parts from a stack and pushes a node.
//! Invariant: a name that is not understood in full is left as it is.

mod entities;
mod generics;
mod identifiers;
mod node;
mod print;
mod reader;
mod specializations;
mod symbols;
mod types;

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// How much of a name to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Modules, types and specializations: `main.f(x: Swift.Int) -> [Swift.Int]`.
    Full,
    /// As `Full`, with `Swift.Array<Swift.Int>` for `[Swift.Int]`.
    Unsugared,
    /// What SIL's comments and backtraces show: `f(x:)`.
    Simplified,
}

const PREFIXES: [&str; 7] = ["$s", "_$s", "$S", "_$S", "$e", "_$e", "_T0"];

/// The readable form of a symbol, or `None` if it is not a Swift name.
pub(crate) fn demangle(symbol: &str, style: Style) -> Option<String> {
    demangle_nested(symbol, style, 0)
}

/// `depth` counts the symbols that this one is embedded in, as a closure's name is in a specialization's.
fn demangle_nested(symbol: &str, style: Style, depth: usize) -> Option<String> {
    let mangled = PREFIXES.iter().find_map(|prefix| symbol.strip_prefix(prefix))?;
    let (tree, root) = reader::read(mangled)?;
    print::print(&tree, root, style, depth).filter(|text| !text.is_empty())
}

/// The simplified form of a symbol, or the symbol itself.
pub(crate) fn display_name(symbol: &str) -> String {
    demangle(symbol, Style::Simplified).unwrap_or_else(|| symbol.to_owned())
}

/// Replaces each Swift name in the text with its readable form.
pub(crate) fn demangle_text(text: &str, style: Style) -> String {
    static SYMBOL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(_T0|_?\$[Sse])[_a-zA-Z0-9$.]+").expect("the pattern is valid"));
    let replace = |found: &Captures<'_>| demangle(&found[0], style).unwrap_or_else(|| found[0].to_owned());
    SYMBOL.replace_all(text, replace).into_owned()
}

#[cfg(test)]
mod tests;
