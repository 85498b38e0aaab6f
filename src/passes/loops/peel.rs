//! Runs a loop's first iteration on its own, so that the others need not prepare the same row of an array again.
//!
//! This is for the checks that cannot move before the loop, as what makes them safe is only known within it.
//!
//! ```sil
//! loop: apply %make_unique(%row, %count)      // goes, but stays in the copy of the first iteration
//! ```

use super::arrays::{STORAGE, is_check, makes_room, sizes_tangents};
use super::copy::{self, Copy};
use super::hoist::memory_insts;
use super::region::{Region, regions};
use crate::passes::edit::Editor;
use crate::sil::{InstId, Op};

const SIZE_LIMIT: usize = 400;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    for region in regions.iter().filter(|region| region.is_innermost) {
        changed |= peel(editor, region).is_some();
    }
    changed
}

fn peel(editor: &mut Editor<'_>, region: &Region) -> Option<()> {
    (region.insts(editor.body).len() <= SIZE_LIMIT).then_some(())?;
    let insts = memory_insts(editor, region);
    insts.iter().find(|&&inst| defeats_versioning(editor, region, inst))?;
    let repeated = repeated_checks(editor, region, insts);
    (!repeated.is_empty() && copy::can_copy(editor, &region.blocks)).then_some(())?;

    let (entry, live_out) = (region.entry(editor.body), copy::live_out(editor.body, &region.blocks));
    let first = Copy::new(editor, &region.blocks, region.preheader);
    let header = first.blocks[&region.header];
    editor.body.redirect(entry, region.header, header);
    editor.body.redirect(editor.body.terminator(first.blocks[&region.latch]), header, region.header);
    copy::merge(editor, &region.blocks, &[first], live_out);
    repeated.into_iter().for_each(|check| editor.body.remove(check));
    Some(())
}

/// Whether the instruction sizes a row or takes another in each iteration. Other loops do better with `-loop-version`.
fn defeats_versioning(editor: &Editor<'_>, region: &Region, inst: InstId) -> bool {
    let body = &*editor.body;
    match body.op(inst) {
        Op::Load => !editor.holds_trivial(body.result(inst)) && !region.is_invariant(body, body.operand(inst, 0)),
        _ => sizes_tangents(editor, inst),
    }
}

/// The checks that every iteration makes of one array, which nothing in the loop shares or replaces.
fn repeated_checks(editor: &Editor<'_>, region: &Region, insts: Vec<InstId>) -> Vec<InstId> {
    let (body, aliases) = (&*editor.body, editor.aliases());
    // One check never undoes another.
    let (mut checks, others): (Vec<_>, Vec<_>) = insts.into_iter().partition(|&inst| is_check(editor, inst));
    checks.retain(|&check| {
        let address = body.operand(check, STORAGE);
        let place = aliases.place(body, address);
        region.unconditional.contains(&body.block_of(check))
            && region.is_invariant(body, address)
            && !makes_room(editor, check)
            && !others.iter().any(|&it| aliases.may_retain(body, it) || aliases.may_write(body, it, &place))
    });
    checks
}
