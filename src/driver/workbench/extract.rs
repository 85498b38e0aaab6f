//! Cuts a printed module down to some of its functions and what they need.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{self, Item};
use crate::mangle::demangle::{Style, demangle};

/// The names of a function that a user may know: its symbol, its declarations, and those without their types.
pub(in crate::driver) fn names_of(symbol: &str) -> Vec<String> {
    let declarations = [Style::Full, Style::Simplified].into_iter().filter_map(|style| demangle(symbol, style));
    let with_stems = declarations.flat_map(|declaration| {
        let stem = declaration.split(['(', '<']).next().unwrap_or_default();
        [stem.to_owned(), declaration]
    });
    std::iter::once(symbol.to_owned()).chain(with_stems).collect()
}

/// The module with only the functions whose symbols are `roots`, and all that they refer to.
pub(in crate::driver) fn keep(text: &str, roots: &[&str]) -> String {
    let items = outline::split(text);
    let mut missing: Vec<usize> = Vec::new();
    let mut waiting = FxHashMap::<&str, Vec<usize>>::default();
    let roots: Vec<_> = roots.iter().map(|root| format!("@{root}")).collect();
    let mut pending: Vec<_> = roots.iter().map(String::as_str).collect();
    for (index, item) in items.iter().enumerate() {
        let triggers = triggers(item);
        triggers.iter().for_each(|&word| waiting.entry(word).or_default().push(index));
        missing.push(triggers.len());
        if triggers.is_empty() {
            pending.extend(outline::words(&item.text));
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(word) = pending.pop() {
        for &index in waiting.get(word).filter(|_| seen.insert(word)).into_iter().flatten() {
            missing[index] -= 1;
            if missing[index] == 0 {
                pending.extend(references(&items[index]));
            }
        }
    }
    let kept = items.iter().zip(missing).filter(|&(_, missing)| missing == 0);
    kept.map(|(item, _)| item.text.as_str()).collect::<Vec<_>>().join("\n")
}

/// A function is needed only through its symbol, which must not be confused with a member of the same name.
fn references(item: &Item) -> impl Iterator<Item = &str> {
    let symbols =
        item.text.split_inclusive([' ', '\n', ',', ')', ']']).filter_map(|word| word.find('@').map(|at| &word[at..]));
    symbols.map(|symbol| symbol.trim_end_matches([' ', '\n', ',', ')', ']'])).chain(outline::words(&item.text))
}

/// The item is needed once all of these words are.
fn triggers(item: &Item) -> Vec<&str> {
    const NEVER: &str = "";
    let header = item.header();
    if let Some(symbol) = item.symbol() {
        return header.find(&format!("@{symbol} : $")).map(|at| &header[at..=at + symbol.len()]).into_iter().collect();
    }
    let mut words = outline::words(header);
    match item.keyword() {
        "sil_stage" => Vec::new(),
        "sil_vtable" => words.last().into_iter().collect(),
        "sil_witness_table" => conformance_names(header).map_or(Vec::new(), Vec::from),
        keyword if keyword.starts_with("sil_") => vec![NEVER],
        _ => match words.find(|word| DECLARATION_KEYWORDS.contains(word)) {
            // An opaque result type is known by the function that declares it.
            Some("func" | "var" | "let") if !header.contains("some ") => vec![NEVER],
            Some("struct" | "class" | "enum" | "protocol" | "actor" | "extension" | "typealias") => {
                words.take(1).collect()
            }
            _ => Vec::new(),
        },
    }
}

const DECLARATION_KEYWORDS: [&str; 11] =
    ["import", "func", "var", "let", "struct", "class", "enum", "protocol", "actor", "extension", "typealias"];

/// The type and the protocol in `sil_witness_table hidden <T where T : Q> Outer.Type<T>: P module main`.
fn conformance_names(header: &str) -> Option<[&str; 2]> {
    let (subject, protocol) = header.rsplit_once(" module ")?.0.rsplit_once(": ")?;
    let mut depth = 0_usize;
    let outside_brackets = subject.split_inclusive(['<', '>']).filter(|piece| {
        let is_outside = depth == 0;
        depth = (depth + usize::from(piece.ends_with('<'))).saturating_sub(usize::from(piece.ends_with('>')));
        is_outside
    });
    Some([outside_brackets.flat_map(outline::words).last()?, outline::words(protocol).last()?])
}
