//! Unrolls a short loop of a known length in full, and removes a counted loop that does nothing.

use super::counter::{Counter, Evolution};
use super::region::{Region, regions};
use crate::passes::edit::Editor;
use crate::sil::{Effects, Op};

const ITERATION_LIMIT: usize = 16;
/// The most instructions that unrolling may give, not counting those that make no code.
const SIZE_LIMIT: usize = 200;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    for region in regions.iter().filter(|region| region.is_innermost) {
        changed |= unroll(editor, region).is_some();
    }
    changed
}

fn unroll(editor: &mut Editor<'_>, region: &Region) -> Option<()> {
    let counter = Counter::find(editor, &Evolution::new(editor, region))?;
    let (body, insts) = (&*editor.body, region.insts(editor.body));
    let live_out = region.live_out(body);
    if live_out.is_empty() && region.exits(body).len() == 1 && insts.iter().all(|&it| body.effects(it) == Effects::PURE)
    {
        editor.jump(counter.branch, counter.exit, &[]);
        return Some(());
    }
    let iterations = counter.constant_iterations(editor, region).filter(|&it| it <= ITERATION_LIMIT)?;
    let cost = |&inst| match body.op(inst) {
        op if op.is_call() => 10,
        op => usize::from(op == Op::Builtin || op.effects() != Effects::PURE),
    };
    if (iterations - 1) * insts.iter().map(cost).sum::<usize>() > SIZE_LIMIT || !region.can_copy(editor) {
        return None;
    }
    // The copies run first, one after the other, and the original last.
    let copies: Vec<_> = (1..iterations).map(|_| region.copy(editor)).collect();
    let (mut jump, mut target) = (region.entry(editor.body), region.header);
    for copy in &copies {
        editor.body.redirect(jump, target, copy.blocks[&region.header]);
        (jump, target) = (editor.body.terminator(copy.blocks[&region.latch]), copy.blocks[&region.header]);
        let test = editor.body.terminator(copy.blocks[&editor.body.block_of(counter.branch)]);
        editor.before(test).br(copy.blocks[&region.latch], &[]);
        editor.body.remove(test);
    }
    editor.body.redirect(jump, target, region.header);
    editor.before(counter.branch).br(counter.exit, &[]);
    editor.body.remove(counter.branch);
    region.merge_copies(editor, &copies, live_out);
    Some(())
}
