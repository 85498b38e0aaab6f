//! Declares functions in the module, under their symbols and with their attributes.

use super::SilGen;
use crate::base::{Span, Symbol};
use crate::mangle;
use crate::sil::{FuncId, Function, Inlining, Linkage, Module};
use crate::syntax::ast::AttributeArguments;
use crate::types::{Access, AccessorKind, DeclId, DeclKind, DeclRef, Entry, TypeId};

impl SilGen<'_> {
    pub(super) fn symbol(&self, function: DeclRef) -> Symbol {
        if let Some(&known) = self.names.borrow().get(&function) {
            return known;
        }
        self.sema.complete(function.decl);
        let is_named = matches!(function.entry, Entry::Function | Entry::Allocator);
        let written = self.sema.attribute_string(function.decl, "_silgen_name").filter(|_| is_named);
        let name = written.unwrap_or_else(|| mangle::function(self.types, function).into());
        self.names.borrow_mut().insert(function, name);
        name
    }

    /// The function for a declaration that captures nothing.
    pub(super) fn declare(&self, module: &mut Module, function: DeclRef) -> FuncId {
        let name = self.symbol(function);
        if let Some(known) = module.function_named(name) {
            return known;
        }
        let decl = self.types.decl(function.decl);
        let mut declared = Function::new(name, self.function_type(function), self.linkage(function.decl), decl.span);
        self.add_attributes(&mut declared, function);
        module.add_function(declared)
    }

    /// Declares a function that has a body. With `@_silgen_name`, another declaration may have its symbol already.
    pub(super) fn declare_definition(&self, module: &mut Module, decl: DeclId) {
        let origin = DeclRef::function(decl);
        let id = self.declare(module, origin);
        let function = &mut module[id];
        let other = function.decl.filter(|&other| other != origin && self.sema.has_attribute(decl, "_silgen_name"));
        let Some(other) = other else { return };
        let only_announces = self.types.decl(other.decl).kind == DeclKind::Func && self.sema.body(other.decl).is_none();
        if only_announces && self.types.same(function.ty, self.function_type(origin)) {
            function.linkage = self.linkage(decl);
            self.add_attributes(function, origin);
        } else {
            self.report_second_definition(decl, function.name);
        }
    }

    pub(super) fn report_second_definition(&self, decl: DeclId, symbol: Symbol) {
        self.sema.diagnostics.error(self.types.decl(decl).span, format!("multiple definitions of symbol '{symbol}'"));
    }

    pub(super) fn linkage(&self, decl: DeclId) -> Linkage {
        let is_c_function = || self.sema.has_attribute(decl, "_silgen_name") && self.sema.body(decl).is_none();
        match self.types.decl(decl).modifiers.access {
            _ if self.sema.is_library(decl) || is_c_function() => Linkage::PublicExternal,
            Access::Public | Access::Open => Linkage::Public,
            Access::Internal => Linkage::Hidden,
            Access::Private | Access::FilePrivate => Linkage::Private,
        }
    }

    pub(super) fn add_attributes(&self, function: &mut Function, origin: DeclRef) {
        function.decl = Some(origin);
        match origin.entry {
            Entry::Function | Entry::Allocator | Entry::Initializer => {}
            Entry::GlobalAddressor => return function.attributes.push("global_init".into()),
            Entry::PropertyInitializer | Entry::Case => return function.is_transparent = true,
            _ => return,
        }
        let (decl, storage) = (origin.decl, self.storage_or_self(origin.decl));
        let inherited = (storage != decl).then(|| &self.sema.annotations(storage).attributes);
        for attribute in self.sema.annotations(decl).attributes.iter().chain(inherited.into_iter().flatten()) {
            match (attribute.name.as_str(), &attribute.arguments) {
                ("_transparent", _) => function.is_transparent = true,
                ("inline", AttributeArguments::Text(text)) if *text == "never" => function.inlining = Inlining::Never,
                ("inline", _) => function.inlining = Inlining::Always,
                ("_semantics", &AttributeArguments::String(name)) if !function.semantics.contains(&name) => {
                    function.semantics.push(name);
                }
                _ => {}
            }
        }
        function.semantics.extend(self.barrier_semantics(decl));
    }

    /// Whether it is a property with a wrapper. That holds of a dump's too, which sema does not expand.
    pub(super) fn is_wrapped_member(&self, decl: DeclId) -> bool {
        let mut attributes = self.sema.annotations(decl).attributes.iter();
        let backing = |owner| self.types.member_named(owner, format!("_{}", self.types.decl(decl).name).into());
        attributes.any(|it| matches!(it.arguments, AttributeArguments::Custom { .. }))
            && self.owner(decl).and_then(backing).is_some()
    }

    /// What keeps differentiation from looking into a function.
    pub(super) fn barrier_semantics(&self, decl: DeclId) -> Option<Symbol> {
        let storage = self.storage_or_self(decl);
        let name = self.types.decl(storage).name;
        let is_frozen = [decl, storage].iter().any(|&it| self.types.decl(it).modifiers.no_derivative);
        let is_wrapped = || self.is_wrapped_member(storage);
        let text = match self.types.decl(decl).kind {
            DeclKind::Accessor(AccessorKind::Get) | DeclKind::Func | DeclKind::Init if is_frozen => {
                "autodiff.nonvarying".to_owned()
            }
            DeclKind::Accessor(AccessorKind::Get) if is_wrapped() => format!("autodiff.wrapped_getter.{name}"),
            DeclKind::Accessor(AccessorKind::Set) if is_wrapped() => format!("autodiff.wrapped_setter.{name}"),
            _ => return None,
        };
        Some(text.into())
    }
}

/// A function that only adapts the conventions of another.
pub(super) fn thunk(name: impl Into<Symbol>, ty: TypeId, span: Span) -> Function {
    let mut thunk = Function::new(name.into(), ty, Linkage::Shared, span);
    (thunk.is_transparent, thunk.is_thunk) = (true, true);
    thunk
}
