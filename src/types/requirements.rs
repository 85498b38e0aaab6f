//! What a generic signature implies about the types under it.

use super::{DeclId, DeclKind, GenericParam, GenericSignature, Requirement, SignatureId, TypeId, Types};

impl Types {
    /// The signature with these parameters and requirements.
    pub(crate) fn build_signature(&self, params: Vec<GenericParam>, requirements: Vec<Requirement>) -> SignatureId {
        self.intern_signature(GenericSignature { params, requirements })
    }

    /// The one spelling that all types equal to `ty` under the signature share. It keeps a lowered type lowered.
    pub(crate) fn reduce(&self, ty: TypeId, signature: SignatureId) -> TypeId {
        let is_fixed = |requirement: &Requirement| match *requirement {
            Requirement::SameType { subject, other } if subject == ty && self.is_concrete(other) => Some(other),
            _ => None,
        };
        self.signature(signature).requirements.iter().find_map(is_fixed).unwrap_or(ty)
    }

    /// Whether a type conforms under the signature.
    pub(crate) fn conforms(&self, ty: TypeId, protocol: DeclId, signature: SignatureId) -> bool {
        self.find_conformance(ty, protocol).is_some()
            || self.signature(signature).requirements.contains(&Requirement::Conforms { subject: ty, protocol })
    }

    /// Whether each value of the type is one reference: a class, or a class-bound parameter or existential.
    pub(crate) fn requires_class(&self, ty: TypeId, signature: SignatureId) -> bool {
        self.nominal_kind(self.reduce(ty, signature)) == Some(DeclKind::Class)
    }
}
