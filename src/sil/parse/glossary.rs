//! What the pieces of text that have been read so far mean.
//!
//! A module spells the same few types and members over and over, and a lookup here is much cheaper than resolving them.
//! Invariant: an entry never changes, so a body means the same whenever it is read.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, Parsed};
use super::references::MemberKey;
use crate::base::Symbol;
use crate::sil::{FuncId, GlobalId};
use crate::types::{DeclId, DeclRef, SignatureId, TypeId};

/// The places where a whole type is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Site {
    Value,
    FunctionHeader,
    Formal,
}

#[derive(Default)]
pub(super) struct Glossary<'a> {
    /// A compiler wrote the text, so its spelling is kept and its generic signatures are trusted.
    pub(super) is_dump: bool,
    /// The text is the library's, and adds to a module that has been read.
    pub(super) is_library: bool,
    pub(super) library_modules: Vec<DeclId>,
    pub(super) functions: FxHashMap<&'a str, FuncId>,
    pub(super) globals: FxHashMap<&'a str, GlobalId>,
    pub(super) scopes: FxHashSet<u32>,
    /// What each reference has been taken for, outside tables.
    pub(super) members: FxHashMap<MemberKey<'a>, DeclRef>,
    /// The type that some text starts with, and its length.
    types: FxHashMap<(&'a [u8], Site, SignatureId), (TypeId, u32)>,
}

impl<'a> Glossary<'a> {
    /// Steps over the type at the cursor, if its text is known.
    #[inline]
    pub(super) fn recall_type(&self, cursor: &mut Cursor<'a>, site: Site, scope: SignatureId) -> Option<TypeId> {
        let &(ty, length) = self.types.get(&(likely_type(cursor.rest()), site, scope))?;
        let mut ahead = *cursor;
        ahead.advance(length as usize);
        // This time the type may go on, past the line or the comment that ended the text.
        if continues_type(ahead.peek()) {
            return None;
        }
        *cursor = ahead;
        Some(ty)
    }

    /// `rest` starts with the `length` bytes of the type.
    pub(super) fn add_type(&mut self, rest: &'a [u8], length: usize, site: Site, scope: SignatureId, ty: TypeId) {
        let text = likely_type(rest);
        if length <= text.len() {
            self.types.insert((text, site, scope), (ty, length as u32));
        }
    }
}

/// Whether a type goes on with a line that starts with this.
pub(super) fn continues_type(first: u8) -> bool {
    matches!(first, b'-' | b'.' | b'&')
}

/// As far as the type at the start of the text probably goes. Too far only makes the entry less useful, and too near
/// is noticed before one is made.
#[inline]
fn likely_type(text: &[u8]) -> &[u8] {
    static MATTERS: [bool; 256] = {
        let (mut table, marks, mut index) = ([false; 256], b"([{<)]}>,:;\n%$#/", 0);
        while index < marks.len() {
            table[marks[index] as usize] = true;
            index += 1;
        }
        table
    };
    // Each of many types on one line must not cost the whole line.
    const LONGEST: usize = 2048;
    let (text, mut depth) = (&text[..text.len().min(LONGEST)], 0_u32);
    for (at, &byte) in text.iter().enumerate().filter(|&(_, &byte)| MATTERS[usize::from(byte)]) {
        match byte {
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b'>' if text[..at].ends_with(b"-") => {}
            b')' | b']' | b'}' | b'>' if depth > 0 => depth -= 1,
            b',' | b':' if depth > 0 => {}
            // A name such as `__lazy_storage_$_x` goes on, so the text must be longer than any type that ends here.
            b'$' => return &text[..=at],
            _ => return &text[..at],
        }
    }
    &[]
}

/// Spares the global table of symbols its lock.
#[derive(Default)]
pub(super) struct Symbols<'a>(FxHashMap<&'a str, Symbol>);

impl<'a> Symbols<'a> {
    pub(super) fn get(&mut self, text: &'a str) -> Symbol {
        self.0.get(text).copied().unwrap_or_else(|| *self.0.entry(text).or_insert(Symbol::new(text)))
    }

    pub(super) fn string(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Symbol> {
        Ok(match cursor.string()? {
            Cow::Borrowed(text) => self.get(text),
            Cow::Owned(resolved) => Symbol::new(&resolved),
        })
    }
}
