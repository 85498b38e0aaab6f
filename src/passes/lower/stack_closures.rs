//! Turns the closures on the stack, which OSSA copies and destroys in any order, into stack allocations.
//!
//! Each is deallocated after the last use of any copy. A deallocation that would then come too early is delayed.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::analysis::reverse_post_order;
use crate::passes::edit::Editor;
use crate::sil::{BlockId, Body, Builder, Flag, InstId, Op, ValueId};
use crate::types::Types;

/// The body is no longer valid OSSA, and ownership has to be eliminated next.
pub(super) fn deallocate_all(editor: &mut Editor<'_>) {
    let mut closures = editor.insts_of(Op::PartialApply);
    closures.retain(|&inst| editor.body.has_flag(inst, Flag::OnStack));
    if !closures.is_empty() {
        closures.into_iter().for_each(|closure| end_on_stack(editor, closure));
        repair_nesting(editor.types, editor.body);
    }
}

fn end_on_stack(editor: &mut Editor<'_>, made: InstId) {
    let (body, closure, span) = (&*editor.body, editor.body.result(made), editor.body.span(made));
    let (mut pending, mut users) = (vec![closure], Vec::new());
    while let Some(value) = pending.pop() {
        for operand in body.uses(value) {
            let op = body.op(operand.inst);
            let forwards = matches!(op, Op::CopyValue | Op::MoveValue | Op::ConvertFunction | Op::MarkDependence);
            pending.extend((forwards && operand.index == 0).then(|| body.result(operand.inst)));
            users.push(operand.inst);
        }
    }
    // Swift 5 deallocated it in OSSA too.
    if !users.iter().any(|&user| body.op(user) == Op::DeallocStack) {
        for position in editor.ends_of(closure, &users.iter().copied().collect(), &FxHashSet::default()) {
            Builder::at(editor.types, editor.body, position, span).dealloc_stack(closure);
        }
    }
    for user in users {
        match editor.body.op(user) {
            Op::DestroyValue => editor.body.remove(user),
            Op::CopyValue => editor.body.replace(user, editor.body.operand(user, 0)),
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
struct Allocation {
    value: ValueId,
    /// The kind of its deallocation, once that has been delayed.
    delayed: Option<Op>,
}

fn repair_nesting(types: &Types, body: &mut Body) {
    // All paths to a block agree on what is allocated and on what has ended, so any one will do.
    let mut at_entry = SecondaryMap::<BlockId, Vec<Allocation>>::new();
    for block in reverse_post_order(body) {
        let mut stack = std::mem::take(&mut at_entry[block]);
        for inst in body.insts(block).collect::<Vec<_>>() {
            if matches!(body.op(inst), Op::DeallocStack | Op::DeallocStackRef | Op::DeallocPack) {
                deallocate(types, body, &mut stack, inst);
            } else if allocates(body, inst) {
                stack.push(Allocation { value: body.result(inst), delayed: None });
            }
        }
        body.successors(block).for_each(|successor| at_entry[successor].clone_from(&stack));
    }
}

fn allocates(body: &Body, inst: InstId) -> bool {
    match body.op(inst) {
        Op::AllocStack | Op::AllocPack => true,
        Op::AllocRef | Op::AllocRefDynamic => body.has_flag(inst, Flag::Stack),
        op => op == Op::PartialApply && body.has_flag(inst, Flag::OnStack),
    }
}

fn deallocate(types: &Types, body: &mut Body, stack: &mut Vec<Allocation>, inst: InstId) {
    let value = body.look_through(body.operand(inst, 0), &[Op::MarkDependence]);
    let Some(place) = stack.iter().rposition(|it| it.value == value) else { return };
    if place + 1 < stack.len() {
        stack[place].delayed = Some(body.op(inst));
        return body.remove(inst);
    }
    stack.pop();
    let mut builder = Builder::after(types, body, inst);
    while let Some(&Allocation { value, delayed: Some(op) }) = stack.last() {
        builder.effect(op, &[value], &[]);
        stack.pop();
    }
}
