//! Debug scopes, and the places in source files that they share with instructions.

use super::Parser;
use super::cursor::{Cursor, Parsed};
use super::glossary::Symbols;
use super::types::TypeReader;
use crate::base::Symbol;
use crate::sil::text::{Scope, ScopeParent, SourcePlace};

/// What follows `loc`.
pub(super) fn place<'a>(cursor: &mut Cursor<'a>, symbols: &mut Symbols<'a>) -> Parsed<SourcePlace> {
    let (is_generated, file) = (cursor.eat(b'*'), symbols.string(cursor)?);
    let mut number = || cursor.expect(b':').and_then(|()| cursor.number());
    Ok(SourcePlace { file, line: number()?, column: number()?, is_generated })
}

impl Parser<'_> {
    /// swiftc prints scope 0 for one that it has not numbered.
    pub(super) fn scope_reference(&mut self) -> Parsed<u32> {
        let (start, number) = (self.cursor.at, self.cursor.number()?);
        let is_defined = number == 0 || self.glossary.scopes.contains(&number);
        if is_defined { Ok(number) } else { Err(self.undefined_name("scope", start)) }
    }

    pub(super) fn scope(&mut self) -> Parsed<()> {
        self.cursor.expect_text("sil_scope")?;
        let (start, number) = (self.cursor.at, self.cursor.number()?);
        if !self.glossary.scopes.insert(number) {
            return Err(self.cursor.fault(start, format!("redefinition of scope {number}")));
        }
        self.cursor.expect(b'{')?;
        let place = if self.cursor.eat_text("loc") { Some(place(&mut self.cursor, &mut self.symbols)?) } else { None };
        self.cursor.expect_text("parent")?;
        let parent = if self.cursor.peek() == b'@' {
            let name = self.cursor.sigil_name(b'@', "a function")?;
            self.cursor.expect(b':')?;
            ScopeParent::Function(Symbol::new(name), self.sil_type()?.ty)
        } else {
            ScopeParent::Scope(self.scope_reference()?)
        };
        let inlined_at = if self.cursor.eat_text("inlined_at") { Some(self.scope_reference()?) } else { None };
        let position = self.glossary.functions.len();
        self.module.text.scopes.push(Scope { number, place, parent, inlined_at, position });
        self.cursor.expect(b'}')
    }
}
