//! Emits the code that puts a value in an existential of any representation, or looks inside one.

use crate::base::Symbol;
use crate::sil::{Builder, Flag, Imm, Op, ValueId};
use crate::types::{MetatypeRepr, SignatureId, SilType, TypeId, TypeKind, Types};

enum Representation {
    Opaque,
    Class,
    Error,
    Metatype,
}

fn representation(types: &Types, existential: TypeId) -> Representation {
    if matches!(types.kind(existential), TypeKind::ExistentialMetatype { .. }) {
        Representation::Metatype
    } else if types.same(existential, types.any_error()) {
        Representation::Error
    } else if types.is_address_only(existential, SignatureId::EMPTY) {
        Representation::Opaque
    } else {
        Representation::Class
    }
}

/// Whether a value of the concrete type can be put in the existential.
pub(super) fn satisfies(types: &Types, ty: TypeId, existential: TypeId) -> bool {
    let existential = match (types.kind(ty), types.kind(existential)) {
        (_, TypeKind::Existential(existential)) => existential,
        (&TypeKind::Metatype { instance, .. }, &TypeKind::ExistentialMetatype { instance: bound, .. }) => {
            return satisfies(types, instance, bound);
        }
        _ => return false,
    };
    existential.protocols.iter().all(|&protocol| types.conforms(ty, protocol, SignatureId::EMPTY))
        && (!existential.is_any_object || types.requires_class(ty, SignatureId::EMPTY))
        && existential.superclass.is_none_or(|class| types.class_chain(ty).any(|it| types.same(it, class)))
        && existential.constraints.iter().all(|&(name, expected)| types.same(types.member(ty, name), expected))
}

/// Initializes the existential at `destination` with a copy of the value at `source`, whose formal type is `ty`.
pub(super) fn wrap(builder: &mut Builder<'_>, source: ValueId, ty: TypeId, destination: ValueId) {
    let (existential, lowered) = (builder.type_of(destination), builder.body.ty(source));
    match representation(builder.types, existential) {
        Representation::Opaque => {
            let place = builder.value(Op::InitExistentialAddr, &[destination], &[Imm::Formal(ty)], lowered);
            builder.copy_addr(source, place, &[Flag::Init]);
        }
        Representation::Metatype => {
            let metatype = builder.load_copy(source);
            let wrapped = builder.convert(Op::InitExistentialMetatype, metatype, SilType::object(existential));
            builder.store_init(wrapped, destination);
        }
        Representation::Class => {
            let object = builder.load_copy(source);
            let wrapped =
                builder.value(Op::InitExistentialRef, &[object], &[Imm::Formal(ty)], SilType::object(existential));
            builder.store_init(wrapped, destination);
        }
        Representation::Error => {
            let boxed = builder.value(Op::AllocExistentialBox, &[], &[Imm::Formal(ty)], SilType::object(existential));
            let place = builder.value(Op::ProjectExistentialBox, &[boxed], &[], lowered);
            builder.copy_addr(source, place, &[Flag::Init]);
            builder.store_init(boxed, destination);
        }
    }
}

/// A new opened type. Instructions are numbered within a body, and so is it.
fn opened_type(builder: &Builder<'_>, existential: TypeId, source: ValueId) -> TypeId {
    let id =
        Symbol::from(format!("00000000-0000-0000-{:04X}-{:012X}", builder.block().as_u32() & 0xFFFF, source.as_u32()));
    builder.types.intern(TypeKind::Opened { id, existential })
}

/// Gives `emit` the address and the formal type of the value in the existential, or existential metatype, at `source`.
pub(super) fn with_opened(
    builder: &mut Builder<'_>,
    source: ValueId,
    emit: impl FnOnce(&mut Builder<'_>, ValueId, TypeId),
) {
    let (types, existential) = (builder.types, builder.type_of(source));
    let instance = if let TypeKind::ExistentialMetatype { instance, .. } = *types.kind(existential) {
        instance
    } else {
        existential
    };
    let opened = opened_type(builder, instance, source);
    let (op, formal) = match representation(types, existential) {
        Representation::Metatype => (Op::OpenExistentialMetatype, types.metatype(opened, MetatypeRepr::Formal)),
        Representation::Class => (Op::OpenExistentialRef, opened),
        Representation::Opaque => {
            let access = [Imm::Flag(Flag::ImmutableAccess)];
            let address = builder.value(Op::OpenExistentialAddr, &[source], &access, SilType::address(opened));
            return emit(builder, address, opened);
        }
        Representation::Error => {
            let boxed = builder.load_borrow(source);
            let address = builder.convert(Op::OpenExistentialBox, boxed, SilType::address(opened));
            emit(builder, address, opened);
            return builder.end_borrow(boxed);
        }
    };
    let opened = types.lower_opaque(formal);
    let value = builder.load_copy(source);
    let value = builder.convert(op, value, SilType::object(opened));
    let temporary = builder.alloc_stack(opened);
    builder.store_init(value, temporary);
    emit(builder, temporary, formal);
    builder.destroy_addr(temporary);
    builder.dealloc_stack(temporary);
}
