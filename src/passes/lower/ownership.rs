//! Ownership model elimination: turns OSSA into SIL with explicit reference counting.
//!
//! ```sil
//! %1 = load [copy] %0          // becomes: %1 = load %0
//!                              //          retain_value %1
//! %2 = begin_borrow %1         // goes, and its uses get %1
//! destroy_value %1             // becomes: release_value %1
//! ```

use super::stack_closures;
use crate::passes::copies;
use crate::passes::edit::Editor;
use crate::sil::{Body, Builder, Flag, InstId, Op, Ownership, ValueId};

/// Returns whether the body had ownership.
pub(in crate::passes) fn eliminate_ownership(editor: &mut Editor<'_>) -> bool {
    if !editor.body.has_ownership {
        return false;
    }
    copies::release_early(editor);
    stack_closures::deallocate_all(editor);
    let (types, body) = (editor.types, &mut *editor.body);
    body.has_ownership = false;
    for inst in body.all_insts().collect::<Vec<_>>() {
        lower(&mut Builder::before(types, body, inst), inst);
    }
    for arg in body.blocks().flat_map(|block| body.args(block).to_vec()).collect::<Vec<_>>() {
        body.set_arg_ownership(arg, Ownership::None);
    }
    true
}

fn lower(builder: &mut Builder<'_>, inst: InstId) {
    let operands = builder.body.operands(inst).to_vec();
    match (builder.body.op(inst), &operands[..]) {
        (Op::BeginBorrow | Op::MoveValue | Op::UncheckedOwnershipConversion | Op::Borrowed, &[value, ..]) => {
            builder.body.replace(inst, value);
        }
        (Op::EndBorrow | Op::EndLifetime | Op::ExtendLifetime, _) => builder.body.remove(inst),
        (Op::CopyValue | Op::ExplicitCopyValue, &[value]) => {
            builder.copy_value(value);
            builder.body.replace(inst, value);
        }
        (Op::DestroyValue, &[value]) => {
            builder.destroy_value(value);
            builder.body.remove(inst);
        }
        // In OSSA the result is owned apart from the operand.
        (Op::ConvertEscapeToNoescape, &[closure]) => _ = builder.copy_value(closure),
        (Op::Load | Op::LoadBorrow, &[address]) => {
            let is_copy = builder.body.has_flag(inst, Flag::Copy);
            let value = if is_copy { builder.load_copy(address) } else { builder.load_take(address) };
            builder.body.replace(inst, value);
        }
        (Op::Store, &[value, address]) if builder.body.has_flag(inst, Flag::Assign) => {
            builder.store_assign(value, address);
            builder.body.remove(inst);
        }
        (Op::Store, _) => builder.body.set_imms(inst, &[]),
        (Op::StoreBorrow, &[value, address]) => {
            builder.store_init(value, address);
            builder.body.replace(inst, address);
        }
        (Op::DestructureTuple | Op::DestructureStruct, &[whole]) => split_destructure(builder, inst, whole),
        (Op::UnmanagedRetainValue, _) => builder.body.set_op(inst, Op::RetainValue),
        (Op::UnmanagedReleaseValue, _) => builder.body.set_op(inst, Op::ReleaseValue),
        (Op::UnmanagedAutoreleaseValue, _) => builder.body.set_op(inst, Op::AutoreleaseValue),
        (Op::ExplicitCopyAddr, _) => builder.body.set_op(inst, Op::CopyAddr),
        (Op::UncheckedValueCast, _) => builder.body.set_op(inst, Op::UncheckedBitwiseCast),
        (Op::SwitchEnum | Op::CheckedCastBr, &[value]) => drop_forwarded_argument(builder.body, inst, value),
        _ => {}
    }
}

/// A struct whose fields are not known keeps its `destructure_struct`.
fn split_destructure(builder: &mut Builder<'_>, inst: InstId, whole: ValueId) {
    let (parts, ty) = (builder.body.results(inst), builder.type_of(whole));
    let count = builder.types.as_tuple(ty).map_or_else(|| builder.types.fields(ty).len(), <[_]>::len);
    if count != parts.len() {
        return;
    }
    for (index, part) in parts.enumerate() {
        if builder.body.is_used(part) {
            let element = builder.element(whole, index);
            builder.body.replace_all_uses(part, element);
        }
    }
    builder.body.remove(inst);
}

/// In OSSA the default of a switch and the failure of a cast get the operand back as an argument.
fn drop_forwarded_argument(body: &mut Body, terminator: InstId, operand: ValueId) {
    let unlabelled = body.switch_cases(terminator).last().filter(|(case, _)| case.is_none());
    if let Some((_, block)) = unlabelled
        && let [arg] = *body.args(block)
    {
        body.replace_all_uses(arg, operand);
        body.remove_arg(arg);
    }
}
