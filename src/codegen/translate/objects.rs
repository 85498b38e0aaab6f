//! Class instances, boxes, existentials, metatypes, and the casts that need only a class's ancestry.
//!
//! `any Error` is a box that holds an ordinary existential, as SIL may copy it before its value is in place.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{Translator, malformed, nothing, one};
use crate::codegen::emitter::Scalars;
use crate::codegen::runtime::HEADER_BYTES;
use crate::codegen::{Lowered, refuse};
use crate::sil::{Flag, Imm, InstId, Op};
use crate::types::{DeclKind, MetatypeRepr, TypeId, TypeKind};

impl Translator<'_, '_, '_> {
    pub(super) fn alloc_ref(&mut self, inst: InstId) -> Lowered<Scalars> {
        let class = self.result_type(inst);
        let descriptor = self.out.unit.instance_descriptor(class)?;
        let descriptor = self.out.data_address(descriptor);
        let fixed_size = HEADER_BYTES + self.out.unit.layouts.instance(class)?.size;
        let mut size = self.out.word(fixed_size.into());
        let tails =
            self.body.imms(inst).iter().filter_map(|imm| if let Imm::Type(ty) = imm { Some(ty.ty) } else { None });
        for (index, element) in tails.enumerate() {
            let (element, count) = (self.out.layout(element)?, self.scalar(inst, index)?);
            let most = (1 << 56) / i64::from(element.stride());
            let is_too_large = self.out.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, count, most);
            self.out.trap_if(is_too_large, "out of memory");
            let (start, bytes) = (self.align_up(size, element.align), self.scaled(count, element.stride()));
            size = self.out.ins().iadd(start, bytes);
        }
        one(self.out.allocate_object(descriptor, size))
    }

    pub(super) fn instance(&mut self, inst: InstId) -> Lowered<Scalars> {
        let (op, object, class) = (self.body.op(inst), self.scalar(inst, 0)?, self.operand_type(inst, 0));
        if op == Op::DeallocPartialRef {
            let initializing_class = self.scalar(inst, 1)?;
            self.out.destroy_subclass_fields(object, initializing_class);
        }
        if matches!(op, Op::DeallocRef | Op::DeallocPartialRef) {
            self.out.deallocate_instance(object);
            return nothing();
        }
        let layout = self.out.unit.layouts.instance(class)?;
        let offset = match self.body.decl_imm(inst) {
            Some(property) => {
                let last_first = self.types.class_chain(class).flat_map(|class| self.types.fields(class).iter().rev());
                let found = last_first.zip(layout.fields.iter().rev()).find(|&(&other, _)| other == property);
                found.map_or_else(|| malformed(op), |(_, field)| Ok(field.offset))?
            }
            None => layout.size.next_multiple_of(self.out.layout(self.result_type(inst))?.align),
        };
        one(self.out.offset(object, HEADER_BYTES + offset))
    }

    pub(super) fn boxed(&mut self, inst: InstId) -> Lowered<Scalars> {
        let op = self.body.op(inst);
        if op == Op::AllocBox {
            let ty = self.result_type(inst);
            return match (self.types.box_field_type(ty, 0), self.types.box_field_type(ty, 1)) {
                (Some(contents), None) => one(self.out.allocate_plain_box(contents)?),
                _ => refuse("adc supports only boxes with one field"),
            };
        }
        let object = self.scalar(inst, 0)?;
        if op == Op::ProjectBox {
            return one(self.out.offset(object, HEADER_BYTES));
        }
        self.out.free_object(object);
        nothing()
    }

    fn concrete_type(&self, inst: InstId) -> TypeId {
        let stated = self.body.formal_imm(inst).or_else(|| self.body.type_imm(inst).map(|ty| ty.ty));
        stated.unwrap_or_else(|| self.result_type(inst))
    }

    pub(super) fn existential(&mut self, inst: InstId) -> Lowered<Scalars> {
        let address = self.scalar(inst, 0)?;
        match self.body.op(inst) {
            Op::InitExistentialAddr => one(self.out.init_existential(address, self.concrete_type(inst))?),
            Op::OpenExistentialAddr => {
                one(self.out.open_existential(address, self.body.has_flag(inst, Flag::MutableAccess)))
            }
            _ => {
                self.out.deinit_existential(address);
                nothing()
            }
        }
    }

    pub(super) fn error_box(&mut self, inst: InstId) -> Lowered<Scalars> {
        let (op, concrete) = (self.body.op(inst), self.concrete_type(inst));
        let object = match op {
            Op::AllocExistentialBox => self.out.allocate_plain_box(TypeId::NATIVE_OBJECT)?,
            _ => self.scalar(inst, 0)?,
        };
        let existential = self.out.offset(object, HEADER_BYTES);
        match op {
            Op::AllocExistentialBox => self.out.init_existential(existential, concrete).and_then(|_| one(object)),
            Op::ProjectExistentialBox if self.is_class(concrete) => one(existential),
            Op::ProjectExistentialBox | Op::OpenExistentialBox => one(self.out.open_existential(existential, false)),
            _ => {
                if !self.is_class(concrete) {
                    self.out.deinit_existential(existential);
                }
                self.out.free_object(object);
                nothing()
            }
        }
    }

    fn is_class(&self, ty: TypeId) -> bool {
        self.types.nominal_kind(ty) == Some(DeclKind::Class)
    }

    pub(super) fn metatype(&mut self, inst: InstId) -> Lowered<Scalars> {
        let (op, operand_type) = (self.body.op(inst), self.operand_type(inst, 0));
        let is_existential = matches!(self.types.kind(operand_type), TypeKind::Existential(_));
        match *self.types.kind(self.result_type(inst)) {
            TypeKind::Metatype { repr: MetatypeRepr::Thin, .. } => nothing(),
            TypeKind::Metatype { .. } if op == Op::ValueMetatype && self.is_class(operand_type) => {
                one(self.dynamic_type(inst)?)
            }
            TypeKind::Metatype { instance, .. } => one(self.out.metatype(instance)),
            _ if is_existential => one(self.dynamic_type(inst)?),
            _ if op == Op::InitExistentialMetatype => match *self.types.kind(operand_type) {
                TypeKind::Metatype { instance, repr: MetatypeRepr::Thin } => one(self.out.metatype(instance)),
                _ => self.operand(inst, 0),
            },
            _ => malformed(op),
        }
    }

    /// The descriptor for the first operand: an instance, an existential, a metatype, or the address of one.
    fn dynamic_type(&mut self, inst: InstId) -> Lowered<Value> {
        let (ty, mut value) = (self.body.ty(self.body.operand(inst, 0)), self.scalar(inst, 0)?);
        if ty.is_address {
            value = self.out.load_word(value, 0);
        }
        if self.types.same(ty.ty, self.types.any_error()) {
            value = self.out.load_word(value, HEADER_BYTES);
        }
        let is_metatype =
            matches!(self.types.kind(ty.ty), TypeKind::Metatype { .. } | TypeKind::ExistentialMetatype { .. });
        Ok(if is_metatype { value } else { self.out.load_word(value, 0) })
    }

    /// Whether the first operand, a reference or a thick metatype, is of the class or the metatype `target`.
    pub(super) fn cast_succeeds(&mut self, inst: InstId, target: TypeId) -> Lowered<Value> {
        let instance = match *self.types.kind(target) {
            TypeKind::Metatype { instance, repr: MetatypeRepr::Thick } => instance,
            _ if self.is_class(target) => target,
            _ => return refuse(format!("adc cannot compile this cast to '{}'", self.types.display_concrete(target))),
        };
        let descriptor = self.dynamic_type(inst)?;
        if self.is_class(instance) && !self.body.has_flag(inst, Flag::Exact) {
            return Ok(self.out.is_subclass(descriptor, instance));
        }
        let expected = self.out.metatype(instance);
        Ok(self.out.ins().icmp(IntCC::Equal, descriptor, expected))
    }

    pub(super) fn forced_cast(&mut self, inst: InstId) -> Lowered<Scalars> {
        let target = self.result_type(inst);
        let succeeds = self.cast_succeeds(inst, target)?;
        let fails = self.out.is_zero(succeeds);
        self.out.trap_if(fails, &format!("Could not cast value to '{}'", self.types.display_concrete(target)));
        self.operand(inst, 0)
    }
}
