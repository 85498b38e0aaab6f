//! Blocks, and recovery from faults in the instructions in them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Parser;
use super::cursor::{Cursor, Parsed};
use super::values::{Name, ValueTable};
use crate::sil::body::ARGUMENT_ATTRIBUTES;
use crate::sil::{BlockId, Body, Ownership};
use crate::types::SignatureId;

/// What is known of the body that is being read. It is kept between bodies, for its allocations.
pub(super) struct BodyState<'a> {
    pub(super) body: Body,
    pub(super) values: ValueTable<'a>,
    /// Each block, and where it was first named.
    blocks: FxHashMap<&'a str, (BlockId, usize)>,
    current: Option<BlockId>,
}

impl Default for BodyState<'_> {
    fn default() -> Self {
        Self {
            body: Body::new(SignatureId::EMPTY, false),
            values: ValueTable::default(),
            blocks: FxHashMap::default(),
            current: None,
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads up to and including the closing brace. There is no body if any of it is faulty.
    pub(super) fn blocks(&mut self, signature: SignatureId, has_ownership: bool) -> Parsed<Option<Body>> {
        self.enter_generic_scope(signature);
        (self.body.body.signature, self.body.body.has_ownership) = (signature, has_ownership);
        let is_sound = self.fill_body();
        let body = self.body.body.take_contents();
        Ok(is_sound?.then_some(body))
    }

    /// Gives whether there was no fault.
    fn fill_body(&mut self) -> Parsed<bool> {
        self.body.current = None;
        self.body.blocks.clear();
        self.body.blocks.shrink_to(256);
        self.body.values.clear();
        let (opening, errors) = (self.cursor.previous_end - 1, self.diagnostics.error_count());
        let mut is_faulty = false;
        while !self.cursor.eat(b'}') {
            if self.cursor.is_done() {
                return Err(self.cursor.fault_at(opening, "this '{' is never closed"));
            }
            let start = self.cursor;
            if let Err(fault) = self.label_or_instruction() {
                self.report(&fault);
                self.recover(start);
                is_faulty = true;
            }
        }
        self.finish_values();
        self.report_undefined_blocks();
        if self.body.body.first_block.is_none() && !is_faulty {
            return Err(self.cursor.fault_at(opening, "a body needs at least one block"));
        }
        Ok(!is_faulty && self.diagnostics.error_count() == errors)
    }

    fn label_or_instruction(&mut self) -> Parsed<()> {
        if self.cursor.peek() != b'%' && is_at_label(self.cursor) {
            return self.label();
        }
        // The first block needs no label.
        let BodyState { body, current, .. } = &mut self.body;
        let block = *current.get_or_insert_with(|| body.add_block());
        self.instruction(block)
    }

    /// Takes what the faulty line defines as defined, and moves to the next line that can start something.
    fn recover(&mut self, start: Cursor<'a>) {
        let resume = self.cursor.previous_end.max(start.at + 1);
        self.cursor = start;
        let is_label = is_at_label(start) || self.body.blocks.contains_key(start.peek_word());
        if let Some(name) = Some(start.peek_word()).filter(|_| is_label) {
            let block = self.block_named(name, start.at);
            self.body.body.blocks[block].span = self.file.span(start.at, start.at + name.len());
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
        let is_opcode = || super::instruction::opcode(self.cursor.peek_word()).is_some();
        matches!(self.cursor.peek(), b'%' | b'(' | b'}') || is_opcode() || is_at_label(self.cursor)
    }

    fn label(&mut self) -> Parsed<()> {
        let start = self.cursor.at;
        let name = self.cursor.word("a block label")?;
        let (block, span) = (self.block_named(name, start), self.span_since(start));
        let earlier = std::mem::replace(&mut self.body.body.blocks[block].span, span);
        if !earlier.is_none() {
            return Err(self.redefinition(&format!("block '{name}'"), span, earlier));
        }
        self.body.body.move_block_after(block, self.body.current.replace(block));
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
        let arg = self.body.body.add_arg(block, ty, if is_reborrow { Ownership::Guaranteed } else { ownership });
        for (bit, attribute) in ARGUMENT_ATTRIBUTES.iter().enumerate().filter(|_| !written.is_empty()) {
            let is_set = written.contains(attribute) && (is_reborrow || *attribute != "guaranteed");
            self.body.body.values[arg].attributes |= u8::from(is_set) << bit;
        }
        self.define(name, arg, true)
    }

    pub(super) fn ownership(&mut self) -> Parsed<Ownership> {
        use Ownership::{Guaranteed, None, Owned, Unowned};
        let start = self.cursor.at;
        let name = self.cursor.sigil_name(b'@', "an ownership, such as '@owned'")?;
        let found = [Owned, Guaranteed, Unowned, None].into_iter().find(|it| it.name() == name);
        let found = found.or(matches!(name, "trivial" | "any").then_some(None));
        found.ok_or_else(|| self.cursor.fault(start, format!("'@{name}' is not an ownership")))
    }

    pub(super) fn value_name(&mut self) -> Parsed<Name<'a>> {
        let start = self.cursor.at;
        Ok(Name { text: self.cursor.sigil_name(b'%', "a value, such as '%0'")?, start })
    }

    pub(super) fn block_reference(&mut self) -> Parsed<BlockId> {
        let start = self.cursor.at;
        self.cursor.word("a block, such as 'bb1'").map(|name| self.block_named(name, start))
    }

    fn block_named(&mut self, name: &'a str, start: usize) -> BlockId {
        let BodyState { body, blocks, .. } = &mut self.body;
        blocks.entry(name).or_insert_with(|| (body.add_block(), start)).0
    }

    fn report_undefined_blocks(&self) {
        let is_undefined = |(_, (block, _)): &(&&str, &(BlockId, usize))| self.body.body.block_span(*block).is_none();
        let mut undefined: Vec<_> =
            self.body.blocks.iter().filter(is_undefined).map(|(name, &(_, at))| (at, name)).collect();
        undefined.sort_unstable();
        for (at, name) in undefined {
            self.diagnostics.error(self.file.span(at, at + name.len()), format!("use of undefined block '{name}'"));
        }
    }
}

/// `name:` or `name(%argument : ...):`. A block may be named like an instruction, as `tuple` or `yield`.
fn is_at_label(mut cursor: Cursor<'_>) -> bool {
    let word = cursor.peek_word();
    cursor.advance(word.len());
    let has_arguments = |mut cursor: Cursor<'_>| {
        super::instruction::opcode(word).is_none() || (cursor.bracketed(b'(', b')').is_ok() && cursor.peek() == b':')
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
