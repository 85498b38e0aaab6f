//! Loads, stores and counts the scalars of an aggregate one by one, once ownership is gone, so that the passes after
//! this one see each on its own.

use super::edit::Editor;
use crate::sil::{Builder, InstId, Op, Use, ValueId};

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    if editor.body.has_ownership {
        return false;
    }
    let mut changed = false;
    for inst in editor.body.all_insts().collect::<Vec<_>>() {
        changed |= match editor.body.op(inst) {
            Op::Load | Op::Store | Op::RetainValue | Op::ReleaseValue => split(editor, inst).is_some(),
            Op::Apply => isolate_reallocation(editor, inst).is_some(),
            _ => false,
        };
    }
    changed
}

fn split(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let (op, operands) = (editor.body.op(inst), editor.body.operands(inst).to_vec());
    let ty = editor.body.ty(operands[0]).ty;
    // The address of a store may be of a type that is not known.
    operands.iter().all(|&operand| editor.types.same(editor.body.ty(operand).ty, ty)).then_some(())?;
    editor.parts(ty).filter(|_| {
        editor.fits_in_values(ty) && (op == Op::Load || op == Op::Store || !editor.holds_trivial(operands[0]))
    })?;
    // A copy from memory to memory gains nothing from being spelled out.
    let is_large_copy = |editor: &Editor<'_>, value: ValueId| {
        editor.leaf_count(ty) > 16
            && editor.body.defined_by(value, Op::Load).is_some()
            && editor.body.users(value).all(|it| editor.body.op(it) == Op::Store)
    };
    if is_large_copy(editor, editor.body.results(inst).next().unwrap_or(operands[0])) {
        return None;
    }
    match each_scalar(&mut editor.before(inst), op, &operands) {
        Some(loaded) => editor.body.replace(inst, loaded),
        None => editor.body.remove(inst),
    }
    Some(())
}

/// Applies `op` to each scalar of its operands. Gives the value that a load puts together.
fn each_scalar(builder: &mut Builder<'_>, op: Op, operands: &[ValueId]) -> Option<ValueId> {
    let ty = builder.type_of(operands[0]);
    let Some(parts) = builder.types.element_types(ty) else {
        return match op {
            Op::Load => Some(builder.load_take(operands[0])),
            _ => {
                builder.effect(op, operands, &[]);
                None
            }
        };
    };
    let mut loaded = Vec::new();
    for (index, part) in parts.into_iter().enumerate() {
        if matches!(op, Op::Load | Op::Store) || !builder.is_trivial(part) {
            let operands: Vec<_> = operands.iter().map(|&operand| builder.element(operand, index)).collect();
            loaded.extend(each_scalar(builder, op, &operands));
        }
    }
    (op == Op::Load).then(|| builder.aggregate(ty, &loaded))
}

/// Hands an array's slow path a temporary, so that the array itself can stay in registers.
fn isolate_reallocation(editor: &mut Editor<'_>, call: InstId) -> Option<()> {
    editor.body.direct_callee(call).filter(|&it| editor.module[it].has_semantics("array.reallocate"))?;
    let address = *editor.body.call_args(call).first()?;
    let block = editor.body.block_of(call);
    editor.body.defined_by(address, Op::AllocStack).filter(|&it| editor.body.block_of(it) != block)?;
    let mut builder = editor.before(call);
    let temporary = builder.alloc_stack(builder.type_of(address));
    let old = builder.load_take(address);
    builder.store_init(old, temporary);
    builder.body.set_operand(Use { inst: call, index: 1 }, temporary);
    let mut builder = editor.after(call);
    let new = builder.load_take(temporary);
    builder.store_init(new, address);
    builder.dealloc_stack(temporary);
    Some(())
}
