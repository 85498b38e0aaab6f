//! Adds the part of an index that a loop does not change to the base address, before the loop.
//!
//! ```sil
//! loop: index_addr %base, (%row + %i)     // becomes: index_addr (index_addr %base, %row), %i
//! ```

use super::region::{Region, regions};
use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin;
use crate::sil::{InstId, Op};
use crate::types::TypeId;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    for region in regions.iter().filter(|region| region.is_innermost) {
        for inst in region.insts(editor.body) {
            changed |= editor.body.op(inst) == Op::IndexAddr && split(editor, region, inst).is_some();
        }
    }
    changed
}

fn split(editor: &mut Editor<'_>, region: &Region, inst: InstId) -> Option<()> {
    let (body, base) = (&*editor.body, editor.body.operand(inst, 0));
    let (sum, constant) = body.split_offset(body.operand(inst, 1));
    let (Builtin::Add, left, right) = editor.binary(sum?)? else { return None };
    let (fixed, varying) = if region.is_invariant(body, left) { (left, right) } else { (right, left) };
    if !region.is_invariant(body, base) || !region.is_invariant(body, fixed) || body.ty(fixed).ty != TypeId::INT64 {
        return None;
    }
    let mut builder = editor.before(region.entry(editor.body));
    let offset = builder.cast(Builtin::TruncOrBitCast, fixed, TypeId::WORD);
    let start = builder.index_addr(base, offset);
    let mut builder = editor.before(inst);
    let rest = builder.add_constant(varying, constant);
    let index = builder.cast(Builtin::TruncOrBitCast, rest, TypeId::WORD);
    builder.body.set_operands(inst, &[start, index]);
    Some(())
}
