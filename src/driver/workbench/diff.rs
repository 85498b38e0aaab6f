//! Compares two printed modules, item by item.

use std::borrow::Cow;
use std::time::Duration;

use similar::TextDiff;

use super::outline;
use crate::base::{OrderedMap, OrderedSet};
use crate::mangle::demangle::display_name;

/// A unified diff without file names. Past the time limit, it is still right, but not the shortest.
pub(in crate::driver) fn unified(old: &str, new: &str) -> String {
    TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(old, new).unified_diff().to_string()
}

/// The text without comments, whose lists of users change whenever anything does.
pub(in crate::driver) fn without_comments(text: &str) -> String {
    outline::join(&outline::split(text))
}

/// The differences between two modules that were printed in sorted order; empty if there are none.
pub(in crate::driver) fn modules([old_name, new_name]: [&str; 2], old: &str, new: &str) -> String {
    let (old, new) = (items_by_title(old), items_by_title(new));
    let mut report = String::new();
    for title in old.keys().chain(new.keys().filter(|title| !old.contains_key(*title))) {
        match (old.get(title), new.get(title)) {
            (Some(old), Some(new)) if old == new => {}
            (Some(old), Some(new)) => {
                report += &format!("--- {old_name}: {title}\n+++ {new_name}: {title}\n{}", unified(old, new))
            }
            (Some(_), None) => report += &format!("Only in {old_name}: {title}\n"),
            (None, _) => report += &format!("Only in {new_name}: {title}\n"),
        }
    }
    report
}

fn items_by_title(text: &str) -> OrderedMap<String, String> {
    let mut items = OrderedMap::<String, String>::default();
    // Swift 5 has no `any`, and a longer word for `[init]`.
    let text = text.replace("[initialization]", "[init]");
    for item in outline::split(&text) {
        let title = match item.symbol().filter(|_| item.keyword() != "sil_differentiability_witness") {
            Some(symbol) if display_name(symbol) != symbol => format!("@{symbol} ({})", display_name(symbol)),
            Some(symbol) => format!("@{symbol}"),
            None => without_dialect(item.header()),
        };
        *items.entry(title).or_default() += &without_dialect(&item.text);
    }
    items
}

/// Drops each `any`, and numbers opened existentials, whose IDs are random. String literals stay as they are.
fn without_dialect(text: &str) -> String {
    let mut opened = OrderedSet::default();
    let (mut plain, mut in_string) = (String::new(), false);
    for piece in text.split_inclusive('"') {
        let piece: Cow<str> = if !in_string {
            let is_keyword = |word: &&str| {
                word.strip_suffix("any ")
                    .is_some_and(|before| !before.ends_with(|last: char| last.is_alphanumeric() || last == '_'))
            };
            piece
                .split_inclusive(' ')
                .map(|word| if is_keyword(&word) { &word[..word.len() - 4] } else { word })
                .collect()
        } else if plain.ends_with("@opened(\"") {
            format!("{}\"", opened.insert_full(piece).0).into()
        } else {
            piece.into()
        };
        let backslashes = piece.trim_end_matches('"').bytes().rev().take_while(|&byte| byte == b'\\').count();
        in_string ^= backslashes % 2 == 0;
        plain += &piece;
    }
    plain
}
