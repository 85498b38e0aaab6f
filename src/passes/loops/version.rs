//! Hoists a loop's checks by running a copy without them, when one test before the loop shows that none can fail.
//!
//! A check on values that change linearly holds throughout if it holds in the first and in the last iteration. If the
//! test fails, the original loop runs, and so traps just where it did. A way out of the loop other than its counter's
//! is treated as a check too.

use super::copy::{self, Copy};
use super::counter::{Counter, Evolution, Stride, operate};
use super::hoist::{Invariance, Mobility, is_silent, memory_insts};
use super::promote;
use super::region::{Region, regions};
use crate::analysis::{Aliases, Root, Step};
use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Builder, InstId, Op, Position, ValueId};
use crate::types::TypeId;

/// A loop is copied if it has at most this many instructions for each check that it sheds, and this many in all.
const SIZE_PER_CHECK: usize = 60;
const SIZE_LIMIT: usize = 600;
const ROUNDS: usize = 8;
/// How many pairs of arrays are compared.
const PAIR_LIMIT: usize = 8;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    for region in regions.iter().filter(|region| region.is_innermost) {
        changed |= is_worthwhile(editor, region) && version(editor, region).is_some();
    }
    changed
}

/// The pairs of arrays that have to differ for an element of one to stay in a register while the other is accessed.
fn doubtful_pairs(editor: &Editor<'_>, aliases: &Aliases<'_>, region: &Region) -> Vec<(ValueId, ValueId)> {
    let body = &*editor.body;
    let describe = |inst| {
        let (address, _) = editor.plain_access(inst)?;
        let place = aliases.place(body, address);
        let Root::Elements(object, _) = place.root else { return None };
        let is_fixed =
            place.path.iter().all(|step| !matches!(*step, Step::Index(it) if !region.is_invariant(body, it)));
        region.is_invariant(body, object).then(|| (object, place, is_fixed, body.op(inst) == Op::Store))
    };
    let accesses: Vec<_> = memory_insts(editor, region).into_iter().filter_map(describe).collect();
    let mut pairs = Vec::new();
    for (object, place, _, stores) in accesses.iter().filter(|access| access.2) {
        for (other, other_place, _, other_stores) in &accesses {
            let is_new = object != other && !pairs.contains(&(*object, *other)) && !pairs.contains(&(*other, *object));
            if is_new
                && (*stores || *other_stores)
                && pairs.len() < PAIR_LIMIT
                && aliases.may_overlap(body, place, other_place)
            {
                pairs.push((*object, *other));
            }
        }
    }
    pairs
}

fn is_worthwhile(editor: &Editor<'_>, region: &Region) -> bool {
    let (body, insts) = (&*editor.body, region.insts(editor.body));
    if insts.len() > SIZE_LIMIT {
        return false;
    }
    let is_check =
        |&&it: &&InstId| stops_when(editor, region, it).is_some() && region.unconditional.contains(&body.block_of(it));
    let gain = insts.iter().filter(is_check).count() + doubtful_pairs(editor, &editor.aliases(), region).len();
    let calls = insts.iter().filter(|&&it| body.op(it).is_call() && !super::arrays::is_check(editor, it)).count();
    insts.len() + SIZE_PER_CHECK * calls <= gain * SIZE_PER_CHECK && copy::can_copy(editor, &region.blocks)
}

/// For a check, or a branch that may leave the loop before its end: the outcome of its condition that stops the loop.
fn stops_when(editor: &Editor<'_>, region: &Region, inst: InstId) -> Option<bool> {
    let (body, block) = (&*editor.body, editor.body.block_of(inst));
    match body.op(inst) {
        Op::CondFail => Some(true),
        Op::CondBr if body.single_predecessor(region.latch) != Some(block) => {
            let side = body.successors(block).position(|it| !region.blocks.contains(&it))?;
            body.int_constant(body.operand(inst, 0)).is_none().then_some(side == 0)
        }
        _ => None,
    }
}

