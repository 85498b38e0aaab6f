//! Generic signatures, and the lists of types that are substituted for their parameters.

use super::{DeclId, TypeId, Types};
use crate::base::{Symbol, define_id};

define_id!(
    /// An interned generic signature. Two that differ only in names have the same `canonical_signature`.
    SignatureId,
    "signature"
);

define_id!(
    /// An interned list of formal types, one for each parameter of some signature. Conformances are global, so
    /// this is all that a substitution map needs.
    SubsId,
    "subs"
);

impl SignatureId {
    pub(crate) const EMPTY: Self = Self(0);

    pub(crate) fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

impl SubsId {
    pub(crate) const EMPTY: Self = Self(0);

    pub(crate) fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct GenericParam {
    pub(crate) depth: u16,
    pub(crate) index: u16,
    /// Empty for `τ_depth_index`.
    pub(crate) name: Symbol,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Requirement {
    Conforms {
        subject: TypeId,
        protocol: DeclId,
    },
    Superclass {
        subject: TypeId,
        class: TypeId,
    },
    SameType {
        subject: TypeId,
        other: TypeId,
    },
    /// `AnyObject`, or a constraint that only dumps have, such as `_Trivial` or `~Copyable`.
    Layout {
        subject: TypeId,
        layout: Symbol,
    },
}

impl Requirement {
    /// The layout of a class.
    pub(crate) fn any_object() -> Symbol {
        Symbol::new("AnyObject")
    }

    pub(crate) fn subject(self) -> TypeId {
        let (Self::Conforms { subject, .. }
        | Self::Superclass { subject, .. }
        | Self::SameType { subject, .. }
        | Self::Layout { subject, .. }) = self;
        subject
    }

    pub(crate) fn map_types(self, mut map: impl FnMut(TypeId) -> TypeId) -> Self {
        let subject = map(self.subject());
        match self {
            Self::Conforms { protocol, .. } => Self::Conforms { subject, protocol },
            Self::Superclass { class, .. } => Self::Superclass { subject, class: map(class) },
            Self::SameType { other, .. } => Self::SameType { subject, other: map(other) },
            Self::Layout { layout, .. } => Self::Layout { subject, layout },
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct GenericSignature {
    /// By depth, then by index.
    pub(crate) params: Vec<GenericParam>,
    pub(crate) requirements: Vec<Requirement>,
}

impl GenericSignature {
    /// Where a parameter's argument stands in a list of substitutions.
    pub(crate) fn position(&self, depth: u16, index: u16) -> Option<usize> {
        self.params.binary_search_by_key(&(depth, index), |param| (param.depth, param.index)).ok()
    }
}

impl Types {
    /// Interns a signature as it is given, without minimizing it.
    pub(crate) fn intern_signature(&self, signature: GenericSignature) -> SignatureId {
        self.signatures.intern(signature)
    }

    pub(crate) fn signature(&self, id: SignatureId) -> &GenericSignature {
        self.signatures.key(id)
    }

    /// The signature without names and sugar.
    pub(crate) fn canonical_signature(&self, id: SignatureId) -> SignatureId {
        let GenericSignature { params, requirements } = self.signature(id);
        self.intern_signature(GenericSignature {
            params: params.iter().map(|&param| GenericParam { name: Symbol::EMPTY, ..param }).collect(),
            requirements: requirements.iter().map(|it| it.map_types(|ty| self.canonical(ty))).collect(),
        })
    }

    pub(crate) fn subs(&self, types: &[TypeId]) -> SubsId {
        if types.is_empty() { SubsId::EMPTY } else { self.lists.intern(types.into()) }
    }

    #[inline]
    pub(crate) fn list(&self, subs: SubsId) -> &[TypeId] {
        self.lists.key(subs)
    }

    /// The substitutions that map each parameter to itself.
    pub(crate) fn identity_subs(&self, signature: SignatureId) -> SubsId {
        let params = &self.signature(signature).params;
        self.subs(&params.iter().map(|param| self.param(param.depth, param.index)).collect::<Vec<_>>())
    }

    pub(crate) fn map_subs(&self, subs: SubsId, map: impl FnMut(TypeId) -> TypeId) -> SubsId {
        self.subs(&self.list(subs).iter().copied().map(map).collect::<Vec<_>>())
    }
}
