//! Computes each variable's next value at the very end of its loop.
//!
//! Then the old value is dead, the two can share a register, and the way round needs no move and no second jump.

use super::region::{Region, regions};
use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin;
use crate::sil::{Effects, InstId, Op, Position, Use, ValueId};

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    for region in regions.iter().filter(|region| region.is_innermost) {
        let Some(last) = editor.body.single_predecessor(region.latch) else { continue };
        let branch = editor.body.terminator(last);
        let test = editor.body.operands(branch).first().and_then(|&it| editor.body.defined_by(it, Op::Builtin));
        let is_own = |&test: &InstId| {
            editor.body.block_of(test) == last && editor.body.users(editor.body.result(test)).all(|it| it == branch)
        };
        let Some(test) = test.filter(is_own) else { continue };
        changed |= editor.body.next_inst(test) != Some(branch);
        editor.body.move_inst(test, Position::Before(branch));
        for phi in editor.body.args(region.header).to_vec() {
            changed |= delay(editor, region, phi, test).is_some();
        }
    }
    changed
}

fn delay(editor: &mut Editor<'_>, region: &Region, phi: ValueId, test: InstId) -> Option<()> {
    let (body, next) = (&*editor.body, region.next(editor.body, phi));
    let inst =
        body.defined_by(next, Op::Builtin).filter(|&it| body.block_of(it) == body.block_of(test) && it != test)?;
    if body.effects(inst) != Effects::PURE || !body.operands(inst).contains(&phi) {
        return None;
    }
    let is_late = |it: &Use| it.inst == test || body.block_of(it.inst) != body.block_of(test);
    let (late, early): (Vec<_>, Vec<_>) = body.uses(next).partition(is_late);
    // Code generation folds an index's constant into the address, and so goes on reading the old value.
    let is_index = |it: &Use| body.builtin(it.inst) == Some(Builtin::TruncOrBitCast);
    let is_overlapped = || {
        std::iter::successors(body.next_inst(inst), |&it| body.next_inst(it)).any(|it| body.operands(it).contains(&phi))
    };
    if !early.iter().all(is_index) || (early.is_empty() && editor.increment(next).is_none() && !is_overlapped()) {
        return None;
    }
    let copy = editor.duplicate(inst, Position::Before(test), |it| it);
    late.into_iter().for_each(|operand| editor.body.set_operand(operand, editor.body.result(copy)));
    if early.is_empty() {
        editor.body.remove(inst);
    }
    Some(())
}
