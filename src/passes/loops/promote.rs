//! Keeps in a register a variable that a loop loads and stores, when nothing else in the loop can touch it.
//!
//! It is loaded before the loop, and stored at each exit.

use super::hoist::{ACCESS_LIMIT, always_exists, memory_insts, surely_reached};
use super::region::Region;
use crate::analysis::Aliases;
use crate::base::{OrderedMap, Span};
use crate::passes::edit::Editor;
use crate::passes::mem2reg;
use crate::sil::{Builder, InstId, Op, Use, ValueId};

pub(super) fn run(editor: &mut Editor<'_>, aliases: &Aliases<'_>, region: &Region) -> bool {
    let insts = memory_insts(editor, region);
    let mut variables = OrderedMap::<ValueId, Vec<InstId>>::default();
    for &inst in insts.iter().filter(|_| insts.len() <= ACCESS_LIMIT) {
        if let Some((address, _)) = editor.plain_access(inst).filter(|it| region.is_invariant(editor.body, it.0)) {
            variables.entry(address).or_default().push(inst);
        }
    }
    let body = &*editor.body;
    let reached = surely_reached(editor, region);
    variables.retain(|&address, accesses| {
        let place = aliases.place(body, address);
        accesses.iter().any(|&it| body.op(it) == Op::Store)
            && editor.fits_in_values(body.ty(address).ty)
            && (always_exists(&place) || accesses.iter().any(|it| reached.contains(it)))
            && insts.iter().all(|it| accesses.contains(it) || !aliases.may_access(body, *it, &place))
    });
    for (&address, accesses) in &variables {
        promote(editor, region, address, accesses);
    }
    !variables.is_empty()
}

/// Moves the variable to a stack slot for the length of the loop, and then that slot to values.
fn promote(editor: &mut Editor<'_>, region: &Region, address: ValueId, accesses: &[InstId]) -> Option<()> {
    let mut builder = editor.before(region.entry(editor.body));
    let slot = builder.alloc_stack(builder.type_of(address));
    let initial = builder.load_take(address);
    let mut ordered = vec![builder.body.defining_inst(slot)?, builder.store_init(initial, slot)];
    for &inst in accesses {
        editor.body.set_operand(Use { inst, index: editor.body.operands(inst).len() - 1 }, slot);
        ordered.push(inst);
    }
    for exit in region.exits(editor.body) {
        let position = editor.body.start_of(exit);
        let mut builder = Builder::at(editor.types, editor.body, position, Span::NONE);
        let last = builder.load_take(slot);
        builder.store_init(last, address);
        ordered.push(builder.body.defining_inst(last)?);
    }
    mem2reg::promote(editor, None, slot, ordered);
    Some(())
}
