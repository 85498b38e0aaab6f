//! In derivative code, fuses a multiplication into the addition that uses it, and shares the cost of dividing.

use super::edit::Editor;
use crate::sil::builtin::Builtin::{FAdd, FDiv, FMul, FMulAdd, FNeg, FSub};
use crate::sil::{Builder, InstId, Op, ValueId};

/// ```sil
/// %2 = builtin "fmul_FPIEEE64"(%0, %1)
/// %4 = builtin "fadd_FPIEEE64"(%2, %3)    // becomes: builtin "int_fmuladd_FPIEEE64"(%0, %1, %3)
/// ```
pub(super) fn multiply_and_add(editor: &mut Editor<'_>) -> bool {
    let sums = if editor.is_fast_math() { editor.insts_of(Op::Builtin) } else { Vec::new() };
    sums.into_iter().fold(false, |changed, sum| changed | (editor.body.is_live(sum) && fuse(editor, sum).is_some()))
}

fn fuse(editor: &mut Editor<'_>, sum: InstId) -> Option<()> {
    let (builtin @ (FAdd | FSub), left, right) = editor.binary(editor.body.results(sum).next()?)? else { return None };
    let ends_here = |value| {
        editor.body.single_use(value).is_some() && editor.body.defining_block(value) == Some(editor.body.block_of(sum))
    };
    let factors = |value| editor.binary(value).filter(|&(builtin, ..)| builtin == FMul && ends_here(value));
    let (on_right, on_left) = (factors(right), factors(left));
    let (_, a, b) = on_right.or(on_left)?;
    // On x86-64 the result takes the register of the first factor.
    let (mut a, b) = if ends_here(b) && !ends_here(a) { (b, a) } else { (a, b) };
    let mut addend = if on_right.is_some() { left } else { right };
    // Fused, a loop's running sum would change registers, at the cost of a move and a second jump in each turn.
    if editor.body.uses(editor.body.result(sum)).any(|operand| editor.body.branch_target(operand) == Some(addend)) {
        return None;
    }
    let mut builder = editor.before(sum);
    if builtin == FSub {
        let negated = if on_right.is_some() { &mut a } else { &mut addend };
        *negated = builder.arithmetic(FNeg, &[*negated]);
    }
    let fused = builder.arithmetic(FMulAdd, &[a, b, addend]);
    editor.replace(sum, fused);
    Some(())
}

/// Multiplies by a reciprocal instead of dividing, if the divisor serves twice or is made outside the loop.
pub(super) fn share_divisions(editor: &mut Editor<'_>) -> bool {
    if !editor.is_fast_math() {
        return false;
    }
    let (loops, mut changed) = (editor.loops(), false);
    let divisor_of = |editor: &Editor<'_>, inst| {
        let (FDiv, dividend, divisor) = editor.binary(editor.body.results(inst).next()?)? else { return None };
        (dividend != divisor && editor.float_constant(dividend) != Some(1.0)).then_some(divisor)
    };
    for inst in editor.insts_of(Op::Builtin) {
        let Some(divisor) = editor.body.is_live(inst).then(|| divisor_of(editor, inst)).flatten() else { continue };
        let (block, body) = (editor.body.block_of(inst), &*editor.body);
        let divisions: Vec<_> = body
            .users(divisor)
            .filter(|&it| body.block_of(it) == block && divisor_of(editor, it) == Some(divisor))
            .collect();
        let is_invariant = body.defining_block(divisor).is_some_and(|home| loops.depth(home) < loops.depth(block));
        if divisions.len() > 1 || is_invariant {
            let inverse = reciprocal(&mut editor.before(inst), divisor);
            for division in divisions {
                let dividend = editor.body.operand(division, 0);
                let product = editor.before(division).arithmetic(FMul, &[dividend, inverse]);
                editor.body.replace(division, product);
            }
            changed = true;
        }
    }
    changed
}

fn reciprocal(builder: &mut Builder<'_>, value: ValueId) -> ValueId {
    let one = builder.float(builder.type_of(value), 1.0);
    builder.arithmetic(FDiv, &[one, value])
}
