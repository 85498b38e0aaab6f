//! Inlining: of what must be inlined, of what is worth it, and of what a caller asks for.
//!
//! Invariant: a barrier stays a call until differentiation is over, and an array primitive until ownership is gone.

mod call_site;
mod cost;

use call_site::{can_inline, inline};

use super::edit::Editor;
use crate::sil::{Body, FuncId, Inlining, InstId};

/// Past this size a function takes in only what must be inlined, or what makes it no larger.
const CALLER_LIMIT: usize = 12_000;
/// A larger transparent function is an ordinary one, as a chain of them may double in size at each link.
const TRANSPARENT_LIMIT: usize = 2_000;
/// The same, in a caller that is past its own limit.
const CROWDED_TRANSPARENT_LIMIT: usize = 200;

/// Inlines each direct call that `wants` accepts, given the call, its callee and the callee's body.
pub(super) fn inline_where(
    editor: &mut Editor<'_>,
    mut wants: impl FnMut(&Editor<'_>, InstId, FuncId, &Body) -> bool,
) -> bool {
    let mut changed = editor.normalize();
    let calls: Vec<_> = editor.body.all_insts().filter(|&inst| editor.body.op(inst).is_call()).collect();
    // Last first, so that splitting a block at each call moves an instruction only once.
    for call in calls.into_iter().rev() {
        let module = editor.module;
        if let Some(id) = editor.body.direct_callee(call)
            && let Some(callee) = module[id].body()
            && !is_opaque(editor, id)
            && wants(editor, call, id, callee)
            && can_inline(editor, call, callee)
        {
            inline(editor, call, callee);
            changed = true;
        }
    }
    editor.normalize();
    changed
}

/// Inlines one direct call if that can be done, whatever its callee's attributes.
pub(super) fn inline_call(editor: &mut Editor<'_>, call: InstId) -> bool {
    let module = editor.module;
    let callee = editor.body.direct_callee(call).and_then(|id| module[id].body());
    callee.filter(|callee| can_inline(editor, call, callee)).map(|callee| inline(editor, call, callee)).is_some()
}

fn is_opaque(editor: &Editor<'_>, callee: FuncId) -> bool {
    let function = &editor.module[callee];
    (editor.keeps_barriers && function.is_barrier())
        || (editor.body.has_ownership && function.semantics_after("array.").is_some())
}

fn is_mandatory(editor: &Editor<'_>, callee: FuncId) -> bool {
    let function = &editor.module[callee];
    let is_coroutine = editor.types.as_sil_function(function.ty).is_some_and(|it| !it.yields.is_empty());
    let limit = if editor.body.size() > CALLER_LIMIT { CROWDED_TRANSPARENT_LIMIT } else { TRANSPARENT_LIMIT };
    let is_transparent = function.is_transparent && function.body().is_some_and(|body| body.size() <= limit);
    (is_transparent || is_coroutine) && function.inlining != Inlining::Never && !is_recursive(editor, callee)
}

fn is_recursive(editor: &Editor<'_>, callee: FuncId) -> bool {
    editor.facts.calls.as_ref().is_some_and(|calls| calls.is_recursive(callee))
}

/// Whether inlining a function that is part of a cycle of calls takes it out of the cycle, rather than unrolling that.
fn shortens_cycle(editor: &Editor<'_>, call: InstId, id: FuncId, callee: &Body) -> bool {
    let is_sole_call = editor.facts.calls.as_ref().is_some_and(|calls| calls.reference_count(id) == 1);
    let is_thunk = editor.module[id].is_thunk && cost::is_tiny(editor, call, callee);
    (is_sole_call || is_thunk) && callee.referenced_functions().all(|other| other != id)
}

/// Inlines transparent functions and coroutines.
pub(super) fn run_mandatory(editor: &mut Editor<'_>) -> bool {
    inline_where(editor, |editor, _, id, _| is_mandatory(editor, id))
}

/// Inlines the tests of uniqueness and capacity, which stay calls for as long as they may be hoisted.
pub(super) fn run_array_checks(editor: &mut Editor<'_>) -> bool {
    inline_where(editor, |editor, _, id, _| editor.module[id].is_array_check())
}

/// Also inlines where the gain outweighs the growth.
pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let changed = editor.normalize();
    let loops = editor.loops();
    changed
        | inline_where(editor, |editor, call, id, callee| {
            let depth = loops.depth(editor.body.block_of(call));
            match editor.module[id].inlining {
                // It was opaque only to differentiation.
                Inlining::Never if editor.module[id].has_semantics("autodiff.nonvarying") => {
                    cost::is_tiny(editor, call, callee)
                }
                Inlining::Never => false,
                _ if editor.module[id].is_array_check() => false,
                _ if is_mandatory(editor, id) => true,
                _ if is_recursive(editor, id) && !shortens_cycle(editor, call, id, callee) => false,
                _ if editor.body.size() > CALLER_LIMIT => cost::is_tiny(editor, call, callee),
                Inlining::Always => true,
                Inlining::Heuristic => cost::is_worthwhile(editor, call, depth, id, callee),
            }
        })
}
