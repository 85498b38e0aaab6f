//! Splits a stack slot of a tuple or struct whose parts are accessed on their own.
//!
//! ```sil
//! %slot = alloc_stack $(Int, Int)
//! %first = tuple_element_addr %slot, 0    // becomes: %first = alloc_stack $Int
//! ```

use super::companion_slot;
use crate::passes::edit::{Editor, LEAF_LIMIT};
use crate::passes::mem2reg;
use crate::sil::{InstId, Op, ValueId};

/// Gives the new slots.
pub(super) fn split(editor: &mut Editor<'_>, slot: ValueId) -> Option<Vec<ValueId>> {
    let (allocation, ty) = (editor.body.defining_inst(slot)?, editor.body.ty(slot).ty);
    let users = editor.users(slot);
    if !users.iter().any(|&user| editor.part_index(user).is_some())
        || !users.iter().all(|&user| can_split(editor, user))
        || editor.leaf_count(ty) > LEAF_LIMIT
        || mem2reg::is_promotable(editor, allocation)
    {
        return None;
    }
    let parts: Vec<_> =
        editor.parts(ty)?.into_iter().map(|ty| companion_slot(editor, slot, ty)).collect::<Option<_>>()?;
    for user in users {
        if editor.body.is_live(user) {
            rewrite(editor, user, slot, &parts);
        }
    }
    editor.body.remove(allocation);
    Some(parts)
}

fn can_split(editor: &Editor<'_>, user: InstId) -> bool {
    let body = &*editor.body;
    // Through a pointer to one part, code can reach its neighbours.
    let stays_within = |part| !body.users(part).any(|it| matches!(body.op(it), Op::AddressToPointer | Op::IndexAddr));
    match body.op(user) {
        Op::StructElementAddr | Op::TupleElementAddr => {
            editor.part_index(user).is_some() && stays_within(body.result(user))
        }
        Op::LoadBorrow => body.users(body.result(user)).all(|it| body.op(it) != Op::Br),
        op => matches!(op, Op::Load | Op::Store | Op::CopyAddr | Op::DestroyAddr | Op::DeallocStack | Op::DebugValue),
    }
}

fn rewrite(editor: &mut Editor<'_>, user: InstId, slot: ValueId, parts: &[ValueId]) {
    use crate::sil::Flag::{Assign, Copy};
    if let Some(index) = editor.part_index(user) {
        return editor.body.replace(user, parts[index]);
    }
    let (op, ty) = (editor.body.op(user), editor.body.ty(slot).ty);
    let (copies, assigns) = (editor.body.has_flag(user, Copy), editor.body.has_flag(user, Assign));
    let mut builder = editor.before(user);
    match op {
        Op::Load => {
            let load = |&part| if copies { builder.load_copy(part) } else { builder.load_take(part) };
            let values: Vec<_> = parts.iter().map(load).collect();
            let whole = builder.aggregate(ty, &values);
            builder.body.replace_all_uses(builder.body.result(user), whole);
        }
        Op::LoadBorrow => {
            let values: Vec<_> = parts.iter().map(|&part| builder.load_borrow(part)).collect();
            let whole = builder.aggregate(ty, &values);
            editor.replace_borrow(user, whole, &values);
        }
        Op::Store => {
            for (value, &part) in builder.destructure(builder.body.operand(user, 0)).into_iter().zip(parts) {
                if assigns {
                    builder.store_assign(value, part);
                } else {
                    builder.store_init(value, part);
                }
            }
        }
        Op::CopyAddr => {
            let (ends, imms) = (builder.body.operands(user).to_vec(), builder.body.imms(user).to_vec());
            for (index, &part) in parts.iter().enumerate() {
                let project = |&end| if end == slot { part } else { builder.element(end, index) };
                let ends: Vec<_> = ends.iter().map(project).collect();
                builder.effect(op, &ends, &imms);
            }
        }
        Op::DestroyAddr => parts.iter().for_each(|&part| builder.destroy_addr(part)),
        _ => {}
    }
    editor.body.remove(user);
}
