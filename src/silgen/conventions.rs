//! The lowered types of declarations: Swift's calling conventions.

use super::SilGen;
use crate::types::{
    AccessorKind, Contents, Coroutine, DeclId, DeclKind, DeclRef, Entry, FunctionParam, FunctionType, MetatypeRepr,
    ParamConvention, ParamOwnership, Representation, SignatureId, SilParam, TypeId, TypeKind,
};

impl SilGen<'_> {
    /// A formal type as SIL writes it: reduced, with a class for `Self` and the underlying type for `some P`.
    pub(super) fn formal(&self, ty: TypeId, signature: SignatureId) -> TypeId {
        self.reduced(self.revealed(ty, false), signature)
    }

    pub(super) fn reduced(&self, ty: TypeId, signature: SignatureId) -> TypeId {
        if self.types.is_concrete(ty) { ty } else { self.types.reduce(ty, signature) }
    }

    pub(super) fn revealed(&self, ty: TypeId, is_lowered: bool) -> TypeId {
        let types = self.types;
        let class = |part| if let TypeKind::DynamicSelf(class) = *types.kind(part) { Some(class) } else { None };
        types.transform(types.reveal(ty, is_lowered), is_lowered, Contents::DYNAMIC_SELF, class)
    }

    /// The signature of a declaration's SIL function, which is not generic if all its parameters are fixed.
    pub(super) fn lowered_signature(&self, signature: SignatureId) -> SignatureId {
        let params = self.types.list(self.types.identity_subs(signature));
        let is_fixed = |&param: &TypeId| self.types.is_concrete(self.types.reduce(param, signature));
        if params.iter().all(is_fixed) { SignatureId::EMPTY } else { signature }
    }

    /// The property or subscript that an accessor belongs to; any other declaration itself.
    pub(super) fn storage_or_self(&self, decl: DeclId) -> DeclId {
        let data = self.types.decl(decl);
        data.parent.filter(|_| matches!(data.kind, DeclKind::Accessor(_))).unwrap_or(decl)
    }

    /// The type or extension that a declaration is a member of.
    pub(super) fn owner(&self, decl: DeclId) -> Option<DeclId> {
        use DeclKind::{Class, Enum, Extension, Protocol, Struct};
        let parent = self.types.decl(self.storage_or_self(decl)).parent?;
        matches!(self.types.decl(parent).kind, Struct | Enum | Class | Protocol | Extension).then_some(parent)
    }

    /// Whether it is declared in a body, and so may capture that body's variables.
    pub(super) fn is_local(&self, decl: DeclId) -> bool {
        let parent = self.types.decl(self.storage_or_self(decl)).parent;
        self.owner(decl).is_none() && parent.is_some_and(|it| self.types.decl(it).kind != DeclKind::Module)
    }

    pub(super) fn is_requirement(&self, decl: DeclId) -> bool {
        self.owner(decl).is_some_and(|owner| self.types.decl(owner).kind == DeclKind::Protocol)
    }

    pub(super) fn is_static(&self, decl: DeclId) -> bool {
        self.types.decl(self.storage_or_self(decl)).modifiers.is_static
    }

    /// The class in whose own body a member is declared.
    pub(super) fn owning_class(&self, decl: DeclId) -> Option<DeclId> {
        self.owner(decl).filter(|&owner| self.types.decl(owner).kind == DeclKind::Class)
    }

    /// How a member takes `self`, which is its last parameter.
    pub(super) fn self_param(&self, function: DeclRef) -> Option<FunctionParam> {
        let ty = self.sema.self_type(self.owner(function.decl)?);
        let modifiers = self.types.decl(function.decl).modifiers;
        let metatype = FunctionParam::new(self.types.metatype(ty, MetatypeRepr::Formal));
        let ownership = match function.entry {
            Entry::Allocator | Entry::Case => return Some(metatype),
            Entry::Function if self.is_static(function.decl) => return Some(metatype),
            Entry::Function if modifiers.is_mutating => ParamOwnership::Inout,
            Entry::Function if modifiers.is_consuming => ParamOwnership::Owned,
            Entry::Initializer | Entry::Deallocator => ParamOwnership::Owned,
            Entry::Function | Entry::Destroyer => ParamOwnership::Default,
            _ => return None,
        };
        Some(FunctionParam { ownership, ..FunctionParam::new(ty) })
    }

    /// The formal type of a function, with `self` among its parameters.
    pub(super) fn formal_function_type(&self, function: DeclRef) -> FunctionType {
        let DeclRef { decl, entry } = function;
        let declared = || {
            let ty = self.sema.interface_type(decl);
            self.types.as_function(ty).cloned().unwrap_or_else(|| FunctionType::new([], ty))
        };
        let mut formal = match entry {
            Entry::Destroyer => FunctionType::new([], TypeId::NATIVE_OBJECT),
            Entry::Deallocator => FunctionType::new([], TypeId::VOID),
            Entry::GlobalAddressor => FunctionType::new([], TypeId::RAW_POINTER),
            Entry::PropertyInitializer => FunctionType::new([], self.sema.interface_type(decl)),
            Entry::DefaultArgument(index) => {
                let own = self.sema.deciding_default_type(decl, index.into());
                FunctionType::new([], self.escaping(own.unwrap_or_else(|| declared().params[usize::from(index)].ty)))
            }
            _ => declared(),
        };
        let is_setter = self.types.decl(decl).kind == DeclKind::Accessor(AccessorKind::Set);
        if is_setter || matches!(entry, Entry::Allocator | Entry::Initializer | Entry::Case) {
            for param in formal.params.iter_mut().filter(|it| it.ownership == ParamOwnership::Default) {
                if self.escaping(param.ty) == param.ty {
                    param.ownership = ParamOwnership::Owned;
                }
            }
        }
        formal.params.extend(self.self_param(function));
        formal
    }

    /// A formal function type that may escape; any other type as it is.
    pub(super) fn escaping(&self, ty: TypeId) -> TypeId {
        let noescape = self.types.as_function(ty).filter(|function| function.is_noescape);
        noescape.map_or(ty, |it| self.types.function(FunctionType { is_noescape: false, ..it.clone() }))
    }

    pub(super) fn function_type(&self, function: DeclRef) -> TypeId {
        if let Some(&known) = self.function_types.borrow().get(&function) {
            return known;
        }
        let ty = self.compute_function_type(function);
        self.function_types.borrow_mut().insert(function, ty);
        ty
    }

    fn compute_function_type(&self, function: DeclRef) -> TypeId {
        let (types, decl) = (self.types, function.decl);
        let mut formal = self.formal_function_type(function);
        let signature = self.sema.generic_signature(decl);
        for ty in formal.params.iter_mut().map(|param| &mut param.ty).chain([&mut formal.result]) {
            *ty = self.reduced(*ty, signature);
        }
        formal.is_noescape = false;
        formal.representation = match self.owner(decl) {
            _ if self.self_param(function).is_none() => Representation::Thin,
            Some(protocol) if self.is_requirement(decl) => Representation::WitnessMethod(protocol),
            _ => Representation::Method,
        };
        let mut lowered = types.lower_function(&formal, signature);
        if let DeclKind::Accessor(kind @ (AccessorKind::Read | AccessorKind::Modify)) = types.decl(decl).kind {
            lowered.coroutine = Coroutine::YieldOnce;
            lowered.yields = vec![self.yielded(self.storage_or_self(decl), kind, signature)];
        }
        let mut lowered = types.sil_function(lowered);
        lowered = self.revealed(lowered, true);
        types.edit_sil_function(lowered, |it| it.signature = self.lowered_signature(signature))
    }

    /// The formal type of what a property or subscript holds.
    pub(super) fn value_type(&self, storage: DeclId) -> TypeId {
        let ty = self.sema.interface_type(storage);
        let subscript = self.types.as_function(ty).filter(|_| self.types.decl(storage).kind == DeclKind::Subscript);
        subscript.map_or(ty, |subscript| subscript.result)
    }

    fn yielded(&self, storage: DeclId, kind: AccessorKind, signature: SignatureId) -> SilParam {
        let ty = self.types.lower(self.reduced(self.value_type(storage), signature), signature);
        match kind {
            AccessorKind::Modify => SilParam::new(ty, ParamConvention::Inout),
            _ => self.borrowed_param(ty, signature),
        }
    }

    /// A parameter that the callee borrows, by address if its type needs that.
    pub(super) fn borrowed_param(&self, ty: TypeId, signature: SignatureId) -> SilParam {
        if self.types.is_address_only(ty, signature) {
            return SilParam::new(ty, ParamConvention::InGuaranteed);
        }
        self.types.guaranteed_param(ty, signature)
    }
}
