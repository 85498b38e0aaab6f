//! Type descriptors, and the existentials that are built on them.
//!
//! A thick metatype is the address of its type's descriptor. An existential is a reference to an object whose header
//! points to the descriptor of the value's type: the instance itself for a class, else a box that is copied on write.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_module::DataId;

use super::type_name::type_name;
use super::{HEADER_BYTES, Runtime, signature};
use crate::codegen::emitter::{Emitter, block_arguments};
use crate::codegen::machine::{Data, Referent};
use crate::codegen::routine::Routine;
use crate::codegen::unit::Unit;
use crate::codegen::values::{Count, Strength};
use crate::codegen::{Input, Lowered};
use crate::sil::builtin::Builtin;
use crate::sil::{self, Effects, Op};
use crate::types::{DeclKind, TypeId};

/// Destroys and frees an object; null if it only needs freeing. The one entry in the descriptor of a plain box.
pub(super) const DESTROY: u32 = 0;
/// Copies the box of an existential. Null for a class.
const CLONE: u32 = 8;
const SUPERCLASS: u32 = 16;
/// Destroys the properties that a subclass adds.
const DESTROY_FIELDS: u32 = 24;
pub(super) const NAME: u32 = 32;
pub(super) const QUALIFIED_NAME: u32 = 40;
const DESCRIPTOR_BYTES: u32 = 48;

impl Unit<'_> {
    /// The descriptor of a formal type. It gets its functions when the program first makes an object with it.
    pub(crate) fn descriptor(&mut self, ty: TypeId) -> DataId {
        let (types, ty) = (self.input.types, self.input.types.canonical(ty));
        if let Some(&known) = self.descriptors.get(&ty) {
            return known;
        }
        let names = [(NAME, type_name(types, ty, false)), (QUALIFIED_NAME, type_name(types, ty, true))];
        let mut pointers = names.map(|(offset, name)| (offset, Referent::Data(self.string(name.as_bytes())))).to_vec();
        pointers.extend(types.superclass(ty).map(|parent| (SUPERCLASS, Referent::Data(self.descriptor(parent)))));
        let id = self.image.data.push(Data { size: DESCRIPTOR_BYTES, align: 8, pointers, ..Data::default() });
        self.descriptors.insert(ty, id);
        id
    }

    fn set_entry(&mut self, descriptor: DataId, offset: u32, routine: Routine) -> Lowered<()> {
        if self.image.data[descriptor].pointers.iter().all(|&(other, _)| other != offset) {
            let code = self.routine(routine)?;
            self.image.data[descriptor].pointers.push((offset, Referent::Code(code)));
        }
        Ok(())
    }

    pub(crate) fn instance_descriptor(&mut self, class: TypeId) -> Lowered<DataId> {
        let types = self.input.types;
        for subclass in types.class_chain(class).filter(|&class| types.superclass(class).is_some()) {
            let descriptor = self.descriptor(subclass);
            self.set_entry(descriptor, DESTROY_FIELDS, Routine::DestroyFields(subclass))?;
        }
        let destructor = match self.deallocator(class) {
            Some(deallocator) => (!self.only_frees(deallocator)).then_some(Routine::Function(deallocator)),
            None => Some(Routine::DestroyInstance(class)),
        };
        let descriptor = self.descriptor(class);
        destructor.map_or(Ok(()), |destructor| self.set_entry(descriptor, DESTROY, destructor))?;
        Ok(descriptor)
    }

    /// Whether a deallocator does nothing else, as that of the storage of an array of numbers.
    fn only_frees(&self, deallocator: sil::FuncId) -> bool {
        let Input { module, types, .. } = self.input;
        module[deallocator].body().is_some_and(|body| {
            body.all_insts().all(|inst| match body.builtin(inst) {
                Some(Builtin::DestroyArray) => {
                    types.list(body.subs(inst)).iter().all(|&ty| types.is_trivial(ty, body.signature))
                }
                _ => {
                    matches!(body.op(inst), Op::DeallocRef | Op::Return)
                        || (Effects::READS.includes(body.effects(inst)) && !body.op(inst).is_terminator())
                }
            })
        })
    }

    fn box_destructor(&mut self, contents: TypeId) -> Lowered<Option<Routine>> {
        Ok((!self.layouts.of(contents)?.is_trivial()).then_some(Routine::DestroyBox(contents)))
    }

    fn box_descriptor(&mut self, contents: TypeId) -> Lowered<DataId> {
        let destructor = self.box_destructor(contents)?.map(|destructor| self.routine(destructor)).transpose()?;
        Ok(*self.box_descriptors.entry(destructor).or_insert_with(|| {
            let pointers = destructor.map(|destructor| (DESTROY, Referent::Code(destructor))).into_iter().collect();
            self.image.data.push(Data { size: 8, align: 8, pointers, ..Data::default() })
        }))
    }
}

impl Emitter<'_, '_> {
    pub(crate) fn metatype(&mut self, instance: TypeId) -> Value {
        let descriptor = self.unit.descriptor(instance);
        self.data_address(descriptor)
    }

    /// Starts an existential at `address` that holds the formal type, and gives the address for the value.
    pub(crate) fn init_existential(&mut self, address: Value, ty: TypeId) -> Lowered<Value> {
        let types = self.unit.input.types;
        if types.nominal_kind(ty) == Some(DeclKind::Class) {
            return Ok(address);
        }
        let (descriptor, contents) = (self.unit.descriptor(ty), types.lower_opaque(ty));
        if let Some(destructor) = self.unit.box_destructor(contents)? {
            self.unit.set_entry(descriptor, DESTROY, destructor)?;
        }
        self.unit.set_entry(descriptor, CLONE, Routine::CloneBox(contents))?;
        let descriptor = self.data_address(descriptor);
        let object = self.allocate_box(descriptor, contents)?;
        self.store(object, address, 0);
        Ok(self.offset(object, HEADER_BYTES))
    }

