//! The text of a name as it grows: identifiers, and the abbreviations of what it already holds.
//!
//! Invariant: entities and words are numbered in the order in which a demangler meets them.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::punycode;
use super::spelling::{MAX_REPEATS, MAX_WORDS, is_symbol_character, words};
use crate::base::Symbol;
use crate::types::{DeclId, TypeId};

/// Something that a later part of a name can refer back to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Entity {
    Identifier(Symbol),
    Decl(DeclId),
    Type(TypeId),
    /// Takes a number, but is never referred to.
    Unnamed,
}

/// The abbreviation that the text ends with, which the next one may merge into.
#[derive(Clone, Copy)]
struct Run {
    is_standard: bool,
    letter: char,
    repeats: usize,
    /// Where its count and letter start.
    start: usize,
    end: usize,
}

pub(super) struct Writer {
    pub(super) text: String,
    /// Off when continuing a finished name, whose entities and words are not known.
    abbreviates: bool,
    entities: FxHashMap<Entity, usize>,
    entity_count: usize,
    words: Vec<&'static str>,
    run: Option<Run>,
}

impl Writer {
    pub(super) fn new() -> Self {
        Self { abbreviates: true, ..Self::continuing("$s") }
    }

    pub(super) fn continuing(name: &str) -> Self {
        let mut text = String::with_capacity(name.len() + 96);
        text.push_str(name);
        Self { text, abbreviates: false, entities: FxHashMap::default(), entity_count: 0, words: Vec::new(), run: None }
    }

    pub(super) fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn number(&mut self, number: usize) {
        // Writing to a `String` cannot fail.
        _ = write!(self.text, "{number}");
    }

    /// `_` for 0, `0_` for 1, and so on.
    pub(super) fn index(&mut self, index: usize) {
        if let Some(previous) = index.checked_sub(1) {
            self.number(previous);
        }
        self.put("_");
    }

    /// Follows each item of a list; only the first is marked.
    pub(super) fn separator(&mut self, position: usize) {
        if position == 0 {
            self.put("_");
        }
    }

    pub(super) fn remember(&mut self, entity: Entity) {
        if self.abbreviates {
            self.entities.insert(entity, self.entity_count);
            self.entity_count += 1;
        }
    }

    /// Refers back to the entity, if it has been written.
    pub(super) fn recall(&mut self, entity: Entity) -> bool {
        let Some(&number) = self.entities.get(&entity) else { return false };
        if let Some(beyond_letters) = number.checked_sub(26) {
            self.put("A");
            self.index(beyond_letters);
        } else {
            self.abbreviation(false, char::from(b'A' + number as u8));
        }
        true
    }

    /// Writes `S` or `A` and a letter. Neighbours merge: `SiSi` is `S2i`, and `AAAB` is `AaB`.
    pub(super) fn abbreviation(&mut self, is_standard: bool, letter: char) {
        let adjacent = self.run.filter(|run| run.end == self.text.len() && run.is_standard == is_standard);
        let mut repeats = 1;
        match adjacent {
            Some(run) if run.letter == letter && run.repeats < MAX_REPEATS => {
                self.text.truncate(run.start);
                repeats += run.repeats;
            }
            Some(run) if run.letter != letter && !is_standard => {
                self.text.pop();
                self.text.push(run.letter.to_ascii_lowercase());
            }
            _ => self.put(if is_standard { "S" } else { "A" }),
        }
        let start = self.text.len();
        if repeats > 1 {
            self.number(repeats);
        }
        self.text.push(letter);
        self.run = Some(Run { is_standard, letter, repeats, start, end: self.text.len() });
    }

    pub(super) fn identifier(&mut self, name: Symbol) {
        if self.recall(Entity::Identifier(name)) {
            return;
        }
        self.remember(Entity::Identifier(name));
        let name = name.as_str();
        if name.chars().all(is_symbol_character) && !name.starts_with(|first: char| first.is_ascii_digit()) {
            return self.identifier_with_words(name);
        }
        let encoded = punycode::encode(name);
        self.put("00");
        self.number(encoded.len());
        if encoded.starts_with(|first: char| first.is_ascii_digit() || first == '_') {
            self.put("_");
        }
        self.put(&encoded);
    }

    /// Replaces each word that came before by a letter; the last such letter is a capital.
    fn identifier_with_words(&mut self, name: &'static str) {
        let mut known = Vec::new();
        for (start, word) in words(name).filter(|_| self.abbreviates) {
            match self.words.iter().position(|&earlier| earlier == word) {
                Some(number) => known.push((start, word.len(), number as u8)),
                None if word.len() >= 2 && self.words.len() < MAX_WORDS => self.words.push(word),
                None => {}
            }
        }
        if !known.is_empty() {
            self.put("0");
        }
        let mut written = 0;
        for (position, &(start, length, number)) in known.iter().enumerate() {
            self.literal(&name[written..start]);
            self.text.push(char::from(number + if position + 1 == known.len() { b'A' } else { b'a' }));
            written = start + length;
        }
        if written == name.len() { self.put("0") } else { self.literal(&name[written..]) }
    }

    fn literal(&mut self, part: &str) {
        if !part.is_empty() {
            self.number(part.len());
            self.put(part);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mangled(names: &[&str]) -> String {
        let mut writer = Writer::new();
        names.iter().for_each(|name| writer.identifier(Symbol::new(name)));
        writer.text
    }

    #[test]
    fn words_and_identifiers_are_abbreviated() {
        assert_eq!(mangled(&["main", "Vector", "TangentVector"]), "$s4main6Vector07TangentB0");
        assert_eq!(mangled(&["main", "Stage", "main", "main", "Stage"]), "$s4main5StageA2aB");
    }

    #[test]
    fn other_alphabets_are_punycode() {
        assert_eq!(mangled(&["vergüenza"]), "$s0012vergenza_JFa");
    }
}
