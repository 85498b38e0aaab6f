//! Reads one body: its blocks, with recovery from faults in the instructions in them.
//!
//! Invariant: it changes nothing but what it returns, except through the parser in `Names::Resolved`.

mod debug;
mod instruction;
mod literals;
mod names;
mod values;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use self::names::Names;
use self::values::{Name, ValueTable};
use super::bodies::PendingBody;
use super::cursor::{Cursor, Fault, Parsed, Reader};
use super::glossary::Symbols;
use crate::base::{Diagnostic, SourceFile, Span};
use crate::sil::body::ARGUMENT_ATTRIBUTES;
use crate::sil::parse::types::TypeReader;
use crate::sil::text::DebugLocation;
use crate::sil::{BlockId, Body, Op, Ownership};
use crate::types::{SignatureId, TypeId, Types};

/// The text that each type last had where it was expected, and the generic scope that it was in.
type TypeTexts<'a> = FxHashMap<TypeId, (SignatureId, &'a str)>;

/// The tables for reading a body. They are kept between bodies, for their allocations.
pub(super) struct Workspace<'a> {
    body: Body,
    values: ValueTable<'a>,
    blocks: FxHashMap<&'a str, (BlockId, usize)>,
    symbols: Symbols<'a>,
    type_texts: TypeTexts<'a>,
}

impl Default for Workspace<'_> {
    fn default() -> Self {
        let (values, blocks, symbols, type_texts) = Default::default();
        Self { body: Body::new(SignatureId::EMPTY, false), values, blocks, symbols, type_texts }
    }
}

/// What the module needs so as to print a body as it was written.
#[derive(Default)]
pub(super) struct Spelling {
    pub(super) locations: Vec<(u32, DebugLocation)>,
    pub(super) omits_operand_types: bool,
    pub(super) spells_out_init: bool,
}

pub(super) struct ReadBody {
    /// `None` if any of it is faulty.
    pub(super) body: Option<Body>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) spelling: Spelling,
}

struct BodyParser<'p, 'a> {
    cursor: Cursor<'a>,
    file: &'a SourceFile,
    types: &'a Types,
    names: Names<'p, 'a>,
    body: &'p mut Body,
    values: &'p mut ValueTable<'a>,
    /// Each block, and where it was first named.
    blocks: &'p mut FxHashMap<&'a str, (BlockId, usize)>,
    symbols: &'p mut Symbols<'a>,
    type_texts: &'p mut TypeTexts<'a>,
    current: Option<BlockId>,
    /// Those of the instruction that is being read.
    result_names: Vec<Name<'a>>,
    diagnostics: Vec<Diagnostic>,
    spelling: Spelling,
}

/// Reads up to the end of the item.
pub(super) fn read<'p, 'a>(
    file: &'a SourceFile,
    types: &'a Types,
    names: Names<'p, 'a>,
    pending: &PendingBody<'a>,
    Workspace { body, values, blocks, symbols, type_texts }: &'p mut Workspace<'a>,
) -> ReadBody {
    (body.signature, body.has_ownership) = (pending.signature, pending.has_ownership);
    values.clear();
    blocks.clear();
    blocks.shrink_to(256);
    let (cursor, (current, result_names, diagnostics, spelling)) = (pending.cursor, Default::default());
    let mut parser = BodyParser {
        cursor,
        file,
        types,
        names,
        body,
        values,
        blocks,
        symbols,
        type_texts,
        current,
        result_names,
        diagnostics,
        spelling,
    };
    let is_sound = parser.fill_body().unwrap_or_else(|fault| {
        parser.report(&fault);
        false
    });
    let body = Some(parser.body.take_contents()).filter(|_| is_sound && parser.diagnostics.is_empty());
    ReadBody { body, diagnostics: parser.diagnostics, spelling: parser.spelling }
}

impl<'a> Reader<'a> for BodyParser<'_, 'a> {
    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }
}

