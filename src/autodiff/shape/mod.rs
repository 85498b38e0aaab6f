//! Flattens the tangent of any type into leaves: floats, arrays, and values of opaque tangent types.
//!
//! A `Differentiable` type has the leaves of its `TangentVector`. Any other aggregate has those of its parts, so
//! that active values can pass through tuples, enums and the library's own collections.

pub(crate) mod form;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::errors::Loss;
use crate::base::{Symbol, limits};
use crate::types::{BuiltinType, DeclId, DeclKind, SignatureId, TypeId, TypeKind, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Leaf {
    /// Of this builtin type.
    Float(TypeId),
    /// The tangents of an array's elements, which have this type. An empty one stands for zero.
    Array(TypeId),
    /// A value of this tangent type, known only by its `zero` and `+=`.
    Opaque(TypeId),
}

impl Leaf {
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }
}

/// What becomes of the tangent of a field, a tuple element or a payload.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Part {
    /// Its leaves start at this offset.
    At(usize),
    /// `@noDerivative`.
    Cut,
    /// The tangent has no place for it.
    Lost(Loss),
}

/// The original's counterpart of a field of a `TangentVector`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counterpart {
    pub(crate) name: Symbol,
    pub(crate) offset: usize,
    /// The type of the property, or the field's own type if there is no such property.
    pub(crate) ty: TypeId,
    /// Its position among the stored properties; `None` if it is wrapped or missing.
    pub(crate) stored: Option<usize>,
}

#[derive(Default, Debug)]
pub(crate) struct Shape {
    pub(crate) leaves: Vec<Leaf>,
    /// One for each field, element or case.
    pub(crate) parts: Vec<Part>,
    /// One for each field of the `TangentVector`, if the type is a struct that has a struct for that.
    pub(crate) counterparts: Option<Vec<Counterpart>>,
}

pub(crate) struct Shapes<'a> {
    pub(crate) types: &'a Types,
    known: RefCell<FxHashMap<(TypeId, SignatureId), Rc<Shape>>>,
}

impl<'a> Shapes<'a> {
    pub(crate) fn new(types: &'a Types) -> Self {
        Self { types, known: RefCell::default() }
    }

    pub(crate) fn of(&self, ty: TypeId, signature: SignatureId) -> Rc<Shape> {
        let key = (ty, if self.types.is_concrete(ty) { SignatureId::EMPTY } else { signature });
        if let Some(shape) = self.known.borrow().get(&key) {
            return shape.clone();
        }
        let shape = Rc::new(self.compute(self.types.reduce(self.types.canonical(ty), key.1), key.1));
        self.known.borrow_mut().insert(key, shape.clone());
        shape
    }

    pub(crate) fn has_leaves(&self, ty: TypeId, signature: SignatureId) -> bool {
        !self.of(ty, signature).leaves.is_empty()
    }

    /// The lowered type of an array's elements.
    pub(crate) fn element_of(&self, ty: TypeId) -> Option<TypeId> {
        self.types.array_element(ty).map(|element| self.types.lower_opaque(self.types.canonical(element)))
    }

    /// The types of the fields, elements or payloads, one for each `Part`.
    pub(crate) fn part_types(&self, ty: TypeId) -> Vec<TypeId> {
        let types = self.types;
        if types.nominal_kind(ty) == Some(DeclKind::Enum) {
            return types.fields(ty).iter().map(|&case| types.payload_type(ty, case).unwrap_or(TypeId::VOID)).collect();
        }
        types.element_types(ty).unwrap_or_default()
    }

    /// Whether a value of the type holds, at any depth, a value whose type is `wanted`.
    pub(crate) fn holds(&self, ty: TypeId, wanted: impl Fn(TypeId) -> bool) -> bool {
        self.search(ty, |ty| self.part_types(ty), wanted)
    }

    /// Like `holds`, among the parts that are not `@noDerivative`.
    pub(crate) fn holds_tangent(&self, ty: TypeId, signature: SignatureId, wanted: impl Fn(TypeId) -> bool) -> bool {
        let uncut = |ty| {
            let shape = self.of(ty, signature);
            self.part_types(ty).into_iter().zip(&shape.parts).filter(|it| *it.1 != Part::Cut).map(|it| it.0).collect()
        };
        self.search(ty, uncut, wanted)
    }

