//! All that can be told of a file without the library: where each top-level item starts, and the syntax of those that
//! are Swift.
//!
//! Invariant: the items cover the file. Text that starts no item is at the end of the one before it.

use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use super::cursor::Cursor;
use super::types::LOCAL_CONTEXTS;
use crate::base::{Diagnostics, SourceFile, Symbol};
use crate::syntax::{self, ast};

/// The words that a Swift declaration can start with, after its attributes.
const SWIFT_KEYWORDS: &str = "import struct class enum protocol extension actor typealias func var let init subscript \
    operator precedencegroup macro public private internal fileprivate package open final static indirect prefix \
    postfix infix nonisolated distributed weak unowned lazy dynamic mutating __consuming";

/// How each module that a compiler prints goes on after its stage.
const DUMP_IMPORTS: [&str; 6] = ["import", "Builtin", "import", "Swift", "import", "SwiftShims"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ItemKind {
    Function,
    Global,
    Stage,
    Scope,
    /// Any other SIL item, or text that is none.
    Table,
    Swift {
        end: usize,
    },
    /// It is not wanted, or what is wrong with it has been reported.
    Skipped,
}

impl ItemKind {
    /// Whether bodies may refer to it, so that it is read before them.
    pub(super) fn is_heading(self) -> bool {
        matches!(self, Self::Function | Self::Global | Self::Stage | Self::Scope)
    }

    /// Whether it is read after the bodies.
    pub(super) fn is_trailing(self) -> bool {
        matches!(self, Self::Swift { .. } | Self::Table)
    }
}

pub(super) struct Item {
    pub(super) start: usize,
    pub(super) kind: ItemKind,
}

pub(crate) struct Outline<'a> {
    pub(super) file: &'a SourceFile,
    pub(super) items: Vec<Item>,
    pub(super) declarations: Vec<Arc<ast::Decl>>,
    pub(super) imports: Vec<Symbol>,
    pub(super) is_dump: bool,
    pub(super) names: SpecialNames<'a>,
    /// What is wrong with the Swift declarations.
    pub(super) diagnostics: Diagnostics,
}

/// The names of types that must be known before their first use.
#[derive(Default)]
pub(super) struct SpecialNames<'a> {
    /// Types declared inside functions, which a dump prints bare and so cannot be told from others of that name.
    pub(super) local: FxHashSet<&'a str>,
    /// The paths of the types whose cases a dump names. Our library may have an alias where the real one has an enum.
    pub(super) enums: FxHashSet<&'a str>,
}

impl<'a> SpecialNames<'a> {
    fn find(text: &'a str, is_dump: bool) -> Self {
        let local = |at: usize| {
            let mut cursor = Cursor::new(text, at + 1);
            while LOCAL_CONTEXTS.iter().any(|context| cursor.eat_text(context)) {}
            cursor.peek_word()
        };
        let owner = |at: usize| Some(text[..at].rsplit(['#', ' ', '!']).next()?.rsplit_once('.')?.0);
        let cases = memchr::memmem::find_iter(if is_dump { text.as_bytes() } else { &[] }, "!enumelt");
        Self {
            local: memchr::memmem::find_iter(text.as_bytes(), "#<").map(local).collect(),
            enums: cases.filter_map(owner).collect(),
        }
    }
}

/// The modules that the text imports.
pub(crate) fn imports(text: &str) -> Vec<&'static str> {
    let imported = |at: usize| {
        let before = text[..at].bytes().rev().find(|&byte| byte != b' ');
        let starts_declaration = matches!(before, None | Some(b'\n' | b';')) || text[..at].ends_with("@_exported ");
        starts_declaration.then(|| Symbol::new(Cursor::new(text, at + "import".len()).peek_word()).as_str())
    };
    memchr::memmem::find_iter(text.as_bytes(), "import ").filter_map(imported).collect()
}

pub(crate) fn outline(file: &SourceFile) -> Outline<'_> {
    let mut cursor = Cursor::new(&file.text, if file.text.starts_with('\u{FEFF}') { 3 } else { 0 });
    let (is_dump, (items, declarations, imports, diagnostics)) = (is_dump(cursor), Default::default());
    let names = SpecialNames::find(&file.text, is_dump);
    let mut outline = Outline { file, items, declarations, imports, is_dump, names, diagnostics };
    while !cursor.is_done() {
        let start = cursor.at;
        if is_swift_declaration(cursor) {
            let end = outline.swift_declaration(start);
            cursor = Cursor::new(&file.text, end);
            while cursor.eat(b';') {}
            continue;
        }
        if is_sil_item(&cursor) || outline.items.is_empty() {
            let kind = match cursor.peek_word() {
                "sil" => ItemKind::Function,
                "sil_global" => ItemKind::Global,
                "sil_stage" => ItemKind::Stage,
                "sil_scope" => ItemKind::Scope,
                _ => ItemKind::Table,
            };
            outline.items.push(Item { start, kind });
        }
        next_line_at_top(&mut cursor);
    }
    outline
}

