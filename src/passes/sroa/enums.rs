//! Gives the payloads of an enum's stack slot slots of their own, so that the enum is only accessed whole.
//!
//! ```sil
//! %payload = init_enum_data_addr %slot, #Optional.some     // becomes: %payload = alloc_stack
//! inject_enum_addr %slot, #Optional.some                   // becomes: load, enum, store
//! ```

use rustc_hash::FxHashMap;

use super::companion_slot;
use crate::passes::edit::Editor;
use crate::sil::{Builder, Flag, InstId, Op, Ownership, Use, ValueId};
use crate::types::{DeclId, DeclKind, SilType};

/// Gives the new slots.
pub(super) fn split(editor: &mut Editor<'_>, slot: ValueId) -> Option<Vec<ValueId>> {
    let ty = editor.body.ty(slot).ty;
    if editor.types.nominal_kind(ty) != Some(DeclKind::Enum) || !editor.fits_in_values(ty) {
        return None;
    }
    let mut users = editor.users(slot);
    if !users.iter().all(|&user| can_rewrite(editor, user, slot)) {
        return None;
    }
    users.retain(|&user| !is_whole_access(editor.body.op(user)));
    let (mut made, mut pending_payloads) = (Vec::new(), FxHashMap::default());
    for &user in &users {
        let op = editor.body.op(user);
        if let (Op::InitEnumDataAddr | Op::InjectEnumAddr, Some(case)) = (op, editor.body.decl_imm(user))
            && let Some(payload) = editor.types.payload_type(ty, case)
            && !pending_payloads.contains_key(&case)
        {
            made.push(companion_slot(editor, slot, payload)?);
            pending_payloads.insert(case, made[made.len() - 1]);
        }
    }
    for &user in &users {
        let case = editor.body.decl_imm(user);
        match editor.body.op(user) {
            Op::InitEnumDataAddr => editor.body.replace(user, pending_payloads[&case?]),
            Op::InjectEnumAddr => inject(editor, user, case?, pending_payloads.get(&case?).copied()),
            Op::UncheckedTakeEnumDataAddr => made.push(take_payload(editor, user, case?)?),
            Op::SelectEnumAddr => select_on_value(editor, user),
            _ => switch_on_value(editor, user),
        }
    }
    (!users.is_empty()).then_some(made)
}

fn is_whole_access(op: Op) -> bool {
    matches!(
        op,
        Op::Load | Op::LoadBorrow | Op::Store | Op::CopyAddr | Op::DestroyAddr | Op::DeallocStack | Op::DebugValue
    )
}

fn can_rewrite(editor: &Editor<'_>, user: InstId, slot: ValueId) -> bool {
    let body = &*editor.body;
    match body.op(user) {
        Op::InitEnumDataAddr | Op::InjectEnumAddr | Op::SelectEnumAddr => true,
        Op::SwitchEnumAddr => !body.users(slot).any(|it| body.op(it) == Op::LoadBorrow),
        Op::UncheckedTakeEnumDataAddr => {
            // A payload that is changed or borrowed in place has to stay within the enum.
            let access = PayloadAccess::of(editor, body.result(user));
            let is_shared = body.has_ownership && !access.takes && !editor.holds_trivial(body.result(user));
            !access.is_other && !is_shared
        }
        op => is_whole_access(op),
    }
}

#[derive(Default)]
struct PayloadAccess {
    takes: bool,
    /// Neither a read nor a take.
    is_other: bool,
}

impl PayloadAccess {
    fn of(editor: &Editor<'_>, payload: ValueId) -> Self {
        let (body, mut access, mut pending) = (&*editor.body, Self::default(), vec![payload]);
        while let Some(address) = pending.pop() {
            for operand in body.uses(address) {
                let user = operand.inst;
                match body.op(user) {
                    Op::StructElementAddr | Op::TupleElementAddr => pending.push(body.result(user)),
                    Op::Load | Op::LoadBorrow | Op::CopyAddr if operand.index == 0 => {
                        access.takes |= body.has_flag(user, Flag::Take);
                    }
                    Op::DestroyAddr => access.takes = true,
                    op => access.is_other |= op != Op::DebugValue,
                }
            }
        }
        access
    }
}

fn inject(editor: &mut Editor<'_>, inst: InstId, case: DeclId, payload: Option<ValueId>) {
    let slot = editor.body.operand(inst, 0);
    let mut builder = editor.before(inst);
    let payload = payload.map(|address| builder.load_take(address));
    let value = builder.enum_(builder.type_of(slot), case, payload);
    builder.store_init(value, slot);
    editor.body.remove(inst);
}

fn take_payload(editor: &mut Editor<'_>, inst: InstId, case: DeclId) -> Option<ValueId> {
    let (slot, old) = (editor.body.operand(inst, 0), editor.body.result(inst));
    let address = companion_slot(editor, slot, editor.body.ty(old).ty)?;
    let keeps_enum = editor.holds_trivial(old);
    let mut builder = editor.before(inst);
    let value = if keeps_enum { builder.load_borrow(slot) } else { builder.load_take(slot) };
    let payload = builder.payload(Op::UncheckedEnumData, value, case);
    builder.store_init(payload, address);
    if keeps_enum {
        builder.end_borrow(value);
    }
    editor.body.replace(inst, address);
    Some(address)
}

fn select_on_value(editor: &mut Editor<'_>, select: InstId) {
    let slot = editor.body.operand(select, 0);
    let value = editor.before(select).load_borrow(slot);
    editor.body.set_op(select, Op::SelectEnum);
    editor.body.set_operand(Use { inst: select, index: 0 }, value);
    editor.after(select).end_borrow(value);
}

/// Each successor puts the enum together again, so that later reads see which case it is.
fn switch_on_value(editor: &mut Editor<'_>, switch: InstId) {
    let (slot, span) = (editor.body.operand(switch, 0), editor.body.span(switch));
    let ty = editor.body.ty(slot).ty;
    let value = editor.before(switch).load_take(slot);
    editor.body.set_op(switch, Op::SwitchEnum);
    editor.body.set_operands(switch, &[value]);
    for (case, block) in editor.body.switch_cases(switch).collect::<Vec<_>>() {
        let passed = case.map_or(editor.body.has_ownership.then_some(ty), |it| editor.types.payload_type(ty, it));
        let arg = passed.map(SilType::object).map(|ty| {
            let ownership = editor.body.ownership_for(editor.types, ty, Ownership::Owned);
            editor.body.add_arg(block, ty, ownership)
        });
        let position = editor.body.start_of(block);
        let mut builder = Builder::at(editor.types, editor.body, position, span);
        if let Some(whole) = case.map(|case| builder.enum_(ty, case, arg)).or(arg) {
            builder.store_init(whole, slot);
        }
    }
}
