//! Tuples, structs, enums and the fields of objects.

use super::Builder;
use crate::sil::{Imm, Op, ValueId};
use crate::types::{DeclId, MetatypeRepr, SilType, TypeId};

impl Builder<'_> {
    /// A tuple without labels.
    pub(crate) fn tuple(&mut self, elements: &[ValueId]) -> ValueId {
        let ty = self.types.tuple(elements.iter().map(|&element| self.type_of(element)));
        self.value(Op::Tuple, elements, &[], SilType::object(ty))
    }

    /// The one value itself, or else a tuple: what `return` takes.
    pub(crate) fn tuple_or_single(&mut self, elements: &[ValueId]) -> ValueId {
        if let [single] = elements { *single } else { self.tuple(elements) }
    }

    /// `tuple` or `struct`, as the type needs.
    pub(crate) fn aggregate(&mut self, ty: TypeId, elements: &[ValueId]) -> ValueId {
        let op = if self.types.as_tuple(ty).is_some() { Op::Tuple } else { Op::Struct };
        self.value(op, elements, &[], SilType::object(ty))
    }

    /// The `index`th part of a tuple or struct: `tuple_extract`, `struct_extract`, or for an address
    /// `tuple_element_addr` or `struct_element_addr`. In OSSA the value must not be owned.
    pub(crate) fn element(&mut self, base: ValueId, index: usize) -> ValueId {
        let ty = self.body.ty(base);
        let Some(elements) = self.types.as_tuple(ty.ty) else {
            return self.field(base, self.types.fields(ty.ty)[index]);
        };
        let op = if ty.is_address { Op::TupleElementAddr } else { Op::TupleExtract };
        self.value(op, &[base], &[Imm::Int(index as i64)], ty.with(elements[index].ty))
    }

    /// `struct_extract`, or for an address `struct_element_addr`.
    pub(crate) fn field(&mut self, base: ValueId, field: DeclId) -> ValueId {
        let ty = self.body.ty(base);
        let op = if ty.is_address { Op::StructElementAddr } else { Op::StructExtract };
        self.value(op, &[base], &[Imm::Decl(field)], ty.with(self.types.field_type(ty.ty, field)))
    }

    pub(crate) fn ref_element_addr(&mut self, object: ValueId, field: DeclId) -> ValueId {
        let ty = SilType::address(self.types.field_type(self.type_of(object), field));
        self.value(Op::RefElementAddr, &[object], &[Imm::Decl(field)], ty)
    }

    /// All the parts of a tuple or struct, which take over its ownership.
    pub(crate) fn destructure(&mut self, value: ValueId) -> Vec<ValueId> {
        let ty = self.type_of(value);
        let parts: Vec<_> = self.types.element_types(ty).into_iter().flatten().map(SilType::object).collect();
        if !self.body.has_ownership || self.is_trivial(ty) {
            return (0..parts.len()).map(|index| self.element(value, index)).collect();
        }
        let op = if self.types.as_tuple(ty).is_some() { Op::DestructureTuple } else { Op::DestructureStruct };
        let inst = self.emit(op, &[value], &[], &parts);
        self.body.results(inst).collect()
    }

    /// The `count` direct results in what a call returned.
    pub(crate) fn split_results(&mut self, returned: ValueId, count: usize) -> Vec<ValueId> {
        if count == 1 { vec![returned] } else { self.destructure(returned) }
    }

    pub(crate) fn enum_(&mut self, ty: TypeId, case: DeclId, payload: Option<ValueId>) -> ValueId {
        self.value(Op::Enum, payload.as_slice(), &[Imm::Decl(case)], SilType::object(ty))
    }

    /// `op` is `unchecked_enum_data`, `init_enum_data_addr` or `unchecked_take_enum_data_addr`.
    pub(crate) fn payload(&mut self, op: Op, base: ValueId, case: DeclId) -> ValueId {
        let ty = self.body.ty(base);
        let payload = self.types.payload_type(ty.ty, case).unwrap_or(TypeId::UNKNOWN);
        self.value(op, &[base], &[Imm::Decl(case)], ty.with(payload))
    }

    pub(crate) fn inject_enum_addr(&mut self, address: ValueId, case: DeclId) {
        self.effect(Op::InjectEnumAddr, &[address], &[Imm::Decl(case)]);
    }

    pub(crate) fn metatype(&mut self, instance: TypeId, repr: MetatypeRepr) -> ValueId {
        self.value(Op::Metatype, &[], &[], SilType::object(self.types.metatype(instance, repr)))
    }
}
