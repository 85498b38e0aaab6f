//! The patterns of `keypath` and `sil_property`, which are kept as mixed text.

use super::Parser;
use super::cursor::{Parsed, Reader};
use super::types::TypeReader;
use crate::base::Symbol;
use crate::sil::Imm;
use crate::sil::text::Mixed;
use crate::types::SignatureId;

pub(super) fn words(text: &str) -> Imm {
    Imm::Verbatim(Symbol::new(text))
}

impl Parser<'_> {
    /// `<signature> (root $T; component; ...) <substitutions>`
    pub(super) fn key_path(&mut self) -> Parsed<Mixed> {
        let (mut pattern, outer) = (Mixed::new(), self.generic_scope());
        let result = self.key_path_pattern(&mut pattern);
        self.enter_generic_scope(outer);
        result?;
        if self.cursor.continues_with(b'<') {
            pattern.push(Imm::Subs(self.substitutions()?));
        }
        Ok(pattern)
    }

    /// Leaves the pattern's signature as the generic scope.
    pub(super) fn key_path_pattern(&mut self, out: &mut Mixed) -> Parsed<()> {
        let signature = self.generic_signature()?;
        self.enter_generic_scope(signature);
        let has_space = signature != SignatureId::EMPTY || !out.is_empty();
        out.extend([Imm::Signature(signature), words(if has_space { " (" } else { "(" })]);
        self.cursor.expect(b'(')?;
        while self.cursor.peek() != b')' {
            self.key_path_component(out)?;
            if !self.cursor.eat(b';') {
                break;
            }
            out.push(words("; "));
        }
        out.push(words(")"));
        self.cursor.expect(b')')
    }

    fn key_path_component(&mut self, out: &mut Mixed) -> Parsed<()> {
        let (start, kind) = (self.cursor.at, self.cursor.word("a key path component")?);
        out.push(words(kind));
        match kind {
            "objc" => out.extend([words(" "), Imm::Str(self.symbols.string(&mut self.cursor)?)]),
            "root" => self.pattern_type(" ", out)?,
            "stored_property" => {
                out.extend([words(" "), Imm::Decl(self.field_or_case()?)]);
                self.pattern_annotation(out)?;
            }
            "tuple_element" => {
                self.cursor.expect(b'#')?;
                out.extend([words(" #"), Imm::Int(self.cursor.number()?)]);
                self.pattern_annotation(out)?;
            }
            "optional_chain" | "optional_wrap" | "optional_force" => self.pattern_annotation(out)?,
            "gettable_property" | "settable_property" | "method" => {
                self.pattern_type(" ", out)?;
                while self.cursor.eat(b',') {
                    self.computed_property_field(out)?;
                }
            }
            _ => return Err(self.cursor.fault(start, format!("unknown key path component '{kind}'"))),
        }
        Ok(())
    }

    fn computed_property_field(&mut self, out: &mut Mixed) -> Parsed<()> {
        let (start, field) = (self.cursor.at, self.cursor.word("a field, such as 'getter'")?);
        out.push(words(&format!(", {field} ")));
        match field {
            "id" if self.cursor.is_at("##") => {
                self.cursor.advance(1);
                out.extend([words("#"), Imm::Decl(self.field_or_case()?)]);
            }
            "id" if self.cursor.peek() == b'#' => {
                let (method, ty) = self.method()?;
                out.push(Imm::Method(method));
                out.extend(ty.into_iter().flat_map(|ty| [words(" : "), Imm::MethodType(ty)]));
            }
            "id" | "getter" | "setter" | "indices_equals" | "indices_hash" => {
                out.push(Imm::Function(self.function_reference()?));
                self.pattern_annotation(out)?;
            }
            "indices" => self.key_path_indices(out)?,
            "external" => {
                out.push(Imm::Decl(self.field_or_case()?));
                let subs = self.substitutions()?;
                for (index, &ty) in self.types.list(subs).iter().enumerate() {
                    out.extend([words(if index == 0 { "<" } else { ", " }), Imm::MethodType(ty)]);
                }
                out.extend((!subs.is_empty()).then(|| words(">")));
            }
            _ => return Err(self.cursor.fault(start, format!("unknown field '{field}' in a key path component"))),
        }
        Ok(())
    }

    /// `[%$0 : $Formal : $Lowered, ...]`
    fn key_path_indices(&mut self, out: &mut Mixed) -> Parsed<()> {
        self.cursor.expect(b'[')?;
        let mut separator = "[";
        self.list_until(b']', |parser| {
            let operand = parser.cursor.sigil_name(b'%', "an operand, such as '%$0'")?;
            out.push(words(&format!("{}%{operand}", std::mem::replace(&mut separator, ", "))));
            parser.pattern_annotation(out)?;
            parser.pattern_annotation(out)
        })?;
        out.push(words(if separator == "[" { "[]" } else { "]" }));
        Ok(())
    }

    fn pattern_annotation(&mut self, out: &mut Mixed) -> Parsed<()> {
        self.cursor.expect(b':')?;
        self.pattern_type(" : ", out)
    }

    /// The pattern binds its own parameters, so its types are never substituted.
    fn pattern_type(&mut self, before: &str, out: &mut Mixed) -> Parsed<()> {
        let is_lowered = self.cursor.is_at("$*") || self.cursor.is_at("$@");
        let (sigil, ty) = if is_lowered {
            self.sil_type().map(|ty| (if ty.is_address { "$*" } else { "$" }, ty.ty))?
        } else {
            self.cursor.expect(b'$')?;
            ("$", self.formal_type()?)
        };
        out.extend([words(&format!("{before}{sigil}")), Imm::MethodType(ty)]);
        Ok(())
    }
}
