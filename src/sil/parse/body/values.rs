//! The names of values, and what the types that are written at their uses say about them.
//!
//! A value's type is stated, or inferred from its instruction. An inferred one gives way to a written one wherever
//! our idea of the library or of a lowering could be the cause of the difference.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::BodyParser;
use crate::base::{Diagnostic, Span};
use crate::sil::parse::cursor::{Fault, Parsed};
use crate::sil::parse::types::differs;
use crate::sil::{Def, Op, ValueId, infer};
use crate::types::{Contents, SilType, TypeId, TypeKind};

/// Room for this many spares most bodies from growing a table.
const USUAL_VALUES: usize = 128;

const UNKNOWN: SilType = SilType::object(TypeId::UNKNOWN);

#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
}

#[derive(Clone, Copy)]
struct Binding {
    value: ValueId,
    /// Where it was defined, or else first used.
    start: usize,
    is_defined: bool,
}

#[derive(Default)]
pub(super) struct ValueTable<'a> {
    bindings: FxHashMap<&'a str, Binding>,
    /// The values whose types have been written down.
    stated: SecondaryMap<ValueId, bool>,
    placeholders: EntitySet<ValueId>,
    /// How many names are used and not yet defined.
    pending: usize,
    /// A value was used without a type before its definition, so inference must run again.
    has_untyped_forward_use: bool,
}

impl ValueTable<'_> {
    pub(super) fn clear(&mut self) {
        // Clearing takes as long as the table is large, which one huge function would make every later one pay.
        self.bindings.clear();
        self.bindings.shrink_to(1024);
        self.stated.clear();
        self.stated.resize(USUAL_VALUES);
        self.placeholders.clear();
        (self.pending, self.has_untyped_forward_use) = (0, false);
    }
}

