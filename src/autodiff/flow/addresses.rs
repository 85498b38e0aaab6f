//! The places of addresses.

use super::places::writes_through;
use super::{Action, Index, Location, LostAddress, Place, Reader, Root};
use crate::autodiff::errors::Loss;
use crate::autodiff::primitives::Primitive;
use crate::autodiff::shape::Part;
use crate::sil::{InstId, Op, ValueId};
use crate::types::TypeId;

impl Reader<'_> {
    /// Finds the place of an instruction's result, if that is an address.
    pub(super) fn place_address(&mut self, inst: InstId) {
        let body = self.body;
        let Some(address) = body.results(inst).next().filter(|&it| body.ty(it).is_address) else { return };
        let (ty, operand) = (body.ty(address).ty, body.operands(inst).first().copied());
        let base = || self.place(body.operand(inst, 0));
        let from_operand = |loss| (operand, loss);
        let place = match body.op(inst) {
            Op::AllocStack | Op::BeginApply => return,
            Op::BeginAccess | Op::MarkDependence | Op::MarkUninitialized => Ok(base()),
            Op::StoreBorrow => Ok(self.place(body.operand(inst, 1))),
            Op::StructElementAddr | Op::TupleElementAddr | Op::InitEnumDataAddr | Op::UncheckedTakeEnumDataAddr => {
                self.part(&base(), self.projected_index(inst), ty).map_err(from_operand)
            }
            Op::ProjectExistentialBox if self.place(address).len > 0 => {
                Ok(self.heap_place(inst, Location::Thrown(self.types.canonical(ty))))
            }
            Op::InitExistentialAddr | Op::OpenExistentialAddr | Op::ProjectExistentialBox | Op::OpenExistentialBox => {
                Err(from_operand(Loss::Existential))
            }
            Op::IndexAddr => match operand.and_then(|it| self.lost_addresses.get(&it)) {
                Some(&lost) => Err(lost),
                None => self.indexed(inst, base()).map_err(from_operand),
            },
            op => self.pointee(inst).unwrap_or_else(|| {
                let location =
                    Location::of(self.types, body, inst).ok_or(from_operand(Loss::Instruction(op.name())))?;
                Ok(self.heap_place(inst, location))
            }),
        };
        match place {
            Ok(place) => _ = self.places.insert(address, place),
            Err(lost) => _ = self.lost_addresses.insert(address, lost),
        }
    }

    /// Lets values but not tangents flow between an address that has no place and its base, or a pointer's.
    pub(super) fn read_address(&mut self, inst: InstId) {
        let (body, address) = (self.body, self.body.result(inst));
        let place = self.place(address);
        if let Some(&(Some(base), loss)) = self.lost_addresses.get(&address) {
            self.lose(inst, self.place(base), place.clone(), loss);
            if !writes_through(self.types, body, address).is_empty() {
                self.lose(inst, place, self.place(base), loss);
            }
            self.expose_elements(inst, base);
            self.expose_error(inst, address, body.ty(address).ty, loss);
        } else if matches!(body.op(inst), Op::PointerToAddress | Op::RefTailAddr)
            && matches!(place.root, Root::Heap(Location::Raw(_)))
        {
            self.lose(inst, self.place(body.operand(inst, 0)), place, Loss::RawMemory);
        }
    }

    /// If the value or address is an array, its elements may from here on be reached through pointers.
    pub(super) fn expose_elements(&mut self, inst: InstId, array: ValueId) {
        if let Some(element) = self.shapes.element_of(self.body.ty(array).ty) {
            self.expose(inst, array, element, Loss::RawMemory);
        }
    }

    /// The values of type `ty` that `owner` holds may from here on be reached through pointers.
    pub(super) fn expose(&mut self, inst: InstId, owner: ValueId, ty: TypeId, loss: Loss) {
        let pointee = self.location_place(Location::behind_pointer(self.types, ty), owner);
        // What it holds afterwards may be its old values or new ones, so its own tangent is lost too.
        let (from, to) = (vec![pointee, self.place(owner)], vec![self.place(owner)]);
        self.act(inst, Action::Opaque { from, to, loss, overwrites: false });
        self.expose_error(inst, owner, ty, loss);
    }

    /// A read of an error through a pointer takes the tangent of a thrown one, which an error elsewhere lacks.
    fn expose_error(&mut self, inst: InstId, owner: ValueId, ty: TypeId, loss: Loss) {
        if let thrown @ Location::Thrown(_) = Location::behind_pointer(self.types, ty) {
            let (from, to) = (vec![self.place(owner)], vec![self.location_place(thrown, owner)]);
            self.act(inst, Action::Opaque { from, to, loss, overwrites: false });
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
    fn pointee(&self, inst: InstId) -> Option<Result<Place, LostAddress>> {
        let body = self.body;
        let ty = body.ty(body.result(inst)).ty;
        let mut source =
            body.defining_inst(*body.operands(inst).first().filter(|_| body.op(inst) == Op::PointerToAddress)?)?;
        while matches!(body.op(source), Op::MarkDependence | Op::DestructureTuple | Op::TupleExtract | Op::BeginBorrow)
        {
            source = body.defining_inst(body.operand(source, 0))?;
        }
        let element =
            |array, index| self.element(&self.place(array), ty, index).ok_or((Some(array), Loss::RecursiveType(ty)));
        match (Primitive::called_by(self.module, body, source), body.operands(source)) {
            (Some(Primitive::ElementAddress), &[_, index, array]) => {
                Some(element(array, Index::Element { array, index, access: source }))
            }
            (Some(Primitive::AllocateLiteral), &[_, count]) => {
                let index = Index::Literal { index: 0, count: body.int_constant(count)? };
                Some(element(body.result(source), index))
            }
            (_, &[address]) if body.op(source) == Op::AddressToPointer && self.types.same(body.ty(address).ty, ty) => {
                Some(Ok(self.place(address)))
            }
            _ => None,
        }
    }

    fn heap_place(&self, inst: InstId, location: Location) -> Place {
        match location {
            Location::Field(field, ty) if self.types.decl(field).is_no_derivative() => self.whole(Root::Nowhere, ty),
            _ => self.location_place(location, self.body.result(inst)),
        }
    }

    fn location_place(&self, location: Location, address: ValueId) -> Place {
        let ty = location.ty();
        let cells = Place { len: 1, ..self.whole(Root::Heap(location), ty) };
        match self.element(&cells, ty, Index::Object(address)) {
            // The bytes of strings and hash tables would link all that the program does.
            Some(place) if place.len > 0 || !matches!(location, Location::Raw(_) | Location::Thrown(_)) => place,
            _ => self.whole(Root::Nowhere, ty),
        }
    }
}
