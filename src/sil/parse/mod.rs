//! Reads SIL text of any dialect from Swift 5 on.
//!
//! A file is read in four passes, so that anything can be used above its definition: its outline and Swift declarations,
//! the headers of functions and globals, their bodies, and the tables.
//!
//! Invariant: parsing always gives a module. After a fault it goes on at the next instruction or top-level item, and
//! reports nothing that follows from a fault that it has reported.

mod bodies;
mod body;
mod cursor;
mod functions;
mod glossary;
mod key_paths;
mod outline;
mod references;
mod scopes;
mod tables;
#[cfg(test)]
mod tests;
mod types;

use rustc_hash::FxHashSet;

use self::bodies::PendingBody;
use self::cursor::{Cursor, Fault, Parsed, Reader};
use self::glossary::{Glossary, Symbols};
use self::outline::{Item, ItemKind, Outline, SpecialNames};
pub(crate) use self::outline::{imports, outline};
use super::{Module, Stage};
use crate::base::{Diagnostics, SourceFile, Span, Symbol};
use crate::sema::Sema;
use crate::types::{DeclId, SignatureId, Types};

pub(crate) struct ParseOptions {
    pub(crate) module_name: Symbol,
    pub(crate) opaque_values: bool,
}

/// Reads all but bodies, and resolves the names in those.
struct Parser<'a> {
    cursor: Cursor<'a>,
    file: &'a SourceFile,
    sema: &'a Sema<'a>,
    types: &'a Types,
    diagnostics: &'a Diagnostics,
    module: Module,
    module_decl: DeclId,
    glossary: Glossary<'a>,
    special_names: SpecialNames<'a>,
    symbols: Symbols<'a>,
    /// The functions, globals and scopes that are used but never declared, and have been reported.
    undefined: FxHashSet<&'a str>,
    type_state: types::TypeState,
    references: references::ReferenceState<'a>,
}

/// Parses a file, and declares its Swift declarations in `sema`, which has the library that the file imports.
pub(crate) fn read_module<'a>(outline: Outline<'a>, sema: &'a Sema<'a>, options: &ParseOptions) -> Module {
    let Outline { file, items, declarations, imports, is_dump, names, diagnostics } = outline;
    diagnostics.take().into_iter().for_each(|diagnostic| sema.diagnostics.report(diagnostic));
    let module_decl = sema.declare_sil(options.module_name, declarations);
    let mut module = Module::default();
    (module.name, module.opaque_values, module.imports) = (options.module_name, options.opaque_values, imports);
    (module.text.is_parsed, module.text.is_dump, module.text.decl) = (true, is_dump, Some(module_decl));
    module.text.lacks_declarations = sema.diagnostics.has_errors();
    let mut parser = Parser { special_names: names, ..Parser::new(file, sema, module, module_decl) };
    parser.glossary.is_dump = is_dump;
    parser.items(&items);
    parser.module
}

/// Defines those of a parsed module's declarations that a file of the library has bodies for. The file holds only
/// functions, and its types are the library's.
pub(crate) fn complete_module<'a>(module: &mut Module, file: &'a SourceFile, sema: &'a Sema<'a>) {
    let Some(module_decl) = module.text.decl else { return };
    let mut items = outline(file).items;
    items.iter_mut().filter(|item| item.kind != ItemKind::Function).for_each(|item| item.kind = ItemKind::Skipped);
    let mut parser = Parser::new(file, sema, std::mem::take(module), module_decl);
    parser.glossary.is_library = true;
    let text = std::mem::take(&mut parser.module.text);
    parser.items(&items);
    *module = parser.module;
    module.text = text;
}

impl<'a> Reader<'a> for Parser<'a> {
    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }
}

impl<'a> Parser<'a> {
    fn new(file: &'a SourceFile, sema: &'a Sema<'a>, module: Module, module_decl: DeclId) -> Self {
        let mut glossary = Glossary::default();
        glossary.library_modules = sema.library_modules();
        Self {
            cursor: Cursor::new(&file.text, 0),
            file,
            sema,
            types: sema.types,
            diagnostics: sema.diagnostics,
            module,
            module_decl,
            glossary,
            special_names: SpecialNames::default(),
            symbols: Symbols::default(),
            undefined: FxHashSet::default(),
            type_state: Default::default(),
            references: references::ReferenceState::new(sema.types, module_decl),
        }
    }

    fn items(&mut self, items: &[Item]) {
        let functions = items.iter().filter(|item| item.kind == ItemKind::Function).count();
        self.module.reserve_functions(functions);
        self.glossary.functions.reserve(functions);
        let mut bodies = Vec::with_capacity(functions);
        self.pass(items, ItemKind::is_heading, |parser, kind| {
            match kind {
                ItemKind::Function => bodies.extend(parser.function()?),
                ItemKind::Global => bodies.extend(parser.global()?),
                ItemKind::Stage => parser.stage()?,
                _ => parser.scope()?,
            }
            Ok(())
        });
        self.bodies(&bodies);
        self.pass(items, ItemKind::is_trailing, |parser, kind| {
            match kind {
                ItemKind::Swift { end } => parser.swift_declaration(end),
                _ => parser.table()?,
            }
            Ok(())
        });
    }

    /// Runs `read` on each item that is wanted, with a cursor that ends where the item does.
    fn pass(
        &mut self,
        items: &[Item],
        is_wanted: fn(ItemKind) -> bool,
        mut read: impl FnMut(&mut Self, ItemKind) -> Parsed<()>,
    ) {
        for (index, item) in items.iter().enumerate().filter(|(_, item)| is_wanted(item.kind)) {
            let end = items.get(index + 1).map_or(self.file.text.len(), |next| next.start);
            self.cursor = Cursor::within(&self.file.text, item.start..end);
            self.enter_generic_scope(SignatureId::EMPTY);
            if let Err(fault) = read(self, item.kind).and_then(|()| self.cursor.expect_end_of_item()) {
                self.report(&fault);
            }
        }
    }

    /// Leaves the rest of the item for the pass over bodies.
    fn defer_body(&mut self, owner: bodies::Owner, signature: SignatureId, has_ownership: bool) -> PendingBody<'a> {
        let body = PendingBody { owner, signature, has_ownership, cursor: self.cursor };
        self.cursor.skip_rest();
        body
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
        kept.late_declarations +=
            usize::from(self.glossary.is_dump && !self.module.differentiability_witnesses.is_empty());
    }

    fn report(&self, fault: &Fault) {
        fault.diagnostic(self.file).into_iter().for_each(|diagnostic| self.diagnostics.report(diagnostic));
    }

    fn span_since(&self, start: usize) -> Span {
        self.cursor.span_since(self.file, start)
    }

    /// The fault for a use of what nothing declares. Only the first use of each name says anything.
    fn undefined_name(&mut self, what: &str, start: usize) -> Box<Fault> {
        match self.cursor.since(start) {
            name if !self.undefined.insert(name) => Fault::silent(),
            name if name.starts_with('@') => self.cursor.fault(start, format!("use of undefined {what} '{name}'")),
            number => self.cursor.fault(start, format!("use of undefined {what} {number}")),
        }
    }
}
