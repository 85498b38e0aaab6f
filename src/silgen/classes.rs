//! The life of an object: its allocation and its destruction.

use std::collections::VecDeque;

use super::SilGen;
use super::apply::{Argument, Dispatch, Target};
use super::emitter::Emitter;
use super::values::Value;
use crate::sema::tree;
use crate::sil::{Imm, Op, Ownership, ValueId};
use crate::types::{Decl, DeclId, DeclKind, DeclRef, Entry, FunctionType, SilType, TypeId};

impl SilGen<'_> {
    /// The `deinit` of a class, which is declared now if none was written.
    pub(super) fn deinit_of(&self, class: DeclId) -> DeclId {
        let types = self.types;
        let written = types.decl(class).members().into_iter().find(|&it| types.decl(it).kind == DeclKind::Deinit);
        written.unwrap_or_else(|| {
            let mut deinit = Decl::new(DeclKind::Deinit, "deinit".into(), Some(class), types.decl(class).span);
            deinit.modifiers.is_implicit = true;
            deinit.signature = self.sema.generic_signature(class).into();
            deinit.ty = types.function(FunctionType::new([], TypeId::VOID)).into();
            types.declare(deinit)
        })
    }
}

impl<'t> Emitter<'_, 't> {
    /// The entry point of a designated initializer, which is only ever called for its own class.
    pub(super) fn allocator(&mut self, init: DeclId, mut arguments: VecDeque<Argument<'t>>) {
        let Some(Argument::Value(metatype)) = arguments.pop_back() else { return };
        let Some(class) = self.metatype_instance(self.type_of(metatype)) else { return };
        let object = self.b.value(Op::AllocRef, &[], &[], SilType::object(class));
        arguments.push_back(Argument::Value(self.own(object)));
        let initializer = self.silgen.declare(self.module, DeclRef { decl: init, entry: Entry::Initializer });
        self.forward_call(Target::new(Dispatch::Direct(initializer), self.forwarded_subs()), arguments);
    }

    /// Runs the `deinit`, then the superclass's, and then destroys the class's own properties.
    pub(super) fn destroyer(&mut self, code: Option<&'t tree::Function>, mut arguments: VecDeque<Argument<'t>>) {
        let Some(&Argument::Value(object)) = arguments.back() else { return };
        if let Some(code) = code {
            self.bind_parameters(code.self_parameter.as_slice(), &mut arguments);
            let end = self.exit();
            self.exits.body_end = Some(end);
            self.block(&code.block);
            self.fall_into(end);
        }
        let superclass = self.types.superclass(self.type_of(object)).and_then(|ty| self.types.as_nominal(ty));
        let memory = if let Some((superclass, args)) = superclass {
            let destroyer = DeclRef { decl: self.silgen.deinit_of(superclass), entry: Entry::Destroyer };
            self.call_direct(
                destroyer,
                self.types.subs(args),
                vec![Argument::Value(object)],
                TypeId::NATIVE_OBJECT,
                None,
            )
        } else {
            let ty = SilType::object(TypeId::NATIVE_OBJECT);
            let memory = self.b.convert(Op::UncheckedRefCast, object.id, ty);
            let conversion = [Ownership::Guaranteed, Ownership::Owned].map(Imm::Ownership);
            let memory = self.b.value(Op::UncheckedOwnershipConversion, &[memory], &conversion, ty);
            self.own(memory)
        };
        self.destroy_fields(object.id);
        self.return_value(memory);
    }

    pub(super) fn deallocator(&mut self, deinit: DeclId, mut arguments: VecDeque<Argument<'t>>) {
        let Some(Argument::Value(object)) = arguments.pop_back() else { return };
        let destroyer = DeclRef { decl: deinit, entry: Entry::Destroyer };
        let receiver = vec![Argument::Value(Value::borrowed(object.id))];
        let memory = self.call_direct(destroyer, self.forwarded_subs(), receiver, TypeId::NATIVE_OBJECT, None);
        let dead = self.forward(object);
        self.b.effect(Op::EndLifetime, &[dead], &[]);
        let memory = self.recast(Op::UncheckedRefCast, memory, self.type_of(object));
        let memory = self.forward(memory);
        self.b.effect(Op::DeallocRef, &[memory], &[]);
        self.return_void();
    }

    fn destroy_fields(&mut self, object: ValueId) {
        let class = self.b.type_of(object);
        for &field in self.types.fields(class) {
            if !self.b.is_trivial(self.types.field_type(class, field)) {
                let address = self.b.ref_element_addr(object, field);
                self.b.destroy_addr(address);
            }
        }
    }
}
