//! Does without a stack slot that only holds a copy of other memory for a while.
//!
//! ```sil
//! copy_addr %0 to [init] %slot
//! apply %f(%slot)                     // becomes: apply %f(%0)
//! destroy_addr %slot
//! ```

use crate::analysis::{Aliases, Root, any_between};
use crate::passes::edit::Editor;
use crate::sil::{Flag, InstId, Op, Use};
use crate::types::ParamConvention;

const SEARCH_BUDGET: usize = 400;

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let aliases = editor.aliases();
    editor.insts_of(Op::CopyAddr).into_iter().fold(false, |changed, copy| {
        changed
            | (editor.body.is_live(copy)
                && read_source(editor, &aliases, copy).or_else(|| fill_destination(editor, &aliases, copy)).is_some())
    })
}

/// Adds the instructions that read through a use of an address; `None` if the use may do anything else.
fn readers(editor: &Editor<'_>, operand: Use, found: &mut Vec<InstId>) -> Option<()> {
    let (body, user) = (&*editor.body, operand.inst);
    match body.op(user) {
        Op::StructElementAddr | Op::TupleElementAddr => {
            return body.uses(body.result(user)).try_for_each(|it| readers(editor, it, found));
        }
        Op::Load | Op::CopyAddr if operand.index == 0 && !body.has_flag(user, Flag::Take) => {}
        Op::Apply if body.operand_convention(editor.types, operand) == Some(ParamConvention::InGuaranteed) => {}
        Op::DebugValue => {}
        _ => return None,
    }
    found.push(user);
    Some(())
}

/// The slot is only read, and the source outlasts it unchanged.
fn read_source(editor: &mut Editor<'_>, aliases: &Aliases<'_>, copy: InstId) -> Option<()> {
    let (body, source, slot) = (&*editor.body, editor.body.operand(copy, 0), editor.body.operand(copy, 1));
    let allocation = body.defined_by(slot, Op::AllocStack)?;
    let place = aliases.place(body, source);
    let base = body.look_through(source, &[Op::StructElementAddr, Op::TupleElementAddr]);
    if body.has_flag(copy, Flag::Take)
        || base == slot
        || ![Root::Stack(base), Root::Exclusive(base)].contains(&place.root)
    {
        return None;
    }
    let (mut users, mut cleanups) = (Vec::new(), Vec::new());
    for operand in body.uses(slot).filter(|it| it.inst != copy) {
        match body.op(operand.inst) {
            Op::DestroyAddr | Op::DeallocStack => cleanups.push(operand.inst),
            // A projection made before the copy could come before the source's definition too.
            _ if body.block_of(operand.inst) != body.block_of(copy) => return None,
            _ if any_between(body, copy, &[operand.inst], SEARCH_BUDGET, |it| it == allocation) => return None,
            _ => readers(editor, operand, &mut users)?,
        }
    }
    users.extend(cleanups.iter().filter(|&&it| body.op(it) == Op::DestroyAddr));
    let writes = |it| aliases.may_write(body, it, &place);
    if users.iter().any(|&it| writes(it)) || any_between(body, copy, &users, SEARCH_BUDGET, writes) {
        return None;
    }
    cleanups.into_iter().chain([copy]).for_each(|inst| editor.body.remove(inst));
    editor.body.replace(allocation, source);
    Some(())
}

/// The slot is filled by one instruction and moved from at once, so that instruction can fill the destination.
fn fill_destination(editor: &mut Editor<'_>, aliases: &Aliases<'_>, copy: InstId) -> Option<()> {
    let (body, slot, destination) = (&*editor.body, editor.body.operand(copy, 0), editor.body.operand(copy, 1));
    body.defined_by(slot, Op::AllocStack)
        .filter(|_| body.has_flag(copy, Flag::Take) && body.has_flag(copy, Flag::Init))?;
    let filler = body.previous_inst(copy).filter(|&it| matches!(body.op(it), Op::Apply | Op::CopyAddr))?;
    let uses: Vec<_> = body.uses(slot).filter(|it| it.inst != copy && body.op(it.inst) != Op::DeallocStack).collect();
    let &[operand] = &uses[..] else { return None };
    let is_untouched = operand.inst == filler && !aliases.may_access(body, filler, &aliases.place(body, destination));
    is_untouched.then(|| {
        editor.body.set_operand(operand, destination);
        editor.body.remove(copy);
    })
}
