//! Cancels a retain against a release of the same reference later in its block.
//!
//! Sound if nothing between may release anything or test for uniqueness: then the object lives on either way, and
//! nothing sees its count.

use super::edit::Editor;
use crate::sil::{Effects, InstId, Op, ValueId};

/// How many retains wait for their releases at a time.
const WINDOW: usize = 64;

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let (aliases, mut changed) = (editor.aliases(), false);
    let mut retains: Vec<(ValueId, InstId)> = Vec::new();
    for inst in editor.body.all_insts().collect::<Vec<_>>() {
        let (body, op) = (&*editor.body, editor.body.op(inst));
        match op {
            Op::RetainValue | Op::StrongRetain if retains.len() < WINDOW => {
                retains.push((body.referent(body.operand(inst, 0)), inst));
            }
            Op::ReleaseValue | Op::StrongRelease => {
                let object = body.referent(body.operand(inst, 0));
                if let Some(at) = retains.iter().rposition(|&(retained, _)| retained == object) {
                    editor.body.remove(retains.remove(at).1);
                    editor.body.remove(inst);
                    changed = true;
                } else {
                    retains.clear();
                }
            }
            Op::Load | Op::Store | Op::RetainValue | Op::StrongRetain | Op::AllocStack | Op::DeallocStack => {}
            _ if !op.is_terminator() && matches!(body.effects(inst), Effects::PURE | Effects::TRAPS) => {}
            _ if aliases.is_pure_call(body, inst) => {}
            _ => retains.clear(),
        }
    }
    changed
}