impl<'a> BodyParser<'_, 'a> {
    fn report(&mut self, fault: &Fault) {
        self.diagnostics.extend(fault.diagnostic(self.file));
    }

    fn span_since(&self, start: usize) -> Span {
        self.cursor.span_since(self.file, start)
    }

    /// Gives whether there was no fault.
    fn fill_body(&mut self) -> Parsed<bool> {
        let (opening, mut is_faulty) = (self.cursor.previous_end - 1, false);
        while !self.cursor.eat(b'}') {
            if self.cursor.is_done() {
                return Err(self.cursor.fault_at(opening, "this '{' is never closed"));
            }
            let start = self.cursor;
            match self.label_or_instruction() {
                Ok(()) => {}
                Err(fault) if matches!(self.names, Names::Recalled(..)) => return Err(fault),
                Err(fault) => {
                    self.report(&fault);
                    self.recover(start);
                    is_faulty = true;
                }
            }
        }
        self.finish_values();
        self.report_undefined_blocks();
        if self.body.first_block.is_none() && !is_faulty {
            return Err(self.cursor.fault_at(opening, "a body needs at least one block"));
        }
        self.cursor.expect_end_of_item().map(|()| !is_faulty)
    }

    fn label_or_instruction(&mut self) -> Parsed<()> {
        if self.cursor.peek() != b'%' && is_at_label(self.cursor) {
            return self.label();
        }
        // The first block needs no label.
        let block = *self.current.get_or_insert_with(|| self.body.add_block());
        self.instruction(block)
    }

    /// Takes what the faulty line defines as defined, and moves to the next line that can start something.
    fn recover(&mut self, start: Cursor<'a>) {
        let resume = self.cursor.previous_end.max(start.at + 1);
        self.cursor = start;
        let is_label = is_at_label(start) || self.blocks.contains_key(start.peek_word());
        if let Some(name) = Some(start.peek_word()).filter(|_| is_label) {
            let block = self.block_named(name, start.at);
            self.body.blocks[block].span = self.file.span(start.at, start.at + name.len());
        }
        let mut is_defining = true;
        while !self.cursor.is_done() && (self.cursor.at < resume || !self.cursor.starts_line || !self.can_start_line())
        {
            is_defining &= is_label || !self.cursor.peek().is_ascii_alphabetic();
            match self.cursor.sigil_name(b'%', "") {
                Ok(name) if is_defining => self.poison(name),
                Ok(_) => {}
                Err(_) => self.cursor.skip_token(),
            }
        }
    }

    fn can_start_line(&self) -> bool {
        let is_opcode = || Op::from_name(self.cursor.peek_word()).is_some();
        matches!(self.cursor.peek(), b'%' | b'(' | b'}') || is_opcode() || is_at_label(self.cursor)
    }

    fn label(&mut self) -> Parsed<()> {
        let start = self.cursor.at;
        let name = self.cursor.word("a block label")?;
        let (block, span) = (self.block_named(name, start), self.span_since(start));
        let earlier = std::mem::replace(&mut self.body.blocks[block].span, span);
        if !earlier.is_none() {
            return Err(Fault::redefinition(self.file, &format!("block '{name}'"), span, earlier));
        }
        self.body.move_block_after(block, self.current.replace(block));
        if self.cursor.eat(b'(') {
            self.list_until(b')', |parser| parser.argument(block))?;
        }
        self.cursor.expect(b':')
    }

    fn argument(&mut self, block: BlockId) -> Parsed<()> {
        let name = self.value_name()?;
        self.cursor.expect(b':')?;
        let mut written: SmallVec<[&str; 2]> = SmallVec::new();
        let mut ownership = Ownership::None;
        while self.cursor.peek() == b'@' {
            let attribute = &self.cursor.peek_after_sigil();
            if ARGUMENT_ATTRIBUTES[..7].contains(attribute) {
                self.cursor.sigil_name(b'@', "")?;
            } else {
                ownership = self.ownership()?;
            }
            written.push(attribute);
        }
        let is_reborrow = written.contains(&"reborrow");
        let ty = self.sil_type()?;
        let arg = self.body.add_arg(block, ty, if is_reborrow { Ownership::Guaranteed } else { ownership });
        for (bit, attribute) in ARGUMENT_ATTRIBUTES.iter().enumerate().filter(|_| !written.is_empty()) {
            let is_set = written.contains(attribute) && (is_reborrow || *attribute != "guaranteed");
            self.body.values[arg].attributes |= u8::from(is_set) << bit;
        }
        self.define(name, arg, true)
    }

    fn ownership(&mut self) -> Parsed<Ownership> {
        use Ownership::{Guaranteed, None, Owned, Unowned};
        let start = self.cursor.at;
        let name = self.cursor.sigil_name(b'@', "an ownership, such as '@owned'")?;
        let found = [Owned, Guaranteed, Unowned, None].into_iter().find(|it| it.name() == name);
        let found = found.or(matches!(name, "trivial" | "any").then_some(None));
        found.ok_or_else(|| self.cursor.fault(start, format!("'@{name}' is not an ownership")))
    }

    fn value_name(&mut self) -> Parsed<Name<'a>> {
        let start = self.cursor.at;
        Ok(Name { text: self.cursor.sigil_name(b'%', "a value, such as '%0'")?, start })
    }

    fn block_reference(&mut self) -> Parsed<BlockId> {
        let start = self.cursor.at;
        self.cursor.word("a block, such as 'bb1'").map(|name| self.block_named(name, start))
    }

    fn block_named(&mut self, name: &'a str, start: usize) -> BlockId {
        self.blocks.entry(name).or_insert_with(|| (self.body.add_block(), start)).0
    }

    fn report_undefined_blocks(&mut self) {
        let undefined = self.blocks.iter().filter(|(_, (block, _))| self.body.block_span(*block).is_none());
        let mut undefined: Vec<_> = undefined.map(|(&name, &(_, at))| (at, name)).collect();
        undefined.sort_unstable();
        for (at, name) in undefined {
            self.report(&Fault::new(at, at + name.len(), format!("use of undefined block '{name}'")));
        }
    }
}

/// `name:` or `name(%argument : ...):`. A block may be named like an instruction, as `tuple` or `yield`.
fn is_at_label(mut cursor: Cursor<'_>) -> bool {
    let word = cursor.peek_word();
    cursor.advance(word.len());
    let has_arguments = |mut cursor: Cursor<'_>| {
        Op::from_name(word).is_none() || (cursor.bracketed(b'(', b')').is_ok() && cursor.peek() == b':')
    };
    !word.is_empty() && (cursor.peek() == b':' || (cursor.peek() == b'(' && has_arguments(cursor)))
}

impl Body {
    /// Moves all into a body without spare capacity, and keeps the allocations for the next one to be built in.
    fn take_contents(&mut self) -> Self {
        fn take<T, Store: From<Vec<T>> + Into<Vec<T>>>(store: &mut Store) -> Store {
            let mut items = std::mem::replace(store, Vec::new().into()).into();
            let mut exact = Vec::with_capacity(items.len());
            exact.append(&mut items);
            *store = items.into();
            exact.into()
        }
        Self {
            values: take(&mut self.values),
            insts: take(&mut self.insts),
            blocks: take(&mut self.blocks),
            operands: take(&mut self.operands),
            links: take(&mut self.links),
            first_block: std::mem::take(&mut self.first_block),
            last_block: std::mem::take(&mut self.last_block),
            live_insts: std::mem::take(&mut self.live_insts),
            ..*self
        }
    }
}
