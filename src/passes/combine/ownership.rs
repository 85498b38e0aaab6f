//! Rules for copies, borrows and reference counts that need no liveness.

use crate::passes::edit::Editor;
use crate::sil::{Def, Flag, InstId, Op, Ownership, Use, ValueId};
use crate::types::TypeId;

/// Drops a move, a copy of what has no ownership, and a borrow of what is already borrowed or has no ownership.
pub(super) fn skip(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let (value, result) = (editor.body.operand(inst, 0), editor.body.result(inst));
    match (editor.body.op(inst), editor.ownership(value)) {
        (Op::MoveValue, _) => {}
        (Op::CopyValue, Ownership::None) if editor.body.has_ownership => {}
        (Op::BeginBorrow, Ownership::Guaranteed | Ownership::None) => {
            editor.body.users(result).all(|user| editor.body.op(user) != Op::Br).then_some(())?;
            editor.remove_users(result, Op::EndBorrow);
        }
        _ => return None,
    }
    editor.replace(inst, value);
    Some(())
}

/// Whether a value holds no reference, whatever its type.
fn is_uncounted(editor: &Editor<'_>, value: ValueId) -> bool {
    let Some(inst) = editor.body.defining_inst(value) else {
        return editor.holds_trivial(value) || editor.body.def(value) == Def::Undef;
    };
    match editor.body.op(inst) {
        Op::ThinToThickFunction => true,
        Op::Enum => editor.body.operands(inst).is_empty(),
        _ => editor.holds_trivial(value),
    }
}

/// Drops counting on what has no references, and outside OSSA moves counting from an aggregate to its parts.
pub(super) fn narrow_count(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let (op, value) = (editor.body.op(inst), editor.body.operand(inst, 0));
    if is_uncounted(editor, value)
        || (op == Op::DestroyValue && editor.body.has_ownership && editor.ownership(value) == Ownership::None)
    {
        editor.erase(inst);
        return Some(());
    }
    let whole = editor.body.defining_inst(value).filter(|_| !editor.body.has_ownership && op != Op::DestroyValue)?;
    let is_wrapper = matches!(editor.body.op(whole), Op::Struct | Op::Tuple | Op::Enum | Op::ConvertFunction)
        || matches!(editor.body.op(whole), Op::DifferentiableFunction | Op::LinearFunction if !editor.keeps_barriers);
    is_wrapper.then_some(())?;
    for part in editor.body.operands(whole).to_vec() {
        count(editor, inst, part);
    }
    editor.erase(inst);
    Some(())
}

/// Does to `value`, just before `inst`, what `inst` does to its operand.
fn count(editor: &mut Editor<'_>, inst: InstId, value: ValueId) {
    if matches!(editor.body.op(inst), Op::RetainValue | Op::StrongRetain) {
        editor.before(inst).copy_value(value);
    } else {
        editor.before(inst).destroy_value(value);
    }
}

/// Removes a closure or a wrapper that is only ever destroyed. What it took over is destroyed in its place.
///
/// ```sil
/// %1 = partial_apply %f(%0)
/// destroy_value %1                    // becomes: destroy_value %0
/// ```
pub(super) fn dissolve(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let (body, op, result) = (&*editor.body, editor.body.op(inst), editor.body.result(inst));
    let only_counts = |user| {
        matches!(body.op(user), Op::DestroyValue | Op::DebugValue | Op::DeallocStack)
            || matches!(body.op(user), Op::RetainValue | Op::ReleaseValue | Op::StrongRetain | Op::StrongRelease)
    };
    body.users(result).all(only_counts).then_some(())?;
    let mut held = match op {
        // Without ownership, counting it counts its operand.
        Op::ConvertEscapeToNoescape if body.has_ownership => Vec::new(),
        Op::PartialApply if body.has_flag(inst, Flag::OnStack) => Vec::new(),
        Op::MarkDependence if body.ty(result).is_address => return None,
        Op::MarkDependence => vec![body.operand(inst, 0)],
        _ => body.operands(inst).to_vec(),
    };
    let is_moved = |index| {
        let is_address = body.ty(held[index]).is_address;
        is_address && body.operand_convention(editor.types, Use { inst, index }).is_none_or(|it| !it.is_inout())
    };
    let moved: Vec<_> = (0..held.len()).filter(|&index| is_moved(index)).collect();
    let can_move = |&index: &usize| body.has_ownership && editor.can_have_function_slot(held[index]);
    moved.iter().all(can_move).then_some(())?;
    let slots: Vec<_> = moved.into_iter().map(|index| move_aside(editor, inst, held[index])).collect();

    held.retain(|&value| !editor.body.has_ownership || editor.is_owned(value));
    for user in editor.users(result) {
        if !matches!(editor.body.op(user), Op::DebugValue | Op::DeallocStack) {
            held.iter().for_each(|&value| count(editor, user, value));
            slots.iter().for_each(|&slot| editor.before(user).destroy_addr(slot));
        }
        editor.body.remove(user);
    }
    editor.erase(inst);
    Some(())
}

/// Moves what is at an address, just before `inst`, to a slot that lasts for the whole function.
fn move_aside(editor: &mut Editor<'_>, inst: InstId, address: ValueId) -> ValueId {
    let mut builder = editor.before(inst);
    let allocation = builder.emit(Op::AllocStack, &[], &[], &[builder.body.ty(address)]);
    let slot = builder.body.result(allocation);
    builder.copy_addr(address, slot, &[Flag::Take, Flag::Init]);
    editor.hoist_stack_slot(allocation);
    slot
}

/// Outside OSSA, the reference that `begin_cow_mutation` gives is its operand.
pub(super) fn keep_reference(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let reference =
        editor.body.results(inst).nth(1).filter(|&it| !editor.body.has_ownership && editor.body.is_used(it))?;
    editor.body.replace_all_uses(reference, editor.body.operand(inst, 0));
    Some(())
}

/// `nil`, the storage of an empty array, is never uniquely referenced.
pub(super) fn deny_nil(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let is_unique = editor.body.results(inst).next().filter(|&it| editor.body.is_used(it))?;
    editor.body.defined_by(editor.body.operand(inst, 0), Op::Enum).filter(|&it| editor.body.operands(it).is_empty())?;
    let never = editor.before(inst).integer(TypeId::INT1, 0);
    editor.body.replace_all_uses(is_unique, never);
    Some(())
}
