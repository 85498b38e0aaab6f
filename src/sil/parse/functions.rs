//! The declarations of functions and globals, and references to them.

use super::Parser;
use super::cursor::{Cursor, Fault, Parsed};
use super::outline::{Item, ItemKind};
use crate::base::{Diagnostic, Span, Symbol};
use crate::sil::{FuncId, Function, Global, GlobalId, Inlining, Linkage};
use crate::types::{SignatureId, TypeId};

/// What the first reading of an item found, and the offset at which the second goes on.
pub(super) enum Header {
    None,
    Function { id: FuncId, linkage: Option<Linkage>, has_ownership: bool, end: usize },
    Global { id: GlobalId, end: usize },
}

impl<'a> Parser<'a> {
    /// Adds a function or a global to the module. It is added even if its type is faulty, so that uses are not.
    pub(super) fn header(&mut self, item: &Item) -> Parsed<Header> {
        if !matches!(item.kind, ItemKind::Function | ItemKind::Global) {
            return Ok(Header::None);
        }
        self.cursor = Cursor::new(&self.file.text, item.start);
        self.cursor.skip_token();
        let (linkage, attributes) = (self.linkage(), self.bracketed_attributes()?);
        let start = self.cursor.at;
        let name = self.cursor.sigil_name(b'@', "a name, such as '@main'")?;
        let span = self.span_since(start);
        if item.kind == ItemKind::Global {
            return self.global_header(name, span, linkage, attributes);
        }
        let mut function = Function::new(Symbol::new(name), TypeId::ERROR, Linkage::PublicExternal, span);
        let has_ownership = attributes.contains(&"ossa");
        attributes.into_iter().for_each(|attribute| self.function_attribute(&mut function, attribute));
        let ty = self.cursor.expect(b':').and_then(|()| self.declared_function_type());
        function.ty = *ty.as_ref().unwrap_or(&TypeId::ERROR);
        let Some(id) = self.add_function(name, function)? else { return Ok(Header::None) };
        ty.map(|_| Header::Function { id, linkage, has_ownership, end: self.cursor.previous_end })
    }

    /// `None` for a function of the library that the module has its own body for, or has no use for.
    fn add_function(&mut self, name: &'a str, function: Function) -> Parsed<Option<FuncId>> {
        if self.is_library {
            let (existing, has_body) = (self.module.function_named(function.name), self.cursor.peek() == b'{');
            let id = existing.or_else(|| (!has_body).then(|| self.module.add_function(function.clone())));
            self.functions.extend(id.map(|id| (name, id)));
            let arity = |ty| self.types.as_sil_function(ty).map(|it| it.argument_types().count());
            let filled = id.filter(|&id| {
                has_body && !self.module[id].is_definition() && arity(self.module[id].ty) == arity(function.ty)
            });
            return Ok(filled.inspect(|&id| self.module[id] = function));
        }
        if let Some(&earlier) = self.functions.get(name) {
            return Err(self.redefinition(&format!("function '@{name}'"), function.span, self.module[earlier].span));
        }
        let id = self.module.add_function(function);
        self.functions.insert(name, id);
        Ok(Some(id))
    }

    /// Reports it, and gives a fault that says nothing more.
    pub(super) fn redefinition(&self, what: &str, span: Span, earlier: Span) -> Box<Fault> {
        let error = Diagnostic::error(span, format!("redefinition of {what}"));
        self.diagnostics.report(error.with_note(earlier, "it was first defined here"));
        Fault::reported()
    }

    fn function_attribute(&mut self, function: &mut Function, attribute: &'a str) {
        match attribute {
            "ossa" => {}
            "transparent" => function.is_transparent = true,
            "thunk" => function.is_thunk = true,
            "noinline" => function.inlining = Inlining::Never,
            "always_inline" => function.inlining = Inlining::Always,
            _ => match attribute.strip_prefix("_semantics") {
                Some(name) => function.semantics.push(self.symbol(name.trim().trim_matches('"'))),
                None => {
                    function.is_thunk |= attribute.ends_with("_thunk");
                    function.attributes.push(self.symbol(attribute));
                }
            },
        }
    }

    fn global_header(
        &mut self,
        name: &'a str,
        span: Span,
        linkage: Option<Linkage>,
        attributes: Vec<&'a str>,
    ) -> Parsed<Header> {
        if let Some(&earlier) = self.globals.get(name) {
            return Err(self.redefinition(&format!("global '@{name}'"), span, self.module[earlier].span));
        }
        let id = self.module.add_global(Global {
            is_let: attributes.contains(&"let"),
            attributes: attributes.into_iter().filter(|&attribute| attribute != "let").map(Symbol::new).collect(),
            ..Global::new(Symbol::new(name), TypeId::ERROR, linkage.unwrap_or(Linkage::Public), span)
        });
        self.globals.insert(name, id);
        self.cursor.expect(b':')?;
        self.module[id].ty = self.sil_type()?;
        Ok(Header::Global { id, end: self.cursor.previous_end })
    }

