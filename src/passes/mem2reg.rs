//! Turns stack slots into SSA values.
//!
//! ```sil
//! %slot = alloc_stack $Int
//! store %0 to [trivial] %slot
//! %1 = load [trivial] %slot
//! use %1                              // becomes: use %0
//! ```
//!
//! A slot is promoted when it is only written whole. It may be read through projections.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::edit::{Editor, reaching_values};
use crate::analysis::Frontiers;
use crate::sil::{BlockId, Body, Flag, InstId, Op, Ownership, Use, ValueId};
use crate::types::{DeclKind, SilType, TypeId};

/// How many arguments a function's branches may pass in all, beyond one for each instruction. Thousands of slots that
/// each change in thousands of places would need millions, so past this they stay in memory.
const BRANCH_ARGUMENTS: usize = 20_000;

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let mut allocations = editor.insts_of(Op::AllocStack);
    allocations.retain(|&allocation| is_promotable(editor, allocation));
    if allocations.is_empty() {
        return false;
    }
    let mut changed = editor.normalize();
    allocations.retain(|&allocation| editor.body.is_live(allocation));
    for &allocation in &allocations {
        changed |= make_accesses_plain(editor, editor.body.result(allocation));
    }
    let mut order = SecondaryMap::<InstId, usize>::new();
    editor.body.all_insts().enumerate().for_each(|(place, inst)| order[inst] = place);
    let dominators = editor.dominators();
    let frontiers = Frontiers::new(editor.body, dominators);
    let passed = editor.body.blocks().map(|block| editor.body.args(block).len() * editor.body.incoming(block).len());
    let mut budget = (BRANCH_ARGUMENTS + editor.body.size()).saturating_sub(passed.sum());
    for allocation in allocations {
        let slot = editor.body.result(allocation);
        let mut accesses = editor.users(slot);
        if budget == 0 && accesses.iter().filter(|&&inst| editor.body.op(inst) == Op::Store).count() > 1 {
            continue;
        }
        accesses.push(allocation);
        accesses.sort_unstable_by_key(|&inst| order[inst]);
        if let Some(passed) = promote(editor, Some(&frontiers), slot, accesses) {
            (changed, budget) = (true, budget.saturating_sub(passed));
        }
    }
    changed
}

pub(super) fn is_promotable(editor: &Editor<'_>, allocation: InstId) -> bool {
    let (body, slot) = (&*editor.body, editor.body.result(allocation));
    let is_conditional = body.has_flag(allocation, Flag::DynamicLifetime) && !editor.holds_trivial(slot);
    editor.fits_in_values(body.ty(slot).ty)
        && !(is_conditional && body.has_ownership)
        && body.uses(slot).all(|operand| match body.op(operand.inst) {
            Op::Load | Op::Store | Op::CopyAddr | Op::DestroyAddr | Op::DeallocStack | Op::IsUnique => true,
            Op::StoreBorrow => body.results(operand.inst).any(|it| body.uses(it).all(|it| only_reads(editor, it))),
            _ => only_reads(editor, operand),
        })
}

fn only_reads(editor: &Editor<'_>, Use { inst, index }: Use) -> bool {
    let body = &*editor.body;
    match body.op(inst) {
        Op::Load => !body.has_flag(inst, Flag::Take),
        Op::CopyAddr => index == 0 && !body.has_flag(inst, Flag::Take),
        Op::LoadBorrow => body.users(body.result(inst)).all(|user| body.op(user) != Op::Br),
        Op::DebugValue | Op::EndBorrow | Op::FixLifetime => true,
        Op::StructElementAddr | Op::TupleElementAddr => body.uses(body.result(inst)).all(|it| only_reads(editor, it)),
        _ => false,
    }
}

