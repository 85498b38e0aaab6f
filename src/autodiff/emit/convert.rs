//! Between leaves and the values that hold them: `TangentVector`s, and the elements of array leaves.

use super::helpers::Tangents;
use super::{Emitter, Helper, Operand, Tangent};
use crate::autodiff::shape::Leaf;
use crate::autodiff::shape::form::{Form, Origin};
use crate::sil::{Op, ValueId};
use crate::types::TypeId;

impl Emitter<'_, '_> {
    pub(crate) fn form(&self, ty: TypeId, tangent: TypeId) -> Form {
        self.context.shapes.form(ty, tangent, self.signature())
    }

    fn stored(&self, element: TypeId) -> Tangents {
        Tangents { element, array: self.leaf_type(Leaf::Array(element)) }
    }

    pub(super) fn element_form(&self, tangents: Tangents) -> Form {
        if self.b.types.same(tangents.array, self.stored(tangents.element).array) {
            return self.context.shapes.storage_form(tangents.element, self.signature());
        }
        self.form(tangents.element, self.element_type(tangents.array))
    }

    /// The `tangent` with these leaves, which are those of a `ty`. Missing leaves are zero.
    pub(crate) fn export(&mut self, ty: TypeId, tangent: TypeId, mut leaves: Vec<Tangent>) -> ValueId {
        let value = self.export_form(&self.form(ty, tangent), tangent, &mut leaves);
        leaves.into_iter().flatten().for_each(|unplaced| self.discard(unplaced));
        value
    }

    /// The leaves of the owned tangent of a `ty`.
    pub(crate) fn import(&mut self, ty: TypeId, tangent: ValueId) -> Vec<Tangent> {
        let mut leaves = vec![None; self.leaves(ty).len()];
        self.import_form(&self.form(ty, self.b.type_of(tangent)), tangent, &mut leaves);
        leaves
    }

    pub(super) fn export_element(&mut self, tangents: Tangents, mut leaves: Vec<Tangent>) -> ValueId {
        self.export_form(&self.element_form(tangents), self.element_type(tangents.array), &mut leaves)
    }

    pub(super) fn import_element(&mut self, tangents: Tangents, value: ValueId) -> Vec<Tangent> {
        let mut leaves = vec![None; self.leaves(tangents.element).len()];
        self.import_form(&self.element_form(tangents), value, &mut leaves);
        leaves
    }

    /// An element for an array leaf.
    pub(crate) fn export_stored(&mut self, element: TypeId, leaves: Vec<Tangent>) -> ValueId {
        self.export_element(self.stored(element), leaves)
    }

    pub(crate) fn import_stored(&mut self, element: TypeId, value: ValueId) -> Vec<Tangent> {
        self.import_element(self.stored(element), value)
    }

    /// An owned leaf as a `to`, which for an array may have another type of element.
    fn converted(&mut self, leaf: Leaf, value: ValueId, to: TypeId) -> ValueId {
        match leaf {
            Leaf::Array(element) if !self.b.types.same(self.b.type_of(value), to) => {
                let from = Tangents { element, array: self.b.type_of(value) };
                self.call_helper(Helper::Convert(from, to), &[Operand::Owned(value)])[0]
            }
            _ => value,
        }
    }

    fn export_form(&mut self, form: &Form, ty: TypeId, leaves: &mut [Tangent]) -> ValueId {
        let types = self.b.types;
        match form {
            &Form::Leaf(index, leaf) => {
                let value = self.materialize(leaf, leaves.get_mut(index).and_then(Option::take));
                self.converted(leaf, value, ty)
            }
            Form::Aggregate(parts) => self.export_aggregate(parts, ty, leaves),
            Form::Optional(payload) => {
                let payload = self.export_form(payload, types.optional_payload(ty).unwrap_or(TypeId::UNKNOWN), leaves);
                let (slot, Some(some)) = (self.temporary(ty), types.optional_case(true)) else { return payload };
                let address = self.b.payload(Op::InitEnumDataAddr, slot, some);
                self.put(payload, address);
                self.b.inject_enum_addr(slot, some);
                self.take(slot)
            }
            Form::Filler if types.element_types(ty).is_some_and(|parts| parts.is_empty()) => self.b.aggregate(ty, &[]),
            Form::Filler => self.additive_zero(ty),
        }
    }

    fn export_aggregate(&mut self, parts: &[(Origin, Form)], ty: TypeId, leaves: &mut [Tangent]) -> ValueId {
        let part_types = self.context.shapes.part_types(ty);
        let is_filler = |form: &Form| matches!(form, Form::Filler) && self.b.types.as_tuple(ty).is_none();
        let filled: Vec<_> = parts.iter().map(|(_, form)| is_filler(form)).collect();
        let given = parts.iter().zip(part_types).enumerate().filter(|&(index, _)| !filled[index]);
        let values: Vec<_> = given.map(|(index, (part, ty))| (index, self.export_form(&part.1, ty, leaves))).collect();
        if values.len() == parts.len() && self.is_loadable(ty) {
            return self.b.aggregate(ty, &values.iter().map(|it| it.1).collect::<Vec<_>>());
        }
        let (slot, starts_as_zero) = (self.temporary(ty), filled.contains(&true));
        if starts_as_zero {
            let zero = self.additive_zero(ty);
            self.put(zero, slot);
        }
        for (index, value) in values {
            let address = self.b.element(slot, index);
            if starts_as_zero { self.assign(value, address) } else { self.put(value, address) }
        }
        self.take(slot)
    }

