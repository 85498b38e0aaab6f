//! Reads SIL text of any dialect from Swift 5 on.
//!
//! An outline of the file comes first, so that Swift declarations, functions and globals can be used before they
//! appear. Invariant: parsing always gives a module. After a fault it goes on at the next instruction or top-level
//! item, and reports nothing that follows from a fault that it has reported.

mod body;
mod cursor;
mod debug;
mod functions;
mod instruction;
mod key_paths;
mod literals;
mod outline;
mod references;
mod tables;
#[cfg(test)]
mod tests;
mod types;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};

use self::cursor::{Cursor, Fault, Parsed};
pub(crate) use self::outline::imports;
use self::outline::{Item, ItemKind};
use super::{FuncId, GlobalId, Module, Stage};
use crate::base::{Diagnostics, SourceFile, Span, Symbol};
use crate::sema::Sema;
use crate::types::{DeclId, SignatureId, Types};

pub(crate) struct ParseOptions {
    pub(crate) module_name: Symbol,
    pub(crate) opaque_values: bool,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    file: &'a SourceFile,
    sema: &'a Sema<'a>,
    types: &'a Types,
    diagnostics: &'a Diagnostics,
    module: Module,
    module_decl: DeclId,
    /// A compiler wrote the text, so its spelling is kept and its generic signatures are trusted.
    is_dump: bool,
    /// The text is the library's, and adds to a module that has been read.
    is_library: bool,
    functions: FxHashMap<&'a str, FuncId>,
    globals: FxHashMap<&'a str, GlobalId>,
    /// Spares the global table of symbols its lock.
    symbols: FxHashMap<&'a str, Symbol>,
    /// The functions and globals that are used but never declared, and have been reported.
    undefined: FxHashSet<&'a str>,
    /// How many functions have been passed.
    functions_read: usize,
    scope_numbers: FxHashSet<u32>,
    type_state: types::TypeState<'a>,
    references: references::ReferenceState<'a>,
    body: body::BodyState<'a>,
}

/// Parses a file, and declares its Swift declarations in `sema`, which has the library that the file imports.
pub(crate) fn read_module<'a>(file: &'a SourceFile, sema: &'a Sema<'a>, options: &ParseOptions) -> Module {
    let outline = outline::outline(file, sema.diagnostics);
    let module_decl = sema.declare_sil(options.module_name, outline.declarations);
    let mut module = Module::default();
    (module.name, module.opaque_values, module.imports) = (options.module_name, options.opaque_values, outline.imports);
    (module.text.is_parsed, module.text.decl) = (true, Some(module_decl));
    module.text.is_dump = outline.is_dump;
    let mut parser = Parser { is_dump: outline.is_dump, ..Parser::new(file, sema, module, module_decl) };
    parser.note_local_types();
    parser.items(&outline.items);
    parser.module
}

/// Defines those of a parsed module's declarations that a file of the library has bodies for. The file holds only
/// functions, and its types are the library's.
pub(crate) fn complete_module<'a>(module: &mut Module, file: &'a SourceFile, sema: &'a Sema<'a>) {
    let Some(module_decl) = module.text.decl else { return };
    let mut items = outline::outline(file, sema.diagnostics).items;
    items.iter_mut().filter(|item| item.kind != ItemKind::Function).for_each(|item| item.kind = ItemKind::Skipped);
    let mut parser = Parser { is_library: true, ..Parser::new(file, sema, std::mem::take(module), module_decl) };
    let text = std::mem::take(&mut parser.module.text);
    parser.items(&items);
    *module = parser.module;
    module.text = text;
}

impl<'a> Parser<'a> {
    fn new(file: &'a SourceFile, sema: &'a Sema<'a>, module: Module, module_decl: DeclId) -> Self {
        Self {
            cursor: Cursor::new(&file.text, 0),
            file,
            sema,
            types: sema.types,
            diagnostics: sema.diagnostics,
            module,
            module_decl,
            is_dump: false,
            is_library: false,
            functions: FxHashMap::default(),
            globals: FxHashMap::default(),
            symbols: FxHashMap::default(),
            undefined: FxHashSet::default(),
            functions_read: 0,
            scope_numbers: FxHashSet::default(),
            type_state: Default::default(),
            references: Default::default(),
            body: Default::default(),
        }
    }

