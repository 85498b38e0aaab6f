//! How SIL names the members of types: `#Type.name!kind : formal type`.

use crate::types::{
    AccessorKind, DeclId, DeclKind, DeclRef, Entry, FunctionParam, FunctionType, MetatypeRepr, ParamOwnership, TypeId,
    Types,
};

pub(super) const ACCESSOR_NAMES: [(AccessorKind, &str); 6] = [
    (AccessorKind::Get, "getter"),
    (AccessorKind::Set, "setter"),
    (AccessorKind::Read, "read"),
    (AccessorKind::Modify, "modify"),
    (AccessorKind::WillSet, "willSet"),
    (AccessorKind::DidSet, "didSet"),
];

pub(super) const ENTRY_NAMES: [(Entry, &str); 8] = [
    (Entry::Allocator, "allocator"),
    (Entry::Initializer, "initializer"),
    (Entry::Case, "enumelt"),
    (Entry::Destroyer, "destroyer"),
    (Entry::Deallocator, "deallocator"),
    (Entry::GlobalAddressor, "globalaccessor"),
    (Entry::PropertyInitializer, "propertyinit"),
    (Entry::WrapperInitializer, "backinginit"),
];

/// The declaration that gives a member its name: for an accessor, the property or subscript.
pub(super) fn named_decl(types: &Types, member: DeclId) -> DeclId {
    let decl = types.decl(member);
    decl.parent.filter(|_| matches!(decl.kind, DeclKind::Accessor(_))).unwrap_or(member)
}

/// A method's curried type, `(Self) -> (Parameters) -> Result`, which tells it from its overloads.
pub(super) fn formal_type(types: &Types, method: DeclRef) -> Option<TypeId> {
    let (decl, named) = (types.decl(method.decl), named_decl(types, method.decl));
    let function = types.as_function(decl.ty()).filter(|_| decl.kind != DeclKind::Deinit)?;
    let owner = types.decl(types.enclosing_type_decl(named)?);
    let instance = if owner.kind == DeclKind::Protocol { types.param(0, 0) } else { owner.ty() };
    let is_static = types.decl(named).modifiers.is_static || decl.kind == DeclKind::Init;
    let receiver = FunctionParam {
        ownership: if decl.modifiers.is_mutating && !is_static {
            ParamOwnership::Inout
        } else {
            ParamOwnership::Default
        },
        ..FunctionParam::new(if is_static { types.metatype(instance, MetatypeRepr::Formal) } else { instance })
    };
    let curried = FunctionType::new([receiver], types.function(function.clone()));
    Some(types.function(FunctionType { signature: decl.signature(), ..curried }))
}
