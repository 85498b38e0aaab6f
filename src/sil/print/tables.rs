//! Vtables, witness tables and differentiability witnesses.

use super::Printer;
use crate::base::Span;
use crate::sil::members::formal_type;
use crate::sil::{DifferentiabilityWitness, FuncId, Imm, VTable, VTableEntry, WitnessEntry, WitnessTable};
use crate::types::{DeclId, DeclRef, Differentiability, SignatureId};

impl Printer<'_> {
    /// All that comes after the functions.
    pub(super) fn tables(&mut self) {
        let (module, types) = (self.module, self.types);
        for vtable in self.in_order(&module.vtables, |vtable| types.decl(vtable.class).name) {
            self.vtable(vtable);
        }
        let name = |table: &&WitnessTable| (types.display(table.ty, table.signature), types.decl(table.protocol).name);
        for table in self.in_order(&module.witness_tables, name) {
            self.witness_table(table);
        }
        for table in &module.text.other_tables {
            self.mixed(table);
            self.put("\n\n");
        }
    }

    fn table_attributes(&mut self, table: Span) {
        let attributes = self.module.text.table_attributes.get(&table.start);
        self.attributes(attributes.into_iter().flatten().map(|attribute| attribute.as_str()));
    }

    /// `#Type.name: formal type : `
    fn slot(&mut self, method: DeclRef, function: Option<FuncId>) {
        self.member(method);
        self.put(": ");
        let written = self.module.text.slot_types.get(&(method, function)).copied();
        if let Some(ty) = written.unwrap_or_else(|| formal_type(self.types, method)) {
            self.ty(ty);
            self.put(" : ");
        }
    }

    fn end_entry(&mut self, function: FuncId) {
        self.put("\t// ");
        self.demangled(self.module[function].name);
    }

    fn vtable(&mut self, vtable: &VTable) {
        self.put("sil_vtable ");
        self.table_attributes(vtable.span);
        match self.module.text.class_names.get(&vtable.class) {
            Some(written) => self.put(written.as_str()),
            None => self.type_printer().nominal(vtable.class, &[]),
        }
        self.put(" {\n");
        for entry in &vtable.entries {
            self.put("  ");
            self.slot(entry.method, Some(entry.function));
            self.immediate(Imm::Function(entry.function));
            match self.module.text.entry_attributes.get(&(vtable.span.start, entry.method)) {
                Some(written) => written.iter().for_each(|attribute| self.put_all([" [", attribute.as_str(), "]"])),
                None => self.put(self.provenance(vtable.class, entry)),
            }
            self.end_entry(entry.function);
            self.put("\n");
        }
        self.put("}\n\n");
    }

    /// Where an entry that our frontend made comes from.
    fn provenance(&self, class: DeclId, entry: &VTableEntry) -> &'static str {
        let is_own = |member: DeclRef| self.types.ancestors(member.decl).any(|ancestor| ancestor == class);
        match self.module[entry.function].decl {
            _ if self.module.text.is_parsed || is_own(entry.method) => "",
            Some(implementation) if !is_own(implementation) => " [inherited]",
            _ => " [override]",
        }
    }

    /// `<signature> Type: Protocol module name`
    fn conformance(&mut self, table: &WitnessTable) {
        self.type_printer().signature_and_space(table.signature);
        self.ty(table.ty);
        self.put(": ");
        self.type_printer().nominal(table.protocol, &[]);
        self.put_all([" module ", table.module.as_str()]);
    }

    fn witness_table(&mut self, table: &WitnessTable) {
        self.put("sil_witness_table ");
        self.linkage(table.linkage, table.entries.is_some());
        self.table_attributes(table.span);
        self.scope = table.signature;
        self.conformance(table);
        if let Some(entries) = &table.entries {
            self.put(" {\n");
            for &entry in entries {
                self.put("  ");
                self.witness_entry(entry);
                self.put("\n");
            }
            self.put("}");
        }
        self.scope = SignatureId::EMPTY;
        self.put("\n\n");
    }

    fn witness_entry(&mut self, entry: WitnessEntry) {
        match entry {
            WitnessEntry::Method { requirement, function } => {
                self.put("method ");
                self.slot(requirement, function);
                let Some(function) = function else { return self.put("nil") };
                self.immediate(Imm::Function(function));
                self.end_entry(function);
            }
            WitnessEntry::AssociatedType { name, witness } => {
                self.put_all(["associated_type ", name.as_str(), ": "]);
                self.ty(witness);
            }
            WitnessEntry::Carried(text) => self.put(text.as_str()),
        }
    }

    pub(super) fn differentiability_witness(&mut self, witness: &DifferentiabilityWitness) {
        self.put("// differentiability witness for ");
        self.demangled(self.module[witness.original].name);
        self.put("\nsil_differentiability_witness ");
        self.linkage(witness.linkage, witness.is_definition);
        let kind = match witness.kind {
            Differentiability::Forward => "forward",
            Differentiability::Normal => "normal",
            Differentiability::Linear => "linear",
            Differentiability::Reverse | Differentiability::None => "reverse",
        };
        let indices = [format!("parameters {}", witness.config.params), format!("results {}", witness.config.results)];
        self.attributes(witness.is_serialized.then_some("serialized").into_iter().chain([
            kind,
            &indices[0],
            &indices[1],
        ]));
        self.type_printer().signature_and_space(witness.config.signature);
        self.declared_function(witness.original);
        if witness.is_definition {
            self.put(" {\n");
            for (label, derivative) in [("  jvp: ", witness.jvp), ("  vjp: ", witness.vjp)] {
                let Some(derivative) = derivative else { continue };
                self.put(label);
                self.declared_function(derivative);
                self.put("\n");
            }
            self.put("}");
        }
        self.put("\n\n");
    }
}
