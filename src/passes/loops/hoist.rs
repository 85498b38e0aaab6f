//! Loop-invariant code motion.
//!
//! What may trap, or read memory that may not be there, moves only if the first iteration would reach it before
//! anything else of the kind. So a program stops at the same trap as before.

use super::promote;
use super::region::{Region, regions};
use crate::analysis::{Aliases, Place, Root, Step};
use crate::passes::edit::{Editor, opens_type};
use crate::sil::builtin::Builtin;
use crate::sil::{Effects, InstId, Op, Position, ValueId};

/// In a loop with more instructions that touch memory, loads stay where they are.
pub(super) const ACCESS_LIMIT: usize = 400;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    let aliases = editor.aliases();
    for region in &regions {
        changed |= hoist(editor, &aliases, region);
        if promote::run(editor, &aliases, region) {
            hoist(editor, &aliases, region);
            changed = true;
        }
    }
    changed
}

/// The instructions of a loop that may touch memory, or trap.
pub(super) fn memory_insts(editor: &Editor<'_>, region: &Region) -> Vec<InstId> {
    let mut insts = region.insts(editor.body);
    insts.retain(|&inst| editor.body.effects(inst) != Effects::PURE);
    insts
}

/// Whether the place exists for as long as its address does, whatever checks have passed.
pub(super) fn always_exists(place: &Place) -> bool {
    matches!(place.root, Root::Stack(_) | Root::Exclusive(_) | Root::Global(_))
        && place.path.iter().all(|step| matches!(step, Step::Field(_) | Step::Element(_)))
}

/// The instructions that the first iteration is sure to reach, if none of them traps, in order.
fn opening(editor: &Editor<'_>, region: &Region) -> Vec<InstId> {
    let body = &*editor.body;
    let has_other_way = |block| region.is_left_from(body, block);
    let sure =
        if region.is_innermost { region.blocks.iter().take_while(|&&it| !has_other_way(it)).count() + 1 } else { 1 };
    let blocks = region.blocks.iter().take(sure).copied();
    // A block that may be skipped can hold a trap too, so the list ends at the first that has an effect.
    let is_quiet = |block| body.insts(block).all(|it| matches!(body.effects(it), Effects::PURE | Effects::READS));
    let blocks = blocks.take_while(|block| region.unconditional.contains(block) || is_quiet(*block));
    blocks.filter(|block| region.unconditional.contains(block)).flat_map(|block| body.insts(block)).collect()
}

/// Decides which instructions of a loop give the same result in each iteration.
pub(super) struct Invariance<'a, 'b> {
    aliases: &'a Aliases<'b>,
    region: &'a Region,
    writers: Vec<InstId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mobility {
    Fixed,
    /// It may move to any place from which it is sure to be reached.
    WhenReached,
    Free,
}

impl<'a, 'b> Invariance<'a, 'b> {
    pub(super) fn new(editor: &Editor<'_>, aliases: &'a Aliases<'b>, region: &'a Region) -> Self {
        let mut writers = memory_insts(editor, region);
        writers.retain(|&inst| !matches!(editor.body.op(inst), Op::Load | Op::CondFail));
        Self { aliases, region, writers }
    }

    fn is_unchanged(&self, editor: &Editor<'_>, place: &Place) -> bool {
        let writes = |&inst: &InstId| editor.body.is_live(inst) && self.aliases.may_write(editor.body, inst, place);
        self.writers.len() <= ACCESS_LIMIT && !self.writers.iter().any(writes)
    }

    pub(super) fn mobility(&self, editor: &Editor<'_>, inst: InstId) -> Mobility {
        let (body, op) = (&*editor.body, editor.body.op(inst));
        if op.is_terminator() || !body.operands(inst).iter().all(|&it| self.region.is_invariant(body, it)) {
            return Mobility::Fixed;
        }
        let is_safe_divisor = |divisor: &ValueId| body.int_constant(*divisor).is_some_and(|it| it > 0);
        match (op, body.effects(inst)) {
            (Op::Load, _) => {
                let place = self.aliases.place(body, body.operand(inst, 0));
                match (self.is_unchanged(editor, &place), always_exists(&place)) {
                    (false, _) => Mobility::Fixed,
                    (true, false) => Mobility::WhenReached,
                    (true, true) => Mobility::Free,
                }
            }
            // What is computed may be a count only under the conditions that lead here.
            (Op::Builtin, _) if body.builtin(inst) == Some(Builtin::AssumeNonNegative) => {
                let is_computed = body.defined_by(body.operand(inst, 0), Op::Builtin).is_some();
                if is_computed { Mobility::WhenReached } else { Mobility::Free }
            }
            // It traps if the value does not fit.
            (Op::Builtin, _) if matches!(body.builtin(inst), Some(Builtin::FPToSI | Builtin::FPToUI)) => {
                Mobility::WhenReached
            }
            (Op::Builtin, Effects::TRAPS) if body.operands(inst).get(1).is_some_and(is_safe_divisor) => Mobility::Free,
            (Op::Builtin | Op::CondFail, Effects::TRAPS) => Mobility::WhenReached,
            (_, Effects::PURE) if !opens_type(op) && op != Op::InitEnumDataAddr => Mobility::Free,
            (Op::Apply, _) if editor.is_removable(inst) && self.region.unconditional.contains(&body.block_of(inst)) => {
                Mobility::Free
            }
            (Op::Apply, _) if self.aliases.is_pure_call(body, inst) => Mobility::WhenReached,
            _ => Mobility::Fixed,
        }
    }
}

pub(super) fn hoist(editor: &mut Editor<'_>, aliases: &Aliases<'_>, region: &Region) -> bool {
    let invariance = Invariance::new(editor, aliases, region);
    let (entry, mut opening) = (region.entry(editor.body), opening(editor, region).into_iter().peekable());
    // Whether all so far that may trap, or that a trap would show, has moved.
    let (mut is_reached, mut changed) = (true, false);
    for inst in region.insts(editor.body) {
        let is_opening = opening.next_if_eq(&inst).is_some();
        let moves = match invariance.mobility(editor, inst) {
            Mobility::Free => true,
            Mobility::WhenReached => is_opening && is_reached,
            Mobility::Fixed => false,
        };
        if moves {
            editor.body.move_inst(inst, Position::Before(entry));
            changed = true;
        } else {
            let prints = |(address, _)| aliases.may_be_output_buffer(&aliases.place(editor.body, address));
            let is_seen = editor.body.op(inst) == Op::Store && editor.plain_access(inst).is_some_and(prints);
            is_reached &= !is_seen && is_silent(editor, inst);
        }
    }
    changed
}

/// Whether an instruction is sure to finish, and runs none of the user's code.
pub(super) fn is_silent(editor: &Editor<'_>, inst: InstId) -> bool {
    let effects = editor.body.effects(inst);
    let frees_plain_data = effects == Effects::RELEASES && editor.is_inert(editor.body.operand(inst, 0));
    !(effects.includes(Effects::TRAPS) || effects.includes(Effects::RELEASES))
        || frees_plain_data
        || editor.is_removable(inst)
        || super::arrays::is_check(editor, inst)
}

/// The instructions that the first iteration is sure to reach.
pub(super) fn surely_reached(editor: &Editor<'_>, region: &Region) -> Vec<InstId> {
    opening(editor, region).into_iter().take_while(|&inst| is_silent(editor, inst)).collect()
}
