//! The places of addresses.

use super::places::writes_through;
use super::{Index, Location, Place, Reader, Root};
use crate::autodiff::errors::Loss;
use crate::autodiff::primitives::Primitive;
use crate::autodiff::shape::Part;
use crate::sil::{InstId, Op, ValueId};
use crate::types::TypeId;

impl Reader<'_> {
    pub(super) fn read_address(&mut self, inst: InstId) {
        let body = self.body;
        let Some(address) = body.results(inst).next().filter(|&it| body.ty(it).is_address) else { return };
        let ty = body.ty(address).ty;
        let base = || self.place(body.operand(inst, 0));
        let place = match body.op(inst) {
            Op::AllocStack | Op::BeginApply => return,
            Op::BeginAccess | Op::MarkDependence | Op::MarkUninitialized => Ok(base()),
            Op::StoreBorrow => Ok(self.place(body.operand(inst, 1))),
            Op::StructElementAddr | Op::TupleElementAddr | Op::InitEnumDataAddr | Op::UncheckedTakeEnumDataAddr => {
                self.part(&base(), self.projected_index(inst), ty)
            }
            Op::InitExistentialAddr | Op::OpenExistentialAddr | Op::ProjectExistentialBox | Op::OpenExistentialBox => {
                Err(Loss::Existential)
            }
            Op::IndexAddr => self.indexed(inst, base()),
            op => match (self.pointee(inst), Location::of(self.types, body, inst)) {
                (Some(place), _) => Ok(place),
                (None, Some(location)) => Ok(self.heap_place(inst, location)),
                (None, None) => Err(Loss::Instruction(op.name())),
            },
        };
        match place {
            Ok(place) => _ = self.places.insert(address, place),
            Err(loss) => self.lose_address(inst, address, loss),
        }
    }

    /// Leaves an address as its own root, with values but not tangents flowing to and from its base.
    fn lose_address(&mut self, inst: InstId, address: ValueId, loss: Loss) {
        let Some(&base) = self.body.operands(inst).first() else { return };
        self.lose(inst, self.place(base), self.place(address), loss);
        if !writes_through(self.types, self.body, address).is_empty() {
            self.lose(inst, self.place(address), self.place(base), loss);
        }
        self.expose_elements(inst, base);
    }

    /// If the value or address is an array, its elements may from here on be written through pointers.
    pub(super) fn expose_elements(&mut self, inst: InstId, array: ValueId) {
        if let Some(element) = self.shapes.element_of(self.body.ty(array).ty) {
            self.lose(inst, self.location_place(Location::Raw(element), array), self.place(array), Loss::RawMemory);
        }
    }

    /// Which field, element or case an instruction names.
    pub(super) fn projected_index(&self, inst: InstId) -> Option<usize> {
        match self.body.decl_imm(inst) {
            Some(decl) => self.types.field_index(decl),
            None => self.body.int_imm(inst).map(|index| index as usize),
        }
    }

    pub(super) fn part(&self, parent: &Place, index: Option<usize>, ty: TypeId) -> Result<Place, Loss> {
        let shape = self.shapes.of(parent.ty, self.body.signature);
        match index.and_then(|index| shape.parts.get(index)) {
            Some(&Part::At(offset)) => Ok(self.within(parent, offset, ty)),
            Some(Part::Cut) => Ok(self.whole(Root::Nowhere, ty)),
            Some(&Part::Lost(loss)) => Err(loss),
            None => Err(Loss::Conversion),
        }
    }

    fn indexed(&self, inst: InstId, mut base: Place) -> Result<Place, Loss> {
        let offset = self.body.int_constant(self.body.operand(inst, 1));
        match (base.steps.last_mut().map(|step| &mut step.index), offset) {
            (Some(Index::Literal { index, .. }), Some(offset)) => *index += offset,
            _ if base.len == 0 || matches!(base.root, Root::Heap(Location::Raw(_))) => {}
            _ => return Err(Loss::RawMemory),
        }
        Ok(base)
    }

    /// What `pointer_to_address` points at, if the pointer comes straight from an array or an address.
    fn pointee(&self, inst: InstId) -> Option<Place> {
        let body = self.body;
        let ty = body.ty(body.result(inst)).ty;
        let mut source =
            body.defining_inst(*body.operands(inst).first().filter(|_| body.op(inst) == Op::PointerToAddress)?)?;
        while matches!(body.op(source), Op::MarkDependence | Op::DestructureTuple | Op::TupleExtract | Op::BeginBorrow)
        {
            source = body.defining_inst(body.operand(source, 0))?;
        }
        match (Primitive::called_by(self.module, body, source), body.operands(source)) {
            (Some(Primitive::ElementAddress), &[_, index, array]) => {
                self.element(&self.place(array), ty, Index::Element { array, index, access: source })
            }
            (Some(Primitive::AllocateLiteral), &[_, count]) => {
                let index = Index::Literal { index: 0, count: body.int_constant(count)? };
                self.element(&self.place(body.result(source)), ty, index)
            }
            (_, &[address]) if body.op(source) == Op::AddressToPointer && self.types.same(body.ty(address).ty, ty) => {
                Some(self.place(address))
            }
            _ => None,
        }
    }

    fn heap_place(&mut self, inst: InstId, location: Location) -> Place {
        let owner = self.body.operands(inst).first().copied();
        let place = self.location_place(location, self.body.result(inst));
        match (location, owner) {
            (Location::Field(field, ty), _) if self.types.decl(field).is_no_derivative() => {
                return self.whole(Root::Nowhere, ty);
            }
            // The pointer may come from something active.
            (Location::Raw(_), Some(pointer)) if place.len > 0 => {
                self.lose(inst, self.place(pointer), place.clone(), Loss::RawMemory);
            }
            _ => {}
        }
        place
    }

    pub(super) fn location_place(&self, location: Location, address: ValueId) -> Place {
        let ty = location.ty();
        let cells = Place { len: 1, ..self.whole(Root::Heap(location), ty) };
        match self.element(&cells, ty, Index::Object(address)) {
            // The bytes of strings and hash tables would link all that the program does.
            Some(place) if place.len > 0 || !matches!(location, Location::Raw(_)) => place,
            _ => self.whole(Root::Nowhere, ty),
        }
    }
}