    /// Null if the existential holds an instance of a class.
    fn box_cloner(&mut self, object: Value) -> Value {
        let descriptor = self.load_word(object, 0);
        self.load_word(descriptor, CLONE)
    }

    /// The address of the value in the existential at `address`.
    pub(crate) fn open_existential(&mut self, address: Value, will_mutate: bool) -> Value {
        let mut object = self.load_word(address, 0);
        let cloner = self.box_cloner(object);
        if will_mutate {
            self.when(cloner, |emitter| {
                let is_unique = emitter.is_unique(object, false);
                let is_shared = emitter.is_zero(is_unique);
                emitter.when(is_shared, |emitter| {
                    let copy = emitter.call_indirect(cloner, &signature(&[I64], &[I64]), &[object])[0];
                    emitter.store(copy, address, 0);
                    emitter.count_reference(Count::Release, Strength::Strong, false, object);
                });
            });
            object = self.load_word(address, 0);
        }
        let boxed = self.offset(object, HEADER_BYTES);
        self.ins().select(cloner, boxed, address)
    }

    /// Frees what is left of an existential whose value is gone.
    pub(crate) fn deinit_existential(&mut self, address: Value) {
        let object = self.load_word(address, 0);
        let is_box = self.box_cloner(object);
        self.when(is_box, |emitter| emitter.free_object(object));
    }

    /// A box that is no existential's, for a value of the lowered type.
    pub(crate) fn allocate_plain_box(&mut self, contents: TypeId) -> Lowered<Value> {
        let descriptor = self.unit.box_descriptor(contents)?;
        let descriptor = self.data_address(descriptor);
        self.allocate_box(descriptor, contents)
    }

    /// Whether the class with `descriptor` is `ancestor` or inherits from it.
    pub(crate) fn is_subclass(&mut self, descriptor: Value, ancestor: TypeId) -> Value {
        let ancestor = self.metatype(ancestor);
        self.call_runtime(Runtime::IsSubclass, &[descriptor, ancestor])[0]
    }

    pub(super) fn define_is_subclass(&mut self, descriptor: Value, ancestor: Value) {
        let ((test, class), climb, (done, answer)) = (self.block_with([I64]), self.block(), self.block_with([I8]));
        self.jump(test, &[descriptor]);
        self.switch_to(test);
        let is_same = self.ins().icmp(IntCC::Equal, class[0], ancestor);
        self.ins().brif(is_same, done, &block_arguments(&[is_same]), climb, &[]);
        self.switch_to(climb);
        let parent = self.load_word(class[0], SUPERCLASS);
        self.ins().brif(parent, test, &block_arguments(&[parent]), done, &block_arguments(&[is_same]));
        self.switch_to(done);
        self.return_(&answer);
    }

    /// Destroys the properties that the subclasses of `class` add to an instance whose initializer failed.
    pub(crate) fn destroy_subclass_fields(&mut self, object: Value, class: Value) {
        let ((test, current), destroy, done) = (self.block_with([I64]), self.block(), self.block());
        let descriptor = self.load_word(object, 0);
        self.jump(test, &[descriptor]);
        self.switch_to(test);
        let is_reached = self.ins().icmp(IntCC::Equal, current[0], class);
        self.branch(is_reached, done, destroy);
        self.switch_to(destroy);
        let (destructor, parent) = (self.load_word(current[0], DESTROY_FIELDS), self.load_word(current[0], SUPERCLASS));
        self.call_indirect(destructor, &signature(&[I64], &[]), &[object]);
        self.jump(test, &[parent]);
        self.switch_to(done);
    }

    pub(crate) fn define_destroy_fields(&mut self, class: TypeId, object: Value) -> Lowered<()> {
        let instance = self.unit.layouts.instance(class)?;
        for field in &instance.fields[instance.fields.len() - self.unit.input.types.fields(class).len()..] {
            let address = self.offset(object, HEADER_BYTES + field.offset);
            self.count_in_memory(Count::Release, &field.layout, address)?;
        }
        self.return_(&[]);
        Ok(())
    }

    fn return_no_error(&mut self) {
        let no_error = self.word(0);
        self.return_(&[no_error]);
    }

    /// For a class without a deallocator.
    pub(crate) fn define_destroy_instance(&mut self, class: TypeId, object: Value) -> Lowered<()> {
        let (instance, fields) = (self.unit.layouts.instance(class)?, self.offset(object, HEADER_BYTES));
        self.count_in_memory(Count::Release, &instance, fields)?;
        self.deallocate_instance(object);
        self.return_no_error();
        Ok(())
    }

    pub(crate) fn define_destroy_box(&mut self, contents: TypeId, object: Value) -> Lowered<()> {
        let (layout, value) = (self.layout(contents)?, self.offset(object, HEADER_BYTES));
        self.count_in_memory(Count::Release, &layout, value)?;
        self.free_object(object);
        self.return_no_error();
        Ok(())
    }

    pub(crate) fn define_clone_box(&mut self, contents: TypeId, object: Value) -> Lowered<()> {
        let (layout, descriptor) = (self.layout(contents)?, self.load_word(object, 0));
        let copy = self.allocate_box(descriptor, contents)?;
        let (source, destination) = (self.offset(object, HEADER_BYTES), self.offset(copy, HEADER_BYTES));
        self.move_in_memory(&layout, source, destination);
        self.count_in_memory(Count::Retain, &layout, destination)?;
        self.return_(&[copy]);
        Ok(())
    }
}
