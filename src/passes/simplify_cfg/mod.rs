//! Simplifies control flow: folds known branches, merges blocks, drops needless arguments and threads jumps.
//!
//! Invariant: no jump is threaded through a loop's header, so reducible control flow stays so.

mod branches;
mod thread;

pub(super) use thread::{can_duplicate, duplicate_into_predecessor};

use super::edit::Editor;
use crate::analysis::Loops;
use crate::sil::{BlockId, Op, Ownership};

/// Each round finishes what the one before uncovered. More than a few are hardly ever of use.
const ROUNDS: usize = 8;

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let mut changed = editor.normalize();
    for _ in 0..ROUNDS {
        if !(tidy(editor) || thread::run(editor)) {
            break;
        }
        changed = true;
        editor.forget_control_flow();
        editor.normalize();
    }
    changed
}

fn tidy(editor: &mut Editor<'_>) -> bool {
    let (mut changed, loops) = (false, editor.loops());
    for &block in editor.dominators().order() {
        if !editor.body.is_block_live(block) {
            continue;
        }
        if block != editor.body.entry() && editor.body.incoming(block).is_empty() {
            strand(editor, block);
            continue;
        }
        changed |= remove_uniform_phis(editor, block);
        while branches::fold(editor, block) || absorb_successor(editor, block) {
            changed = true;
        }
        changed |= bypass_if_empty(editor, block, &loops);
    }
    changed
}

/// Cuts the edges out of a block that was just found unreachable, so that its successors simplify in this round.
fn strand(editor: &mut Editor<'_>, block: BlockId) {
    let terminator = editor.body.terminator(block);
    editor.before(terminator).unreachable();
    editor.body.remove(terminator);
}

/// Replaces each argument that is only ever given one value by that value.
pub(super) fn remove_uniform_phis(editor: &mut Editor<'_>, block: BlockId) -> bool {
    if !editor.has_phis(block) {
        return false;
    }
    let mut changed = false;
    for (index, arg) in editor.body.args(block).to_vec().into_iter().enumerate().rev() {
        let body = &*editor.body;
        let mut inputs = body.incoming(block).iter().map(|&it| body.operand(it, index)).filter(|&it| it != arg);
        let Some(first) = inputs.next() else { continue };
        if body.arg_ownership(arg) != Ownership::Guaranteed
            && body.defining_block(first) != Some(block)
            && inputs.all(|other| other == first)
        {
            editor.body.replace_all_uses(arg, first);
            editor.body.remove_arg(arg);
            changed = true;
        }
    }
    changed
}

/// Appends the block that only this one jumps to.
fn absorb_successor(editor: &mut Editor<'_>, block: BlockId) -> bool {
    let branch = editor.body.terminator(block);
    let Some(successor) = editor.body.successors(block).next().filter(|_| editor.body.op(branch) == Op::Br) else {
        return false;
    };
    let args = editor.body.args(successor);
    let is_borrowed = |&arg| editor.body.arg_ownership(arg) == Ownership::Guaranteed;
    if successor == block || editor.body.incoming(successor).len() > 1 || args.iter().any(is_borrowed) {
        return false;
    }
    editor.body.merge_successor(branch, successor);
    true
}

/// Sends the jumps to a block that only jumps on straight to its target. The way into a loop, and the way back, stay.
fn bypass_if_empty(editor: &mut Editor<'_>, block: BlockId, loops: &Loops) -> bool {
    let (body, branch) = (&*editor.body, editor.body.terminator(block));
    if body.op(branch) != Op::Br || body.first_inst(block) != Some(branch) || !editor.has_phis(block) {
        return false;
    }
    let is_local = |&arg| body.arg_ownership(arg) != Ownership::Guaranteed && body.users(arg).all(|it| it == branch);
    let Some(target) = body.successors(block).next().filter(|_| body.args(block).iter().all(is_local)) else {
        return false;
    };
    if loops.is_header(block) || loops.is_header(target) || target == block {
        return false;
    }
    for jump in editor.body.incoming(block).to_vec() {
        let body = &*editor.body;
        let passed =
            |&value| body.args(block).iter().position(|&it| it == value).map_or(value, |at| body.operand(jump, at));
        let args: Vec<_> = body.operands(branch).iter().map(passed).collect();
        editor.jump(jump, target, &args);
    }
    editor.body.remove_block(block);
    true
}
