//! Unrolls a short loop of a known length in full, and removes a counted loop that does nothing.

use super::copy::{self, Copy};
use super::counter::{Counter, Evolution, Stride};
use super::region::{Region, regions};
use crate::passes::edit::Editor;
use crate::sil::{BlockId, Effects, Op};

const ITERATION_LIMIT: usize = 16;
/// The most instructions that unrolling may add, not counting those that make no code.
const SIZE_LIMIT: usize = 200;
/// The same for a loop whose counter sets the length of a loop within it, which is then known too.
const TRIANGLE_LIMIT: usize = 800;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, changed) = regions(editor);
    let mut unrolled: Vec<BlockId> = Vec::new();
    for (index, region) in regions.iter().enumerate() {
        let limit = if region.is_innermost {
            SIZE_LIMIT
        } else if !unrolled.iter().any(|it| region.blocks.contains(it))
            && is_triangular(editor, region, &regions[..index])
        {
            TRIANGLE_LIMIT
        } else {
            continue;
        };
        unrolled.extend(unroll(editor, region, limit).map(|()| region.header));
    }
    changed || !unrolled.is_empty()
}

/// `earlier` has the loops within `outer`, among others.
fn is_triangular(editor: &Editor<'_>, outer: &Region, earlier: &[Region]) -> bool {
    let evolution = Evolution::new(editor, outer);
    let varies = |value| matches!(evolution.stride(editor, value), Some(Stride::Constant(step)) if step != 0);
    let is_known = |value| varies(value) || editor.body.int_constant(value).is_some();
    earlier.iter().filter(|inner| outer.blocks.contains(&inner.header)).all(|inner| {
        let ends = Counter::find(editor, &Evolution::new(editor, inner)).and_then(|it| it.ends(editor, inner));
        inner.is_innermost
            && ends
                .is_some_and(|(start, _, bound)| is_known(start) && is_known(bound) && (varies(start) || varies(bound)))
    })
}

fn unroll(editor: &mut Editor<'_>, region: &Region, size_limit: usize) -> Option<()> {
    let counter = Counter::find(editor, &Evolution::new(editor, region))?;
    let (body, insts) = (&*editor.body, region.insts(editor.body));
    let live_out = copy::live_out(body, &region.blocks);
    if region.is_innermost
        && live_out.is_empty()
        && region.exits(body).len() == 1
        && insts.iter().all(|&it| body.effects(it) == Effects::PURE)
    {
        editor.jump(counter.branch, counter.exit, &[]);
        return Some(());
    }
    let iterations = counter.constant_iterations(editor, region).filter(|&it| it <= ITERATION_LIMIT)?;
    let cost = |&inst| match body.op(inst) {
        op if op.is_call() => 10,
        op => usize::from(op == Op::Builtin || op.effects() != Effects::PURE),
    };
    if (iterations - 1) * insts.iter().map(cost).sum::<usize>() > size_limit || !copy::can_copy(editor, &region.blocks)
    {
        return None;
    }
    // The copies run first, one after the other, and the original last.
    let copies: Vec<_> = (1..iterations).map(|_| Copy::new(editor, &region.blocks, region.preheader)).collect();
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
    copy::merge(editor, &region.blocks, &copies, live_out);
    Some(())
}
