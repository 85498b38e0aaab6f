//! Casts of objects and of their metatypes, which may be those of a subclass.

use super::{Cast, on_exit};
use crate::passes::specialize::Run;
use crate::passes::specialize::existentials::wrap;
use crate::passes::specialize::methods::receiver_class;
use crate::sil::{Builder, Imm, Op};
use crate::types::{DeclKind, Existential, MetatypeRepr, SilType, TypeId, TypeKind, Types};

impl Run<'_> {
    /// A subclass may conform where its superclass does not.
    pub(super) fn cast_by_dynamic_class(&mut self, builder: &mut Builder<'_>, cast: Cast) {
        let (types, class) = (self.types, receiver_class(self.types, cast.source.ty));
        let mut bound = types
            .intern(TypeKind::Existential(Box::new(Existential { superclass: Some(class), ..Existential::default() })));
        if class != cast.source.ty {
            bound = types.intern(TypeKind::ExistentialMetatype { instance: bound, repr: MetatypeRepr::Formal });
        }
        self.with_temporary(builder, cast, bound, |run, builder, cast, source| {
            wrap(builder, cast.source.address, cast.source.ty, source.address);
            let cast = on_exit(builder, cast, |builder| builder.destroy_addr(source.address));
            run.cast(builder, Cast { source, ..cast });
        });
    }
}

/// For an instance or a metatype.
pub(super) fn may_be_subclass(types: &Types, ty: TypeId) -> bool {
    let class = types.as_nominal(receiver_class(types, ty)).map(|(decl, _)| types.decl(decl));
    class.is_some_and(|class| class.kind == DeclKind::Class && !class.modifiers.is_final)
}

/// Casts between classes, and between their metatypes.
pub(super) fn cast_reference(builder: &mut Builder<'_>, cast: Cast) -> bool {
    let types = builder.types;
    let inherits = |class, ancestor| types.class_chain(class).any(|it| types.same(it, ancestor));
    let (from, to) = match (types.kind(cast.source.ty), types.kind(cast.destination.ty)) {
        (TypeKind::Metatype { instance: from, .. }, TypeKind::Metatype { instance: to, .. }) => (*from, *to),
        _ => (cast.source.ty, cast.destination.ty),
    };
    if inherits(from, to) {
        let (value, ty) = (builder.load_copy(cast.source.address), builder.type_of(cast.destination.address));
        let converted = builder.convert(Op::Upcast, value, SilType::object(ty));
        builder.store_init(converted, cast.destination.address);
        builder.br(cast.success, &[]);
        return true;
    }
    let is_metatype = from != cast.source.ty;
    if !inherits(to, from) || (cast.is_exact && !is_metatype) {
        return false;
    }
    let (value, failure, success) = (builder.load_copy(cast.source.address), builder.new_block(), builder.new_block());
    let imms =
        [Imm::Formal(cast.source.ty), Imm::Formal(cast.destination.ty), Imm::Block(success), Imm::Block(failure)];
    builder.effect(Op::CheckedCastBr, &[value], &imms);
    builder.move_to_end(success);
    let converted = builder.owned_arg(success, builder.type_of(cast.destination.address));
    builder.store_init(converted, cast.destination.address);
    builder.br(cast.success, &[]);
    builder.move_to_end(failure);
    let unconverted =
        if builder.body.has_ownership { builder.owned_arg(failure, builder.type_of(value)) } else { value };
    builder.destroy_value(unconverted);
    builder.br(cast.failure, &[]);
    true
}
