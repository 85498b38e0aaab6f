//! Protocols among themselves: inheritance, canonical order and compositions.

use std::cmp::Ordering;

use super::{DeclId, DeclKind, Existential, Known, SignatureId, TypeId, TypeKind, Types};

impl Types {
    /// All that a protocol inherits, directly or not, nearest first.
    pub(crate) fn inherited_protocols(&self, protocol: DeclId) -> &[DeclId] {
        self.decl(protocol).inherited.get().map_or(&[], |inherited| inherited)
    }

    /// The protocol, then all that it inherits.
    pub(crate) fn with_inherited(&self, protocol: DeclId) -> impl Iterator<Item = DeclId> {
        std::iter::once(protocol).chain(self.inherited_protocols(protocol).iter().copied())
    }

    /// Whether `protocol` is `base`, or refines it.
    pub(crate) fn inherits(&self, protocol: DeclId, base: DeclId) -> bool {
        protocol == base || self.inherited_protocols(protocol).contains(&base)
    }

    /// One without requirements or witness tables, to which every type that adc supports conforms.
    pub(crate) fn is_marker_protocol(&self, protocol: DeclId) -> bool {
        self.is_known(protocol, Known::Sendable)
            || self.is_known(protocol, Known::BitwiseCopyable)
            || self.is_implicit_protocol(protocol)
    }

    /// One that every generic parameter conforms to without saying so.
    pub(super) fn is_implicit_protocol(&self, protocol: DeclId) -> bool {
        self.is_known(protocol, Known::Copyable) || self.is_known(protocol, Known::Escapable)
    }

    /// Swift's order: by module, then by name.
    pub(crate) fn compare_protocols(&self, left: DeclId, right: DeclId) -> Ordering {
        let key = |protocol: DeclId| {
            let module = self.ancestors(protocol).map(|it| self.decl(it)).find(|it| it.kind == DeclKind::Module);
            (self.ancestors(protocol).count(), module.map(|module| module.name), self.decl(protocol).name)
        };
        key(left).cmp(&key(right))
    }

    /// `any P`.
    pub(crate) fn existential_of(&self, protocol: DeclId) -> TypeId {
        self.existential(Existential { protocols: Box::new([protocol]), ..Existential::default() })
    }

    /// Interns a composition in canonical form, without the parts that others imply.
    pub(crate) fn existential(&self, mut parts: Existential) -> TypeId {
        let is_implied = |protocol| parts.protocols.iter().any(|&it| it != protocol && self.inherits(it, protocol));
        let mut protocols: Vec<_> = parts.protocols.iter().copied().filter(|&it| !is_implied(it)).collect();
        protocols.sort_by(|&left, &right| self.compare_protocols(left, right));
        protocols.dedup();
        parts.protocols = protocols.into();
        parts.constraints.sort_by_key(|constraint| constraint.0);
        if parts.is_any_object && !parts.protocols.is_empty() {
            let rest =
                self.intern(TypeKind::Existential(Box::new(Existential { is_any_object: false, ..parts.clone() })));
            parts.is_any_object = !self.requires_class(rest, SignatureId::EMPTY);
        }
        parts.is_any_object &= parts.superclass.is_none();
        self.intern(TypeKind::Existential(Box::new(parts)))
    }

    pub(crate) fn as_existential(&self, ty: TypeId) -> Option<&Existential> {
        if let TypeKind::Existential(existential) = self.kind(ty) { Some(existential) } else { None }
    }
}
