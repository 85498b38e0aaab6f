//! Where the leaves of a type's tangent lie within a value: its `TangentVector`, or an element of an array leaf.

use super::{Leaf, Shapes};
use crate::types::{SignatureId, TypeId};

/// Mirrors a tangent type.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// The leaf with this index. An array here may have another element type than the leaf's own storage.
    Leaf(usize, Leaf),
    /// The fields of a struct, or the elements of a tuple.
    Aggregate(Vec<(Origin, Form)>),
    Optional(Box<Form>),
    /// A field of a tangent type that is no tangent, such as a stored size. It comes from the type's `zero`.
    Filler,
}

/// Which part of the original value a part of its tangent belongs to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    Whole,
    Part(usize),
    None,
}

impl Form {
    /// The element indices that lead to a leaf, if no optional is in the way.
    pub(crate) fn path_to(&self, leaf: usize) -> Option<Vec<usize>> {
        match self {
            Self::Leaf(index, _) => (*index == leaf).then(Vec::new),
            Self::Aggregate(parts) => parts.iter().enumerate().find_map(|(index, (_, part))| {
                let mut path = part.path_to(leaf)?;
                path.insert(0, index);
                Some(path)
            }),
            Self::Optional(_) | Self::Filler => None,
        }
    }

    pub(crate) fn collect_leaves(&self, leaves: &mut Vec<(usize, Leaf)>) {
        match self {
            &Self::Leaf(index, leaf) => leaves.push((index, leaf)),
            Self::Aggregate(parts) => parts.iter().for_each(|(_, part)| part.collect_leaves(leaves)),
            Self::Optional(payload) => payload.collect_leaves(leaves),
            Self::Filler => {}
        }
    }

    /// Whether the original value decides some of the tangent's structure: a count, or whether it is nil.
    pub(crate) fn follows_original(&self) -> bool {
        match self {
            Self::Leaf(_, Leaf::Array(_)) | Self::Optional(_) => true,
            Self::Aggregate(parts) => {
                parts.iter().any(|(it, part)| !matches!(it, Origin::None) && part.follows_original())
            }
            Self::Leaf(..) | Self::Filler => false,
        }
    }
}

impl Shapes<'_> {
    /// The type that holds a leaf.
    pub(crate) fn leaf_type(&self, leaf: Leaf, signature: SignatureId) -> TypeId {
        match leaf {
            Leaf::Float(ty) | Leaf::Opaque(ty) => ty,
            Leaf::Array(element) => self.types.array(self.storage_type(element, signature)),
        }
    }

    /// The type that holds the tangent of an array's element. It is the `TangentVector` where that is addressable, so
    /// that such arrays pass to and from the user's code as they are.
    pub(crate) fn storage_type(&self, ty: TypeId, signature: SignatureId) -> TypeId {
        self.addressable_tangent(ty, signature).unwrap_or_else(|| {
            let leaves: Vec<_> =
                self.of(ty, signature).leaves.iter().map(|&it| self.leaf_type(it, signature)).collect();
            self.types.tuple_or_single(&leaves)
        })
    }

    pub(crate) fn storage_form(&self, ty: TypeId, signature: SignatureId) -> Form {
        match (self.addressable_tangent(ty, signature), &self.of(ty, signature).leaves[..]) {
            (Some(tangent), _) => self.form(ty, tangent, signature),
            (None, &[leaf]) => Form::Leaf(0, leaf),
            (None, leaves) => {
                Form::Aggregate(leaves.iter().enumerate().map(|(at, &it)| (Origin::None, Form::Leaf(at, it))).collect())
            }
        }
    }

    /// The form of `tangent`, which is the tangent space of `ty`.
    pub(crate) fn form(&self, ty: TypeId, tangent: TypeId, signature: SignatureId) -> Form {
        self.form_at(0, ty, tangent, signature)
    }

    fn form_at(&self, offset: usize, ty: TypeId, tangent: TypeId, signature: SignatureId) -> Form {
        let types = self.types;
        let (ty, tangent) = (types.reduce(ty, signature), types.reduce(tangent, signature));
        let shape = self.of(ty, signature);
        let fields = self.part_types(tangent);
        let unwrapped = || {
            let part = |&field| (Origin::Whole, self.form_at(offset, ty, field, signature));
            Form::Aggregate(fields.iter().map(part).collect())
        };
        if let Some(counterparts) = &shape.counterparts {
            let parts = counterparts.iter().zip(&fields).map(|(counterpart, &field)| {
                let origin = counterpart.stored.map_or(Origin::None, Origin::Part);
                (origin, self.form_at(offset + counterpart.offset, counterpart.ty, field, signature))
            });
            return Form::Aggregate(parts.collect());
        }
        if let Some(payload) = types.optional_payload(ty) {
            let inner = |it| Form::Optional(Box::new(self.form_at(offset, payload, it, signature)));
            return types.optional_payload(tangent).map_or_else(unwrapped, inner);
        }
        if types.as_tuple(ty).is_some() {
            return self.tuple_form(offset, ty, signature);
        }
        match shape.leaves[..] {
            [] => Form::Filler,
            [Leaf::Array(_)] if types.array_element(ty).is_some() && types.array_element(tangent).is_none() => {
                unwrapped()
            }
            [leaf] if types.element_types(tangent).is_none() || types.array_element(tangent).is_some() => {
                Form::Leaf(offset, leaf)
            }
            _ if types.same(ty, tangent) => Form::Filler,
            _ => without_origins(self.form_at(offset, tangent, tangent, signature)),
        }
    }

    fn tuple_form(&self, mut offset: usize, tuple: TypeId, signature: SignatureId) -> Form {
        let mut parts = Vec::new();
        for (index, element) in self.part_types(tuple).into_iter().enumerate() {
            if let Some(tangent) = self.types.tangent_space(element, signature) {
                parts.push((Origin::Part(index), self.form_at(offset, element, tangent, signature)));
            }
            offset += self.of(element, signature).leaves.len();
        }
        // The tangent of a tuple with one differentiable element is not a tuple.
        if parts.len() == 1 { without_origins(parts.remove(0).1) } else { Form::Aggregate(parts) }
    }
}

fn without_origins(form: Form) -> Form {
    match form {
        Form::Aggregate(parts) => Form::Aggregate(parts.into_iter().map(|(_, part)| (Origin::None, part)).collect()),
        other => other,
    }
}
