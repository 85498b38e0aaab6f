//! Rewrites the instructions that only raw SIL has, once definite initialization has picked out the initializations.
//!
//! Access markers go too: static checks of exclusivity come before this, and those at run time need none.

use crate::sil::{Body, Builder, Flag, InstId, Op, ValueId};
use crate::types::{SilParam, SubsId, Types};

/// Returns whether it changed anything.
pub(super) fn lower_raw_instructions(types: &Types, body: &mut Body) -> bool {
    use Op::{Assign, AssignByWrapper, BeginAccess, EndAccess, MarkFunctionEscape, MarkUninitialized};
    let is_raw =
        |op| matches!(op, Assign | AssignByWrapper | MarkUninitialized | MarkFunctionEscape | BeginAccess | EndAccess);
    let raw: Vec<_> = body.all_insts().filter(|&inst| is_raw(body.op(inst))).collect();
    for &inst in &raw {
        match (body.op(inst), body.operands(inst)) {
            (Assign, &[value, address]) => {
                let is_initialization = body.has_flag(inst, Flag::Init);
                let mut b = Builder::before(types, body, inst);
                if is_initialization { _ = b.store_init(value, address) } else { b.store_assign(value, address) }
            }
            (AssignByWrapper, &[value, _, _, setter]) => {
                call_with(&mut Builder::before(types, body, inst), setter, None, value);
                remove_wrapper_assignment(types, body, inst);
                continue;
            }
            (MarkUninitialized | BeginAccess, &[operand]) => body.replace_all_uses(body.result(inst), operand),
            _ => {}
        }
        body.remove(inst);
    }
    !raw.is_empty()
}

/// Turns `assign_by_wrapper` into the initialization of the wrapper, whose memory must be empty.
pub(super) fn initialize_wrapper(types: &Types, body: &mut Body, inst: InstId) {
    let &[value, address, initializer, _] = body.operands(inst) else { return };
    let mut b = Builder::before(types, body, inst);
    let is_indirect =
        types.callee_type(b.type_of(initializer), SubsId::EMPTY).is_some_and(|it| it.indirect_results().count() > 0);
    let wrapper = call_with(&mut b, initializer, is_indirect.then_some(address), value);
    if !is_indirect {
        b.store_init(wrapper, address);
    }
    remove_wrapper_assignment(types, body, inst);
}

/// Calls a closure that consumes one value, in however many parameters it takes that.
fn call_with(b: &mut Builder<'_>, closure: ValueId, result: Option<ValueId>, value: ValueId) -> ValueId {
    let params = b.types.callee_type(b.type_of(closure), SubsId::EMPTY).map_or(&[][..], |it| &it.params);
    let (mut arguments, mut slots) = (Vec::from_iter(result), Vec::new());
    spread(b, value, &mut params.iter().peekable(), &mut arguments, &mut slots);
    let returned = b.apply(closure, SubsId::EMPTY, &arguments);
    slots.into_iter().rev().for_each(|slot| b.dealloc_stack(slot));
    returned
}

fn spread<'p>(
    b: &mut Builder<'_>,
    value: ValueId,
    params: &mut std::iter::Peekable<impl Iterator<Item = &'p SilParam>>,
    arguments: &mut Vec<ValueId>,
    slots: &mut Vec<ValueId>,
) {
    let ty = b.body.ty(value);
    let elements = b.types.as_tuple(ty.ty).filter(|_| params.peek().is_none_or(|param| !b.types.same(param.ty, ty.ty)));
    if let Some(elements) = elements {
        let parts = if ty.is_address {
            (0..elements.len()).map(|it| b.element(value, it)).collect()
        } else {
            b.destructure(value)
        };
        return parts.into_iter().for_each(|part| spread(b, part, params, arguments, slots));
    }
    arguments.push(match (ty.is_address, params.next().is_some_and(|param| param.convention.is_indirect())) {
        (true, false) => b.load_take(value),
        (false, true) => {
            let slot = b.alloc_stack(ty.ty);
            b.store_init(value, slot);
            slots.push(slot);
            slot
        }
        _ => value,
    });
}

/// Removes the instruction, and whichever of its closures is not called.
fn remove_wrapper_assignment(types: &Types, body: &mut Body, inst: InstId) {
    let closures = body.operands(inst)[2..].to_vec();
    body.remove(inst);
    for closure in closures {
        let is_end = |user| matches!(body.op(user), Op::DestroyValue | Op::DeallocStack);
        let Some(apply) = body.defined_by(closure, Op::PartialApply).filter(|_| body.users(closure).all(is_end)) else {
            continue;
        };
        body.users(closure).collect::<Vec<_>>().into_iter().for_each(|end| body.remove(end));
        if !body.has_flag(apply, Flag::OnStack) {
            for capture in body.call_args(apply).to_vec() {
                Builder::before(types, body, apply).destroy_value(capture);
            }
        }
        body.remove(apply);
    }
}
