//! Moves a variable from its box to the stack, when the box is never copied or passed on.
//!
//! ```sil
//! %0 = alloc_box ${ var Int }      // becomes: %1 = alloc_stack $Int
//! %1 = project_box %0, 0
//! destroy_value %0                 // becomes: destroy_addr %1
//! ```

use super::{Frame, exposed_defects};
use crate::sil::{Body, Builder, Flag, FuncId, Imm, InstId, Module, Op};
use crate::types::{Contents, Types};

/// Returns whether it changed anything. Where boxes were misused, the slots get a dynamic lifetime, and so stay as
/// unchecked as the boxes were.
pub(in crate::passes) fn run(module: &Module, types: &Types, id: FuncId, body: &mut Body) -> bool {
    let slots = promote_boxes(types, body);
    if !slots.is_empty() && !exposed_defects(module, types, id, body).is_empty() {
        for &slot in &slots {
            if !body.has_flag(slot, Flag::DynamicLifetime) {
                body.set_imms(slot, &[&[Imm::Flag(Flag::DynamicLifetime)], body.imms(slot)].concat());
            }
        }
    }
    !slots.is_empty()
}

/// Gives the `alloc_stack`s that it made.
pub(super) fn promote_boxes(types: &Types, body: &mut Body) -> Vec<InstId> {
    let boxes: Vec<_> = body.all_insts().filter(|&inst| body.op(inst) == Op::AllocBox).collect();
    let mut frame = Frame::default();
    boxes.into_iter().filter_map(|alloc| promote(types, body, &mut frame, alloc)).collect()
}

fn promote(types: &Types, body: &mut Body, frame: &mut Frame, alloc: InstId) -> Option<InstId> {
    // An opened type does not exist yet where the slot would be allocated.
    let ty = types.box_field_type(body.ty(body.result(alloc)).ty, 0).filter(|&ty| !types.has(ty, Contents::OPENED))?;
    let users = local_users(body, alloc)?;
    let slot = frame.slot(types, body, ty);
    if let Some(allocation) = body.defining_inst(slot) {
        let is_kept = |imm: &Imm| matches!(imm, Imm::Flag(Flag::DynamicLifetime | Flag::Var | Flag::Let) | Imm::Str(_));
        body.set_imms(allocation, &body.imms(alloc).iter().copied().filter(is_kept).collect::<Vec<_>>());
    }
    for user in users.into_iter().rev() {
        match body.op(user) {
            Op::ProjectBox => body.replace_all_uses(body.result(user), slot),
            Op::DestroyValue | Op::StrongRelease => Builder::before(types, body, user).destroy_addr(slot),
            _ => {}
        }
        body.remove(user);
    }
    body.defining_inst(slot)
}

/// The allocation and all that uses the box, each after its operand. `None` if the box may outlive the function.
fn local_users(body: &Body, alloc: InstId) -> Option<Vec<InstId>> {
    let (mut users, mut next) = (vec![alloc], 0);
    while let Some(&inst) = users.get(next) {
        match body.op(inst) {
            Op::AllocBox | Op::BeginBorrow | Op::MoveValue => users.extend(body.users(body.result(inst))),
            Op::ProjectBox | Op::EndBorrow | Op::DebugValue | Op::DestroyValue | Op::StrongRelease | Op::DeallocBox => {
            }
            _ => return None,
        }
        next += 1;
    }
    Some(users)
}
