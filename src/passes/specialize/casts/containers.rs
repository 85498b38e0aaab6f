//! Casts of what holds other values, part by part: collections, tuples and `AnyHashable`.
//!
//! Each function returns whether the cast is of its kind, and has then ended the builder's block.

use super::{Cast, Place, edge};
use crate::passes::specialize::{Run, is_in_library};
use crate::sil::{Builder, Flag};
use crate::types::{MetatypeRepr, SignatureId, SubsId, TypeId, Types};

impl Run<'_> {
    /// The library casts a collection element by element.
    pub(super) fn cast_collection(&mut self, builder: &mut Builder<'_>, cast: Cast) -> bool {
        let types = self.types;
        let (Some((decl, from)), Some((other, to))) =
            (types.as_nominal(cast.source.ty), types.as_nominal(cast.destination.ty))
        else {
            return false;
        };
        let kinds = [("Array", "cast.array"), ("Dictionary", "cast.dictionary"), ("Set", "cast.set")];
        let semantics = kinds
            .into_iter()
            .find(|&(name, _)| decl == other && types.decl(decl).name == name && is_in_library(types, decl));
        let Some(function) =
            semantics.and_then(|(_, semantics)| self.library.function_with_semantics(self.module, semantics))
        else {
            return false;
        };
        self.through_optional(builder, cast, |run, builder, result| {
            let source = builder.load_borrow(cast.source.address);
            let converted = builder.call(run.module, function, types.subs(&[from, to].concat()), &[source]);
            builder.end_borrow(source);
            builder.store_init(converted, result);
        });
        true
    }

    /// `AnyHashable` is a struct, but is cast as the existential that it stands for.
    pub(super) fn cast_any_hashable(&mut self, builder: &mut Builder<'_>, cast: Cast) -> bool {
        let (types, Cast { source, destination, .. }) = (self.types, cast);
        let as_wrapper = |ty| {
            types
                .as_nominal(ty)
                .map(|it| it.0)
                .filter(|&it| types.decl(it).name == "AnyHashable" && is_in_library(types, it))
        };
        if let Some(base) = as_wrapper(source.ty).and_then(|wrapper| types.member_named(wrapper, "base".into())) {
            let source = Place { address: builder.field(source.address, base), ty: types.decl(base).ty() };
            self.cast(builder, Cast { source, ..cast });
            return true;
        }
        let initializer =
            as_wrapper(destination.ty).and_then(|_| self.library.function_with_semantics(self.module, "cast.hashable"));
        let subs = types.subs(&[source.ty]);
        let Some(function) = initializer.filter(|&it| meets_requirements(types, self.module[it].ty, subs)) else {
            return false;
        };
        let (copy, metatype) = (
            builder.alloc_stack(builder.type_of(source.address)),
            builder.metatype(destination.ty, MetatypeRepr::Thin),
        );
        builder.copy_addr(source.address, copy, &[Flag::Init]);
        builder.call(self.module, function, subs, &[destination.address, copy, metatype]);
        builder.dealloc_stack(copy);
        builder.br(cast.success, &[]);
        true
    }

    pub(super) fn cast_tuple(&mut self, builder: &mut Builder<'_>, mut cast: Cast) -> bool {
        let (Some(from), Some(to)) = (self.types.as_tuple(cast.source.ty), self.types.as_tuple(cast.destination.ty))
        else {
            return false;
        };
        let pairs = from.iter().zip(to);
        if from.len() != to.len()
            || pairs.clone().any(|(a, b)| a.label != b.label && !a.label.is_empty() && !b.label.is_empty())
        {
            return false;
        }
        for (index, (from, to)) in pairs.enumerate() {
            let source = Place { address: builder.element(cast.source.address, index), ty: from.ty };
            let destination = Place { address: builder.element(cast.destination.address, index), ty: to.ty };
            let (success, failure) = (builder.new_block(), edge(builder, cast.failure, |_| {}));
            self.cast(builder, Cast { source, destination, is_exact: false, success, failure });
            builder.move_to_end(success);
            cast.failure = edge(builder, cast.failure, |builder| builder.destroy_addr(destination.address));
        }
        builder.br(cast.success, &[]);
        true
    }
}

fn meets_requirements(types: &Types, function: TypeId, subs: SubsId) -> bool {
    let signature = types.as_sil_function(function).map_or(SignatureId::EMPTY, |it| it.signature);
    let mut requirements = types.signature(signature).requirements.iter();
    requirements.all(|it| types.satisfies(it.map_types(|ty| types.subst(ty, signature, subs)), SignatureId::EMPTY))
}