fn version(editor: &mut Editor<'_>, original: &Region) -> Option<()> {
    let (live_out, entry) = (copy::live_out(editor.body, &original.blocks), original.entry(editor.body));
    let copy = Copy::new(editor, &original.blocks, original.preheader);
    let preheader = editor.body.add_block_after(original.preheader);
    let jump = editor.duplicate(entry, Position::End(preheader), |it| it);
    editor.body.redirect(jump, original.header, copy.blocks[&original.header]);
    let mut fast = Region {
        preheader,
        header: copy.blocks[&original.header],
        latch: copy.blocks[&original.latch],
        blocks: original.blocks.iter().map(|block| copy.blocks[block]).collect(),
        unconditional: original.unconditional.iter().map(|block| copy.blocks[block]).collect(),
        is_innermost: true,
    };

    let mut aliases = editor.aliases();
    let mut shed = shed_checks(editor, &aliases, &fast);
    let pairs = doubtful_pairs(editor, &aliases, &fast);
    for &(one, other) in &pairs {
        let mut builder = editor.before(jump);
        let same = builder.same_object(one, other);
        fail_if(&mut builder, same);
    }
    aliases.distinct = pairs;
    shed += aliases.distinct.len() + shed_checks(editor, &aliases, &fast);
    if shed == 0 {
        fast.blocks.iter().chain([&preheader]).for_each(|&block| editor.body.remove_block(block));
        return None;
    }

    let slow = editor.body.split_block_before(entry);
    Builder::at_end(editor.types, editor.body, original.preheader).br(preheader, &[]);
    fast.preheader = branch_on_checks(editor, preheader, slow, true);
    copy::merge(editor, &original.blocks, &[copy], live_out);
    promote::run(editor, &aliases, &fast);
    Some(())
}

/// Adds a check to the test before the loop. It becomes a branch in the end.
pub(super) fn fail_if(builder: &mut Builder<'_>, condition: ValueId) {
    builder.effect(Op::CondFail, &[condition], &[]);
}

/// Turns each check in a block into a branch to `slow`. Gives the block that is reached if all pass.
pub(super) fn branch_on_checks(editor: &mut Editor<'_>, block: BlockId, slow: BlockId, is_rare: bool) -> BlockId {
    let (checks, mut last) = (editor.body.insts_reversed(block).filter(|&it| editor.body.op(it) == Op::CondFail), None);
    for check in checks.collect::<Vec<_>>() {
        let (condition, rest) = (editor.body.operand(check, 0), editor.body.split_block_before(check));
        editor.body.remove(check);
        let edge = editor.body.add_block_after(slow);
        Builder::at_end(editor.types, editor.body, edge).br(slow, &[]);
        let mut builder = Builder::at_end(editor.types, editor.body, block);
        let never = builder.integer(TypeId::INT1, 0);
        let condition = if is_rare { builder.arithmetic(Builtin::Expect, &[condition, never]) } else { condition };
        builder.cond_br(condition, edge, rest);
        last.get_or_insert(rest);
    }
    last.unwrap_or(block)
}

/// Moves to the preheader the checks that can be decided there, with what they need. Counts them.
fn shed_checks(editor: &mut Editor<'_>, aliases: &Aliases<'_>, region: &Region) -> usize {
    // A check that has moved lets the loads behind it follow, and those give the bounds of further checks.
    let round = |_| shed_invariants(editor, aliases, region) + shed_linear_checks(editor, region).unwrap_or(0);
    (0..ROUNDS).map(round).take_while(|&shed| shed > 0).sum()
}

fn shed_invariants(editor: &mut Editor<'_>, aliases: &Aliases<'_>, region: &Region) -> usize {
    let invariance = Invariance::new(editor, aliases, region);
    let (entry, mut shed) = (region.entry(editor.body), 0);
    // Until a way out, or a check that stays, the first iteration is sure to get here.
    let mut is_reached = true;
    for inst in region.insts(editor.body) {
        let (op, block) = (editor.body.op(inst), editor.body.block_of(inst));
        let always_runs = region.unconditional.contains(&block);
        match invariance.mobility(editor, inst) {
            Mobility::WhenReached if op == Op::CondFail && always_runs => shed += 1,
            Mobility::WhenReached if op != Op::Apply && always_runs && is_reached => {}
            Mobility::Free => {}
            _ => {
                let leaves = op.is_terminator() && region.is_left_from(editor.body, block);
                is_reached &= !leaves && is_silent(editor, inst);
                continue;
            }
        }
        editor.body.move_inst(inst, Position::Before(entry));
    }
    shed
}

