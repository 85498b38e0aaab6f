//! Drops a copy that is never consumed, when what it was copied from lasts at least as long.
//!
//! ```sil
//! %1 = load [copy] %0                 // becomes: %1 = load_borrow %0
//! apply %f(%1)
//! destroy_value %1                    // becomes: end_borrow %1
//! ```

use crate::analysis::{Aliases, any_between};
use crate::passes::edit::{Editor, lifetime_users};
use crate::sil::{Body, Def, Flag, InstId, Op, Ownership, Use, ValueId};

/// How many instructions a lifetime may span.
const SEARCH_BUDGET: usize = 4000;

/// Those whose result is a part of their first operand, or that operand under another type.
const PROJECTIONS: &[Op] = &[
    Op::StructExtract,
    Op::TupleExtract,
    Op::DestructureStruct,
    Op::DestructureTuple,
    Op::UncheckedEnumData,
    Op::Upcast,
    Op::UncheckedRefCast,
    Op::ConvertFunction,
    Op::DifferentiableFunctionExtract,
];

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let (aliases, mut changed) = (editor.aliases(), false);
    for inst in editor.ordered_insts() {
        if !editor.body.is_live(inst) || !is_copy(editor.body, inst) {
            continue;
        }
        let (source, copy) = (editor.body.operand(inst, 0), editor.body.result(inst));
        let Some(destroys) = destroys_of(editor, copy) else { continue };
        if editor.body.op(inst) == Op::CopyValue {
            if editor.ownership(source) == Ownership::Guaranteed && stays_borrowed(editor, inst, &destroys) {
                destroys.into_iter().for_each(|destroy| editor.body.remove(destroy));
                editor.body.replace(inst, source);
                changed = true;
            }
        } else if destroys.iter().all(|&it| editor.body.operand(it, 0) == copy)
            && stays_in_memory(editor, &aliases, inst, &destroys)
            && holder(editor.body, source).is_none_or(|user| stays_borrowed(editor, user, &destroys))
        {
            editor.body.set_op(inst, Op::LoadBorrow);
            editor.body.set_imms(inst, &[]);
            destroys.into_iter().for_each(|destroy| editor.body.set_op(destroy, Op::EndBorrow));
            changed = true;
        }
    }
    changed
}

fn is_copy(body: &Body, inst: InstId) -> bool {
    body.op(inst) == Op::CopyValue || (body.op(inst) == Op::Load && body.has_flag(inst, Flag::Copy))
}

/// The instructions that destroy an owned value or its parts; `None` if it is consumed in any other way.
fn destroys_of(editor: &Editor<'_>, value: ValueId) -> Option<Vec<InstId>> {
    let (body, mut pending, mut destroys) = (&*editor.body, vec![value], Vec::new());
    while let Some(value) = pending.pop() {
        for operand in body.uses(value) {
            let user = operand.inst;
            match body.op(user) {
                Op::DestroyValue => destroys.push(user),
                op if PROJECTIONS.contains(&op) => pending.extend(body.results(user).filter(|&it| editor.is_owned(it))),
                _ if body.consumes(editor.types, operand) => return None,
                _ => _ = lifetime_users(body, operand)?,
            }
            // A use that leads to no destroy is on a path that never returns, where the source may be gone.
            if body.op(body.terminator(body.block_of(user))) == Op::Unreachable && body.op(user) != Op::DestroyValue {
                return None;
            }
        }
    }
    (!destroys.is_empty()).then_some(destroys)
}

/// The instruction that takes an address from an object, which then has to stay borrowed.
fn holder(body: &Body, address: ValueId) -> Option<InstId> {
    let base =
        body.look_through(address, &[Op::StructElementAddr, Op::TupleElementAddr, Op::IndexAddr, Op::BeginAccess]);
    body.defining_inst(base).filter(|&it| matches!(body.op(it), Op::RefElementAddr | Op::RefTailAddr | Op::ProjectBox))
}

/// Whether the first operand of `user`, which is borrowed, still is so at each of `ends`.
fn stays_borrowed(editor: &Editor<'_>, user: InstId, ends: &[InstId]) -> bool {
    let body = &*editor.body;
    let scope = body.look_through(body.operand(user, 0), PROJECTIONS);
    match body.def(scope) {
        Def::Argument(block) => block == body.entry() && body.arg_ownership(scope) == Ownership::Guaranteed,
        Def::Result(inst) if matches!(body.op(inst), Op::BeginBorrow | Op::LoadBorrow) => {
            let closes = |it| matches!(body.op(it), Op::EndBorrow | Op::Br) && body.operands(it).contains(&scope);
            !any_between(body, user, ends, SEARCH_BUDGET, closes)
        }
        _ => false,
    }
}

