//! The functions that C calls: `main`, and those exported with `@_cdecl`.

use super::SilGen;
use super::apply::Argument;
use super::captures::Captures;
use super::emitter::Emitter;
use crate::base::Span;
use crate::sema::tree::Literal;
use crate::sil::{Function, Linkage, Module};
use crate::types::{
    DeclId, DeclKind, DeclRef, FunctionParam, FunctionType, Known, Representation, SignatureId, TypeId,
};

impl SilGen<'_> {
    /// Adds `main`, which runs the top-level code and then the `@main` type's method, if there is either.
    pub(super) fn add_main(&self, module: &mut Module, root: DeclId) {
        let (script, method) = (self.sema.checked_body(root), self.main_method(root));
        if script.is_none() && method.is_none() {
            return;
        }
        let span = script.as_ref().map_or(Span::NONE, |script| script.function.block.span);
        let mut main = Function::new("main".into(), self.main_type(), Linkage::Public, span);
        main.decl = Some(DeclRef::function(root));
        let source = script.as_deref().map_or_else(Captures::default, |script| Captures::of(self, script));
        let main = module.add_function(main);
        self.build(module, main, &source, |this, _| {
            this.catching(|this| this.run_program(method), |this, error| this.die_of("_errorInMain", error));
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

    /// The type that is marked `@main`, with its `static func main()`.
    fn main_method(&self, root: DeclId) -> Option<(TypeId, DeclId)> {
        let marked = self.types.decl(root).members().into_iter().find(|&it| self.sema.has_attribute(it, "main"))?;
        let (ty, span) = (self.sema.self_type(marked), self.types.decl(marked).span);
        let method = self.sema.lookup_member(ty, "main".into(), marked).into_iter().find(|&member| {
            let member = self.types.decl(member);
            member.kind == DeclKind::Func && member.modifiers.is_static && member.labels.is_empty()
        });
        if method.is_none() {
            let name = self.types.decl(marked).name;
            let message = format!("'{name}' is annotated with @main and must provide a main static function");
            self.sema.diagnostics.error(span, message);
        }
        Some((ty, method?))
    }

    /// Exports a `@_cdecl` function under its C name.
    pub(super) fn add_c_entry_point(&self, module: &mut Module, decl: DeclId) {
        let Some(name) = self.sema.attribute_string(decl, "_cdecl") else { return };
        let callee = self.declare(module, DeclRef::function(decl));
        if module.function_named(name).is_some() {
            let message = format!("multiple definitions of symbol '{name}'");
            return self.sema.diagnostics.error(self.types.decl(decl).span, message);
        }
        let ty = self.types.edit_sil_function(module[callee].ty, |it| it.representation = Representation::C);
        let entry = self.forwarding_thunk(module, name, ty, callee);
        (module[entry].linkage, module[entry].is_transparent) = (Linkage::Public, false);
    }
}

impl Emitter<'_, '_> {
    fn run_program(&mut self, main_method: Option<(TypeId, DeclId)>) {
        self.source.code().into_iter().for_each(|code| self.block(&code.block));
        let Some((ty, method)) = main_method else { return };
        let subs = self.silgen.sema.context_substitutions(ty, method, method);
        let receiver = vec![Argument::Value(self.metatype_of(ty))];
        let target = self.method_target(DeclRef::function(method), subs, true);
        self.scope(|this| this.apply(target, receiver, TypeId::VOID, None));
    }
}