/// Leaves only whole loads and initializing stores.
fn make_accesses_plain(editor: &mut Editor<'_>, slot: ValueId) -> bool {
    let mut changed = false;
    for user in editor.users(slot) {
        if !editor.body.is_live(user) {
            continue;
        }
        match editor.body.op(user) {
            Op::Load | Op::LoadBorrow | Op::DeallocStack => continue,
            Op::Store if !editor.body.has_flag(user, Flag::Assign) => continue,
            Op::Store => split_assignment(editor, user),
            Op::CopyAddr => {
                let store = expand_copy(editor, user);
                if editor.body.operand(store, 1) == slot && editor.body.has_flag(store, Flag::Assign) {
                    split_assignment(editor, store);
                }
            }
            Op::DestroyAddr => {
                let mut builder = editor.before(user);
                let value = builder.load_take(slot);
                builder.destroy_value(value);
                editor.body.remove(user);
            }
            Op::IsUnique => test_value_for_uniqueness(editor, user),
            Op::StoreBorrow => {
                let (value, address) = (editor.body.operand(user, 0), editor.body.result(user));
                read_from(editor, address, &mut Vec::new(), Whole::Value(value));
                editor.body.remove(user);
            }
            _ => read_at(editor, user, &mut Vec::new(), Whole::Slot(slot)),
        }
        changed = true;
    }
    changed
}

fn split_assignment(editor: &mut Editor<'_>, store: InstId) {
    let (value, address) = (editor.body.operand(store, 0), editor.body.operand(store, 1));
    let mut builder = editor.before(store);
    let old = builder.load_take(address);
    builder.store_init(value, address);
    builder.destroy_value(old);
    editor.body.remove(store);
}

/// Turns a `copy_addr` of a loadable type into a load and a store. Gives the last instruction that it made.
pub(super) fn expand_copy(editor: &mut Editor<'_>, copy: InstId) -> InstId {
    let (source, takes) = (editor.body.operand(copy, 0), editor.body.has_flag(copy, Flag::Take));
    let mut builder = editor.before(copy);
    let value = if takes { builder.load_take(source) } else { builder.load_copy(source) };
    store_copied(editor, copy, value)
}

/// Replaces a `copy_addr` by a store of the value that it copies, and gives the store.
fn store_copied(editor: &mut Editor<'_>, copy: InstId, value: ValueId) -> InstId {
    let (destination, initializes) = (editor.body.operand(copy, 1), editor.body.has_flag(copy, Flag::Init));
    let mut builder = editor.before(copy);
    if initializes {
        builder.store_init(value, destination);
    } else {
        builder.store_assign(value, destination);
    }
    let mut made = std::iter::successors(Some(copy), |&inst| editor.body.previous_inst(inst));
    let store = made.find(|&inst| editor.body.op(inst) == Op::Store).unwrap_or(copy);
    editor.body.remove(copy);
    store
}

/// Turns `is_unique` into `begin_cow_mutation`, which takes the reference itself.
pub(super) fn test_value_for_uniqueness(editor: &mut Editor<'_>, test: InstId) {
    let address = editor.body.operand(test, 0);
    let mut builder = editor.before(test);
    let reference = builder.load_take(address);
    let results = [SilType::object(TypeId::INT1), builder.body.ty(reference)];
    let begin = builder.emit(Op::BeginCowMutation, &[reference], &[], &results);
    if let Some(reference) = builder.body.results(begin).nth(1).filter(|_| builder.body.has_ownership) {
        builder.store_init(reference, address);
    }
    editor.body.replace(test, editor.body.result(begin));
}

/// Where reads through projections find the whole value.
#[derive(Clone, Copy)]
enum Whole {
    Slot(ValueId),
    Value(ValueId),
}

fn read_from(editor: &mut Editor<'_>, address: ValueId, path: &mut Vec<usize>, whole: Whole) {
    for user in editor.users(address) {
        read_at(editor, user, path, whole);
    }
}

/// Rewrites a reader of the part at `path` to extract that part from the whole.
fn read_at(editor: &mut Editor<'_>, reader: InstId, path: &mut Vec<usize>, whole: Whole) {
    let op = editor.body.op(reader);
    if let Some(index) = editor.part_index(reader) {
        path.push(index);
        read_from(editor, editor.body.result(reader), path, whole);
        path.pop();
    }
    if !matches!(op, Op::Load | Op::LoadBorrow | Op::CopyAddr | Op::FixLifetime) {
        return editor.body.remove(reader);
    }
    let copies = op == Op::CopyAddr || editor.body.has_flag(reader, Flag::Copy);
    let mut builder = editor.before(reader);
    let borrow = match whole {
        Whole::Slot(slot) => builder.load_borrow(slot),
        Whole::Value(value) => builder.begin_borrow(value),
    };
    let part = path.iter().fold(borrow, |value, &index| builder.element(value, index));
    let part = if copies { builder.copy_value(part) } else { part };
    if op == Op::LoadBorrow {
        editor.replace_borrow(reader, part, &[borrow]);
        return editor.body.remove(reader);
    }
    if op == Op::FixLifetime {
        builder.effect(op, &[part], &[]);
    }
    builder.end_borrow(borrow);
    match op {
        Op::CopyAddr => _ = store_copied(editor, reader, part),
        Op::Load => editor.body.replace(reader, part),
        _ => editor.body.remove(reader),
    }
}

