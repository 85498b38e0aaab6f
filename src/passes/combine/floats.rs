//! Identities of floating-point arithmetic. The user's code gets only those that are exact.

use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin::{self, FAdd, FDiv, FMul, FNeg, FSub};
use crate::sil::{InstId, ValueId};

pub(super) fn simplify(editor: &mut Editor<'_>, inst: InstId, builtin: Builtin) -> Option<()> {
    let value = match (builtin, editor.body.operands(inst)) {
        (FNeg, &[operand]) => negated(editor, operand),
        (FAdd | FSub | FMul | FDiv, &[left, right]) => exact(editor, inst, builtin, left, right)
            .or_else(|| editor.is_fast_math().then(|| relaxed(editor, inst, builtin, left, right))?),
        _ => None,
    }?;
    editor.replace(inst, value);
    Some(())
}

/// The `x` of `-x`.
fn negated(editor: &Editor<'_>, value: ValueId) -> Option<ValueId> {
    let inst = editor.body.defining_inst(value)?;
    (editor.body.builtin(inst)? == FNeg).then(|| editor.body.operand(inst, 0))
}

fn exact(editor: &mut Editor<'_>, inst: InstId, builtin: Builtin, left: ValueId, right: ValueId) -> Option<ValueId> {
    let constants = [left, right].map(|value| editor.float_constant(value));
    let negations = [left, right].map(|value| negated(editor, value));
    let ty = editor.body.ty(left).ty;
    let mut builder = editor.before(inst);
    Some(match (builtin, constants, negations) {
        (FMul | FDiv, [_, Some(1.0)], _) => left,
        (FMul, [Some(1.0), _], _) => right,
        (FDiv, [None, Some(divisor)], _) if is_small_power_of_two(divisor) => {
            let reciprocal = builder.float(ty, divisor.recip());
            builder.arithmetic(FMul, &[left, reciprocal])
        }
        (FAdd, _, [_, Some(right)]) => builder.arithmetic(FSub, &[left, right]),
        (FAdd, _, [Some(left), _]) => builder.arithmetic(FSub, &[right, left]),
        (FSub, _, [_, Some(right)]) => builder.arithmetic(FAdd, &[left, right]),
        _ => return None,
    })
}

/// Its reciprocal is exact in single precision too.
fn is_small_power_of_two(value: f64) -> bool {
    value.to_bits() << 12 == 0 && (1e-30..1e30).contains(&value.abs())
}

/// What holds but for the sign of zero, infinities, and the last digit.
fn relaxed(editor: &mut Editor<'_>, inst: InstId, builtin: Builtin, left: ValueId, right: ValueId) -> Option<ValueId> {
    let constants = [left, right].map(|value| editor.float_constant(value));
    let is_local = |&value: &ValueId| editor.body.defining_block(value) == Some(editor.body.block_of(inst));
    let negations = [left, right].map(|value| negated(editor, value).filter(is_local));
    let ty = editor.body.ty(left).ty;
    let mut builder = editor.before(inst);
    Some(match (builtin, constants) {
        (FAdd | FSub, [_, Some(0.0)]) | (FMul | FDiv, [Some(0.0), _]) => left,
        (FAdd, [Some(0.0), _]) | (FMul, [_, Some(0.0)]) => right,
        (FSub, [Some(0.0), _]) | (FMul, [Some(-1.0), _]) => builder.arithmetic(FNeg, &[right]),
        (FMul, [_, Some(-1.0)]) => builder.arithmetic(FNeg, &[left]),
        (FDiv, [None, Some(divisor)]) if (1e-30..1e30).contains(&divisor.abs()) => {
            let reciprocal = builder.float(ty, divisor.recip());
            builder.arithmetic(FMul, &[left, reciprocal])
        }
        // A negation moves on towards a sum, which takes it for nothing.
        _ => {
            let positive = match (builtin, negations) {
                (FMul | FDiv, [Some(left), _]) => builder.arithmetic(builtin, &[left, right]),
                (FMul | FDiv, [_, Some(right)]) => builder.arithmetic(builtin, &[left, right]),
                (FSub, [Some(left), _]) => builder.arithmetic(FAdd, &[left, right]),
                _ => return None,
            };
            builder.arithmetic(FNeg, &[positive])
        }
    })
}