impl<'a> BodyParser<'_, 'a> {
    fn name_span(&self, name: Name<'_>) -> Span {
        self.file.span(name.start, name.start + 1 + name.text.len())
    }

    pub(super) fn define(&mut self, name: Name<'a>, value: ValueId, is_stated: bool) -> Parsed<()> {
        let table = &mut *self.values;
        table.stated[value] |= is_stated;
        let binding = Binding { value, start: name.start, is_defined: true };
        let Some(earlier) = table.bindings.insert(name.text, binding) else { return Ok(()) };
        let earlier_name = Name { start: earlier.start, ..name };
        if earlier.is_defined {
            return Err(Fault::redefinition(
                self.file,
                &format!("value '%{}'", name.text),
                self.name_span(name),
                self.name_span(earlier_name),
            ));
        }
        table.pending -= 1;
        let written = self.body.ty(earlier.value);
        if written.ty == TypeId::UNKNOWN {
            table.has_untyped_forward_use = true;
        } else {
            self.annotate(value, written, self.name_span(earlier_name));
        }
        self.body.replace_all_uses(earlier.value, value);
        Ok(())
    }

    /// Defines a name whose definition is faulty, so that its uses are not.
    pub(super) fn poison(&mut self, name: &'a str) {
        let value = self.body.undef(SilType::object(TypeId::ERROR));
        let earlier = self
            .values
            .bindings
            .insert(name, Binding { value, start: self.cursor.previous_end - name.len() - 1, is_defined: true });
        self.values.pending -= usize::from(earlier.is_some_and(|earlier| !earlier.is_defined));
    }

    /// `%name` or `undef`.
    #[inline]
    pub(super) fn bare_value(&mut self) -> Parsed<ValueId> {
        if self.cursor.peek() != b'%' && self.cursor.eat_text("undef") {
            return Ok(self.body.undef(UNKNOWN));
        }
        let name = self.value_name()?;
        Ok(self.values.bindings.get(name.text).map(|it| it.value).unwrap_or_else(|| self.forward_use(name)))
    }

    #[cold]
    fn forward_use(&mut self, name: Name<'a>) -> ValueId {
        let value = self.body.undef(UNKNOWN);
        self.values.pending += 1;
        self.values.placeholders.insert(value);
        self.values.bindings.insert(name.text, Binding { value, start: name.start, is_defined: false });
        value
    }

    /// Whether the value stands in for one that is defined further down.
    pub(super) fn is_forward_use(&self, value: ValueId) -> bool {
        self.values.placeholders.contains(value)
    }

    /// A value and its type, which Swift 6.1 leaves out.
    pub(super) fn typed_value(&mut self) -> Parsed<ValueId> {
        let (start, value) = (self.cursor.at, self.bare_value()?);
        if self.cursor.eat(b':') {
            let written = self.likely_sil_type(self.body.ty(value).ty)?;
            self.annotate(value, written, self.span_since(start));
        } else {
            self.spelling.omits_operand_types = true;
        }
        Ok(value)
    }

    /// Takes note of a type that is written for a value.
    #[inline]
    pub(super) fn annotate(&mut self, value: ValueId, written: SilType, span: Span) {
        if self.body.ty(value) != written {
            self.reconcile(value, written, span);
        }
        self.values.stated[value] = true;
    }

    fn reconcile(&mut self, value: ValueId, written: SilType, span: Span) {
        let (body, ty) = (&*self.body, self.body.ty(value));
        let is_stated = self.values.stated[value];
        let is_known = !matches!(ty.ty, TypeId::UNKNOWN | TypeId::ERROR);
        let is_reliable = is_stated || self.is_inferred_reliably(value);
        if is_known
            && (ty.is_address != written.is_address
                || (is_reliable && differs(self.types, ty.ty, written.ty, body.signature)))
        {
            let [actual, written] = [ty, written].map(|ty| self.types.display_sil(ty, body.signature));
            let name = self.file.slice(span).split([' ', ':', '(', '<']).next().unwrap_or_default();
            let error =
                Diagnostic::error(span, format!("'{name}' has type '{actual}', but is written here as '{written}'"));
            let definition = match body.def(value) {
                Def::Result(inst) => body.span(inst),
                Def::Argument(block) => body.block_span(block),
                Def::Undef => Span::NONE,
            };
            self.diagnostics.push(if definition.is_none() {
                error
            } else {
                error.with_note(definition, "it is defined here")
            });
        } else if !is_stated && ty.ty != TypeId::ERROR {
            self.body.set_type(value, written);
        }
    }

    /// Whether a written type that differs from the inferred one is sure to be a mistake.
    fn is_inferred_reliably(&self, value: ValueId) -> bool {
        let body = &*self.body;
        let is_from_layout = body.defined_by(value, Op::DestructureStruct).is_some();
        !is_from_layout && !self.names.glossary().is_dump && self.is_plain(body.ty(value).ty, 0)
    }

    /// Whether a type is made of nominal types, builtins and tuples alone.
    fn is_plain(&self, ty: TypeId, depth: usize) -> bool {
        let mut is_plain = depth < 4;
        match self.types.kind(ty) {
            kind @ (TypeKind::Builtin(_) | TypeKind::Nominal { .. } | TypeKind::Tuple(_)) => {
                kind.for_each_operand(self.types, |operand, _| {
                    is_plain = is_plain && self.is_plain(operand, depth + 1)
                });
                is_plain
            }
            _ => false,
        }
    }

    /// Reports the names that were never defined, and infers what had to wait for a later definition.
    pub(super) fn finish_values(&mut self) {
        if self.values.pending > 0 {
            let undefined = self.values.bindings.iter().filter(|(_, binding)| !binding.is_defined);
            let mut names: Vec<_> = undefined.map(|(text, binding)| Name { text, start: binding.start }).collect();
            names.sort_unstable_by_key(|name| name.start);
            for name in names {
                let message = format!("use of undefined value '%{}'", name.text);
                self.diagnostics.push(Diagnostic::error(self.name_span(name), message));
            }
        }
        if self.values.has_untyped_forward_use {
            self.infer_again();
        }
    }

    fn infer_again(&mut self) {
        let (body, stated) = (&mut *self.body, &self.values.stated);
        let mut pending: Vec<_> = (0..body.insts.len()).rev().map(crate::sil::InstId::new).collect();
        while let Some(inst) = pending.pop() {
            let inferred = infer::result_types(self.types, self.names.module(), body, inst).unwrap_or_default();
            for (result, ty) in body.results(inst).zip(inferred) {
                let is_better = |old: SilType| {
                    self.types.has(old.ty, Contents::UNDECLARED) && !self.types.has(ty.ty, Contents::UNDECLARED)
                };
                if !stated[result] && is_better(body.ty(result)) {
                    body.set_type(result, ty);
                    pending.extend(body.users(result));
                }
            }
        }
    }
}
