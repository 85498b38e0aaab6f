//! The functions that C calls: `main`, and those exported with `@_cdecl`.

use super::SilGen;
use super::captures::Captures;
use crate::sema::tree::Literal;
use crate::sil::{Function, Linkage, Module};
use crate::types::{DeclId, DeclRef, FunctionParam, FunctionType, Known, Representation, SignatureId, TypeId};

impl SilGen<'_> {
    /// Adds `main`, if there is top-level code.
    pub(super) fn add_main(&self, module: &mut Module, root: DeclId) {
        let Some(script) = self.sema.checked_body(root) else { return };
        let code = &script.function.block;
        let mut main = Function::new("main".into(), self.main_type(), Linkage::Public, code.span);
        main.decl = Some(DeclRef::function(root));
        let main = module.add_function(main);
        self.build(module, main, &Captures::of(self, &script), |this, _| {
            this.catching(|this| this.block(code), |this, error| this.die_of("_errorInMain", error));
            let success = this.literal(&Literal::Integer(0.into()), self.types.known_type(Known::Int32, &[]), None);
            this.return_value(success);
        });
    }

    fn main_type(&self) -> TypeId {
        let types = self.types;
        let library =
            |name, args: &[TypeId]| self.sema.library_type(name).map_or(TypeId::ERROR, |it| types.nominal(it, args));
        let pointer = |pointee| library("UnsafeMutablePointer", &[pointee]);
        let int32 = types.known_type(Known::Int32, &[]);
        let params = [int32, pointer(types.optional(pointer(library("Int8", &[]))))].map(FunctionParam::new);
        let formal = FunctionType { representation: Representation::C, ..FunctionType::new(params, int32) };
        types.sil_function(types.lower_function(&formal, SignatureId::EMPTY))
    }

    /// Exports a `@_cdecl` function under its C name.
    pub(super) fn add_c_entry_point(&self, module: &mut Module, decl: DeclId) {
        let Some(name) = self.sema.attribute_string(decl, "_cdecl") else { return };
        let callee = self.declare(module, DeclRef::function(decl));
        if module.function_named(name).is_some() {
            return self.report_second_definition(decl, name);
        }
        let ty = self.types.edit_sil_function(module[callee].ty, |it| it.representation = Representation::C);
        let entry = self.forwarding_thunk(module, name, ty, callee);
        (module[entry].linkage, module[entry].is_transparent) = (Linkage::Public, false);
    }
}
