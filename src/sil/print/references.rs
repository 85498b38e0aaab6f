//! Immediates, and references to the members of types.

use std::fmt::Write;

use super::Printer;
use crate::sil::Imm;
use crate::sil::members::{ACCESSOR_NAMES, ENTRY_NAMES, named_decl};
use crate::types::{DeclId, DeclKind, DeclRef, Entry, SignatureId, TypePrinter, TypeStyle, Types};

/// Whether a name needs backticks.
pub(super) fn is_keyword(name: &str) -> bool {
    const KEYWORDS: &str = "as break case catch class continue default defer do else enum extension false for func \
        guard if import in inout internal is let nil operator private protocol public repeat return static struct \
        super switch throw throws true try var where while";
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// What follows the `#` in a reference to a member.
pub(crate) fn member_text(types: &Types, module: Option<DeclId>, member: DeclRef) -> String {
    let named = named_decl(types, member.decl);
    let decl = types.decl(named);
    let (name, mut text) = (decl.name.as_str(), String::new());
    if decl.modifiers.is_external {
        return name.into();
    }
    if let Some(owner) = types.enclosing_type_decl(named) {
        TypePrinter::new(types, &mut text, TypeStyle::Sil { module }, SignatureId::EMPTY).nominal(owner, &[]);
        text += ".";
    }
    let is_operator = name.starts_with(|first: char| !first.is_alphabetic() && first != '_' && first != '$');
    let is_field = member.entry == Entry::Function && named == member.decl && decl.kind == DeclKind::Var;
    let quote = if is_operator {
        "\""
    } else if is_keyword(name) && !is_field {
        "`"
    } else {
        ""
    };
    text.extend([quote, name, quote]);
    if has_twin(types, named) {
        let labels = decl.labels.iter().flat_map(|label| [if label.is_empty() { "_" } else { label.as_str() }, ":"]);
        text.extend(std::iter::once("(").chain(labels).chain([")"]));
    }
    let accessor = ACCESSOR_NAMES.iter().find(|(kind, _)| types.decl(member.decl).kind == DeclKind::Accessor(*kind));
    let entry = ENTRY_NAMES.iter().find(|(entry, _)| *entry == member.entry);
    text.extend(accessor.map(|it| it.1).or(entry.map(|it| it.1)).into_iter().flat_map(|kind| ["!", kind]));
    text
}

/// Whether another member differs from this one only in its labels. Swift prints the two alike; we add the labels.
fn has_twin(types: &Types, member: DeclId) -> bool {
    let decl = types.decl(member);
    let is_twin = |other: DeclId| {
        let twin = types.decl(other);
        twin.name == decl.name && twin.labels != decl.labels && (decl.kind == DeclKind::Case || twin.ty() == decl.ty())
    };
    decl.kind != DeclKind::Var
        && decl.parent.is_some_and(|parent| types.decl(parent).members().into_iter().any(is_twin))
}

impl Printer<'_> {
    pub(super) fn member(&mut self, member: DeclRef) {
        let (types, text) = (self.types, &self.module.text);
        let name = self.member_texts.entry(member).or_insert_with(|| match text.member_names.get(&member) {
            Some(written) => written.as_str().into(),
            None => member_text(types, text.decl, member).into(),
        });
        self.out.extend(["#", name]);
    }

    pub(super) fn immediate(&mut self, imm: Imm) {
        match imm {
            Imm::Flag(flag) => self.put(flag.name()),
            Imm::Verbatim(text) | Imm::BigInt(text) => self.put(text.as_str()),
            Imm::Int(value) => match u32::try_from(value) {
                Ok(small) => self.number(small),
                Err(_) => self.put(&value.to_string()),
            },
            Imm::Float(bits) => _ = write!(self.out, "0x{bits:X}"),
            Imm::WideFloat(digits) => self.put_all(["0x", digits.as_str()]),
            Imm::Str(text) => self.quoted(text.as_str()),
            Imm::Formal(ty) | Imm::MethodType(ty) => self.ty(ty),
            Imm::Type(ty) => self.sil_type(ty),
            Imm::Subs(subs) => {
                for (index, &ty) in self.types.list(subs).iter().enumerate() {
                    self.put(if index == 0 { "<" } else { ", " });
                    self.ty(ty);
                }
                self.put_if(!subs.is_empty(), ">");
            }
            Imm::Signature(signature) => self.type_printer().signature(signature),
            Imm::Decl(decl) => self.member(DeclRef::function(decl)),
            Imm::Method(method) => self.member(method),
            Imm::Function(function) => self.put_all(["@", self.module[function].name.as_str()]),
            Imm::Global(global) => self.put_all(["@", self.module[global].name.as_str()]),
            Imm::Block(block) => self.block_name(block),
            Imm::Ownership(ownership) => self.put_all(["@", ownership.name()]),
            Imm::Parameter(index) | Imm::Result(index) => {
                self.put(" ");
                self.number(index);
            }
        }
    }

    /// See `text::Mixed`.
    pub(super) fn mixed(&mut self, imms: &[Imm]) {
        let outer = std::mem::replace(&mut self.scope, SignatureId::EMPTY);
        for &imm in imms {
            if let Imm::Signature(signature) = imm {
                self.scope = signature;
            }
            self.immediate(imm);
        }
        self.scope = outer;
    }
}
