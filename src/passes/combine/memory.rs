//! Rules for addresses and casts.

use crate::analysis::Root;
use crate::passes::edit::Editor;
use crate::passes::mem2reg;
use crate::sil::{Flag, InstId, Op};

/// An access that is not checked at run time needs no marker once the diagnostics are over.
pub(super) fn drop_access_marker(editor: &mut Editor<'_>, begin: InstId) -> Option<()> {
    let (address, result) = (editor.body.operand(begin, 0), editor.body.result(begin));
    let is_checked = editor.body.has_flag(begin, Flag::Dynamic) && editor.body.has_ownership;
    (!is_checked || editor.body.defined_by(address, Op::AllocStack).is_some()).then(|| {
        editor.remove_users(result, Op::EndAccess);
        editor.replace(begin, address);
    })
}

/// ```sil
/// %1 = address_to_pointer %0 : $*Int
/// %2 = pointer_to_address %1 to $*Int
/// use %2                              // becomes: use %0
/// ```
pub(super) fn cancel_casts(editor: &mut Editor<'_>, cast: InstId) -> Option<()> {
    let (body, operand, result) = (&*editor.body, editor.body.operand(cast, 0), editor.body.result(cast));
    if editor.same_type(body.ty(operand), body.ty(result)) {
        editor.replace(cast, operand);
        return Some(());
    }
    let inverse = match body.op(cast) {
        Op::PointerToAddress => Op::AddressToPointer,
        Op::AddressToPointer => Op::PointerToAddress,
        op => op,
    };
    let original = body.operand(body.defined_by(operand, inverse)?, 0);
    // In OSSA an interior address must stay within its object's borrow, which the pointer was free to outlive.
    let is_interior = || !matches!(editor.aliases().place(body, original).root, Root::Stack(_));
    let is_bound = body.has_ownership && (editor.is_owned(operand) || body.ty(original).is_address && is_interior());
    (!is_bound && editor.same_type(body.ty(original), body.ty(result))).then(|| editor.replace(cast, original))
}

pub(super) fn drop_zero_index(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let (base, index) = (editor.body.operand(inst, 0), editor.body.operand(inst, 1));
    (editor.body.int_constant(index)? == 0).then(|| editor.replace(inst, base))
}

/// Copies a loadable type by a load and a store, and destroys it as a value where ownership allows.
pub(super) fn use_values(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let address = editor.body.operand(inst, 0);
    editor.fits_in_values(editor.body.ty(address).ty).then_some(())?;
    if editor.body.op(inst) == Op::CopyAddr {
        mem2reg::expand_copy(editor, inst);
        return Some(());
    }
    (editor.holds_trivial(address) || !editor.body.has_ownership).then(|| {
        let mut builder = editor.before(inst);
        let value = builder.load_take(address);
        builder.destroy_value(value);
        editor.erase(inst);
    })
}