/// Whether the memory that `load` reads is unchanged, and still there, at each of `ends`.
fn stays_in_memory(editor: &Editor<'_>, aliases: &Aliases<'_>, load: InstId, ends: &[InstId]) -> bool {
    let body = &*editor.body;
    let address = body.operand(load, 0);
    let place = aliases.place(body, address);
    let scope = body.look_through(address, &[Op::StructElementAddr, Op::TupleElementAddr]);
    let closes = |it| matches!(body.op(it), Op::EndAccess | Op::EndBorrow) && body.operand(it, 0) == scope;
    !any_between(body, load, ends, SEARCH_BUDGET, |it| closes(it) || aliases.may_write(body, it, &place))
}

/// Releases at once each copy, and each element read from an array, that something else keeps alive for as long as it
/// is used. The body is no longer valid OSSA, and ownership has to be eliminated next. Then each such release
/// follows its retain, and both go.
pub(in crate::passes) fn release_early(editor: &mut Editor<'_>) {
    let aliases = editor.aliases();
    let is_candidate = |&inst: &InstId| is_copy(editor.body, inst) || element_read(editor, inst).is_some();
    let redundant: Vec<_> = (editor.body.all_insts().filter(is_candidate))
        .filter_map(|inst| Some((inst, editor.body.result(inst))).filter(|&(_, value)| editor.is_owned(value)))
        .filter_map(|(inst, value)| Some((inst, destroys_of(editor, value)?)))
        .filter(|(inst, destroys)| is_kept_alive(editor, &aliases, *inst, destroys))
        .collect();
    for (inst, destroys) in redundant {
        destroys.into_iter().for_each(|destroy| editor.body.remove(destroy));
        let value = editor.body.result(inst);
        editor.after(inst).destroy_value(value);
    }
}

/// The call of `array.get_element` whose result an instruction gives: the call itself, or a load of what it left.
fn element_read(editor: &Editor<'_>, inst: InstId) -> Option<InstId> {
    let body = &*editor.body;
    let is_get = |&call: &InstId| {
        let callee = body.direct_callee(call).filter(|_| body.op(call) == Op::Apply);
        callee.is_some_and(|callee| editor.module[callee].has_semantics("array.get_element"))
    };
    if body.op(inst) != Op::Load || !body.has_flag(inst, Flag::Take) {
        return Some(inst).filter(is_get);
    }
    let slot = body.result(body.defined_by(body.operand(inst, 0), Op::AllocStack)?);
    let mut others = body.users(slot).filter(|&it| it != inst && body.op(it) != Op::DeallocStack);
    others.next().filter(|_| others.next().is_none()).filter(is_get)
}

/// Walks up what a value was derived from, in search of an owner that lasts until `ends`.
fn is_kept_alive(editor: &Editor<'_>, aliases: &Aliases<'_>, mut inst: InstId, ends: &[InstId]) -> bool {
    let body = &*editor.body;
    loop {
        let source = match body.op(inst) {
            _ if let Some(call) = element_read(editor, inst) => {
                inst = call;
                body.operand(call, body.operands(call).len() - 1)
            }
            Op::Load | Op::LoadBorrow => {
                let is_held = |user| stays_borrowed(editor, user, ends);
                return !body.has_flag(inst, Flag::Take)
                    && stays_in_memory(editor, aliases, inst, ends)
                    && holder(body, body.operand(inst, 0)).is_none_or(is_held);
            }
            op if op == Op::CopyValue || op == Op::BeginBorrow || PROJECTIONS.contains(&op) => body.operand(inst, 0),
            _ => return false,
        };
        let is_consumed = |inst| {
            let mut operands = body.operands(inst).iter().enumerate();
            operands.any(|(index, &it)| it == source && body.consumes(editor.types, Use { inst, index }))
        };
        let lasts = match editor.ownership(source) {
            Ownership::Guaranteed => body.def(source) == Def::Argument(body.entry()),
            Ownership::Owned => !is_consumed(inst) && !any_between(body, inst, ends, SEARCH_BUDGET, is_consumed),
            _ => false,
        };
        match body.defining_inst(source) {
            Some(above) if !lasts => inst = above,
            _ => return lasts,
        }
    }
}
