//! Removes code that nothing needs: unused values, cycles of block arguments, and stack slots that are never read.
//!
//! Marks what the instructions with effects need, and sweeps the rest. Branches are always kept.

use cranelift_entity::SecondaryMap;

use super::edit::Editor;
use crate::sil::{Def, Effects, Flag, InstId, Op, Ownership, ValueId};

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let mut changed = editor.normalize();
    for allocation in editor.insts_of(Op::AllocStack) {
        changed |= remove_unread_stores(editor, editor.body.result(allocation));
    }
    let is_needed = mark(editor);
    let body = &*editor.body;
    let is_kept = |inst: InstId| match role(editor, inst) {
        Role::Root => true,
        Role::Value => body.results(inst).any(|result| is_needed[result]),
        Role::Companion => body.operands(inst).iter().all(|&it| is_needed[it]),
    };
    let dead: Vec<_> = body.all_insts().filter(|&inst| !is_kept(inst)).collect();
    let phis = body.blocks().filter(|&block| editor.has_phis(block)).flat_map(|block| body.args(block));
    let dead_phis: Vec<_> = phis.copied().filter(|&arg| !is_needed[arg]).collect();
    dead.iter().for_each(|&inst| editor.body.remove(inst));
    dead_phis.iter().for_each(|&arg| editor.body.remove_arg(arg));
    changed || !dead.is_empty() || !dead_phis.is_empty()
}

enum Role {
    Root,
    /// Needed if one of its results is.
    Value,
    /// Needed if its operand is.
    Companion,
}

fn role(editor: &Editor<'_>, inst: InstId) -> Role {
    let body = &*editor.body;
    match body.op(inst) {
        Op::EndBorrow | Op::EndAccess | Op::DeallocStack | Op::DebugValue => Role::Companion,
        Op::AllocStack | Op::BeginBorrow | Op::BeginAccess => Role::Value,
        Op::BeginCowMutation if !body.has_ownership => Role::Value,
        // Without a use, a division cannot matter: the check for zero is an instruction of its own.
        Op::Builtin if body.effects(inst) == Effects::TRAPS && body.operands(inst).len() == 2 => {
            if body.ty(body.operand(inst, 0)) == body.ty(body.operand(inst, 1)) { Role::Value } else { Role::Root }
        }
        _ if editor.is_removable(inst) => Role::Value,
        _ => Role::Root,
    }
}

fn mark(editor: &Editor<'_>) -> SecondaryMap<ValueId, bool> {
    let body = &*editor.body;
    let mut pending = Vec::new();
    for block in body.blocks() {
        let is_fixed = |arg: &&ValueId| !editor.has_phis(block) || body.arg_ownership(**arg) != Ownership::None;
        pending.extend(body.args(block).iter().filter(is_fixed));
        for inst in body.insts(block).filter(|&it| body.op(it) != Op::Br && matches!(role(editor, it), Role::Root)) {
            pending.extend(body.operands(inst).iter().copied().chain(body.results(inst)));
        }
    }
    let mut is_needed = SecondaryMap::new();
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_needed[value], true) {
            continue;
        }
        match body.def(value) {
            Def::Result(inst) => pending.extend(body.operands(inst).iter().copied().chain(body.results(inst))),
            Def::Argument(block) if editor.has_phis(block) => {
                let index = body.value_index(value);
                pending.extend(body.incoming(block).iter().map(|&branch| body.operand(branch, index)));
            }
            _ => {}
        }
    }
    is_needed
}

/// Removes the stores to a slot that nothing reads, unless they hand over ownership.
fn remove_unread_stores(editor: &mut Editor<'_>, slot: ValueId) -> bool {
    let (body, mut pending, mut stores) = (&*editor.body, vec![slot], Vec::new());
    while let Some(address) = pending.pop() {
        for user in body.users(address) {
            match body.op(user) {
                Op::StructElementAddr | Op::TupleElementAddr | Op::InitEnumDataAddr => pending.push(body.result(user)),
                Op::Store if !body.has_ownership || body.has_flag(user, Flag::Trivial) => stores.push(user),
                Op::InjectEnumAddr => stores.push(user),
                Op::DeallocStack | Op::DebugValue => {}
                _ => return false,
            }
        }
    }
    stores.iter().for_each(|&store| editor.body.remove(store));
    !stores.is_empty()
}
