//! Scalar replacement of aggregates: gives each part of a stack slot or a block argument one of its own.

mod arguments;
mod enums;
mod slots;

use super::edit::Editor;
use crate::sil::{Flag, Imm, Op, ValueId};
use crate::types::{SilType, TypeId};

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let mut changed = editor.normalize();
    let mut pending: Vec<_> = editor.insts_of(Op::AllocStack).into_iter().map(|it| editor.body.result(it)).collect();
    while let Some(slot) = pending.pop() {
        if let Some(parts) = slots::split(editor, slot).or_else(|| enums::split(editor, slot)) {
            pending.extend(parts);
            changed = true;
        }
    }
    changed | arguments::split_all(editor)
}

/// A new stack slot that lives just around the life of `slot`.
fn companion_slot(editor: &mut Editor<'_>, slot: ValueId, ty: TypeId) -> Option<ValueId> {
    let allocation = editor.body.defining_inst(slot)?;
    let dynamic = Flag::DynamicLifetime;
    let flags = editor.body.has_flag(allocation, dynamic).then_some(Imm::Flag(dynamic));
    let companion = editor.before(allocation).value(Op::AllocStack, &[], flags.as_slice(), SilType::address(ty));
    for user in editor.users(slot) {
        if editor.body.op(user) == Op::DeallocStack {
            editor.after(user).dealloc_stack(companion);
        }
    }
    Some(companion)
}
