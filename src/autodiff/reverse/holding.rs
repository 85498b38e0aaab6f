//! Whether a reference to an array can be kept for the reverse half without forcing a copy of it later.
//!
//! A wrong "yes" costs time, never correctness: copy-on-write still protects the value.

use rustc_hash::FxHashSet;

use crate::autodiff::context::Context;
use crate::autodiff::flow::{base_address, writes_through};
use crate::autodiff::halves::variant::original_value;
use crate::autodiff::halves::{Keeping, Plan};
use crate::autodiff::primitives::Primitive;
use crate::sil::{Body, Def, Flag, InstId, Op, ValueId};
use crate::types::DerivativeKind;

/// What the callee of a call may keep.
pub(crate) fn keeping_for(context: &Context<'_>, plan: &Plan, call: InstId, kind: DerivativeKind) -> Keeping {
    if kind == DerivativeKind::Jvp {
        return Keeping::default();
    }
    let body = &plan.variant.body;
    let is_stable = |&(_, &arg): &(usize, &ValueId)| match body.ty(arg) {
        ty if ty.is_address => {
            !context.types.is_trivial(ty.ty, body.signature) && is_left_alone(context, plan, arg, call)
        }
        ty if body.is_trivial(context.types, ty) => is_invariant(plan, arg, call),
        _ => can_hold(context, plan, arg),
    };
    Keeping {
        stable: body.call_args(call).iter().enumerate().filter(is_stable).map(|it| it.0).collect(),
        is_once: plan.keeping.is_once && plan.variant.loops.depth(body.block_of(call)) == 0,
    }
}

/// Whether a value stays the same over many runs of a call: round a loop, or down a recursion.
fn is_invariant(plan: &Plan, mut value: ValueId, call: InstId) -> bool {
    let (body, loops) = (&plan.variant.body, &plan.variant.loops);
    while let Some(inst) =
        body.defining_inst(value).filter(|&it| matches!(body.op(it), Op::StructExtract | Op::TupleExtract))
    {
        value = body.operand(inst, 0);
    }
    match body.def(value) {
        Def::Argument(block) if block == body.entry() && plan.keeping.stable.contains(body.value_index(value)) => true,
        _ if plan.keeping.is_once && loops.depth(body.block_of(call)) == 0 => true,
        _ => body.defining_block(value).is_some_and(|block| loops.depth(block) < loops.depth(body.block_of(call))),
    }
}

pub(super) fn can_hold(context: &Context<'_>, plan: &Plan, value: ValueId) -> bool {
    let (body, value) = (&plan.variant.body, original_value(&plan.variant.body, value));
    let Some(block) = body.defining_block(value) else { return true };
    if plan.keeping.is_once && plan.variant.loops.depth(block) == 0 {
        return true;
    }
    let Def::Result(inst) = body.def(value) else {
        let is_parameter = block == body.entry();
        return if is_parameter {
            plan.keeping.stable.contains(body.value_index(value))
        } else {
            is_only_read(context, body, value)
        };
    };
    match body.op(inst) {
        Op::StructExtract | Op::TupleExtract | Op::DestructureStruct | Op::DestructureTuple | Op::UncheckedEnumData => {
            can_hold(context, plan, body.operand(inst, 0))
        }
        Op::Struct | Op::Tuple => body
            .operands(inst)
            .iter()
            .all(|&it| body.is_trivial(context.types, body.ty(it)) || can_hold(context, plan, it)),
        Op::Apply if Primitive::called_by(context.module, body, inst) == Some(Primitive::Get) => {
            can_hold(context, plan, body.operand(inst, 2))
        }
        Op::Load | Op::LoadBorrow if !body.has_flag(inst, Flag::Take) => {
            is_left_alone(context, plan, body.operand(inst, 0), inst)
        }
        _ => is_only_read(context, body, value),
    }
}

/// Whether an owned value ends by being destroyed, rather than moved somewhere that it could be mutated.
fn is_only_read(context: &Context<'_>, body: &Body, value: ValueId) -> bool {
    body.has_ownership
        && body.uses(value).filter(|&operand| body.consumes(context.types, operand)).all(|operand| {
            match body.op(operand.inst) {
                Op::DestroyValue => true,
                Op::MoveValue | Op::DestructureStruct | Op::DestructureTuple => {
                    body.results(operand.inst).all(|it| is_only_read(context, body, it))
                }
                _ => false,
            }
        })
}

/// Whether what is at an address at `from` is never mutated afterwards.
fn is_left_alone(context: &Context<'_>, plan: &Plan, address: ValueId, from: InstId) -> bool {
    let (body, base) = (&plan.variant.body, base_address(&plan.variant.body, address));
    let writes: FxHashSet<_> = writes_through(context.types, body, base).into_iter().collect();
    let Def::Result(allocation) = body.def(base) else {
        return writes.is_empty()
            && body.defining_block(base) == Some(body.entry())
            && plan.keeping.stable.contains(body.value_index(base));
    };
    match body.op(allocation) {
        Op::AllocStack => {}
        Op::GlobalAddr => return writes.is_empty(),
        _ => return false,
    }
    let ends_life = |inst| matches!(body.op(inst), Op::DestroyAddr | Op::DeallocStack) && body.operand(inst, 0) == base;
    let moves_out = |inst| body.has_flag(inst, Flag::Take) && base_address(body, body.operand(inst, 0)) == base;
    let is_moved_for_reading = |inst| body.op(inst) == Op::Load && is_only_read(context, body, body.result(inst));
    let (mut pending, mut seen) = (vec![Some(from)], FxHashSet::default());
    while let Some(next) = pending.pop() {
        let Some(inst) = next.filter(|&inst| !ends_life(inst)) else { continue };
        if writes.contains(&inst) || (moves_out(inst) && !is_moved_for_reading(inst)) {
            return false;
        }
        match body.next_inst(inst) {
            None => pending.extend(
                body.successors(body.block_of(inst)).filter(|&it| seen.insert(it)).map(|it| body.first_inst(it)),
            ),
            next => pending.push(next),
        }
    }
    true
}
