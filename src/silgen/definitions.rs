//! Chooses the code for each kind of function that a declaration gives rise to.

use super::SilGen;
use super::captures::Captures;
use super::emitter::Emitter;
use crate::sema::tree::{self, Literal};
use crate::sil::{FuncId, Function, Linkage, Module};
use crate::types::{
    DeclId, DeclKind, DeclRef, Entry, FunctionParam, FunctionType, Known, Representation, SignatureId, TypeId,
};

impl SilGen<'_> {
    /// Makes the body of a declaration's function, if it has one.
    pub(super) fn define(&self, module: &mut Module, function: FuncId, origin: DeclRef) {
        let DeclRef { decl, entry } = origin;
        let kind = self.types.decl(decl).kind;
        let is_designated = self.owning_class(decl).is_some() && !self.types.decl(decl).modifiers.is_convenience;
        let tree = match entry {
            Entry::DefaultArgument(index) => self.sema.default_argument_body(decl, index as usize),
            Entry::PropertyInitializer => self.sema.initial_value_body(decl),
            Entry::Allocator if is_designated => None,
            Entry::Function | Entry::Allocator | Entry::Initializer | Entry::Destroyer => self.sema.checked_body(decl),
            _ => None,
        };
        let source = tree.as_deref().map_or_else(Captures::default, |tree| Captures::of(self, tree));
        let is_implicit_accessor = self.sema.body(decl).is_none() && !self.is_requirement(decl);
        let has_code = match entry {
            Entry::Function if matches!(kind, DeclKind::Accessor(_)) => tree.is_some() || is_implicit_accessor,
            Entry::Allocator => tree.is_some() || is_designated,
            Entry::Destroyer | Entry::Deallocator | Entry::GlobalAddressor => true,
            _ => tree.is_some(),
        };
        if !has_code {
            return;
        }
        self.build(module, function, &source, |this, arguments| match (entry, source.code(), kind) {
            (Entry::Allocator, None, _) => this.allocator(decl, arguments),
            (Entry::Allocator | Entry::Initializer, Some(code), _) => this.initializer(origin, code, arguments),
            (Entry::Destroyer, code, _) => this.destroyer(code, arguments),
            (Entry::Deallocator, _, _) => this.deallocator(decl, arguments),
            (Entry::GlobalAddressor, _, _) => this.addressor(decl),
            (_, Some(code), DeclKind::Module) => this.main(code),
            (_, Some(code), _) => this.function_body(code, arguments),
            (_, None, DeclKind::Accessor(kind)) => this.implicit_accessor(self.storage_or_self(decl), kind, arguments),
            (_, None, _) => {}
        });
    }

    /// Declares `main`, if there is top-level code.
    pub(super) fn declare_main(&self, module: &mut Module, root: DeclId) {
        let Some(body) = self.sema.checked_body(root) else { return };
        let types = self.types;
        let library =
            |name, args: &[TypeId]| self.sema.library_type(name).map_or(TypeId::ERROR, |it| types.nominal(it, args));
        let pointer = |pointee| library("UnsafeMutablePointer", &[pointee]);
        let int32 = types.known_type(Known::Int32, &[]);
        let params = [int32, pointer(types.optional(pointer(library("Int8", &[]))))].map(FunctionParam::new);
        let formal = FunctionType { representation: Representation::C, ..FunctionType::new(params, int32) };
        let ty = types.sil_function(types.lower_function(&formal, SignatureId::EMPTY));
        let mut main = Function::new("main".into(), ty, Linkage::Public, body.function.block.span);
        main.decl = Some(DeclRef::function(root));
        module.add_function(main);
    }

    /// Exports a `@_cdecl` function under its C name.
    pub(super) fn add_c_entry_point(&self, module: &mut Module, decl: DeclId) {
        let Some(name) = self.sema.attribute_string(decl, "_cdecl") else { return };
        let callee = self.declare(module, DeclRef::function(decl));
        if module.function_named(name).is_some() {
            return self
                .sema
                .diagnostics
                .error(self.types.decl(decl).span, format!("multiple definitions of symbol '{name}'"));
        }
        let ty = self.types.edit_sil_function(module[callee].ty, |it| it.representation = Representation::C);
        let entry = self.forwarding_thunk(module, name, ty, callee);
        (module[entry].linkage, module[entry].is_transparent) = (Linkage::Public, false);
    }
}

impl<'t> Emitter<'_, 't> {
    fn main(&mut self, code: &'t tree::Function) {
        self.catching(|this| this.block(&code.block), |this, error| this.die_of("_errorInMain", error));
        let success = self.literal(&Literal::Integer(0.into()), self.types.known_type(Known::Int32, &[]), None);
        self.return_value(success);
    }
}
