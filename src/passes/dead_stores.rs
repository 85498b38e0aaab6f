//! Removes a store that a later one in its block overwrites before anything may read it.

use rustc_hash::FxHashMap;

use super::edit::Editor;
use crate::analysis::any_between;
use crate::sil::Op;

const SEARCH_BUDGET: usize = 200;

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let (aliases, mut changed) = (editor.aliases(), false);
    let mut latest = FxHashMap::default();
    for store in editor.insts_of(Op::Store) {
        let Some((address, _)) = editor.plain_access(store) else { continue };
        let body = &*editor.body;
        let Some(earlier) = latest.insert(address, store).filter(|&it| body.block_of(it) == body.block_of(store))
        else {
            continue;
        };
        let place = aliases.place(body, address);
        let may_read = |it| body.op(it) != Op::Store && aliases.may_access(body, it, &place);
        if !any_between(body, earlier, &[store], SEARCH_BUDGET, may_read) {
            editor.body.remove(earlier);
            changed = true;
        }
    }
    changed
}
