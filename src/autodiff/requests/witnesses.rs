//! The derivatives that differentiability witnesses name.

use super::resolve::NO_DERIVATIVE;
use crate::autodiff::closures::{Closure, forwarded};
use crate::autodiff::context::Context;
use crate::autodiff::errors::{Failure, Loss, Outcome};
use crate::mangle::Differentiated;
use crate::sil::{FuncId, WitnessId};
use crate::types::{DerivativeConfig, DerivativeKind, SignatureId, SubsId};

impl Context<'_> {
    /// The original of a witness as a thin function under the derivative's signature, and the indices for that.
    pub(crate) fn witness_entry(&mut self, id: WitnessId) -> Outcome<(FuncId, DerivativeConfig)> {
        let (types, witness) = (self.types, self.module.differentiability_witnesses[id].clone());
        let (ty, own) = (self.module[witness.original].ty, self.signature_of(witness.original));
        let unknown = || Failure::new(Loss::UnknownFunction, witness.span);
        let base = if witness.config.signature.is_empty() { own } else { witness.config.signature };
        let original = types.as_sil_function(types.body_type(ty)).ok_or_else(unknown)?;
        let signature = types.constrained_derivative_signature(original, &witness.config, base, false);
        let subs = types.map_subs(types.identity_subs(own), |param| types.reduce(param, signature));
        let entry = self.entry(&Closure::of_function(types, witness.original, ty, subs), signature, witness.span);
        Ok((entry.ok_or_else(unknown)?, DerivativeConfig { signature: SignatureId::EMPTY, ..witness.config }))
    }

    /// A derivative with the very type and name that Swift gives it.
    pub(crate) fn witness_derivative(&mut self, id: WitnessId, kind: DerivativeKind) -> Option<FuncId> {
        let (types, witness) = (self.types, self.module.differentiability_witnesses[id].clone());
        let original = &self.module[witness.original];
        let names = Differentiated {
            name: original.name.as_str(),
            ty: types.as_sil_function(original.ty)?,
            config: &witness.config,
        };
        let name = names.derivative(types, kind);
        let ty = types.derivative_type(original.ty, &witness.config, kind, SignatureId::EMPTY)?;
        let declared_type = types.as_sil_function(ty)?.clone();
        let declared = self.module.function_named(name.as_str().into()).filter(|&it| !self.module[it].is_definition());
        let function = declared.unwrap_or_else(|| self.declare(&name, declared_type, witness.span));
        self.module[function].linkage = witness.linkage;
        let (entry, config) = self.witness_entry(id).ok()?;
        let made = self.derivative(entry, &config, kind.into());
        let later = self.prepare(self.generic_instance(entry));
        let seen = types.as_sil_function(types.body_type(ty))?;
        self.define(function, |emitter, args| {
            let (callee, subs) = match (&made, later) {
                (&Ok(derivative), _) => emitter.reference(derivative),
                (Err(Failure { loss: Loss::Unresolved, .. }), Some(copy)) => {
                    (emitter.deferred_derivative(copy, &config, kind), SubsId::EMPTY)
                }
                _ => return emitter.trap(NO_DERIVATIVE),
            };
            let operands = forwarded(&args[seen.indirect_results().count()..], &seen.params);
            let mut results = emitter.invoke_or_throw(callee, subs, &operands, &[callee]);
            emitter.b.destroy_value(callee);
            if let Some((map, expected)) = results.last_mut().zip(seen.results.last()) {
                *map = emitter.adapt_function(*map, expected.ty);
            }
            emitter.finish(seen, results);
        });
        Some(function)
    }
}
