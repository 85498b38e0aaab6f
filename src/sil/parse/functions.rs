//! The declarations of functions and globals, and references to them.

use super::Parser;
use super::bodies::{Owner, PendingBody};
use super::cursor::{Fault, Parsed};
use super::types::TypeReader;
use super::types::differs;
use crate::base::{Diagnostic, Span, Symbol};
use crate::sil::{FuncId, Function, Global, GlobalId, Inlining, Linkage};
use crate::types::{SignatureId, TypeId, Types};

/// What the declarations of functions and globals both start with.
struct Heading<'a> {
    linkage: Option<Linkage>,
    attributes: Vec<&'a str>,
    name: &'a str,
    span: Span,
}

impl<'a> Parser<'a> {
    fn heading(&mut self) -> Parsed<Heading<'a>> {
        self.cursor.skip_token();
        let (linkage, attributes) = (self.linkage(), self.bracketed_attributes()?);
        let (start, name) = (self.cursor.at, self.cursor.sigil_name(b'@', "a name, such as '@main'")?);
        Ok(Heading { linkage, attributes, name, span: self.span_since(start) })
    }

    /// Adds a function to the module. It is added even if its type is faulty, so that its uses are not.
    pub(super) fn function(&mut self) -> Parsed<Option<PendingBody<'a>>> {
        let Heading { linkage, attributes, name, span } = self.heading()?;
        let mut function = Function::new(Symbol::new(name), TypeId::ERROR, Linkage::implied(false), span);
        attributes.iter().for_each(|attribute| self.function_attribute(&mut function, attribute));
        let ty = self.cursor.expect(b':').and_then(|()| self.declared_function_type());
        if let Ok(ty) = ty {
            (function.ty, function.linkage) = (ty, linkage.unwrap_or(function.linkage));
        }
        let Some(id) = self.add_function(name, function)? else {
            self.cursor.skip_rest();
            return Ok(None);
        };
        let signature = self.types.as_sil_function(ty?).map_or(SignatureId::EMPTY, |ty| ty.signature);
        let owner = Owner::Function(id, linkage.unwrap_or(Linkage::implied(true)));
        Ok(self.opens_body(id)?.then(|| self.defer_body(owner, signature, attributes.contains(&"ossa"))))
    }

    /// `None` for a function of the library that the module has its own body for, or has no use for.
    fn add_function(&mut self, name: &'a str, function: Function) -> Parsed<Option<FuncId>> {
        if self.glossary.is_library {
            let (existing, has_body) = (self.module.function_named(function.name), self.cursor.peek() == b'{');
            let id = existing.or_else(|| (!has_body).then(|| self.module.add_function(function.clone())));
            self.glossary.functions.extend(id.map(|id| (name, id)));
            let arity = |ty| self.types.as_sil_function(ty).map(|it| it.argument_types().count());
            let filled = id.filter(|&id| {
                has_body && !self.module[id].is_definition() && arity(self.module[id].ty) == arity(function.ty)
            });
            return Ok(filled.inspect(|&id| self.module[id] = function));
        }
        if let Some(&earlier) = self.glossary.functions.get(name) {
            return Err(Fault::redefinition(
                self.file,
                &format!("function '@{name}'"),
                function.span,
                self.module[earlier].span,
            ));
        }
        let id = self.module.add_function(function);
        self.glossary.functions.insert(name, id);
        Ok(Some(id))
    }

    fn function_attribute(&mut self, function: &mut Function, attribute: &'a str) {
        match attribute {
            "ossa" => {}
            "transparent" => function.is_transparent = true,
            "thunk" => function.is_thunk = true,
            "noinline" => function.inlining = Inlining::Never,
            "always_inline" => function.inlining = Inlining::Always,
            _ => match attribute.strip_prefix("_semantics") {
                Some(name) => function.semantics.push(self.symbols.get(name.trim().trim_matches('"'))),
                None => {
                    function.is_thunk |= attribute.ends_with("_thunk");
                    function.attributes.push(self.symbols.get(attribute));
                }
            },
        }
    }

    pub(super) fn global(&mut self) -> Parsed<Option<PendingBody<'a>>> {
        let Heading { linkage, attributes, name, span } = self.heading()?;
        if let Some(&earlier) = self.glossary.globals.get(name) {
            return Err(Fault::redefinition(self.file, &format!("global '@{name}'"), span, self.module[earlier].span));
        }
        let id = self.module.add_global(Global {
            is_let: attributes.contains(&"let"),
            attributes: attributes.into_iter().filter(|&attribute| attribute != "let").map(Symbol::new).collect(),
            ..Global::new(Symbol::new(name), TypeId::ERROR, linkage.unwrap_or(Linkage::Public), span)
        });
        self.glossary.globals.insert(name, id);
        self.cursor.expect(b':')?;
        self.module[id].ty = self.sil_type()?;
        if !self.cursor.eat(b'=') {
            return Ok(None);
        }
        self.cursor.expect(b'{')?;
        Ok(Some(self.defer_body(Owner::Global(id), SignatureId::EMPTY, false)))
    }

    pub(super) fn linkage(&mut self) -> Option<Linkage> {
        let word = self.cursor.peek_word();
        Linkage::NAMES.iter().find(|(_, name)| *name == word && self.cursor.eat_text(name)).map(|&(linkage, _)| linkage)
    }

    /// What is in each pair of brackets that comes next.
    pub(super) fn bracketed_attributes(&mut self) -> Parsed<Vec<&'a str>> {
        std::iter::from_fn(|| (self.cursor.peek() == b'[').then(|| self.cursor.bracketed(b'[', b']'))).collect()
    }

    /// Reads what comes between a function's type and its blocks, and gives whether it has any.
    fn opens_body(&mut self, id: FuncId) -> Parsed<bool> {
        if self.cursor.eat_text("!function_entry_count(") {
            self.module.text.entry_counts.insert(id, self.cursor.number()?);
            self.cursor.expect(b')')?;
        }
        if !self.cursor.eat(b'{') {
            return Ok(false);
        }
        while self.cursor.peek() == b'[' {
            let start = self.cursor.at;
            self.cursor.bracketed(b'[', b']')?;
            let list = self.cursor.since(start);
            let list = self.symbols.get(&list[1..list.len() - 1]);
            self.module[id].effect_lists.push(list);
        }
        Ok(self.module[id].effect_lists.is_empty() || !self.cursor.eat(b'}'))
    }

    pub(super) fn function_reference(&mut self) -> Parsed<FuncId> {
        let start = self.cursor.at;
        let name = self.cursor.sigil_name(b'@', "a function, such as '@main'")?;
        self.glossary.functions.get(name).copied().ok_or_else(|| self.undefined_name("function", start))
    }

    pub(super) fn global_reference(&mut self) -> Parsed<GlobalId> {
        let start = self.cursor.at;
        let name = self.cursor.sigil_name(b'@', "a global, such as '@counter'")?;
        self.glossary.globals.get(name).copied().ok_or_else(|| self.undefined_name("global", start))
    }

    /// `@name : $type`, outside any body.
    pub(super) fn typed_function_reference(&mut self) -> Parsed<FuncId> {
        let function = self.function_reference()?;
        self.cursor.expect(b':')?;
        let (start, outer) = (self.cursor.at, self.generic_scope());
        self.enter_generic_scope(SignatureId::EMPTY);
        let written = self.declared_function_type();
        self.enter_generic_scope(outer);
        let mismatch = mismatched_type(self.types, &self.module[function], written?, self.span_since(start));
        mismatch.into_iter().for_each(|error| self.diagnostics.report(error));
        Ok(function)
    }
}

/// The error for a reference to a function, if it is written with another type than the function has.
pub(super) fn mismatched_type(types: &Types, function: &Function, written: TypeId, span: Span) -> Option<Diagnostic> {
    differs(types, function.ty, written, SignatureId::EMPTY).then(|| {
        let [expected, found] = [function.ty, written].map(|ty| types.display(ty, SignatureId::EMPTY));
        let message = format!("'@{}' has type '${expected}', but is written here as '${found}'", function.name);
        Diagnostic::error(span, message).with_note(function.span, "the function is declared here")
    })
}
