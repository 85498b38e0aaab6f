//! Global and static variables. Those of top-level code are initialized in order, and all others on first use.

use super::SilGen;
use super::captures::Captures;
use super::emitter::Emitter;
use super::literals::literal_of;
use super::places::PlaceKind;
use super::values::Value;
use crate::base::Symbol;
use crate::mangle;
use crate::sil::{FuncId, Function, Global, GlobalId, Imm, Linkage, Module, Op, ValueId};
use crate::types::{
    BuiltinType, DeclId, DeclRef, Entry, ParamConvention, Representation, SignatureId, SilFunctionType, SilParam,
    SilType, SubsId, TypeId,
};

impl SilGen<'_> {
    pub(super) fn is_lazy_global(&self, variable: DeclId) -> bool {
        let is_global = self.owner(variable).is_none() && !self.types.decl(variable).modifiers.is_top_level;
        is_global || self.is_static(variable)
    }

    fn global_type(&self, variable: DeclId) -> TypeId {
        self.sema.complete(variable);
        let ty = self.formal(self.types.decl(variable).ty(), self.sema.generic_signature(variable));
        self.types.lower(ty, SignatureId::EMPTY)
    }

    fn global(&self, module: &mut Module, variable: DeclId) -> GlobalId {
        let (ty, decl) = (self.global_type(variable), self.types.decl(variable));
        let name = mangle::global(self.types, variable).into();
        module.global_named(name).unwrap_or_else(|| {
            let linkage = if self.sema.is_library(variable) { Linkage::Shared } else { self.linkage(variable) };
            module.add_global(Global { is_let: decl.modifiers.is_let, ..Global::new(name, ty, linkage, decl.span) })
        })
    }

    /// The function that `once` runs for a lazy global.
    fn global_initializer(&self, module: &mut Module, variable: DeclId) -> FuncId {
        let context = SilParam::new(TypeId::RAW_POINTER, ParamConvention::Unowned);
        let ty =
            SilFunctionType { representation: Representation::C, ..SilFunctionType::thin(vec![context], Vec::new()) };
        let (name, span) = (mangle::global_initializer(self.types, variable).into(), self.types.decl(variable).span);
        let mut function = Function::new(name, self.types.sil_function(ty), Linkage::Private, span);
        function.attributes.push("global_init_once_fn".into());
        let function = module.add_function(function);
        self.build(module, function, &Captures::default(), |this, _| {
            let address = this.allocate_global(variable);
            let value = this.initial_value(variable, this.fixed_subs(variable));
            this.write(value, address, true);
            this.return_void();
        });
        function
    }
}

impl Emitter<'_, '_> {
    /// The generic arguments of a static variable's type, which its extension has fixed.
    fn fixed_subs(&self, variable: DeclId) -> SubsId {
        let signature = self.silgen.sema.generic_signature(variable);
        self.types.map_subs(self.types.identity_subs(signature), |param| self.types.reduce(param, signature))
    }

    /// The uninitialized memory of a global.
    pub(super) fn allocate_global(&mut self, variable: DeclId) -> ValueId {
        let global = self.silgen.global(self.module, variable);
        self.b.effect(Op::AllocGlobal, &[], &[Imm::Global(global)]);
        self.b.global_addr(self.module, global)
    }

    pub(super) fn global_place(&mut self, variable: DeclId) -> PlaceKind {
        let (silgen, is_let) = (self.silgen, self.types.decl(variable).modifiers.is_let);
        let address = if let Some(&address) = self.unset_globals.get(&variable) {
            address
        } else if !silgen.is_lazy_global(variable) {
            let global = silgen.global(self.module, variable);
            self.b.global_addr(self.module, global)
        } else {
            let (ty, body) =
                (silgen.global_type(variable), is_let.then(|| silgen.sema.initial_value_body(variable)).flatten());
            if let Some(constant) = body.as_deref().and_then(literal_of).and_then(|literal| self.constant(literal, ty))
            {
                return PlaceKind::Value(constant);
            }
            let addressor = DeclRef { decl: variable, entry: Entry::GlobalAddressor };
            let pointer = self.call_direct(addressor, SubsId::EMPTY, Vec::new(), TypeId::RAW_POINTER, None);
            self.b.pointer_to_address(pointer.id, ty)
        };
        PlaceKind::Memory { address, is_shared: !is_let }
    }

    pub(super) fn addressor(&mut self, variable: DeclId) {
        let pointer = SilType::object(TypeId::RAW_POINTER);
        let name: Symbol = mangle::global_token(self.types, variable).into();
        let token = self.module.add_global(Global::new(name, TypeId::WORD, Linkage::Private, self.b.span));
        let token = self.b.global_addr(self.module, token);
        let token = self.b.convert(Op::AddressToPointer, token, pointer);
        let initializer = self.silgen.global_initializer(self.module, variable);
        let initializer = self.b.function_ref(self.module, initializer);
        let done = self.types.builtin(BuiltinType::from_name("SILToken"));
        self.b.builtin("once".into(), SubsId::EMPTY, &[token, initializer], done);
        let global = self.silgen.global(self.module, variable);
        let address = self.b.global_addr(self.module, global);
        let result = self.b.convert(Op::AddressToPointer, address, pointer);
        self.return_value(Value::borrowed(result));
    }
}
