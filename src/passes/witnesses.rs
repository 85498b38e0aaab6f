//! Refers to a derivative directly, where its differentiability witness names it or is the standard library's.
//!
//! ```sil
//! differentiability_witness_function [vjp] [reverse] [parameters 0] [results 0] @f   // becomes: function_ref @f_vjp
//! ```

use super::Context;
use crate::mangle::Differentiated;
use crate::sil::{Body, Builder, Flag, FuncId, Function, InstId, Linkage, Module, Op};
use crate::types::{DerivativeKind, Types};

/// It only adds declarations, which need no optimizing.
pub(super) fn run(context: &mut Context<'_>, function: FuncId) -> Option<Vec<FuncId>> {
    let types = context.types;
    let devirtualize = |module: &mut Module, body: &mut Body| {
        let mut changed = false;
        for inst in
            body.all_insts().filter(|&it| body.op(it) == Op::DifferentiabilityWitnessFunction).collect::<Vec<_>>()
        {
            if let Some(derivative) = derivative(types, module, body, inst) {
                let reference = Builder::before(types, body, inst).function_ref(module, derivative);
                body.replace(inst, reference);
                changed = true;
            }
        }
        changed
    };
    context.module.edit_body(function, devirtualize)?.then(Vec::new)
}

fn derivative(types: &Types, module: &mut Module, body: &Body, inst: InstId) -> Option<FuncId> {
    let (original, config, ty) =
        (body.function_imm(inst)?, body.derivative_config(inst), body.ty(body.result(inst)).ty);
    let witness =
        module.differentiability_witnesses.values().find(|it| it.original == original && it.config == config)?;
    let (named, kind) = if body.has_flag(inst, Flag::Jvp) {
        (witness.jvp, DerivativeKind::Jvp)
    } else {
        (witness.vjp, DerivativeKind::Vjp)
    };
    let Function { name, span, .. } = module[original];
    let is_standard = ["$sS", "$ss"].iter().any(|prefix| name.as_str().starts_with(prefix));
    let derivative = if witness.is_definition || !is_standard || body.has_flag(inst, Flag::Transpose) {
        named?
    } else {
        let original =
            Differentiated { name: name.as_str(), ty: types.as_sil_function(module[original].ty)?, config: &config };
        let name = original.derivative(types, kind).into();
        module
            .function_named(name)
            .unwrap_or_else(|| module.add_function(Function::new(name, ty, Linkage::PublicExternal, span)))
    };
    types.same(module[derivative].ty, ty).then_some(derivative)
}
