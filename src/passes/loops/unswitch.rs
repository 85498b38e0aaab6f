//! Moves a branch that goes the same way in every iteration out of its loop, by making a loop for each way.

use super::copy::{self, Copy};
use super::region::{Region, regions};
use crate::passes::edit::Editor;
use crate::sil::{Op, Position};

const SIZE_LIMIT: usize = 160;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    for region in regions.iter().filter(|region| region.is_innermost) {
        changed |= unswitch(editor, region).is_some();
    }
    changed
}

fn unswitch(editor: &mut Editor<'_>, region: &Region) -> Option<()> {
    let (body, insts) = (&*editor.body, region.insts(editor.body));
    let branch = insts
        .iter()
        .copied()
        .find(|&it| body.op(it) == Op::CondBr && region.is_invariant(body, body.operand(it, 0)))?;
    if insts.len() > SIZE_LIMIT || !copy::can_copy(editor, &region.blocks) {
        return None;
    }
    let (condition, entry, live_out) =
        (body.operand(branch, 0), region.entry(body), copy::live_out(body, &region.blocks));
    let copy = Copy::new(editor, &region.blocks, region.preheader);
    let if_false = editor.body.split_block_before(entry);
    let if_true = editor.body.add_block_after(region.preheader);
    let jump = editor.duplicate(entry, Position::End(if_true), |it| it);
    editor.body.redirect(jump, region.header, copy.blocks[&region.header]);
    let mut builder = editor.before(jump);
    builder.move_to_end(region.preheader);
    builder.cond_br(condition, if_true, if_false);
    editor.decide(editor.body.terminator(copy.blocks[&editor.body.block_of(branch)]), true);
    editor.decide(branch, false);
    copy::merge(editor, &region.blocks, &[copy], live_out);
    Some(())
}