fn shed_linear_checks(editor: &mut Editor<'_>, region: &Region) -> Option<usize> {
    let evolution = Evolution::new(editor, region);
    let counter = Counter::find(editor, &evolution)?;
    let checks = region.insts(editor.body).into_iter();
    let checks: Vec<_> = checks.filter_map(|it| Some((it, LinearCheck::of(editor, &evolution, region, it)?))).collect();
    checks.first()?;
    let (repeats, mut failures) = counter.repeats(editor, &evolution)?;
    for (inst, check) in &checks {
        for iterations in [None, Some(repeats)] {
            failures.extend(check.failures_at(editor, &evolution, region, iterations)?);
        }
        let mut builder = editor.before(region.entry(editor.body));
        failures.drain(..).for_each(|failure| fail_if(&mut builder, failure));
        editor.decide(*inst, !check.stops_when);
    }
    Some(checks.len())
}

/// A check that fails when a comparison of linear values holds, or when arithmetic on them overflows.
struct LinearCheck {
    builtin: Builtin,
    operands: [ValueId; 2],
    /// The outcome of the instruction's own condition that fails it.
    stops_when: bool,
}

impl LinearCheck {
    fn of(editor: &Editor<'_>, evolution: &Evolution<'_>, region: &Region, check: InstId) -> Option<Self> {
        use Builtin as B;
        let stops_when = stops_when(editor, region, check)?;
        let (body, condition) = (&*editor.body, editor.body.operand(check, 0));
        let checked = editor
            .checked_arithmetic(condition, 1)
            .map(|(it, inst)| (it, body.operand(inst, 0), body.operand(inst, 1)));
        let (builtin, left, right) =
            checked.or_else(|| editor.binary(condition)).filter(|it| editor.is_wide_integer(it.1))?;
        let builtin = if stops_when { builtin } else { builtin.negated()? };
        let is_fixed = [left, right].map(|it| evolution.stride(editor, it).map(|it| it == Stride::Constant(0)));
        // A check under a condition may be there for the iterations that would fail it. Overflow hardly ever is.
        let always_runs = region.unconditional.contains(&body.block_of(check));
        let is_linear = match builtin {
            B::SAddOverflow | B::SSubOverflow => true,
            B::SMulOverflow => is_fixed.contains(&Some(true)),
            B::CmpSlt | B::CmpSle | B::CmpSgt | B::CmpSge => always_runs,
            B::CmpUge | B::CmpUgt => always_runs && is_fixed[1] == Some(true),
            _ => false,
        };
        (is_linear && !is_fixed.contains(&None)).then_some(Self { builtin, operands: [left, right], stops_when })
    }

    /// Emits the conditions under which the check may fail in one iteration, or its values may have wrapped.
    fn failures_at(
        &self,
        editor: &mut Editor<'_>,
        evolution: &Evolution<'_>,
        region: &Region,
        iterations: Option<ValueId>,
    ) -> Option<Vec<ValueId>> {
        let is_unsigned = matches!(self.builtin, Builtin::CmpUge | Builtin::CmpUgt);
        // An index that starts in bounds and moves by one less than 2^63 times cannot wrap back into them.
        let cannot_wrap =
            is_unsigned && matches!(evolution.stride(editor, self.operands[0])?, Stride::Constant(-1..=1));
        let mut failures = (!cannot_wrap).then(Vec::new);
        let left = evolution.value_at(editor, self.operands[0], iterations, &mut failures)?;
        let right = evolution.value_at(editor, self.operands[1], iterations, &mut failures)?;
        let mut builder = editor.before(region.entry(editor.body));
        if let Some(wrapping) = self.builtin.wrapping() {
            operate(&mut builder, wrapping, [left, right], &mut failures);
            return failures;
        }
        let mut failures = failures.unwrap_or_default();
        failures.push(builder.compare(self.builtin, left, right));
        if is_unsigned && iterations.is_none() {
            let zero = builder.integer(builder.type_of(right), 0);
            failures.push(builder.compare(Builtin::CmpSlt, right, zero));
        }
        Some(failures)
    }
}
