//! Zero and addition for each kind of leaf.

use super::helpers::Tangents;
use super::{Emitter, Helper, Operand, Tangent};
use crate::autodiff::shape::Leaf;
use crate::autodiff::shape::form::Form;
use crate::sil::ValueId;
use crate::sil::builtin::Builtin;
use crate::types::TypeId;

impl Emitter<'_, '_> {
    pub(crate) fn leaves(&self, ty: TypeId) -> Vec<Leaf> {
        self.context.shapes.of(ty, self.signature()).leaves.clone()
    }

    pub(crate) fn leaf_type(&self, leaf: Leaf) -> TypeId {
        self.context.shapes.leaf_type(leaf, self.signature())
    }

    /// The tangent as an owned value, though it be zero.
    pub(crate) fn materialize(&mut self, leaf: Leaf, tangent: Tangent) -> ValueId {
        tangent.unwrap_or_else(|| match leaf {
            Leaf::Float(ty) => self.b.float(ty, 0.0),
            Leaf::Array(_) => self.empty_array(self.leaf_type(leaf)),
            Leaf::Opaque(ty) => self.additive_zero(ty),
        })
    }

    pub(super) fn additive_zero(&mut self, ty: TypeId) -> ValueId {
        self.call_library("tangent.zero", &[ty], &[], ty)
    }

    /// A new temporary that holds the tangent.
    pub(crate) fn cell(&mut self, leaf: Leaf, tangent: Tangent) -> ValueId {
        let value = self.materialize(leaf, tangent);
        self.spill(value)
    }

    pub(crate) fn take_leaving_zero(&mut self, leaf: Leaf, address: ValueId) -> ValueId {
        let (tangent, zero) = (self.take(address), self.materialize(leaf, None));
        self.put(zero, address);
        tangent
    }

    pub(crate) fn sum(&mut self, left: Tangent, right: Tangent) -> Tangent {
        left.zip(right).map(|(left, right)| self.b.arithmetic(Builtin::FAdd, &[left, right])).or(left).or(right)
    }

    /// Adds an owned tangent to the one at `address`.
    pub(crate) fn accumulate(&mut self, leaf: Leaf, address: ValueId, addend: ValueId) {
        let operands = [Operand::Borrowed(address), Operand::Owned(addend)];
        match leaf {
            Leaf::Float(_) => {
                let old = self.b.load_take(address);
                let sum = self.b.arithmetic(Builtin::FAdd, &[old, addend]);
                self.b.store_init(sum, address);
            }
            Leaf::Array(element) => {
                self.call_helper(Helper::Accumulate(Tangents { element, array: self.b.type_of(address) }), &operands);
            }
            Leaf::Opaque(ty) => _ = self.call_library("tangent.add", &[ty], &operands, TypeId::VOID),
        }
    }

    /// The address of a leaf within memory that has this form.
    pub(super) fn leaf_address(&mut self, form: &Form, address: ValueId, leaf: usize) -> ValueId {
        form.path_to(leaf)
            .unwrap_or_default()
            .into_iter()
            .fold(address, |address, index| self.b.element(address, index))
    }

    /// Adds an owned element of an array leaf to the one at `address`.
    pub(crate) fn accumulate_stored(&mut self, element: TypeId, address: ValueId, addend: ValueId) {
        let form = self.context.shapes.storage_form(element, self.signature());
        let addends = self.import_stored(element, addend);
        for (index, (leaf, addend)) in self.leaves(element).into_iter().zip(addends).enumerate() {
            if let Some(addend) = addend {
                let address = self.leaf_address(&form, address, index);
                self.accumulate(leaf, address, addend);
            }
        }
    }
}
