//! The parts of aggregate types: fields, payloads and superclasses, with generic arguments applied.

use super::{DeclId, DeclKind, Known, TypeId, TypeKind, Types};

impl Types {
    /// The kind of declaration behind a nominal type.
    pub(crate) fn nominal_kind(&self, ty: TypeId) -> Option<DeclKind> {
        self.as_nominal(ty).map(|(decl, _)| self.decl(decl).kind)
    }

    /// The stored properties of a struct or class, without inherited ones, or the cases of an enum.
    pub(crate) fn fields(&self, ty: TypeId) -> &[DeclId] {
        self.as_nominal(ty).map_or(&[], |(decl, _)| self.decl(decl).fields())
    }

    /// Where a stored property or a case stands among the `fields` of its type.
    pub(crate) fn field_index(&self, field: DeclId) -> Option<usize> {
        self.decl(self.decl(field).parent?).fields().binary_search(&field).ok()
    }

    pub(crate) fn superclass(&self, class: TypeId) -> Option<TypeId> {
        let &TypeKind::Nominal { decl, args } = self.kind(class) else { return None };
        let decl = self.decl(decl);
        Some(self.subst(*decl.superclass.get()?, decl.signature(), args))
    }

    /// The type, then its superclasses, nearest first.
    pub(crate) fn class_chain(&self, class: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(class), |&class| self.superclass(class))
    }

    /// The lowered type of a stored property of `base`, or of one of its superclasses.
    pub(crate) fn field_type(&self, base: TypeId, field: DeclId) -> TypeId {
        let field = self.decl(field);
        let owner = self.class_chain(base).find_map(|ty| match *self.kind(ty) {
            TypeKind::Nominal { decl, args } if Some(decl) == field.parent => Some((self.decl(decl).signature(), args)),
            _ => None,
        });
        owner.map_or(TypeId::UNKNOWN, |(signature, args)| {
            self.subst_lowered(self.lower(field.ty(), signature), signature, args)
        })
    }

    /// The lowered payload of a case of `base`; `None` if it has none. An indirect case holds a box.
    pub(crate) fn payload_type(&self, base: TypeId, case: DeclId) -> Option<TypeId> {
        let decl = self.decl(case);
        if decl.modifiers.is_external {
            return Some(TypeId::UNKNOWN);
        }
        decl.ty.get()?;
        let payload = self.optional_payload(base).unwrap_or_else(|| self.field_type(base, case));
        Some(if decl.modifiers.is_indirect { self.box_of(payload) } else { payload })
    }

    /// The lowered types of a tuple's elements or a struct's stored properties; `None` for any other type.
    pub(crate) fn element_types(&self, ty: TypeId) -> Option<Vec<TypeId>> {
        match self.kind(ty) {
            TypeKind::Tuple(elements) => Some(elements.iter().map(|element| element.ty).collect()),
            TypeKind::Nominal { decl, .. } if self.decl(*decl).kind == DeclKind::Struct => {
                Some(self.decl(*decl).fields.get()?.iter().map(|&field| self.field_type(ty, field)).collect())
            }
            _ => None,
        }
    }

    /// The lowered type that a field of a box holds.
    pub(crate) fn box_field_type(&self, ty: TypeId, index: usize) -> Option<TypeId> {
        let TypeKind::Box { signature, fields, args } = self.kind(ty) else { return None };
        Some(self.subst_lowered(fields.get(index)?.ty, *signature, *args))
    }

    /// `Optional.some` or `Optional.none`.
    pub(crate) fn optional_case(&self, is_some: bool) -> Option<DeclId> {
        let cases = self.decl(self.known(Known::Optional)?).fields();
        cases.iter().copied().find(|&case| self.decl(case).ty.get().is_some() == is_some)
    }
}
