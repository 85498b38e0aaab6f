//! Derivatives that are called rather than made: registered ones, and those in `@differentiable` values.

mod dynamic;
mod registered;
mod split;

pub(crate) use split::Split;

use crate::sil::{InstId, ValueId, WitnessId};
use crate::types::{DerivativeConfig, Requirement, SignatureId, SubsId, Types};

#[derive(Clone)]
pub(crate) struct Custom {
    pub(crate) source: Source,
    pub(crate) config: DerivativeConfig,
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    Witness(WitnessId, SubsId),
    /// A `@differentiable` function value, and an instruction at which it is alive.
    Value(ValueId, InstId),
    /// The callee is a requirement, which a later round differentiates.
    Requirement,
}

impl Custom {
    pub(crate) fn is_deferred(&self) -> bool {
        matches!(self.source, Source::Requirement)
    }
}

/// Whether substitutions meet the requirements of a derivative's signature.
pub(crate) fn satisfies(types: &Types, signature: SignatureId, subs: SubsId, context: SignatureId) -> bool {
    types.signature(signature).requirements.iter().all(|requirement| {
        match requirement.map_types(|ty| types.reduce(types.subst(ty, signature, subs), context)) {
            Requirement::Conforms { subject, protocol } => types.conforms(subject, protocol, context),
            Requirement::SameType { subject, other } => types.same(subject, other),
            Requirement::Superclass { subject, class } => types.class_chain(subject).any(|it| types.same(it, class)),
            Requirement::Layout { subject, .. } => types.requires_class(subject, context),
        }
    })
}
