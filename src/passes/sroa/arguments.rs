//! Splits a block argument of a tuple or struct into its parts.
//!
//! ```sil
//! bb1(%0 : $Int):        // becomes: bb1(%1 : $Builtin.Int64): %0 = struct $Int (%1)
//! ```

use crate::base::Span;
use crate::passes::edit::Editor;
use crate::sil::{BlockId, Builder, Ownership, ValueId};
use crate::types::{SilType, TypeId};

pub(super) fn split_all(editor: &mut Editor<'_>) -> bool {
    let blocks: Vec<_> = editor.body.blocks().filter(|&block| editor.has_phis(block)).collect();
    let mut changed = false;
    for block in blocks {
        while split_block(editor, block) {
            changed = true;
        }
    }
    changed
}

fn parts_of(editor: &Editor<'_>, arg: ValueId) -> Option<Vec<TypeId>> {
    let ty = editor.body.ty(arg);
    let is_borrowed = matches!(editor.body.arg_ownership(arg), Ownership::Guaranteed | Ownership::Unowned);
    // Until ownership is gone, an array has to stay in one piece for the calls of its primitives.
    let is_array = editor.body.has_ownership && editor.types.array_element(ty.ty).is_some();
    editor.parts(ty.ty).filter(|_| !ty.is_address && !is_borrowed && !is_array && editor.fits_in_values(ty.ty))
}

/// Splits each argument of the block by one level.
fn split_block(editor: &mut Editor<'_>, block: BlockId) -> bool {
    let args = editor.body.args(block).to_vec();
    let splits: Vec<_> = args.iter().map(|&arg| parts_of(editor, arg)).collect();
    // A borrow that is passed along may be of one of the owned arguments.
    let has_borrow = args.iter().any(|&arg| editor.body.arg_ownership(arg) == Ownership::Guaranteed);
    if has_borrow || splits.iter().all(Option::is_none) {
        return false;
    }
    for branch in editor.body.incoming(block).to_vec() {
        let mut operands = editor.body.operands(branch).to_vec();
        for index in (0..args.len()).filter(|&index| splits[index].is_some()) {
            operands.extend(editor.before(branch).destructure(operands[index]));
        }
        editor.body.set_operands(branch, &operands);
    }
    let position = editor.body.start_of(block);
    for (arg, parts) in args.into_iter().zip(splits) {
        let Some(parts) = parts else { continue };
        let add_arg = |ty| {
            let ownership =
                editor.body.ownership_for(editor.types, SilType::object(ty), editor.body.arg_ownership(arg));
            editor.body.add_arg(block, SilType::object(ty), ownership)
        };
        let values: Vec<_> = parts.into_iter().map(add_arg).collect();
        let ty = editor.body.ty(arg).ty;
        let whole = Builder::at(editor.types, editor.body, position, Span::NONE).aggregate(ty, &values);
        editor.body.replace_all_uses(arg, whole);
        editor.body.remove_arg(arg);
    }
    true
}
