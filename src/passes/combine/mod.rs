//! Peephole rewrites, under one driver.
//!
//! A rule gives `Some` if it changed the code, and must change nothing otherwise. No rule changes control flow.

mod aggregates;
mod floats;
mod fold;
mod functions;
mod integers;
mod memory;
mod ownership;

use cranelift_entity::SecondaryMap;

use super::edit::Editor;
use crate::sil::{InstId, Op};

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let mut changed = editor.normalize();
    let mut pending = editor.ordered_insts();
    let mut is_seen = SecondaryMap::<InstId, bool>::new();
    pending.iter().for_each(|&inst| is_seen[inst] = true);
    pending.reverse();
    while let Some(inst) = pending.pop() {
        if !editor.body.is_live(inst) {
            continue;
        }
        let next = editor.body.next_inst(inst);
        if editor.is_dead(inst) {
            editor.erase(inst);
        } else if rewrite(editor, inst).is_none() {
            continue;
        }
        changed = true;
        // Visit what the rule left in the instruction's place.
        let last = next.filter(|&next| editor.body.is_live(next)).and_then(|next| editor.body.previous_inst(next));
        let left = std::iter::successors(last, |&it| editor.body.previous_inst(it));
        pending.extend(left.take_while(|&it| it == inst || !std::mem::replace(&mut is_seen[it], true)));
    }
    changed
}

fn rewrite(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    match editor.body.op(inst) {
        Op::Builtin => {
            let builtin = editor.body.builtin(inst)?;
            fold::builtin(editor, inst, builtin)
                .or_else(|| integers::simplify(editor, inst, builtin))
                .or_else(|| floats::simplify(editor, inst, builtin))
        }
        Op::CondFail => integers::simplify_check(editor, inst),
        Op::StructExtract | Op::TupleExtract => aggregates::extract_known_part(editor, inst),
        Op::DestructureStruct | Op::DestructureTuple => aggregates::destructure(editor, inst),
        Op::Struct | Op::Tuple => aggregates::reuse_whole(editor, inst).or_else(|| aggregates::explode(editor, inst)),
        Op::UncheckedEnumData => aggregates::extract_known_payload(editor, inst),
        Op::SelectEnum => aggregates::select_known_case(editor, inst),
        Op::Enum | Op::DifferentiableFunction | Op::LinearFunction => ownership::dissolve(editor, inst),
        Op::PartialApply => functions::call_directly(editor, inst).or_else(|| ownership::dissolve(editor, inst)),
        Op::ThinToThickFunction => functions::call_directly(editor, inst),
        Op::ConvertFunction | Op::ConvertEscapeToNoescape => {
            functions::convert(editor, inst).or_else(|| ownership::dissolve(editor, inst))
        }
        Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract => functions::extract_known_part(editor, inst),
        Op::MarkDependence => ownership::dissolve(editor, inst),
        Op::MoveValue | Op::CopyValue | Op::BeginBorrow => ownership::skip(editor, inst),
        Op::DestroyValue | Op::RetainValue | Op::ReleaseValue | Op::StrongRetain | Op::StrongRelease => {
            ownership::narrow_count(editor, inst)
        }
        Op::BeginCowMutation => ownership::keep_reference(editor, inst).or_else(|| ownership::deny_nil(editor, inst)),
        Op::IsUnique
            if !editor.body.has_ownership && editor.fits_in_values(editor.body.ty(editor.body.operand(inst, 0)).ty) =>
        {
            super::mem2reg::test_value_for_uniqueness(editor, inst);
            Some(())
        }
        Op::BeginAccess => memory::drop_access_marker(editor, inst),
        Op::UncheckedAddrCast if !editor.body.has_ownership => memory::cancel_casts(editor, inst),
        Op::PointerToAddress | Op::AddressToPointer | Op::UncheckedRefCast | Op::Upcast => {
            memory::cancel_casts(editor, inst)
        }
        Op::IndexAddr => memory::drop_zero_index(editor, inst),
        Op::CopyAddr | Op::DestroyAddr => memory::use_values(editor, inst),
        _ => None,
    }
}
