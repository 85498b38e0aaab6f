//! Makes an array unique once, before a loop that changes it, with room for all that the loop appends.
//!
//! ```sil
//! loop: apply %make_room(%storage, %count, %count + 1)    // becomes, before the loop: one call with the last capacity
//! ```
//!
//! Sound if nothing in the loop replaces the array's storage or takes another reference to it.

use super::counter::{Counter, Evolution, Stride};
use super::hoist::{ACCESS_LIMIT, always_exists, hoist, memory_insts, surely_reached};
use super::region::{Region, regions};
use crate::analysis::{Aliases, Place, SIZE_TANGENTS};
use crate::base::OrderedMap;
use crate::passes::edit::Editor;
use crate::sil::{InstId, Op, Position, ValueId};

/// Where the operands of a check stand: the storage's address, the count, and for `make_room` the capacity.
pub(super) const STORAGE: usize = 1;
const COUNT: usize = 2;
const CAPACITY: usize = 3;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    let aliases = editor.aliases();
    for region in &regions {
        let mut arrays = OrderedMap::<ValueId, Vec<InstId>>::default();
        let is_of_storage = |&inst: &InstId| is_check(editor, inst) && !sizes_tangents(editor, inst);
        for check in region.insts(editor.body).into_iter().filter(is_of_storage) {
            arrays.entry(editor.body.operand(check, STORAGE)).or_default().push(check);
        }
        for (&address, checks) in &arrays {
            changed |= leave_in_memory(editor, region, address, checks).is_some();
        }
        let hoisted = arrays
            .into_iter()
            .filter(|(address, checks)| hoist_checks(editor, &aliases, region, *address, checks).is_some());
        if hoisted.count() > 0 {
            hoist(editor, &aliases, region);
            changed = true;
        }
    }
    changed
}

/// Whether it is a call that makes an array unique, large enough or of its full count.
pub(super) fn is_check(editor: &Editor<'_>, inst: InstId) -> bool {
    let callee = editor.body.direct_callee(inst).filter(|_| editor.body.op(inst) == Op::Apply);
    callee.is_some_and(|it| editor.module[it].is_array_check())
}

pub(super) fn sizes_tangents(editor: &Editor<'_>, inst: InstId) -> bool {
    editor.body.direct_callee(inst).is_some_and(|it| editor.module[it].has_semantics(SIZE_TANGENTS))
}

pub(super) fn makes_room(editor: &Editor<'_>, check: InstId) -> bool {
    editor.body.direct_callee(check).is_some_and(|it| editor.module[it].has_semantics("array.make_room"))
}

/// Where each iteration stores a variable into a slot for its checks and loads it back, leaves it in the slot.
fn leave_in_memory(editor: &mut Editor<'_>, region: &Region, slot: ValueId, checks: &[InstId]) -> Option<()> {
    let body = &*editor.body;
    body.defined_by(slot, Op::AllocStack).filter(|_| region.is_invariant(body, slot))?;
    let is_plain = |it| matches!(body.op(it), Op::Load | Op::Store | Op::DeallocStack) || is_check(editor, it);
    let mut accesses = region.insts(body);
    accesses.retain(|&inst| body.operands(inst).contains(&slot));
    let &[store, ref between @ .., load] = &accesses[..] else { return None };
    let variable = body.operand(store, 0);
    let is_round_trip = body.op(store) == Op::Store
        && body.block_of(store) == region.header
        && body.args(region.header).contains(&variable)
        && body.defined_by(region.next(body, variable), Op::Load) == Some(load)
        && between.iter().all(|it| body.op(*it) == Op::Load || checks.contains(it));
    (is_round_trip && body.users(slot).all(is_plain)).then_some(())?;
    let (initial, entry, first) = (region.initial(body, variable), region.entry(body), body.first_inst(region.header)?);
    editor.before(entry).store_init(initial, slot);
    let current = editor.before(first).load_take(slot);
    editor.body.remove(store);
    editor.body.replace_all_uses(variable, current);
    Some(())
}

/// The builtin integer inside an `Int` operand, or the operand itself if it is made outside the loop.
fn unwrapped(editor: &Editor<'_>, check: InstId, index: usize) -> ValueId {
    let value = editor.body.operand(check, index);
    editor.body.defined_by(value, Op::Struct).map_or(value, |wrapper| editor.body.operand(wrapper, 0))
}

