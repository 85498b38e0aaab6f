//! Finds the function behind a function value, and passes a closure's captures to a call of that function.

mod specialize;

pub(super) use specialize::{Specializations, run as specialize};

use rustc_hash::FxHashSet;

use super::edit::Editor;
use crate::base::Span;
use crate::sil::{Body, Builder, Flag, InstId, Op, Use, ValueId};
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

/// Makes the captures of a closure available wherever the closure is. `None`, with nothing changed, if one of them is
/// not understood.
pub(super) fn hold_captures(editor: &mut Editor<'_>, closure: InstId) -> Option<Vec<Capture>> {
    let owns = !editor.body.has_flag(closure, Flag::OnStack);
    let describe = |(index, &value): (usize, &ValueId)| {
        let convention = editor.body.operand_convention(editor.types, Use { inst: closure, index })?;
        let is_moved = owns && convention.is_indirect() && !convention.is_inout();
        let is_copy = is_moved || (owns && editor.is_owned(value));
        (!is_moved || editor.can_have_function_slot(value)).then_some(Capture { value, convention, is_copy })
    };
    let operands = editor.body.operands(closure).iter().enumerate().skip(1);
    let mut captures: Vec<_> = operands.map(describe).collect::<Option<_>>()?;
    for capture in captures.iter_mut().filter(|capture| capture.is_copy) {
        let mut builder = editor.before(closure);
        capture.value = if builder.body.ty(capture.value).is_address {
            let slot = builder.alloc_stack(builder.type_of(capture.value));
            builder.copy_addr(capture.value, slot, &[Flag::Init]);
            slot
        } else {
            builder.copy_value(capture.value)
        };
    }
    Some(captures)
}

/// Destroys the copies that `hold_captures` made, after the last calls that they are passed to.
pub(super) fn release_captures(editor: &mut Editor<'_>, captures: &[Capture]) {
    for &Capture { value, .. } in captures.iter().filter(|capture| capture.is_copy) {
        let Some(allocation) = editor.body.defined_by(value, Op::AllocStack) else {
            editor.complete_lifetime(value);
            continue;
        };
        let borrows = editor.body.users(value).filter(|&it| editor.body.op(it) == Op::LoadBorrow);
        let ends = borrows.flat_map(|it| editor.body.users(editor.body.result(it)));
        let users = editor.body.users(value).chain(ends).collect();
        for position in editor.ends_of(value, &users, &FxHashSet::default()) {
            Builder::at(editor.types, editor.body, position, Span::NONE).destroy_addr(value);
        }
        editor.hoist_stack_slot(allocation);
    }
}

/// The argument that passes a held capture to `call`, an `apply` or `try_apply`, as its convention asks.
pub(super) fn pass_capture(editor: &mut Editor<'_>, call: InstId, capture: Capture) -> ValueId {
    let Capture { value, convention, .. } = capture;
    let mut builder = editor.before(call);
    match convention {
        ParamConvention::Owned => builder.copy_value(value),
        ParamConvention::In => {
            let slot = builder.alloc_stack(builder.type_of(value));
            builder.copy_addr(value, slot, &[Flag::Init]);
            editor.at_each_position_after(call, |builder| builder.dealloc_stack(slot));
            slot
        }
        _ => value,
    }
}