/// What a slot holds; `None` if it is undefined.
type Contents = Option<ValueId>;
/// A load, its block, and what that block has put in the slot before it, if it has set the slot at all.
type Load = (InstId, BlockId, Option<Contents>);

/// What each block that sets a slot leaves in it, and the slot's loads.
fn contents_by_block(body: &Body, accesses: &[InstId]) -> (FxHashMap<BlockId, Contents>, Vec<Load>) {
    let (mut at_end, mut loads) = (FxHashMap::default(), Vec::new());
    for &inst in accesses {
        let block = body.block_of(inst);
        match body.op(inst) {
            Op::AllocStack => _ = at_end.insert(block, None),
            Op::Store => _ = at_end.insert(block, Some(body.operand(inst, 0))),
            Op::DeallocStack => {}
            _ => loads.push((inst, block, at_end.get(&block).copied())),
        }
    }
    (at_end, loads)
}

/// `accesses` has the slot's allocation and its plain uses, those of each block in order. Gives how many arguments it
/// added to branches, if it promoted the slot.
pub(super) fn promote(
    editor: &mut Editor<'_>,
    frontiers: Option<&Frontiers>,
    slot: ValueId,
    mut accesses: Vec<InstId>,
) -> Option<usize> {
    // Making another slot's accesses plain may have added an assignment to this one.
    if accesses.iter().any(|&it| editor.body.has_flag(it, Flag::Assign)) {
        return None;
    }

    let (at_end, loads) = contents_by_block(editor.body, &accesses);
    let ty = SilType::object(editor.body.ty(slot).ty);
    let ownership = editor.body.ownership_for(editor.types, ty, Ownership::Owned);
    let reaching =
        reaching_values(editor.body, frontiers, &at_end, loads.iter().filter(|it| it.2.is_none()).map(|it| it.1));
    if ownership == Ownership::Owned && !reaching.is_always_defined(editor.body) {
        return None;
    }
    let passed = reaching.merges().map(|block| editor.body.incoming(block).len()).sum();
    let on_entry = reaching.materialize(editor.body, ty, ownership);

    let mut taken = FxHashMap::default();
    for (load, block, stored) in loads {
        let mut value = stored.map_or_else(|| on_entry[&block], |it| it.unwrap_or_else(|| editor.body.undef(ty)));
        while let Some(&earlier) = taken.get(&value) {
            value = earlier;
        }
        if editor.body.op(load) == Op::LoadBorrow {
            value = editor.before(load).value(Op::BeginBorrow, &[value], &[], ty);
        } else if editor.body.has_flag(load, Flag::Copy) {
            value = editor.before(load).copy_value(value);
        }
        taken.insert(editor.body.result(load), value);
        editor.body.replace(load, value);
    }
    accesses.retain(|&inst| editor.body.is_live(inst));
    let stores = accesses.iter().filter(|&&inst| editor.body.op(inst) == Op::Store);
    let mut held: Vec<_> = stores.map(|&store| editor.body.operand(store, 0)).chain(on_entry.into_values()).collect();
    accesses.into_iter().for_each(|inst| editor.body.remove(inst));

    // Memory that is known to hold a trivial case need not be destroyed, but an owned value must be.
    if ownership == Ownership::Owned && editor.types.nominal_kind(ty.ty) == Some(DeclKind::Enum) {
        held.retain(|&value| !taken.contains_key(&value) && editor.is_owned(value));
        held.sort_unstable();
        held.dedup();
        held.into_iter().for_each(|value| editor.complete_lifetime(value));
    }
    Some(passed)
}