fn hoist_checks(
    editor: &mut Editor<'_>,
    aliases: &Aliases<'_>,
    region: &Region,
    address: ValueId,
    checks: &[InstId],
) -> Option<()> {
    let body = &*editor.body;
    let place = aliases.place(body, address);
    // An array that the loop may not change at all must not be copied for it. A derivative's own arrays never are.
    let is_sure = editor.is_fast_math() || checks.iter().any(|&it| region.unconditional.contains(&body.block_of(it)));
    let exists = always_exists(&place) || surely_reached(editor, region).contains(&checks[0]);
    if !is_sure
        || !exists
        || !region.is_invariant(body, address)
        || !stays_unique(editor, aliases, region, &place, checks)
    {
        return None;
    }
    let evolution = Evolution::new(editor, region);
    // The count at the first check is the count on entry only if every iteration starts with that check.
    let count = unwrapped(editor, checks[0], COUNT);
    let is_counted =
        region.unconditional.contains(&body.block_of(checks[0])) && body.args(region.header).contains(&count);
    let is_fixed = checks
        .iter()
        .all(|&it| region.is_invariant(body, unwrapped(editor, it, COUNT)) && unwrapped(editor, it, COUNT) == count);
    let count = if is_counted { region.initial(body, count) } else { is_fixed.then_some(count)? };

    let last_growth = checks.iter().copied().rfind(|&it| makes_room(editor, it));
    let capacity = match last_growth {
        Some(_) => Some(final_capacity(editor, &evolution, region, checks)?),
        None => None,
    };
    let model = last_growth.unwrap_or(checks[0]);
    move_check(editor, region, model, count, capacity);
    checks.iter().filter(|&&check| check != model).for_each(|&check| editor.body.remove(check));
    Some(())
}

/// Moves a check before the loop, where it takes another count and capacity.
fn move_check(editor: &mut Editor<'_>, region: &Region, check: InstId, count: ValueId, capacity: Option<ValueId>) {
    let entry = region.entry(editor.body);
    let mut operands = editor.body.operands(check).to_vec();
    for (index, value) in [(COUNT, Some(count)), (CAPACITY, capacity)] {
        if let Some(value) = value {
            let (ty, mut builder) = (editor.body.ty(operands[index]).ty, editor.before(entry));
            operands[index] = if builder.type_of(value) == ty { value } else { builder.aggregate(ty, &[value]) };
        }
    }
    // The callee and the metatype take no operands, so the loop's own can move.
    for inst in operands.iter().filter_map(|&it| editor.body.defining_inst(it)).collect::<Vec<_>>() {
        if region.holds(editor.body, inst) {
            editor.body.move_inst(inst, Position::Before(entry));
        }
    }
    editor.body.move_inst(check, Position::Before(entry));
    editor.body.set_operands(check, &operands);
}

/// Whether the loop touches the reference to the storage only to reach the elements and the header.
fn stays_unique(editor: &Editor<'_>, aliases: &Aliases<'_>, region: &Region, place: &Place, checks: &[InstId]) -> bool {
    let (body, insts) = (&*editor.body, memory_insts(editor, region));
    let is_harmless = |inst: InstId| match body.op(inst) {
        Op::Load if aliases.may_access(body, inst, place) => only_projects(editor, aliases, region, body.result(inst)),
        _ => checks.contains(&inst) || !aliases.may_access(body, inst, place),
    };
    let has_plain_extras = |&check: &InstId| {
        let mut extras = body
            .operands(check)
            .iter()
            .skip(CAPACITY + usize::from(makes_room(editor, check)))
            .chain(&body.operands(check)[..1]);
        extras.all(|&it| {
            region.is_invariant(body, it) || body.defining_inst(it).is_some_and(|it| body.operands(it).is_empty())
        })
    };
    insts.len() <= ACCESS_LIMIT && checks.iter().all(has_plain_extras) && insts.into_iter().all(is_harmless)
}

fn only_projects(editor: &Editor<'_>, aliases: &Aliases<'_>, region: &Region, reference: ValueId) -> bool {
    let body = &*editor.body;
    body.users(reference).filter(|&user| region.holds(body, user)).all(|user| match body.op(user) {
        Op::RefTailAddr | Op::RefElementAddr => true,
        Op::UncheckedRefCast | Op::UncheckedEnumData | Op::Struct | Op::StructExtract => {
            only_projects(editor, aliases, region, body.result(user))
        }
        Op::Apply => editor.holds_trivial(body.result(user)) && !aliases.may_retain(body, user),
        _ => editor.holds_trivial(reference),
    })
}

/// Emits the capacity that the last iteration asks for.
fn final_capacity(
    editor: &mut Editor<'_>,
    evolution: &Evolution<'_>,
    region: &Region,
    checks: &[InstId],
) -> Option<ValueId> {
    let counter = Counter::find(editor, evolution).filter(|it| it.is_only_exit(editor, region))?;
    let wanted = checks.iter().filter(|&&it| makes_room(editor, it)).map(|&it| unwrapped(editor, it, CAPACITY));
    let wanted: Vec<_> = wanted.map(|value| (editor.body.split_offset(value), value)).collect();
    let &((base, _), largest) = wanted.iter().max_by_key(|((_, offset), _)| offset)?;
    let grows = matches!(evolution.stride(editor, largest)?, Stride::Constant(1..));
    if !grows || wanted.iter().any(|((other, _), _)| *other != base) {
        return None;
    }
    let (repeats, doubts) = counter.repeats(editor, evolution)?;
    let mut builder = editor.before(region.entry(editor.body));
    // A loop that starts past its bound does not go round at all.
    let zero = builder.integer(builder.type_of(repeats), 0);
    let repeats = doubts.into_iter().fold(repeats, |repeats, doubt| builder.select(doubt, zero, repeats));
    evolution.value_at(editor, largest, Some(repeats), &mut None)
}