    fn search(&self, ty: TypeId, parts: impl Fn(TypeId) -> Vec<TypeId>, wanted: impl Fn(TypeId) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop().filter(|&ty| self.types.depth(ty) < limits::NESTING_DEPTH) {
            for part in self.element_of(ty).map_or_else(|| parts(ty), |element| vec![element]) {
                if wanted(part) {
                    return true;
                }
                pending.extend(seen.insert(part).then_some(part));
            }
        }
        false
    }

    /// The `TangentVector` of a type that is not a tuple, if each of its leaves has an address within it.
    pub(crate) fn addressable_tangent(&self, ty: TypeId, signature: SignatureId) -> Option<TypeId> {
        let tangent = self.types.tangent_space(ty, signature).filter(|_| self.types.as_tuple(ty).is_none())?;
        let is_class = self.types.nominal_kind(ty) == Some(DeclKind::Class);
        (!is_class && !self.holds(tangent, |part| self.types.optional_payload(part).is_some())).then_some(tangent)
    }

    fn compute(&self, ty: TypeId, signature: SignatureId) -> Shape {
        let types = self.types;
        let one = |leaf| Shape { leaves: vec![leaf], ..Shape::default() };
        if let Some(element) = self.element_of(ty) {
            return self.array_shape(ty, element, signature);
        }
        match (types.kind(ty), types.nominal_kind(ty)) {
            (TypeKind::Builtin(BuiltinType::Float(_)), _) => one(Leaf::Float(ty)),
            (TypeKind::Tuple(_), _) => self.structural_shape(ty, signature),
            (TypeKind::Param { .. } | TypeKind::Member { .. }, _) => {
                types.tangent_space(ty, signature).map_or_else(Shape::default, |tangent| one(Leaf::Opaque(tangent)))
            }
            (_, Some(kind @ (DeclKind::Struct | DeclKind::Enum))) => {
                let tangent = types.tangent_space(ty, signature).filter(|_| types.optional_payload(ty).is_none());
                match tangent {
                    None => self.structural_shape(ty, signature),
                    Some(it) if kind == DeclKind::Struct && types.nominal_kind(it) == Some(DeclKind::Struct) => {
                        self.mirrored_shape(ty, it, signature)
                    }
                    Some(it) => self.custom_shape(ty, it, signature),
                }
            }
            _ => Shape::default(),
        }
    }

    fn array_shape(&self, array: TypeId, element: TypeId, signature: SignatureId) -> Shape {
        // A recursive element needs a nominal tangent: a tuple of its leaves would contain itself.
        let has_leaves = if self.holds(element, |part| part == element) {
            self.addressable_tangent(element, signature).is_some()
        } else {
            self.has_leaves(element, signature)
        };
        let part = |ty| if self.types.is_trivial(ty, signature) { Part::Cut } else { Part::Lost(Loss::RawMemory) };
        Shape {
            leaves: has_leaves.then_some(Leaf::Array(element)).into_iter().collect(),
            parts: self.part_types(array).into_iter().map(part).collect(),
            counterparts: None,
        }
    }

    fn is_cut(&self, ty: TypeId, index: usize) -> bool {
        self.types.fields(ty).get(index).is_some_and(|&field| self.types.decl(field).is_no_derivative())
    }

    fn structural_shape(&self, ty: TypeId, signature: SignatureId) -> Shape {
        let mut shape = Shape::default();
        for (index, part) in self.part_types(ty).into_iter().enumerate() {
            if self.is_cut(ty, index) {
                shape.parts.push(Part::Cut);
            } else {
                shape.parts.push(Part::At(shape.leaves.len()));
                shape.leaves.extend(&self.of(part, signature).leaves);
            }
        }
        shape
    }

    /// For a type whose parts have no counterparts in its tangent.
    fn custom_shape(&self, ty: TypeId, tangent: TypeId, signature: SignatureId) -> Shape {
        let is_flat = self.types.nominal_kind(tangent) == Some(DeclKind::Struct);
        let leaves = if is_flat { self.of(tangent, signature).leaves.clone() } else { vec![Leaf::Opaque(tangent)] };
        Shape { leaves, parts: self.unmatched_parts(ty, signature, |_| Loss::TangentNotStruct(ty)), counterparts: None }
    }

