//! Finds the function behind a function value, and passes a closure's captures to a call of that function.

mod specialize;

pub(super) use specialize::{Specializations, run as specialize};

use super::edit::Editor;
use crate::sil::{Body, Flag, InstId, Op, Use, ValueId};
use crate::types::ParamConvention;

/// The instructions whose result is their first operand's closure, perhaps under another type.
const WRAPPERS: &[Op] = &[
    Op::CopyValue,
    Op::BeginBorrow,
    Op::MoveValue,
    Op::ConvertFunction,
    Op::ConvertEscapeToNoescape,
    Op::MarkDependence,
];

/// The `partial_apply` or `thin_to_thick_function` that made a closure.
pub(super) fn origin(body: &Body, closure: ValueId) -> Option<InstId> {
    let mut inst = body.defining_inst(body.look_through(closure, WRAPPERS))?;
    while let Some(part) = bundled_part(body, inst) {
        inst = body.defining_inst(body.look_through(part, WRAPPERS))?;
    }
    matches!(body.op(inst), Op::PartialApply | Op::ThinToThickFunction).then_some(inst)
}

/// The function that an extraction gives, if its `differentiable_function` is of no use but to be taken apart.
fn bundled_part(body: &Body, extract: InstId) -> Option<ValueId> {
    let index = bundle_index(body, extract)?;
    let bundle = body.defining_inst(body.look_through(body.operand(extract, 0), WRAPPERS))?;
    let is_bundle = matches!(body.op(bundle), Op::DifferentiableFunction | Op::LinearFunction);
    let mut pending = vec![body.results(bundle).next().filter(|_| is_bundle)?];
    while let Some(value) = pending.pop() {
        for user in body.users(value) {
            match body.op(user) {
                op if WRAPPERS.contains(&op) => pending.push(body.result(user)),
                Op::DestroyValue | Op::EndBorrow | Op::DebugValue => {}
                Op::StrongRetain | Op::StrongRelease | Op::RetainValue | Op::ReleaseValue => {}
                _ => _ = bundle_index(body, user)?,
            }
        }
    }
    body.operands(bundle).get(index).copied()
}

/// Which operand of a `differentiable_function` or `linear_function` an instruction extracts.
pub(super) fn bundle_index(body: &Body, extract: InstId) -> Option<usize> {
    matches!(body.op(extract), Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract).then_some(())?;
    let parts = [(Flag::Original, 0), (Flag::Jvp, 1), (Flag::Transpose, 1), (Flag::Vjp, 2)];
    parts.into_iter().find(|&(flag, _)| body.has_flag(extract, flag)).map(|(_, index)| index)
}

/// One of a closure's captures, in a form that lasts as long as the closure.
#[derive(Clone, Copy)]
pub(super) struct Capture {
    pub(super) value: ValueId,
    pub(super) convention: ParamConvention,
    /// It is a copy made for the occasion, which `release_captures` ends.
    is_copy: bool,
}

/// Makes the captures of a closure available wherever the closure is. `None`, with nothing changed, if one was moved
/// into the closure from memory and cannot be loaded.
pub(super) fn hold_captures(editor: &mut Editor<'_>, closure: InstId) -> Option<Vec<Capture>> {
    let owns = !editor.body.has_flag(closure, Flag::OnStack);
    let describe = |(index, &value): (usize, &ValueId)| {
        let convention = editor.body.operand_convention(editor.types, Use { inst: closure, index })?;
        let is_moved = owns && convention.is_indirect() && !convention.is_inout();
        let is_copy = is_moved || (owns && editor.is_owned(value));
        let can_load = editor.body.has_ownership && editor.fits_in_values(editor.body.ty(value).ty);
        (!is_moved || can_load).then_some(Capture { value, convention, is_copy })
    };
    let operands = editor.body.operands(closure).iter().enumerate().skip(1);
    let mut captures: Vec<_> = operands.map(describe).collect::<Option<_>>()?;
    for capture in captures.iter_mut().filter(|capture| capture.is_copy) {
        let mut builder = editor.before(closure);
        let is_address = builder.body.ty(capture.value).is_address;
        capture.value = if is_address { builder.load_copy(capture.value) } else { builder.copy_value(capture.value) };
    }
    Some(captures)
}

pub(super) fn release_captures(editor: &mut Editor<'_>, captures: &[Capture]) {
    for capture in captures {
        if capture.is_copy && editor.is_owned(capture.value) {
            editor.complete_lifetime(capture.value);
        }
    }
}

/// The argument that passes a held capture to `call`, an `apply` or `try_apply`, as its convention asks.
pub(super) fn pass_capture(editor: &mut Editor<'_>, call: InstId, capture: Capture) -> ValueId {
    let Capture { value, convention, .. } = capture;
    let is_address = editor.body.ty(value).is_address;
    let mut builder = editor.before(call);
    match convention {
        ParamConvention::Owned => return builder.copy_value(value),
        ParamConvention::In => {}
        ParamConvention::InGuaranteed if !is_address => {}
        _ => return value,
    }
    let slot = builder.alloc_stack(builder.type_of(value));
    if is_address {
        builder.copy_addr(value, slot, &[Flag::Init]);
    } else {
        let copy = builder.copy_value(value);
        builder.store_init(copy, slot);
    }
    editor.at_each_position_after(call, |builder| {
        if convention == ParamConvention::InGuaranteed {
            builder.destroy_addr(slot);
        }
        builder.dealloc_stack(slot);
    });
    slot
}
