//! Removes the bounds checks, overflow checks and branches whose outcome is known.
//!
//! Walks the dominator tree, and gathers what each definition, branch and passed check says of 64-bit integers.
//!
//! ```sil
//! cond_br (cmp_slt %i, %count), bb1, bb2      // %i counts up from 0
//! bb1: cond_fail (cmp_uge %i, %count)         // goes
//! ```

mod facts;

use facts::{Facts, Interval};

use super::edit::Editor;
use crate::analysis::Dominators;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, InstId, Op, ValueId};

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let mut changed = editor.normalize();
    let dominators = editor.dominators();
    let (mut facts, mut scopes) = (Facts::default(), Vec::<(BlockId, usize)>::new());
    for &block in dominators.preorder() {
        while let Some((_, mark)) = scopes.pop_if(|&mut (above, _)| !dominators.dominates(above, block)) {
            facts.forget_since(mark);
        }
        scopes.push((block, facts.mark()));
        if let Some((condition, holds)) = editor.entry_condition(block) {
            assume(editor, &mut facts, condition, holds);
        } else if editor.has_phis(block) {
            for index in 0..editor.body.args(block).len() {
                describe_phi(editor, &mut facts, &dominators, block, index);
            }
        }
        for inst in editor.body.insts(block).collect::<Vec<_>>() {
            changed |= editor.body.is_live(inst) && visit(editor, &mut facts, inst);
        }
    }
    changed
}

fn visit(editor: &mut Editor<'_>, facts: &mut Facts, inst: InstId) -> bool {
    if let Some(chosen) = known_choice(editor, facts, inst) {
        editor.body.replace(inst, chosen);
        return true;
    }
    let op = editor.body.op(inst);
    if !matches!(op, Op::CondFail | Op::CondBr) {
        describe(editor, facts, inst);
        return false;
    }
    let condition = editor.condition(inst);
    let outcome = outcome(editor, facts, condition);
    if op == Op::CondFail {
        assume(editor, facts, condition, false);
    }
    outcome.is_some_and(|holds| editor.decide(inst, holds))
}

/// The operand that a `select` is known to give.
fn known_choice(editor: &Editor<'_>, facts: &Facts, inst: InstId) -> Option<ValueId> {
    let &[condition, if_true, if_false] = editor.body.operands(inst) else { return None };
    (editor.body.builtin(inst)? == Builtin::Select).then_some(())?;
    // A maximum may take either of two equal values.
    let is_greater = comparison(editor, condition, true) == Some((Builtin::CmpSgt, if_true, if_false))
        && facts.proves(Builtin::CmpSge, if_true, if_false);
    let holds = is_greater || outcome(editor, facts, condition)?;
    Some(if holds { if_true } else { if_false })
}

/// The comparison that a condition stands for when it `holds`, or when it does not.
fn comparison(editor: &Editor<'_>, condition: ValueId, holds: bool) -> Option<(Builtin, ValueId, ValueId)> {
    let (builtin, left, right) = editor.binary(condition).filter(|&(_, left, _)| editor.is_wide_integer(left))?;
    let negated = builtin.negated()?;
    Some((if holds { builtin } else { negated }, left, right))
}

fn outcome(editor: &Editor<'_>, facts: &Facts, condition: ValueId) -> Option<bool> {
    if let Some((builtin, left, right)) = signed_arithmetic(editor, condition, 1) {
        return facts.exact_result(builtin, left, right).map(|_| false);
    }
    [true, false].into_iter().find(|&holds| {
        comparison(editor, condition, holds).is_some_and(|(builtin, left, right)| facts.proves(builtin, left, right))
    })
}

/// The wrapping form and the operands of the checked signed arithmetic whose `index`th result a value is.
fn signed_arithmetic(editor: &Editor<'_>, value: ValueId, index: usize) -> Option<(Builtin, ValueId, ValueId)> {
    let (builtin, inst) = editor.checked_arithmetic(value, index)?;
    let (left, right) = (editor.body.operand(inst, 0), editor.body.operand(inst, 1));
    let is_signed = matches!(builtin, Builtin::SAddOverflow | Builtin::SSubOverflow | Builtin::SMulOverflow);
    Some((builtin.wrapping().filter(|_| is_signed && editor.is_wide_integer(left))?, left, right))
}

fn assume(editor: &Editor<'_>, facts: &mut Facts, condition: ValueId, holds: bool) {
    if let Some((builtin, left, right)) = comparison(editor, condition, holds) {
        facts.assume(builtin, left, right);
    } else if let Some((builtin, left, right)) = signed_arithmetic(editor, condition, 1).filter(|_| !holds)
        && let Some((_, inst)) = editor.checked_arithmetic(condition, 1)
    {
        let extracts = editor.body.users(editor.body.result(inst)).filter(|&it| editor.part_index(it) == Some(0));
        extracts.for_each(|it| facts.define_exactly(editor.body.result(it), builtin, left, right));
    }
}

