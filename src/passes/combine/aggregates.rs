//! Rules for tuples, structs and enums.

use crate::passes::edit::Editor;
use crate::sil::{Imm, InstId, Op, Ownership, Use, ValueId};

/// The earliest value known to equal `value`, looking through copies and into aggregates. It may no longer be alive.
fn source(editor: &Editor<'_>, value: ValueId) -> ValueId {
    let value = editor.body.original(value);
    editor
        .body
        .defining_inst(value)
        .and_then(|inst| known_part(editor, inst))
        .map_or(value, |it| editor.body.original(it))
}

/// What went into the part that an extraction takes out.
fn known_part(editor: &Editor<'_>, extract: InstId) -> Option<ValueId> {
    let body = &*editor.body;
    let maker = match body.op(extract) {
        Op::StructExtract => Op::Struct,
        Op::TupleExtract => Op::Tuple,
        Op::UncheckedEnumData => Op::Enum,
        _ => return None,
    };
    let whole = body.defined_by(source(editor, body.operand(extract, 0)), maker)?;
    let index = if maker == Op::Enum {
        (body.decl_imm(whole) == body.decl_imm(extract)).then_some(0)
    } else {
        editor.part_index(extract).filter(|_| editor.may_take_apart(body.ty(body.result(whole)).ty))
    };
    body.operands(whole).get(index?).copied()
}

/// ```sil
/// %1 = struct $Int (%0)
/// %2 = struct_extract %1, #Int._value
/// use %2                                  // becomes: use %0
/// ```
pub(super) fn extract_known_part(editor: &mut Editor<'_>, extract: InstId) -> Option<()> {
    let part = known_part(editor, extract)?;
    let is_direct = editor.body.defining_inst(editor.body.operand(extract, 0)).is_some_and(|whole| {
        editor.body.operands(whole).contains(&part) && editor.ownership(part) == Ownership::Guaranteed
    });
    let result = editor.body.result(extract);
    let is_free = editor.ownership(part) == Ownership::None && !editor.is_owned(editor.body.operand(extract, 0));
    ((is_direct || is_free) && editor.same_type(editor.body.ty(part), editor.body.ty(result)))
        .then(|| editor.replace(extract, part))
}

pub(super) fn extract_known_payload(editor: &mut Editor<'_>, extract: InstId) -> Option<()> {
    let value = editor.body.operand(extract, 0);
    let payload = known_part(editor, extract)?;
    if !editor.is_owned(value) {
        return extract_known_part(editor, extract);
    }
    let whole = editor.body.defined_by(value, Op::Enum).filter(|_| editor.body.single_use(value).is_some())?;
    editor.body.replace(extract, payload);
    editor.body.remove(whole);
    Some(())
}

pub(super) fn select_known_case(editor: &mut Editor<'_>, select: InstId) -> Option<()> {
    let body = &*editor.body;
    let case = body.decl_imm(body.defined_by(source(editor, body.operand(select, 0)), Op::Enum)?)?;
    let labels = || body.imms(select).iter().filter(|imm| matches!(imm, Imm::Decl(_)));
    let nth = labels().position(|&label| label == Imm::Decl(case)).unwrap_or_else(|| labels().count());
    let chosen = *body.operands(select).get(1 + nth)?;
    editor.replace(select, chosen);
    Some(())
}

/// Turns a destructuring of what is not owned into extractions, which the other rules know.
pub(super) fn destructure(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let whole = editor.body.operand(inst, 0);
    let ty = editor.body.ty(whole).ty;
    let results: Vec<_> = editor.body.results(inst).collect();
    let is_known = editor.types.element_types(ty).is_some_and(|parts| parts.len() == results.len());
    let is_made_here =
        editor.body.defining_inst(whole).is_some_and(|it| matches!(editor.body.op(it), Op::Struct | Op::Tuple));
    let is_free = editor.holds_trivial(whole) || !editor.body.has_ownership;
    if !is_known
        || !(is_free
            || editor.ownership(whole) == Ownership::Guaranteed
            || is_made_here && has_free_parts(editor, inst))
    {
        return None;
    }
    for (index, result) in results.into_iter().enumerate() {
        if editor.body.is_used(result) {
            let part = editor.before(inst).element(whole, index);
            editor.body.replace_all_uses(result, part);
        }
    }
    editor.erase(inst);
    Some(())
}

/// Whether an aggregate of a type that is not trivial was made of values without ownership, which fold away.
fn has_free_parts(editor: &Editor<'_>, destructure: InstId) -> bool {
    let whole = editor.body.operand(destructure, 0);
    editor.ownership(whole) == Ownership::None && editor.may_take_apart(editor.body.ty(whole).ty)
}

