//! Vtables, witness tables, differentiability witnesses, and the tables that we only carry.

use super::Parser;
use super::cursor::Parsed;
use super::key_paths::words;
use super::types::TypeReader;
use crate::base::{Span, Symbol};
use crate::sil::text::Mixed;
use crate::sil::{DifferentiabilityWitness, FuncId, Imm, Linkage, VTable, VTableEntry, WitnessEntry, WitnessTable};
use crate::types::{Decl, DeclId, DeclKind, DeclRef, DerivativeConfig, Differentiability};

const DIFFERENTIABILITY_KINDS: [(&str, Differentiability); 4] = [
    ("[reverse]", Differentiability::Reverse),
    ("[forward]", Differentiability::Forward),
    ("[normal]", Differentiability::Normal),
    ("[linear]", Differentiability::Linear),
];

impl<'a> Parser<'a> {
    pub(super) fn table(&mut self) -> Parsed<()> {
        let (start, keyword) = (self.cursor.at, self.cursor.peek_word());
        let read: fn(&mut Self, usize) -> Parsed<()> = match keyword {
            "sil_vtable" => Self::vtable,
            "sil_witness_table" => Self::witness_table,
            "sil_differentiability_witness" => Self::differentiability_witness,
            "sil_default_witness_table" | "sil_default_override_table" | "sil_moveonlydeinit" => Self::carried_table,
            "sil_property" => Self::property,
            "sil_coverage_map" => Self::coverage_map,
            _ => return Err(self.cursor.unexpected("a declaration")),
        };
        self.cursor.advance(keyword.len());
        let result = read(self, start);
        self.module.text.lacks_declarations |= result.is_err() && keyword == "sil_differentiability_witness";
        result
    }

    /// The attributes before a table's type, which may itself start with a bracket.
    fn table_attributes(&mut self, start: usize) -> Parsed<()> {
        while self.cursor.peek() == b'['
            && self.cursor.peek_after_sigil().starts_with(|it: char| it.is_ascii_lowercase())
        {
            let attribute = Symbol::new(self.cursor.bracketed(b'[', b']')?);
            self.module.text.table_attributes.entry(self.file.span(start, start).start).or_default().push(attribute);
        }
        Ok(())
    }

    /// The type that a table is for. A specialized table has a SIL type.
    fn table_subject(&mut self) -> Parsed<()> {
        if self.cursor.peek() == b'$' { self.sil_type().map(drop) } else { self.type_path().map(drop) }
    }

    /// Reads the entries in braces. One that is faulty is reported and left out.
    fn entries<T>(&mut self, mut read: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let (opening, mut entries) = (self.cursor.at, Vec::new());
        self.cursor.expect(b'{')?;
        self.references.start_table();
        while !self.cursor.eat(b'}') {
            if self.cursor.is_done() {
                return Err(self.cursor.fault_at(opening, "this '{' is never closed"));
            }
            let start = self.cursor.at;
            match read(self) {
                Ok(entry) => entries.push(entry),
                Err(fault) => {
                    self.report(&fault);
                    if !self.cursor.starts_line || self.cursor.at == start {
                        self.cursor.skip_line();
                    }
                }
            }
        }
        Ok(entries)
    }

    /// `#Type.name: formal type : @function`, or `nil` for the function.
    fn slot(&mut self) -> Parsed<(DeclRef, Option<FuncId>)> {
        let (method, ty) = self.slot_method()?;
        self.cursor.expect(b':')?;
        self.linkage();
        let function = if self.cursor.eat_text("nil") { None } else { Some(self.function_reference()?) };
        self.module.text.slot_types.insert((method, function), ty);
        Ok((method, function))
    }

    fn vtable(&mut self, start: usize) -> Parsed<()> {
        self.table_attributes(start)?;
        let name_start = self.cursor.at;
        self.table_subject()?;
        let (name, span) = (self.cursor.since(name_start), self.span_since(start));
        // A nested class is named without what is around it.
        let class = self.owner(name).or_else(|| self.nested_class(name)).unwrap_or_else(|| {
            let mut external = Decl::new(DeclKind::Class, Symbol::new(name), None, span);
            external.modifiers.is_external = true;
            self.types.declare(external)
        });
        self.module.text.class_names.insert(class, Symbol::new(name));
        let entries = self.entries(|parser| parser.vtable_entry(span))?.into_iter().flatten().collect();
        self.module.vtables.push(VTable { class, span, entries });
        Ok(())
    }