    fn import_form(&mut self, form: &Form, value: ValueId, leaves: &mut [Tangent]) {
        match form {
            &Form::Leaf(index, leaf) => leaves[index] = Some(self.converted(leaf, value, self.leaf_type(leaf))),
            Form::Aggregate(parts) => {
                parts.iter().zip(self.split(value)).for_each(|((_, form), part)| self.import_form(form, part, leaves));
            }
            Form::Optional(payload) => {
                let mut inner = Vec::new();
                payload.collect_leaves(&mut inner);
                let cells: Vec<_> = inner.into_iter().map(|(index, leaf)| (index, self.cell(leaf, None))).collect();
                let optional = self.spill(value);
                let import_payload = |emitter: &mut Self, address| {
                    let (value, mut found) = (emitter.take(address), vec![None; leaves.len()]);
                    emitter.import_form(payload, value, &mut found);
                    for &(index, cell) in &cells {
                        found[index].into_iter().for_each(|tangent| emitter.assign(tangent, cell));
                    }
                };
                self.if_some(optional, import_payload, |_| {});
                cells.into_iter().for_each(|(index, cell)| leaves[index] = Some(self.take(cell)));
            }
            Form::Filler => self.discard(value),
        }
    }

    /// Branches on the optional at an address. `some` gets the payload's address.
    fn if_some(&mut self, optional: ValueId, some: impl FnOnce(&mut Self, ValueId), none: impl FnOnce(&mut Self)) {
        let cases = [true, false].map(|is_some| self.b.types.optional_case(is_some));
        let (done, if_none, if_some) = (self.b.new_block(), self.b.new_block(), self.b.new_block());
        self.b.switch_enum(optional, &[(cases[0], if_some), (cases[1], if_none)]);
        self.b.move_to_end(if_some);
        if let Some(case) = cases[0] {
            let payload = self.b.payload(Op::UncheckedTakeEnumDataAddr, optional, case);
            some(self, payload);
        }
        self.b.br(done, &[]);
        self.b.move_to_end(if_none);
        none(self);
        self.b.br(done, &[]);
        self.b.move_to_end(done);
    }

    /// An owned tangent with the shape of a borrowed original.
    pub(crate) fn padded(&mut self, tangent: ValueId, original: ValueId) -> ValueId {
        let (form, original) = (self.form(self.b.type_of(original), self.b.type_of(tangent)), self.copy(original));
        let (tangent, original) = (self.spill(tangent), self.spill(original));
        self.pad(&form, tangent, original);
        self.discard(original);
        self.take(tangent)
    }

    /// Gives the tangent at one address the shape of the original at another: its counts, and its nils.
    pub(super) fn pad(&mut self, form: &Form, tangent: ValueId, original: ValueId) {
        match form {
            &Form::Leaf(_, Leaf::Array(element)) if self.b.types.array_element(self.b.type_of(original)).is_some() => {
                let tangents = Tangents { element, array: self.b.type_of(tangent) };
                self.call_helper(Helper::Pad(tangents), &[tangent, original].map(Operand::Borrowed));
            }
            Form::Aggregate(parts) => {
                for (index, (origin, form)) in parts.iter().enumerate().filter(|it| it.1.1.follows_original()) {
                    let original = match *origin {
                        Origin::Whole => original,
                        Origin::Part(part) => self.b.element(original, part),
                        Origin::None => continue,
                    };
                    let tangent = self.b.element(tangent, index);
                    self.pad(form, tangent, original);
                }
            }
            Form::Optional(payload) => self.pad_optional(payload, tangent, original),
            Form::Leaf(..) | Form::Filler => {}
        }
    }

    fn pad_optional(&mut self, payload: &Form, tangent: ValueId, original: ValueId) {
        // Projecting a payload counts as taking it, so both sides are worked on in copies.
        let original = self.copy(original);
        let original = self.spill(original);
        let pad_payload = |emitter: &mut Self, original| {
            let value = emitter.take(tangent);
            let mut leaves = Vec::new();
            payload.collect_leaves(&mut leaves);
            let mut leaves = vec![None; leaves.iter().map(|it| it.0 + 1).max().unwrap_or(0)];
            let ty = emitter.b.type_of(tangent);
            emitter.import_form(&Form::Optional(Box::new(payload.clone())), value, &mut leaves);
            let Some(some) = emitter.b.types.optional_case(true) else { return };
            let value = emitter.export_form(payload, emitter.b.types.optional_payload(ty).unwrap_or(ty), &mut leaves);
            let address = emitter.b.payload(Op::InitEnumDataAddr, tangent, some);
            emitter.put(value, address);
            emitter.pad(payload, address, original);
            emitter.b.inject_enum_addr(tangent, some);
            emitter.discard(original);
        };
        self.if_some(original, pad_payload, |emitter| {
            emitter.discard(tangent);
            emitter.b.types.optional_case(false).into_iter().for_each(|none| emitter.b.inject_enum_addr(tangent, none));
        });
    }
}
