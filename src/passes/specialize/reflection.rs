//! Writes, for each type, the bodies of the library's functions that depend on a type's structure.
//!
//! `_reflectionKind` says what sort of type it is, and `_visitChildren` shows a visitor each part of a value.

use super::Run;
use super::casts::EXACT_CAST;
use super::dispatch::coerce;
use super::existentials::with_opened;
use crate::base::Symbol;
use crate::sil::{Body, Builder, Flag, FuncId, Op, ValueId};
use crate::types::{
    DeclId, DeclKind, DeclRef, MetatypeRepr, ReferenceKind, Requirement, SilType, SubsId, TupleElement, TypeId,
    TypeKind, Types,
};

pub(super) const KIND: &str = "reflection.kind";
const CHILDREN: &str = "reflection.children";
const SUPERCLASS: &str = "reflection.superclass";

/// The numbers that the library gives the kinds of type.
pub(super) fn kind_number(types: &Types, ty: TypeId) -> i64 {
    match (types.kind(ty), types.nominal_kind(ty)) {
        _ if types.optional_payload(ty).is_some() => 8,
        (_, Some(DeclKind::Struct)) => 1,
        (_, Some(DeclKind::Enum)) => 2,
        (TypeKind::Tuple(_), _) => 3,
        (_, Some(DeclKind::Class)) => 4,
        (TypeKind::Function(_) | TypeKind::SilFunction(_), _) => 5,
        (TypeKind::Metatype { .. } | TypeKind::ExistentialMetatype { .. }, _) => 6,
        (TypeKind::Existential(_), _) => 7,
        _ => 0,
    }
}

/// The object that is shown the children.
#[derive(Clone, Copy)]
struct Visitor {
    address: ValueId,
    ty: TypeId,
    visit: DeclRef,
}