    pub(super) fn linkage(&mut self) -> Option<Linkage> {
        let word = self.cursor.peek_word();
        Linkage::NAMES.iter().find(|(_, name)| *name == word && self.cursor.eat_text(name)).map(|&(linkage, _)| linkage)
    }

    /// What is in each pair of brackets that comes next.
    pub(super) fn bracketed_attributes(&mut self) -> Parsed<Vec<&'a str>> {
        std::iter::from_fn(|| (self.cursor.peek() == b'[').then(|| self.cursor.bracketed(b'[', b']'))).collect()
    }

    /// Reads the rest of a function or a global.
    pub(super) fn definition(&mut self, header: Header) -> Parsed<()> {
        match header {
            Header::None => {
                self.cursor.skip_rest();
                Ok(())
            }
            Header::Function { id, linkage, has_ownership, end } => {
                self.cursor.resume(end);
                self.functions_read = id.as_u32() as usize + 1;
                let result = self.function_body(id, has_ownership);
                let function = &mut self.module[id];
                function.linkage = linkage.unwrap_or(Linkage::implied(function.is_definition()));
                result
            }
            Header::Global { id, end } => {
                self.cursor.resume(end);
                if self.cursor.eat(b'=') {
                    self.cursor.expect(b'{')?;
                    self.module[id].initializer = self.blocks(SignatureId::EMPTY, false)?;
                }
                Ok(())
            }
        }
    }

    fn function_body(&mut self, id: FuncId, has_ownership: bool) -> Parsed<()> {
        if self.cursor.eat_text("!function_entry_count(") {
            self.module.text.entry_counts.insert(id, self.cursor.number()?);
            self.cursor.expect(b')')?;
        }
        if !self.cursor.eat(b'{') {
            return Ok(());
        }
        while self.cursor.peek() == b'[' {
            let start = self.cursor.at;
            self.cursor.bracketed(b'[', b']')?;
            let list = self.cursor.since(start);
            let list = self.symbol(&list[1..list.len() - 1]);
            self.module[id].effect_lists.push(list);
        }
        if !self.module[id].effect_lists.is_empty() && self.cursor.eat(b'}') {
            return Ok(());
        }
        let signature = self.types.as_sil_function(self.module[id].ty).map_or(SignatureId::EMPTY, |ty| ty.signature);
        if let Some(body) = self.blocks(signature, has_ownership)? {
            self.module[id].set_body(body);
        }
        Ok(())
    }

    pub(super) fn function_reference(&mut self) -> Parsed<FuncId> {
        let start = self.cursor.at;
        let name = self.cursor.sigil_name(b'@', "a function, such as '@main'")?;
        self.functions.get(name).copied().ok_or_else(|| self.undefined_name("function", name, start))
    }

    pub(super) fn global_reference(&mut self) -> Parsed<GlobalId> {
        let start = self.cursor.at;
        let name = self.cursor.sigil_name(b'@', "a global, such as '@counter'")?;
        self.globals.get(name).copied().ok_or_else(|| self.undefined_name("global", name, start))
    }

    fn undefined_name(&mut self, what: &str, name: &'a str, start: usize) -> Box<Fault> {
        if self.undefined.insert(name) {
            self.cursor.fault(start, format!("use of undefined {what} '@{name}'"))
        } else {
            Fault::reported()
        }
    }

    /// `@name : $type`, outside any body.
    pub(super) fn typed_function_reference(&mut self) -> Parsed<FuncId> {
        let function = self.function_reference()?;
        self.cursor.expect(b':')?;
        let (start, outer) = (self.cursor.at, self.generic_scope());
        self.enter_generic_scope(SignatureId::EMPTY);
        let written = self.declared_function_type();
        self.enter_generic_scope(outer);
        self.check_function_type(function, written?, start);
        Ok(function)
    }

    pub(super) fn check_function_type(&self, function: FuncId, written: TypeId, start: usize) {
        let declared = &self.module[function];
        if !self.is_library && self.differs(declared.ty, written) {
            let [expected, found] = [declared.ty, written].map(|ty| self.types.display(ty, SignatureId::EMPTY));
            let message = format!("'@{}' has type '${expected}', but is written here as '${found}'", declared.name);
            let error = Diagnostic::error(self.span_since(start), message);
            self.diagnostics.report(error.with_note(declared.span, "the function is declared here"));
        }
    }
}
