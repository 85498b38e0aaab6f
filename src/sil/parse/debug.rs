//! Debug information: variables, locations and scopes.

use super::Parser;
use super::cursor::Parsed;
use super::instruction::Draft;
use crate::base::{Span, Symbol};
use crate::sil::text::{DebugLocation, Scope, ScopeParent, SourcePlace};
use crate::sil::{Flag, Imm};

impl Parser<'_> {
    /// What may follow any instruction.
    pub(super) fn trailing_clauses(&mut self, draft: &mut Draft, span: Span) -> Parsed<()> {
        if self.cursor.eat_clause("forwarding") {
            self.cursor.expect(b':')?;
            draft.imms.push(Imm::Ownership(self.ownership()?));
        }
        let location = self.location()?;
        if location.place.is_some() || location.scope.is_some() {
            self.module.text.locations.push((span.start, location));
        }
        // Swift's own tests end some switches with one.
        if draft.op.is_terminator() {
            self.cursor.eat(b',');
        }
        Ok(())
    }

    fn location(&mut self) -> Parsed<DebugLocation> {
        let place = if self.cursor.eat_clause("loc") { Some(self.place()?) } else { None };
        let scope = if self.cursor.eat_clause("scope") { Some(self.scope_reference()?) } else { None };
        Ok(DebugLocation { place, scope })
    }

    /// What follows `loc`.
    fn place(&mut self) -> Parsed<SourcePlace> {
        let (is_generated, file) = (self.cursor.eat(b'*'), self.string()?);
        let mut number = || self.cursor.expect(b':').and_then(|()| self.cursor.number());
        Ok(SourcePlace { file, line: number()?, column: number()?, is_generated })
    }

    /// swiftc prints scope 0 for one that it has not numbered.
    fn scope_reference(&mut self) -> Parsed<u32> {
        let (start, number) = (self.cursor.at, self.cursor.number()?);
        if number != 0 && !self.scope_numbers.contains(&number) {
            self.scope_numbers.insert(number);
            return Err(self.cursor.fault(start, format!("use of undefined scope {number}")));
        }
        Ok(number)
    }

    pub(super) fn scope(&mut self) -> Parsed<()> {
        self.cursor.expect_text("sil_scope")?;
        let (start, number) = (self.cursor.at, self.cursor.number()?);
        if !self.scope_numbers.insert(number) {
            return Err(self.cursor.fault(start, format!("redefinition of scope {number}")));
        }
        self.cursor.expect(b'{')?;
        let place = if self.cursor.eat_text("loc") { Some(self.place()?) } else { None };
        self.cursor.expect_text("parent")?;
        let parent = if self.cursor.peek() == b'@' {
            let name = self.cursor.sigil_name(b'@', "a function")?;
            self.cursor.expect(b':')?;
            ScopeParent::Function(Symbol::new(name), self.sil_type()?.ty)
        } else {
            ScopeParent::Scope(self.scope_reference()?)
        };
        let inlined_at = if self.cursor.eat_text("inlined_at") { Some(self.scope_reference()?) } else { None };
        self.module.text.scopes.push(Scope { number, place, parent, inlined_at, position: self.functions_read });
        self.cursor.expect(b'}')
    }

    /// The clauses that describe a variable. See the printer for how they are kept.
    pub(super) fn variable(&mut self, draft: &mut Draft) -> Parsed<()> {
        loop {
            let before = self.cursor;
            if !self.cursor.eat(b',') {
                return Ok(());
            }
            let has_place = self.cursor.eat(b'(');
            let word = self.cursor.peek_word();
            self.cursor.advance(word.len());
            match word {
                "let" => draft.imms.push(Imm::Flag(Flag::Let)),
                "var" => draft.imms.push(Imm::Flag(Flag::Var)),
                "name" => self.variable_name(draft, has_place)?,
                "argno" => draft.imms.push(Imm::Int(self.cursor.number()?)),
                "implicit" => draft.imms.push(Imm::Verbatim(self.symbol(", implicit"))),
                "type" => draft.imms.extend([Imm::Verbatim(self.symbol(", type ")), Imm::Type(self.sil_type()?)]),
                "expr" => self.debug_expression(draft)?,
                _ => {
                    self.cursor = before;
                    return Ok(());
                }
            }
        }
    }

    fn variable_name(&mut self, draft: &mut Draft, has_place: bool) -> Parsed<()> {
        draft.imms.push(Imm::Str(self.string()?));
        if has_place {
            let start = self.cursor.at;
            self.location()?;
            self.cursor.expect(b')')?;
            draft.imms.push(Imm::Verbatim(format!("({}", self.one_line(start)).into()));
        }
        Ok(())
    }

    /// Operators and their arguments, with colons between them.
    fn debug_expression(&mut self, draft: &mut Draft) -> Parsed<()> {
        let mut text = String::from(", expr ");
        loop {
            let start = self.cursor.at;
            match self.cursor.peek() {
                b'$' => {
                    draft.imms.extend([Imm::Verbatim(std::mem::take(&mut text).into()), Imm::Type(self.sil_type()?)])
                }
                first => {
                    match first {
                        b'#' => _ = self.field_or_case()?,
                        b'-' => _ = self.cursor.number_text()?,
                        _ => _ = self.cursor.word("an operator, such as 'op_deref'")?,
                    }
                    text += self.cursor.since(start);
                }
            }
            if !self.cursor.eat(b':') {
                draft.imms.push(Imm::Verbatim(text.into()));
                return Ok(());
            }
            text.push(':');
        }
    }
}
