//! An autoclosure in an initializer needs only the stored properties that it names, and not all of `self`.

use crate::sil::{Body, Module, Op, Use, ValueId};
use crate::types::DeclId;

/// Autoclosures nest no deeper in real code, and SIL that is written by hand may have one capture itself.
const DEPTH: usize = 16;

/// The stored properties that a closure uses of a captured value. `None` if it is no autoclosure, or uses the whole.
pub(super) fn fields_used(module: &Module, body: &Body, capture: Use) -> Option<Vec<DeclId>> {
    let mut fields = Vec::new();
    visit_capture(module, body, capture, DEPTH, &mut fields).map(|()| fields)
}

fn visit_capture(module: &Module, body: &Body, capture: Use, depth: usize, fields: &mut Vec<DeclId>) -> Option<()> {
    let closure = body.direct_callee(capture.inst).filter(|_| body.op(capture.inst) == Op::PartialApply)?;
    let callee = module[closure].body().filter(|_| module[closure].is_transparent)?;
    let from_end = body.operands(capture.inst).len() - 1 - capture.index;
    let &captured = callee.args(callee.entry()).iter().nth_back(from_end)?;
    visit_uses(module, callee, captured, depth.checked_sub(1)?, fields)
}

fn visit_uses(module: &Module, body: &Body, value: ValueId, depth: usize, fields: &mut Vec<DeclId>) -> Option<()> {
    for operand @ Use { inst: user, .. } in body.uses(value) {
        match body.op(user) {
            Op::StructElementAddr | Op::RefElementAddr => fields.push(body.decl_imm(user)?),
            Op::BeginAccess | Op::BeginBorrow | Op::CopyValue => {
                visit_uses(module, body, body.result(user), depth, fields)?;
            }
            Op::EndAccess | Op::EndBorrow | Op::DestroyValue | Op::DebugValue => {}
            _ => visit_capture(module, body, operand, depth, fields)?,
        }
    }
    Some(())
}