    /// The first nested class of that name that has no vtable yet.
    fn nested_class(&self, name: &str) -> Option<DeclId> {
        let is_free = |decl: &DeclId| !self.module.text.class_names.contains_key(decl);
        self.references.types_named(name).filter(is_free).find(|&decl| self.types.decl(decl).kind == DeclKind::Class)
    }

    fn vtable_entry(&mut self, table: Span) -> Parsed<Option<VTableEntry>> {
        if self.cursor.eat_text("conformance") {
            return self.conformance_reference().map(|()| None);
        }
        if self.cursor.eat_text("no_conformance") {
            return self.protocol().map(|_| None);
        }
        let (method, function) = self.slot()?;
        let attributes = self.bracketed_attributes()?;
        if !attributes.is_empty() {
            self.module
                .text
                .entry_attributes
                .insert((table.start, method), attributes.into_iter().map(Symbol::new).collect());
        }
        Ok(function.map(|function| VTableEntry { method, function }))
    }

    fn witness_table(&mut self, start: usize) -> Parsed<()> {
        let linkage = self.linkage();
        self.table_attributes(start)?;
        let signature = self.generic_signature()?;
        self.enter_generic_scope(signature);
        let ty = self.formal_type()?;
        self.cursor.expect(b':')?;
        let protocol = self.protocol()?;
        self.cursor.expect_text("module")?;
        let (module, span) = (Symbol::new(self.cursor.identifier("a module")?), self.span_since(start));
        let entries = if self.cursor.peek() == b'{' { Some(self.entries(Self::witness_entry)?) } else { None };
        let linkage = linkage.unwrap_or(Linkage::implied(entries.is_some()));
        self.module.witness_tables.push(WitnessTable { ty, signature, protocol, module, linkage, span, entries });
        Ok(())
    }

    fn witness_entry(&mut self) -> Parsed<WitnessEntry> {
        let start = self.cursor.at;
        match self.cursor.word("an entry, such as 'method'")? {
            "method" => {
                return self.slot().map(|(requirement, function)| WitnessEntry::Method { requirement, function });
            }
            "associated_type" => {
                let name = Symbol::new(self.cursor.identifier("an associated type")?);
                self.cursor.expect(b':')?;
                return Ok(WitnessEntry::AssociatedType { name, witness: self.formal_type()? });
            }
            "no_default" => return Ok(WitnessEntry::Carried(self.cursor.one_line(start))),
            "base_protocol" => _ = self.protocol()?,
            "associated_type_protocol" | "associated_conformance" | "conditional_conformance" => {
                self.cursor.bracketed(b'(', b')')?;
            }
            other => return Err(self.cursor.fault(start, format!("unknown witness table entry '{other}'"))),
        }
        self.cursor.expect(b':')?;
        self.conformance_reference()?;
        Ok(WitnessEntry::Carried(self.cursor.one_line(start)))
    }

    /// `T: P module M`, `T: specialize <A> (conformance)`, `T: inherit (conformance)` or `dependent`.
    fn conformance_reference(&mut self) -> Parsed<()> {
        if self.cursor.eat_text("dependent") {
            return if self.cursor.starts_line || self.cursor.peek() == b')' {
                Ok(())
            } else {
                self.formal_type().map(drop)
            };
        }
        self.generic_signature()?;
        self.formal_type()?;
        self.cursor.expect(b':')?;
        if self.cursor.eat_text("specialize") || self.cursor.eat_text("inherit") {
            self.substitutions()?;
            self.cursor.expect(b'(')?;
            self.nested(Self::conformance_reference)?;
            return self.cursor.expect(b')');
        }
        self.protocol()?;
        self.cursor.expect_text("module")?;
        self.cursor.identifier("a module").map(drop)
    }