impl Run<'_> {
    /// The body of `function`, which specializes a `generic` function that has none, if that is one of ours.
    pub(super) fn expand_intrinsic(&mut self, function: FuncId, generic: FuncId, subs: SubsId) -> Option<Body> {
        let types = self.types;
        let mut body = Body::for_function(types, self.module[function].ty, true);
        let (entry, generic) = (body.entry(), &self.module[generic]);
        let args = body.args(entry).to_vec();
        let mut builder = Builder::at_end(types, &mut body, entry);
        match (types.list(subs), &args[..]) {
            (&[from, to], [_, _]) if generic.has_semantics(EXACT_CAST) => {
                self.build_exact_cast(&mut builder, from, to, &args)
            }
            (&[ty], _) if generic.has_semantics(KIND) => {
                let number = builder.integer(TypeId::INT64, kind_number(types, ty));
                builder.return_(&[number]);
            }
            (&[ty, visitor], &[value, address]) if generic.has_semantics(CHILDREN) => {
                let visit = visit_requirement(types, generic.ty)?;
                self.visit_children(&mut builder, value, ty, Visitor { address, ty: visitor, visit });
                builder.return_(&[]);
            }
            (&[ty, visitor], &[value, address]) if generic.has_semantics(SUPERCLASS) => {
                let visitor = Visitor { address, ty: visitor, visit: visit_requirement(types, generic.ty)? };
                if let Some(superclass) = types.superclass(ty) {
                    self.visit(&mut builder, value, superclass, Symbol::EMPTY, visitor);
                }
                builder.return_(&[]);
            }
            _ => return None,
        }
        body.remove_unreachable_blocks();
        Some(body)
    }

    fn visit_children(&mut self, builder: &mut Builder<'_>, value: ValueId, ty: TypeId, visitor: Visitor) {
        let types = self.types;
        match (types.kind(ty), types.nominal_kind(ty)) {
            (TypeKind::Tuple(elements), _) => {
                for (index, element) in elements.iter().enumerate() {
                    let address = builder.element(value, index);
                    self.visit(builder, address, element.ty, element.label, visitor);
                }
            }
            (_, Some(DeclKind::Struct)) => {
                for &field in types.fields(ty) {
                    let address = builder.field(value, field);
                    self.visit(builder, address, member_type(types, ty, field), types.decl(field).name, visitor);
                }
            }
            (_, Some(DeclKind::Class)) => {
                let object = builder.load_borrow(value);
                for &field in types.fields(ty) {
                    let address = builder.ref_element_addr(object, field);
                    self.visit(builder, address, member_type(types, ty, field), types.decl(field).name, visitor);
                }
                builder.end_borrow(object);
            }
            (_, Some(DeclKind::Enum)) if !types.fields(ty).is_empty() => self.visit_case(builder, value, ty, visitor),
            (TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. }, _) => {
                with_opened(builder, value, |builder, address, ty| {
                    self.visit(builder, address, ty, Symbol::EMPTY, visitor)
                });
            }
            _ => {}
        }
    }

    fn visit_case(&mut self, builder: &mut Builder<'_>, value: ValueId, ty: TypeId, visitor: Visitor) {
        let (types, done) = (self.types, builder.new_block());
        let copy = builder.alloc_stack(builder.type_of(value));
        builder.copy_addr(value, copy, &[Flag::Init]);
        let cases: Vec<_> = types.fields(ty).iter().map(|&case| (Some(case), builder.new_block())).collect();
        builder.switch_enum(copy, &cases);
        for (&case, &(_, block)) in types.fields(ty).iter().zip(&cases) {
            builder.move_to_end(block);
            let decl = types.decl(case);
            if decl.ty.get().is_none() {
                self.visit(builder, copy, TypeId::VOID, decl.name, visitor);
            } else {
                let payload = builder.payload(Op::UncheckedTakeEnumDataAddr, copy, case);
                let boxed = decl.modifiers.is_indirect.then(|| builder.load_borrow(payload));
                let address = boxed.map_or(payload, |boxed| builder.project_box(boxed));
                self.visit(builder, address, labelled_payload(types, ty, case), decl.name, visitor);
                boxed.into_iter().for_each(|boxed| builder.end_borrow(boxed));
                builder.destroy_addr(payload);
            }
            builder.br(done, &[]);
        }
        builder.move_to_end(done);
        builder.dealloc_stack(copy);
    }

    /// Shows the visitor the child at `address`, whose formal type is `ty`.
    fn visit(&mut self, builder: &mut Builder<'_>, address: ValueId, ty: TypeId, label: Symbol, visitor: Visitor) {
        let types = self.types;
        let ty = if let TypeKind::Reference { referent, .. } = *types.kind(ty) { referent } else { ty };
        let Some(witness) = self.witness(visitor.visit, types.subs(&[visitor.ty, ty]), builder.span) else { return };
        let lowered = types.lower_opaque(ty);
        let made = match *types.kind(builder.type_of(address)) {
            TypeKind::Reference { kind: ReferenceKind::Weak, .. } => {
                Some(builder.convert(Op::LoadWeak, address, SilType::object(lowered)))
            }
            TypeKind::Metatype { instance, repr: MetatypeRepr::Thin } => {
                Some(builder.metatype(instance, MetatypeRepr::Thick))
            }
            _ if ty == TypeId::VOID => Some(builder.tuple(&[])),
            _ => None,
        };
        let child = if made.is_some() {
            builder.alloc_stack(lowered)
        } else {
            coerce(builder, address, SilType::address(lowered))
        };
        made.into_iter().for_each(|made| _ = builder.store_init(made, child));
        let label = builder.string(label);
        builder.call(self.module, witness.function, witness.subs, &[child, label, visitor.address]);
        if made.is_some() {
            builder.destroy_addr(child);
            builder.dealloc_stack(child);
        }
    }
}

/// The one requirement of the protocol that the visitor conforms to.
fn visit_requirement(types: &Types, function: TypeId) -> Option<DeclRef> {
    let requirements = &types.signature(types.as_sil_function(function)?.signature).requirements;
    requirements.iter().find_map(|requirement| match *requirement {
        Requirement::Conforms { protocol, .. } => types.member_named(protocol, "visit".into()).map(DeclRef::function),
        _ => None,
    })
}

/// The formal type of a stored property or of a case's payload.
fn member_type(types: &Types, base: TypeId, member: DeclId) -> TypeId {
    let &TypeKind::Nominal { decl, args } = types.kind(base) else { return TypeId::UNKNOWN };
    types.reveal(types.subst(types.decl(member).ty(), types.decl(decl).signature(), args), false)
}

/// A payload with labels is a tuple with those labels, even if it has one element.
fn labelled_payload(types: &Types, base: TypeId, case: DeclId) -> TypeId {
    let (payload, labels) = (member_type(types, base, case), &types.decl(case).labels);
    let elements = match types.as_tuple(payload) {
        _ if labels.iter().all(|label| label.is_empty()) => return payload,
        Some(elements) if elements.len() == labels.len() => elements.iter().map(|element| element.ty).collect(),
        _ => vec![payload],
    };
    types.intern(TypeKind::Tuple(labels.iter().zip(elements).map(|(&label, ty)| TupleElement { label, ty }).collect()))
}
