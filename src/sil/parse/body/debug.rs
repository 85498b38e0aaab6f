//! The debug information of instructions: variables and locations.

use super::BodyParser;
use super::instruction::Draft;
use crate::base::Span;
use crate::sil::parse::cursor::Parsed;
use crate::sil::parse::scopes::place;
use crate::sil::parse::types::TypeReader;
use crate::sil::text::DebugLocation;
use crate::sil::{Flag, Imm};

impl BodyParser<'_, '_> {
    /// What may follow any instruction.
    pub(super) fn trailing_clauses(&mut self, draft: &mut Draft, span: Span) -> Parsed<()> {
        if self.cursor.eat_clause("forwarding") {
            self.cursor.expect(b':')?;
            draft.imms.push(Imm::Ownership(self.ownership()?));
        }
        let location = self.location()?;
        if location.place.is_some() || location.scope.is_some() {
            self.spelling.locations.push((span.start, location));
        }
        // Swift's own tests end some switches with one.
        if draft.op.is_terminator() {
            self.cursor.eat(b',');
        }
        Ok(())
    }

    fn location(&mut self) -> Parsed<DebugLocation> {
        let place = if self.cursor.eat_clause("loc") { Some(place(&mut self.cursor, self.symbols)?) } else { None };
        let scope = if self.cursor.eat_clause("scope") { Some(self.scope_reference()?) } else { None };
        Ok(DebugLocation { place, scope })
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
                "implicit" => draft.imms.push(Imm::Verbatim(self.symbols.get(", implicit"))),
                "type" => draft.imms.extend([Imm::Verbatim(self.symbols.get(", type ")), Imm::Type(self.sil_type()?)]),
                "expr" => self.debug_expression(draft)?,
                _ => {
                    self.cursor = before;
                    return Ok(());
                }
            }
        }
    }

    fn variable_name(&mut self, draft: &mut Draft, has_place: bool) -> Parsed<()> {
        draft.imms.push(Imm::Str(self.symbols.string(&mut self.cursor)?));
        if has_place {
            let start = self.cursor.at;
            self.location()?;
            self.cursor.expect(b')')?;
            draft.imms.push(Imm::Verbatim(format!("({}", self.cursor.one_line(start)).into()));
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
                        b'#' => _ = self.member()?,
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