    fn differentiability_witness(&mut self, start: usize) -> Parsed<()> {
        let (linkage, is_serialized) = (self.linkage(), self.cursor.eat_text("[serialized]"));
        let kind = DIFFERENTIABILITY_KINDS.into_iter().find(|(text, _)| self.cursor.eat_text(text));
        let mut indices =
            |label| self.cursor.indices(label).map(|all| all.into_iter().map(|index| index as usize).collect());
        let (params, results) = (indices("parameters")?, indices("results")?);
        let config = DerivativeConfig { params, results, signature: self.generic_signature()? };
        let (original, span) = (self.typed_function_reference()?, self.span_since(start));
        let is_definition = self.cursor.peek() == b'{';
        let (mut derivatives, mut spans) = ([None; 2], [Span::NONE; 2]);
        if is_definition {
            self.entries(|parser| {
                let start = parser.cursor.at;
                let index = ["jvp", "vjp"].iter().position(|label| parser.cursor.eat_text(label));
                let index = index.ok_or_else(|| parser.cursor.unexpected("'jvp' or 'vjp'"))?;
                parser.cursor.expect(b':')?;
                (derivatives[index], spans[index]) =
                    (Some(parser.typed_function_reference()?), parser.span_since(start));
                Ok(())
            })?;
        }
        let ([jvp, vjp], linkage) = (derivatives, linkage.unwrap_or(Linkage::implied(is_definition)));
        // Swift 5.3 had only one kind, and did not name it.
        let kind = kind.map_or(Differentiability::Reverse, |(_, kind)| kind);
        let witness =
            DifferentiabilityWitness { original, kind, config, linkage, is_serialized, span, is_definition, jvp, vjp };
        let id = self.module.add_differentiability_witness(witness);
        self.module.text.derivative_spans.insert(id, spans);
        Ok(())
    }

    /// A table whose entries are witnesses, slots or bare functions.
    fn carried_table(&mut self, start: usize) -> Parsed<()> {
        self.linkage();
        self.bracketed_attributes()?;
        self.table_subject()?;
        let mut table = vec![Imm::Verbatim(self.cursor.one_line(start)), words(" {")];
        self.entries(|parser| parser.carried_entry(&mut table))?;
        table.push(words("\n}"));
        self.module.text.other_tables.push(table);
        Ok(())
    }

    /// The function that an entry ends in is kept as one.
    fn carried_entry(&mut self, table: &mut Mixed) -> Parsed<()> {
        let start = self.cursor.at;
        let function = match self.cursor.peek() {
            b'@' => Some(self.function_reference()?),
            b'#' => {
                self.selector()?;
                self.cursor.expect(b':')?;
                self.slot()?.1
            }
            _ => {
                if let WitnessEntry::Method { function, .. } = self.witness_entry()? {
                    function
                } else {
                    None
                }
            }
        };
        let text = self.cursor.one_line(start).as_str();
        let before = text.rsplit_once('@').filter(|_| function.is_some()).map_or(text, |(before, _)| before);
        table.extend([words("\n  "), words(before)].into_iter().chain(function.map(Imm::Function)));
        Ok(())
    }

    fn property(&mut self, start: usize) -> Parsed<()> {
        self.bracketed_attributes()?;
        self.selector()?;
        let mut table = vec![Imm::Verbatim(self.cursor.one_line(start))];
        self.key_path_pattern(&mut table)?;
        self.module.text.other_tables.push(table);
        Ok(())
    }

    /// `"file" "function" "profile name" hash { line:column -> line:column : counter ... }`
    fn coverage_map(&mut self, start: usize) -> Parsed<()> {
        while self.cursor.peek() == b'"' {
            self.cursor.string()?;
        }
        self.cursor.number::<u64>()?;
        let mut table = vec![Imm::Verbatim(self.cursor.one_line(start)), words(" {")];
        let regions = self.entries(|parser| {
            let start = parser.cursor.at;
            for separator in [":", "->", ":", ":"] {
                parser.cursor.number::<u32>()?;
                parser.cursor.expect_text(separator)?;
            }
            if parser.cursor.peek() == b'(' {
                parser.cursor.bracketed(b'(', b')')?
            } else {
                parser.cursor.word("a counter")?
            };
            Ok([words("\n  "), Imm::Verbatim(parser.cursor.one_line(start))])
        })?;
        table.extend(regions.into_iter().flatten().chain([words("\n}")]));
        self.module.text.other_tables.push(table);
        Ok(())
    }
}
