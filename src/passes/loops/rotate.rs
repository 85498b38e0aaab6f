//! Turns a loop that tests at its top into one that tests at its bottom, with a first test before it.
//!
//! Then the body is known to run whenever the preheader does, which lets its loads and checks be hoisted.

use super::region::regions;
use crate::passes::edit::Editor;
use crate::passes::simplify_cfg::{can_duplicate, duplicate_into_predecessor};
use crate::sil::Op;

const HEADER_LIMIT: usize = 32;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    // Decided for all loops first, as rotating one adds blocks to those around it.
    let body = &*editor.body;
    let wanted = regions.iter().filter(|region| {
        let leaves = |block| region.is_left_from(body, block);
        let is_bare = body.first_inst(region.latch) == body.last_inst(region.latch);
        let tests_at_bottom = is_bare && body.single_predecessor(region.latch).is_some_and(leaves);
        body.op(body.terminator(region.header)) == Op::CondBr && leaves(region.header) && !tests_at_bottom
    });
    for (header, latch) in wanted.map(|region| (region.header, region.latch)).collect::<Vec<_>>() {
        let entry = editor.body.incoming(header).iter().copied().find(|&it| editor.body.block_of(it) != latch);
        if let Some(entry) = entry.filter(|_| can_duplicate(editor, header, HEADER_LIMIT)) {
            duplicate_into_predecessor(editor, header, entry);
            changed = true;
        }
    }
    changed
}
