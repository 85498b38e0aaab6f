//! The types, members, functions and other names in a body, which only the module can give a meaning.

use super::BodyParser;
use crate::sil::parse::Parser;
use crate::sil::parse::cursor::{Cursor, Fault, Parsed};
use crate::sil::parse::glossary::{Glossary, Site, continues_type};
use crate::sil::parse::references::Path;
use crate::sil::parse::types::TypeReader;
use crate::sil::{FuncId, GlobalId, Module};
use crate::types::{DeclRef, SilType, TypeId, Types};

/// Where a body gets the meaning of a name.
pub(in crate::sil::parse) enum Names<'p, 'a> {
    /// From the glossary, or else from the parser, which is in the body's generic scope.
    Resolved(&'p mut Parser<'a>),
    /// From the glossary alone. The reading ends at the first thing that it lacks.
    Recalled(&'p Module, &'p Glossary<'a>),
}

impl<'a> Names<'_, 'a> {
    #[inline]
    pub(super) fn module(&self) -> &Module {
        match self {
            Self::Resolved(parser) => &parser.module,
            Self::Recalled(module, _) => module,
        }
    }

    #[inline]
    pub(super) fn glossary(&self) -> &Glossary<'a> {
        match self {
            Self::Resolved(parser) => &parser.glossary,
            Self::Recalled(_, glossary) => glossary,
        }
    }
}

impl<'a> TypeReader<'a> for BodyParser<'_, 'a> {
    fn types(&self) -> &'a Types {
        self.types
    }

    fn whole_type(&mut self, site: Site) -> Parsed<TypeId> {
        match self.names.glossary().recall_type(&mut self.cursor, site, self.body.signature) {
            Some(ty) => Ok(ty),
            None => self.ask(|parser| parser.whole_type(site)),
        }
    }
}

impl<'a> BodyParser<'_, 'a> {
    /// Has the module's parser read what comes next.
    pub(super) fn ask<T>(&mut self, read: impl FnOnce(&mut Parser<'a>) -> Parsed<T>) -> Parsed<T> {
        let Names::Resolved(parser) = &mut self.names else { return Err(Fault::silent()) };
        parser.cursor = self.cursor;
        let result = read(parser);
        self.cursor = parser.cursor;
        result
    }

    /// A type that is nearly always `likely`, written as that was the last time.
    #[inline]
    pub(super) fn likely_sil_type(&mut self, likely: TypeId) -> Parsed<SilType> {
        let (is_address, scope) = (self.cursor.type_sigil()?, self.body.signature);
        if let Some(&(known, text)) = self.type_texts.get(&likely)
            && known == scope
            && self.cursor.rest().starts_with(text.as_bytes())
        {
            let mut ahead = self.cursor;
            ahead.advance(text.len());
            if matches!(ahead.peek(), b',' | b')') || (ahead.starts_line && !continues_type(ahead.peek())) {
                self.cursor = ahead;
                return Ok(SilType { ty: likely, is_address });
            }
        }
        let (start, ty) = (self.cursor.at, self.whole_type(Site::Value)?);
        if ty == likely {
            self.type_texts.insert(ty, (scope, self.cursor.since(start)));
        }
        Ok(SilType { ty, is_address })
    }

    fn resolve_member(&mut self, path: Path<'a>, ty: Option<TypeId>) -> Parsed<DeclRef> {
        match self.names.glossary().members.get(&(path.text, ty.map(|ty| self.types.canonical(ty)))) {
            Some(&member) => Ok(member),
            None => self.ask(|parser| Ok(parser.resolve_member(path, ty))),
        }
    }

    /// A member that is written without a type.
    pub(super) fn member(&mut self) -> Parsed<DeclRef> {
        self.cursor.member_path().and_then(|path| self.resolve_member(path, None))
    }

    /// A method, and its formal type if that follows.
    pub(super) fn method(&mut self) -> Parsed<(DeclRef, Option<TypeId>)> {
        let path = self.cursor.member_path()?;
        let ty = if self.cursor.eat_method_colon() { Some(self.formal_type()?) } else { None };
        Ok((self.resolve_member(path, ty)?, ty))
    }

    /// Steps over what `recall` finds in the glossary. If it finds nothing, `read` has the parser say why.
    fn recall_or<T>(
        &mut self,
        recall: impl FnOnce(&Glossary<'a>, &mut Cursor<'a>) -> Option<T>,
        read: impl FnOnce(&mut Parser<'a>) -> Parsed<T>,
    ) -> Parsed<T> {
        let start = self.cursor;
        recall(self.names.glossary(), &mut self.cursor).map(Ok).unwrap_or_else(|| {
            self.cursor = start;
            self.ask(read)
        })
    }

    pub(super) fn function_reference(&mut self) -> Parsed<FuncId> {
        self.recall_or(
            |glossary, cursor| glossary.functions.get(cursor.sigil_name(b'@', "").ok()?).copied(),
            Parser::function_reference,
        )
    }

    pub(super) fn global_reference(&mut self) -> Parsed<GlobalId> {
        self.recall_or(
            |glossary, cursor| glossary.globals.get(cursor.sigil_name(b'@', "").ok()?).copied(),
            Parser::global_reference,
        )
    }

    pub(super) fn scope_reference(&mut self) -> Parsed<u32> {
        self.recall_or(|glossary, cursor| glossary.scopes.get(&cursor.number().ok()?).copied(), Parser::scope_reference)
    }
}