    /// The types of all functions and globals are read before any use of them is.
    fn items(&mut self, items: &[Item]) {
        let headers: Vec<_> = items.iter().map(|item| self.header(item)).collect();
        for (index, (item, header)) in items.iter().zip(headers).enumerate() {
            let end = items.get(index + 1).map_or(self.file.text.len(), |next| next.start);
            self.cursor = Cursor::new(&self.file.text[..end], item.start);
            self.enter_generic_scope(SignatureId::EMPTY);
            let result = header.and_then(|header| self.item(item, header)).and_then(|()| {
                while self.cursor.eat(b';') {}
                if self.cursor.is_done() { Ok(()) } else { Err(self.cursor.unexpected("a declaration")) }
            });
            if let Err(fault) = result {
                self.report(&fault);
            }
        }
    }

    fn item(&mut self, item: &Item, header: functions::Header) -> Parsed<()> {
        match item.kind {
            ItemKind::Function | ItemKind::Global => self.definition(header),
            ItemKind::Swift { end } => {
                self.swift_declaration(end);
                Ok(())
            }
            ItemKind::Skipped => {
                self.cursor.skip_rest();
                Ok(())
            }
            ItemKind::Other => match self.cursor.peek_word() {
                "sil_stage" => self.stage(),
                "sil_scope" => self.scope(),
                _ => self.table(),
            },
        }
    }

    fn stage(&mut self) -> Parsed<()> {
        self.cursor.expect_text("sil_stage")?;
        let stage =
            [Stage::Raw, Stage::Canonical, Stage::Lowered].into_iter().find(|it| self.cursor.eat_text(it.name()));
        self.module.stage = stage.ok_or_else(|| self.cursor.expected("'raw', 'canonical' or 'lowered'"))?;
        Ok(())
    }

    /// Keeps the text, without its comments.
    fn swift_declaration(&mut self, end: usize) {
        let mut text = String::new();
        while self.cursor.at < end && !self.cursor.is_done() {
            let gap = &self.cursor.text[self.cursor.previous_end..self.cursor.at];
            let indentation = gap.rsplit_once('\n').map(|(_, last)| &last[..last.len() - last.trim_start().len()]);
            match indentation {
                Some(indentation) => text.extend(["\n", indentation]),
                None => text += if gap.is_empty() { "" } else { " " },
            }
            let start = self.cursor.at;
            self.cursor.skip_token();
            text += self.cursor.since(start);
        }
        let kept = &mut self.module.text;
        kept.declarations.push(text);
        kept.late_declarations += usize::from(self.is_dump && !self.module.differentiability_witnesses.is_empty());
    }

    fn report(&self, fault: &Fault) {
        if !fault.message.is_empty() {
            self.diagnostics.error(self.file.span(fault.start, fault.end), &*fault.message);
        }
    }

    /// From `start` to the end of the last token.
    fn span_since(&self, start: usize) -> Span {
        self.file.span(start, self.cursor.previous_end)
    }

    fn symbol(&mut self, text: &'a str) -> Symbol {
        *self.symbols.entry(text).or_insert_with(|| Symbol::new(text))
    }

    fn string(&mut self) -> Parsed<Symbol> {
        Ok(match self.cursor.string()? {
            std::borrow::Cow::Borrowed(text) => self.symbol(text),
            resolved => Symbol::new(&resolved),
        })
    }

    /// Items with commas between them, up to and including the closing bracket.
    fn list_until<T>(&mut self, close: u8, mut read: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            if !items.is_empty() && !self.cursor.eat(b',') {
                return Err(self.cursor.expected(&format!("',' or '{}'", char::from(close))));
            }
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// The text since `start`, on one line.
    fn one_line(&self, start: usize) -> Symbol {
        let text = self.cursor.since(start);
        if !text.contains('\n') {
            return Symbol::new(text);
        }
        let lines = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code).trim());
        Symbol::new(&lines.collect::<Vec<_>>().join(" "))
    }
}