impl Outline<'_> {
    /// Gives the offset at which to go on.
    fn swift_declaration(&mut self, start: usize) -> usize {
        let (declaration, end) = syntax::parse_sil_declaration(self.file, start, &self.diagnostics);
        let Some(declaration) = declaration.filter(|_| end > start) else {
            self.items.push(Item { start, kind: ItemKind::Skipped });
            let mut cursor = Cursor::new(&self.file.text, start);
            next_line_at_top(&mut cursor);
            return cursor.at;
        };
        self.items.push(Item { start, kind: ItemKind::Swift { end } });
        if let ast::DeclKind::Import(path) = &declaration.kind {
            self.imports.extend(path.first().map(|module| module.name));
        }
        self.declarations.push(declaration);
        end
    }
}

fn is_dump(mut cursor: Cursor<'_>) -> bool {
    let is_first = cursor.text[..cursor.at].trim().is_empty();
    is_first
        && cursor.eat_text("sil_stage")
        && cursor.word("").is_ok()
        && DUMP_IMPORTS.iter().all(|it| cursor.eat_text(it))
}

fn is_sil_item(cursor: &Cursor<'_>) -> bool {
    cursor.is_at("sil") || cursor.rest().starts_with(b"sil_")
}

/// A line that starts with an attribute may instead go on with a function's type.
fn is_swift_declaration(mut cursor: Cursor<'_>) -> bool {
    while cursor.peek() == b'@' && cursor.sigil_name(b'@', "").is_ok() {
        while cursor.touches(b'.') {
            cursor.advance(1);
            cursor.skip_token();
        }
        for (open, close) in [(b'<', b'>'), (b'(', b')')] {
            if cursor.touches(open) && cursor.bracketed(open, close).is_err() {
                return false;
            }
        }
    }
    let word = cursor.peek_word();
    !word.starts_with("sil") && SWIFT_KEYWORDS.split(' ').any(|keyword| keyword == word)
}

/// Moves to the next line that is outside braces. An unindented `sil` ends any that are open.
fn next_line_at_top(cursor: &mut Cursor<'_>) {
    let (text, mut depth) = (cursor.text.as_bytes(), 0_usize);
    loop {
        let rest = &text[cursor.at..];
        let line = || &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        if let Some(length) = (depth > 0).then(|| plain_lines(rest)).flatten() {
            cursor.advance(length);
        } else if let Some(after) = braces_in(line(), depth) {
            depth = after;
            cursor.advance(line().len());
        } else {
            depth = depth_after_line(cursor, depth);
        }
        let is_unindented = text[..cursor.at].ends_with(b"\n");
        if depth == 0 || cursor.is_done() || (is_unindented && is_sil_item(cursor) && !is_label(*cursor)) {
            return;
        }
    }
}

/// The length of the first lines, as far as they have no brace or comment and the next starts no item.
fn plain_lines(text: &[u8]) -> Option<usize> {
    static ITEM: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\nsil"));
    // Each of many items without braces must not cost the rest of the file.
    let text = &text[..text.len().min(4096)];
    let end = memchr::memchr3(b'{', b'}', b'/', text).unwrap_or(text.len());
    let last_newline = memchr::memrchr(b'\n', &text[..end])?;
    Some(ITEM.find(&text[..end]).unwrap_or(last_newline))
}

/// The depth after a line, unless a string or a comment makes that hard to tell.
fn braces_in(line: &[u8], mut depth: usize) -> Option<usize> {
    let mut previous = 0;
    for at in memchr::memchr3_iter(b'{', b'}', b'/', line) {
        match line[at..] {
            _ if memchr::memchr(b'"', &line[std::mem::replace(&mut previous, at)..at]).is_some() => return None,
            [b'{', ..] => depth += 1,
            [b'}', ..] => depth = depth.saturating_sub(1),
            [b'/', b'/', ..] => break,
            _ => return None,
        }
    }
    Some(depth)
}

fn depth_after_line(cursor: &mut Cursor<'_>, mut depth: usize) -> usize {
    loop {
        depth = (depth + usize::from(cursor.peek() == b'{')).saturating_sub(usize::from(cursor.peek() == b'}'));
        cursor.skip_token();
        if cursor.starts_line || cursor.is_done() {
            return depth;
        }
    }
}

fn is_label(mut cursor: Cursor<'_>) -> bool {
    cursor.skip_token();
    cursor.touches(b':') || cursor.touches(b'(')
}