/// An aggregate of all the parts of another, in order, is that other.
pub(super) fn reuse_whole(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let (body, result) = (&*editor.body, editor.body.result(inst));
    let first = body.defining_inst(*body.operands(inst).first()?)?;
    let whole = *body.operands(first).first()?;
    if !editor.same_type(body.ty(whole), body.ty(result)) || !editor.may_take_apart(body.ty(whole).ty) {
        return None;
    }
    if matches!(body.op(first), Op::DestructureStruct | Op::DestructureTuple) {
        let only_passes_through = body.results(first).eq(body.operands(inst).iter().copied())
            && body.results(first).all(|part| body.single_use(part).is_some());
        only_passes_through.then_some(())?;
        editor.body.replace(inst, whole);
        editor.body.remove(first);
        return Some(());
    }
    let is_part = |(index, &part): (usize, &ValueId)| {
        body.defining_inst(part).is_some_and(|it| editor.part_index(it) == Some(index) && body.operand(it, 0) == whole)
    };
    body.operands(inst).iter().enumerate().all(is_part).then(|| editor.replace(inst, whole))
}

/// Lets the parts of an owned aggregate live on their own, if it is ever taken apart or never needed whole. It is put
/// together again at each use that needs it so.
pub(super) fn explode(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let whole = editor.body.result(inst);
    let ty = editor.body.ty(whole).ty;
    if !editor.is_owned(whole) || !editor.may_take_apart(ty) || !should_explode(editor, whole)? {
        return None;
    }
    let parts = editor.body.operands(inst).to_vec();
    for operand in editor.body.uses(whole).collect::<Vec<_>>() {
        let (user, consumes) = (operand.inst, editor.body.consumes(editor.types, operand));
        let mut builder = editor.before(user);
        match builder.body.op(user) {
            Op::DestroyValue => parts.iter().for_each(|&part| builder.destroy_value(part)),
            Op::DebugValue => {}
            Op::DestructureStruct | Op::DestructureTuple => {
                builder.body.results(user).zip(&parts).for_each(|(old, &new)| builder.body.replace_all_uses(old, new));
            }
            Op::CopyValue => {
                let copies: Vec<_> = parts.iter().map(|&part| builder.copy_value(part)).collect();
                let copy = builder.aggregate(ty, &copies);
                builder.body.replace_all_uses(builder.body.result(user), copy);
            }
            _ => {
                rebuild_for(editor, operand, &parts, consumes);
                continue;
            }
        }
        editor.body.remove(user);
    }
    editor.body.remove(inst);
    Some(())
}

/// `None` if a use cannot be rewritten.
fn should_explode(editor: &Editor<'_>, whole: ValueId) -> Option<bool> {
    let body = &*editor.body;
    let (mut is_taken_apart, mut is_needed_whole) = (false, false);
    for operand in body.uses(whole) {
        match body.op(operand.inst) {
            Op::DestroyValue | Op::DebugValue => {}
            Op::DestructureStruct | Op::DestructureTuple => is_taken_apart = true,
            Op::BeginBorrow => {
                let mut users = body.users(body.result(operand.inst));
                users.all(|user| body.op(user) != Op::Br).then_some(())?;
                let is_extraction = |it| editor.part_index(it).is_some_and(|_| !editor.holds_trivial(body.result(it)));
                is_taken_apart |= body.users(body.result(operand.inst)).any(is_extraction);
                is_needed_whole = true;
            }
            Op::Apply | Op::TryApply | Op::CopyValue => is_needed_whole = true,
            _ if body.consumes(editor.types, operand) => is_needed_whole = true,
            _ => return None,
        }
    }
    Some(is_taken_apart || !is_needed_whole)
}

fn rebuild_for(editor: &mut Editor<'_>, operand: Use, parts: &[ValueId], consumes: bool) {
    let (user, ty) = (operand.inst, editor.body.ty(editor.body.operand(operand.inst, operand.index)).ty);
    let mut builder = editor.before(user);
    let parts: Vec<_> = parts.iter().map(|&part| if consumes { part } else { builder.begin_borrow(part) }).collect();
    let whole = builder.aggregate(ty, &parts);
    if editor.body.op(user) == Op::BeginBorrow {
        editor.replace_borrow(user, whole, &parts);
        return editor.body.remove(user);
    }
    editor.body.set_operand(operand, whole);
    if !consumes {
        editor.at_each_position_after(user, |builder| parts.iter().for_each(|&part| builder.end_borrow(part)));
    }
}