    fn unmatched_parts(&self, ty: TypeId, signature: SignatureId, loss: impl Fn(DeclId) -> Loss) -> Vec<Part> {
        let parts = self.types.fields(ty).iter().zip(self.part_types(ty)).enumerate();
        let part = |(index, (&field, part))| match () {
            () if self.is_cut(ty, index) => Part::Cut,
            () if self.has_leaves(part, signature) => Part::Lost(loss(field)),
            () => Part::At(0),
        };
        parts.map(part).collect()
    }

    /// For a struct whose tangent is a struct: properties match by name.
    fn mirrored_shape(&self, ty: TypeId, tangent: TypeId, signature: SignatureId) -> Shape {
        let types = self.types;
        let mut parts = self.unmatched_parts(ty, signature, |field| self.why_unmatched(ty, field, tangent, signature));
        let (mut leaves, mut counterparts) = (Vec::new(), Vec::new());
        let stored: FxHashMap<_, _> =
            types.fields(ty).iter().enumerate().map(|(index, &field)| (types.decl(field).name, index)).collect();
        let stored_types = self.part_types(ty);
        for (&field, field_type) in types.fields(tangent).iter().zip(self.part_types(tangent)) {
            let name = types.decl(field).name;
            let mut counterpart = Counterpart { name, offset: leaves.len(), ty: field_type, stored: None };
            let fits = |property: TypeId| self.is_tangent_of(field_type, property, signature);
            if let Some(&index) = stored.get(&name).filter(|&&it| !self.is_cut(ty, it) && fits(stored_types[it])) {
                counterpart = Counterpart { ty: stored_types[index], stored: Some(index), ..counterpart };
                parts[index] = Part::At(counterpart.offset);
            } else if let Some(&backing) = stored.get(&Symbol::from(format!("_{name}"))) {
                counterpart.ty = self.property_type(ty, name).filter(|&it| fits(it)).unwrap_or(field_type);
                // A wrapper that stores just its value lets an initializer be differentiated too.
                if self.of(stored_types[backing], signature).leaves == self.of(counterpart.ty, signature).leaves {
                    parts[backing] = Part::At(counterpart.offset);
                }
            }
            leaves.extend(&self.of(counterpart.ty, signature).leaves);
            counterparts.push(counterpart);
        }
        Shape { leaves, parts, counterparts: Some(counterparts) }
    }

    fn property_type(&self, ty: TypeId, name: Symbol) -> Option<TypeId> {
        let property = self.types.member_named(self.types.as_nominal(ty)?.0, name)?;
        Some(self.types.field_type(ty, property))
    }

    /// Besides `TangentVector`, allows for what the library's tangents are made of: builtins, arrays and optionals.
    fn is_tangent_of(&self, tangent: TypeId, ty: TypeId, signature: SignatureId) -> bool {
        let types = self.types;
        let inner = |ty| self.element_of(ty).or_else(|| types.optional_payload(ty));
        let same_container = types.as_nominal(ty).map(|it| it.0) == types.as_nominal(tangent).map(|it| it.0);
        match inner(tangent).zip(inner(ty)).filter(|_| same_container) {
            Some((tangent, ty)) => self.is_tangent_of(tangent, ty, signature),
            None if types.as_builtin(ty).is_some() => types.same(ty, tangent),
            None => {
                types.tangent_space(ty, signature).is_some_and(|it| types.same(it, types.reduce(tangent, signature)))
            }
        }
    }

    fn why_unmatched(&self, ty: TypeId, field: DeclId, tangent: TypeId, signature: SignatureId) -> Loss {
        let types = self.types;
        let Some(expected) = types.tangent_space(types.field_type(ty, field), signature) else {
            return Loss::PropertyNotDifferentiable(field);
        };
        match types.as_nominal(tangent).and_then(|(decl, _)| types.member_named(decl, types.decl(field).name)) {
            None => Loss::TangentPropertyNotFound(field),
            Some(found) if !types.decl(found).modifiers.is_stored => Loss::TangentPropertyNotStored(field),
            Some(_) => Loss::TangentPropertyWrongType(field, expected),
        }
    }
}
