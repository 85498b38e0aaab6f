//! Calls of the array primitives. An array is given as an object or an address; counts and indices are builtins.

use super::{Emitter, Helper, Operand};
use crate::autodiff::primitives::Primitive;
use crate::sil::ValueId;
use crate::types::{Known, TypeId};

impl Emitter<'_, '_> {
    /// A builtin as an `Int`.
    pub(super) fn boxed_int(&mut self, value: ValueId) -> ValueId {
        self.b.aggregate(self.b.types.known_type(Known::Int, &[]), &[value])
    }

    /// The builtin inside an `Int`, a `Double` or the like. A builtin is given back as it is.
    pub(crate) fn unboxed(&mut self, mut value: ValueId) -> ValueId {
        while self.b.types.element_types(self.b.type_of(value)).is_some_and(|parts| parts.len() == 1) {
            value = self.b.element(value, 0);
        }
        value
    }

    pub(crate) fn element_type(&self, array: TypeId) -> TypeId {
        self.context.shapes.element_of(array).unwrap_or(TypeId::UNKNOWN)
    }

    pub(super) fn primitive(
        &mut self,
        primitive: Primitive,
        array: TypeId,
        operands: &[Operand],
        result: TypeId,
    ) -> ValueId {
        let element = self.b.types.array_element(array).unwrap_or(TypeId::UNKNOWN);
        self.call_library(primitive.semantics(), &[element], operands, result)
    }

    pub(crate) fn empty_array(&mut self, ty: TypeId) -> ValueId {
        self.primitive(Primitive::Empty, ty, &[], ty)
    }

    pub(crate) fn repeated(&mut self, ty: TypeId, element: ValueId, count: ValueId) -> ValueId {
        let count = self.boxed_int(count);
        self.primitive(Primitive::Repeating, ty, &[Operand::Owned(element), Operand::Owned(count)], ty)
    }

    pub(crate) fn count(&mut self, array: ValueId) -> ValueId {
        let count = self.primitive(Primitive::Count, self.b.type_of(array), &[Operand::Borrowed(array)], TypeId::INT64);
        self.unboxed(count)
    }

    /// An owned copy of an element.
    pub(crate) fn get(&mut self, array: ValueId, index: ValueId) -> ValueId {
        let (ty, index) = (self.b.type_of(array), self.boxed_int(index));
        let operands = [Operand::Owned(index), Operand::Borrowed(array)];
        if self.is_loadable(self.element_type(ty)) {
            return self.call_helper(Helper::Get(ty), &operands)[0];
        }
        self.primitive(Primitive::Get, ty, &operands, self.element_type(ty))
    }

    fn mutate(&mut self, primitive: Primitive, array: ValueId, argument: Option<ValueId>, result: TypeId) -> ValueId {
        let operands: Vec<_> = argument.map(Operand::Owned).into_iter().chain([Operand::Borrowed(array)]).collect();
        self.primitive(primitive, self.b.type_of(array), &operands, result)
    }

    pub(super) fn make_mutable(&mut self, array: ValueId) {
        self.mutate(Primitive::MakeMutable, array, None, TypeId::VOID);
    }

    /// The array must be mutable.
    pub(crate) fn element_address(&mut self, array: ValueId, index: ValueId) -> ValueId {
        let index = self.boxed_int(index);
        let pointer = self.mutate(Primitive::ElementAddress, array, Some(index), TypeId::RAW_POINTER);
        self.b.pointer_to_address(pointer, self.element_type(self.b.type_of(array)))
    }

    pub(crate) fn append(&mut self, array: ValueId, element: ValueId) {
        self.mutate(Primitive::Append, array, Some(element), TypeId::VOID);
    }

    pub(crate) fn reserve(&mut self, array: ValueId, capacity: ValueId) {
        let capacity = self.boxed_int(capacity);
        self.mutate(Primitive::Reserve, array, Some(capacity), TypeId::VOID);
    }

    pub(crate) fn remove_last(&mut self, array: ValueId) -> ValueId {
        self.mutate(Primitive::RemoveLast, array, None, self.element_type(self.b.type_of(array)))
    }
}
