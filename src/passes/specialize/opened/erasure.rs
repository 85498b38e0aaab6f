//! What stands in for a type that mentions an opened existential.

use crate::base::OrderedSet;
use crate::sil::Imm;
use crate::types::{Contents, Existential, SignatureId, SilType, TypeId, TypeKind, Types};

pub(super) fn map_imm(types: &Types, imm: Imm, map: impl Fn(TypeId, bool) -> TypeId) -> Imm {
    match imm {
        Imm::Formal(ty) => Imm::Formal(map(ty, false)),
        Imm::Type(ty) => Imm::Type(ty.with(map(ty.ty, true))),
        Imm::Subs(subs) => Imm::Subs(types.map_subs(subs, |ty| map(ty, false))),
        other => other,
    }
}

pub(super) fn is_opaque(types: &Types, ty: TypeId) -> bool {
    types.has(ty, Contents::OPENED) && types.is_address_only(ty, SignatureId::EMPTY)
}

/// A type without opened types that has the same representation.
pub(super) fn erase(types: &Types, ty: TypeId, is_lowered: bool) -> TypeId {
    types.transform(ty, is_lowered, Contents::OPENED, |part| {
        matches!(types.kind(types.member_root(part)), TypeKind::Opened { .. }).then(|| {
            let any = || types.intern(TypeKind::Existential(Box::<Existential>::default()));
            if types.requires_class(part, SignatureId::EMPTY) { TypeId::NATIVE_OBJECT } else { any() }
        })
    })
}

pub(super) fn erase_value(types: &Types, ty: SilType) -> SilType {
    if is_opaque(types, ty.ty) { SilType::object(TypeId::RAW_POINTER) } else { ty.with(erase(types, ty.ty, true)) }
}

pub(super) fn opened_types(types: &Types, mentioned: impl IntoIterator<Item = TypeId>) -> OrderedSet<TypeId> {
    let mut found = OrderedSet::default();
    for ty in mentioned {
        types.transform(ty, false, Contents::OPENED, |part| {
            matches!(types.kind(part), TypeKind::Opened { .. })
                .then(|| found.insert(types.canonical(part)))
                .map(|_| part)
        });
    }
    found
}