fn describe(editor: &Editor<'_>, facts: &mut Facts, inst: InstId) -> Option<()> {
    use Builtin as B;
    let body = &*editor.body;
    let result = body.results(inst).next().filter(|&it| editor.is_wide_integer(it))?;
    if let Some(constant) = body.int_constant(result) {
        facts.narrow(result, Interval::point(constant));
    } else if let Some((builtin, left, right)) = signed_arithmetic(editor, result, 0).or_else(|| editor.binary(result))
    {
        facts.define(result, builtin, left, right);
    } else if let (builtin, &[operand]) = (body.builtin(inst)?, body.operands(inst)) {
        let width = editor.integer_width(body.ty(operand).ty)?;
        match builtin {
            B::AssumeNonNegative => {
                facts.narrow(operand, Interval::NON_NEGATIVE);
                facts.assume(B::CmpEq, result, operand);
            }
            B::TruncOrBitCast | B::SExtOrBitCast | B::ZExtOrBitCast if width == 64 => {
                facts.assume(B::CmpEq, result, operand)
            }
            B::ZExt if width < 64 => facts.narrow(result, Interval::new(0, (1 << width) - 1)),
            B::SExt if width < 64 => facts.narrow(result, Interval::new(-1 << (width - 1), (1 << (width - 1)) - 1)),
            _ => {}
        }
    }
    Some(())
}

/// A variable that a loop only ever raises, without overflow, is at least what it started as; and likewise downwards.
fn describe_phi(
    editor: &Editor<'_>,
    facts: &mut Facts,
    dominators: &Dominators,
    header: BlockId,
    index: usize,
) -> Option<()> {
    let (body, phi) = (&*editor.body, editor.body.args(header)[index]);
    let &[first, second] = body.incoming(header) else { return None };
    let (entry, back) =
        if dominators.dominates(header, body.block_of(first)) { (second, first) } else { (first, second) };
    let (initial, next) = (body.operand(entry, index), body.operand(back, index));
    let (_, step) = editor.increment(next).filter(|&(base, _)| base == phi && editor.is_wide_integer(phi))?;
    if !dominators.dominates(header, body.block_of(back)) {
        return None;
    }
    let (strict, weak) = if step > 0 { (Builtin::CmpSlt, Builtin::CmpSle) } else { (Builtin::CmpSgt, Builtin::CmpSge) };
    let bound = |value, relation| bound_at(editor, dominators, value, relation, body.block_of(back));
    // In a rotated loop, what the latch says of the next value holds of the variable, if it held on entry.
    let is_outside = |it| body.defining_block(it).is_some_and(|it| it != header && dominators.dominates(it, header));
    let carried = bound(next, strict).filter(|&it| is_outside(it) && facts.proves(strict, initial, it));
    let leaves_room =
        step == -1 && bound(phi, weak).is_some_and(|it| body.int_constant(it).is_some_and(|it| it > i64::MIN));
    let cannot_wrap = is_checked(editor, next)
        || leaves_room
        || step.abs() == 1 && (carried.is_some() || bound(phi, strict).is_some());
    cannot_wrap.then(|| facts.assume(weak, initial, phi))?;
    facts.assume(strict, phi, carried?);
    Some(())
}

/// Whether a value is the result of checked arithmetic whose overflow traps in the same block.
fn is_checked(editor: &Editor<'_>, value: ValueId) -> bool {
    let body = &*editor.body;
    editor.checked_arithmetic(value, 0).is_some_and(|(_, inst)| {
        let mut flags = body.users(body.result(inst)).filter(|&it| editor.part_index(it) == Some(1));
        let traps = |it| body.op(it) == Op::CondFail && body.block_of(it) == body.block_of(inst);
        flags.any(|flag| body.users(body.result(flag)).any(traps))
    })
}

/// A value to which a branch that leads to `block` has found `value` to stand in that relation.
fn bound_at(
    editor: &Editor<'_>,
    dominators: &Dominators,
    value: ValueId,
    relation: Builtin,
    block: BlockId,
) -> Option<ValueId> {
    let body = &*editor.body;
    let conditions = body.users(value).filter(|&it| body.op(it) == Op::Builtin).flat_map(|it| body.results(it));
    let branches = conditions.flat_map(|it| body.users(it)).filter(|&it| body.op(it) == Op::CondBr);
    let mut arms =
        branches.flat_map(|it| body.successors(body.block_of(it))).filter(|&it| dominators.dominates(it, block));
    arms.find_map(|arm| {
        let (condition, holds) = editor.entry_condition(arm)?;
        let (builtin, left, right) = comparison(editor, condition, holds)?;
        let as_written = (builtin == relation && left == value).then_some(right);
        as_written.or((builtin.swapped() == Some(relation) && right == value).then_some(left))
    })
}
