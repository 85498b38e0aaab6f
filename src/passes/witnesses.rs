//! Refers to a derivative directly, where its differentiability witness names it.
//!
//! ```sil
//! differentiability_witness_function [vjp] [reverse] [parameters 0] [results 0] @f   // becomes: function_ref @f_vjp
//! ```

use super::edit::Editor;
use crate::sil::{Builder, Flag, FuncId, InstId, Op};

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let mut changed = false;
    for inst in editor.insts_of(Op::DifferentiabilityWitnessFunction) {
        if let Some(derivative) = derivative(editor, inst) {
            let reference = Builder::before(editor.types, editor.body, inst).function_ref(editor.module, derivative);
            editor.replace(inst, reference);
            changed = true;
        }
    }
    changed
}

fn derivative(editor: &Editor<'_>, inst: InstId) -> Option<FuncId> {
    let body = &*editor.body;
    let (original, config) = (body.function_imm(inst)?, body.derivative_config(inst));
    let mut witnesses = editor.module.differentiability_witnesses.values();
    let witness = witnesses.find(|it| it.original == original && it.config == config)?;
    let derivative = if body.has_flag(inst, Flag::Jvp) { witness.jvp } else { witness.vjp }?;
    editor.types.same(editor.module[derivative].ty, body.ty(body.result(inst)).ty).then_some(derivative)
}
