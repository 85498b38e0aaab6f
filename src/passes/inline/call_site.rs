//! Replaces one call by a copy of its callee's body.
//!
//! Invariant: valid OSSA stays valid. An owned argument that the callee only borrows is borrowed for as long as the
//! inlined code runs. The caller's control flow must be normalized.

use cranelift_entity::SecondaryMap;

use crate::base::Span;
use crate::passes::edit::{Editor, opens_type};
use crate::sil::{BlockId, Body, Builder, Cloner, InstId, Op, Ownership, Position, Substitute, ValueId};
use crate::types::{Contents, Coroutine};

/// Whether `inline` can deal with the call.
pub(super) fn can_inline(editor: &Editor<'_>, call: InstId, callee: &Body) -> bool {
    let (body, types) = (&*editor.body, editor.types);
    let Some(ty) = types.as_sil_function(body.ty(body.operand(call, 0)).ty) else { return false };
    let is_portable = |inst| {
        let is_bound = |value| types.has(callee.ty(value).ty, Contents::DYNAMIC_SELF);
        !opens_type(callee.op(inst)) && !callee.results(inst).any(is_bound)
    };
    let is_generic = !callee.signature.is_empty();
    let passes_undeclared = || types.list(body.subs(call)).iter().any(|&it| types.has(it, Contents::UNDECLARED));
    body.has_ownership == callee.has_ownership
        && callee.incoming(callee.entry()).is_empty()
        && callee.args(callee.entry()).len() == body.call_args(call).len()
        && !(is_generic && (body.subs(call).is_empty() || passes_undeclared()))
        && callee.all_insts().all(is_portable)
        && match body.op(call) {
            Op::BeginApply => ty.coroutine == Coroutine::YieldOnce && has_plain_yield(body, call, callee),
            _ => ty.coroutine == Coroutine::None,
        }
}

/// The coroutine yields in one place, and the caller does nothing with the token but resume or abort it.
fn has_plain_yield(body: &Body, call: InstId, callee: &Body) -> bool {
    let ends_it = |user| matches!(body.op(user), Op::EndApply | Op::AbortApply);
    let mut yields = callee.all_insts().filter(|&inst| callee.op(inst) == Op::Yield);
    yields.next().is_some_and(|only| callee.operands(only).len() + 1 == body.results(call).len())
        && yields.next().is_none()
        && body.results(call).next_back().is_some_and(|token| body.users(token).all(ends_it))
}

pub(super) fn inline(editor: &mut Editor<'_>, call: InstId, callee: &Body) {
    let cloner = Cloner::new(callee, Substitute::new(callee.signature, editor.body.subs(call)));
    let mut inliner =
        Inliner { callee, cloner, call_span: editor.body.span(call), borrows: Vec::new(), slots: Vec::new() };
    for (index, &param) in callee.args(callee.entry()).iter().enumerate() {
        let arg = editor.body.call_args(call)[index];
        let passed =
            if callee.arg_ownership(param) == Ownership::Owned { arg } else { inliner.lend(editor, call, arg) };
        inliner.cloner.map_value(param, passed);
    }
    match editor.body.op(call) {
        Op::Apply => inliner.inline_apply(editor, call),
        Op::TryApply => inliner.inline_try_apply(editor, call),
        _ => inliner.inline_coroutine(editor, call),
    }
    editor.forget_control_flow();
}

struct Inliner<'a> {
    callee: &'a Body,
    cloner: Cloner<'a, Substitute>,
    call_span: Span,
    /// To be ended wherever the callee is left.
    borrows: Vec<ValueId>,
    /// The copies of the callee's `alloc_stack`s.
    slots: Vec<InstId>,
}

impl Inliner<'_> {
    fn lend(&mut self, editor: &mut Editor<'_>, before: InstId, value: ValueId) -> ValueId {
        if !editor.is_owned(value) {
            return value;
        }
        self.borrows.push(editor.before(before).begin_borrow(value));
        self.borrows[self.borrows.len() - 1]
    }

    fn end_borrows(&self, builder: &mut Builder<'_>) {
        self.borrows.iter().rev().for_each(|&borrow| builder.end_borrow(borrow));
    }

    fn inline_apply(&mut self, editor: &mut Editor<'_>, call: InstId) {
        let ty = editor.body.ty(editor.body.result(call));
        let last = self.callee.terminator(self.callee.entry());
        let result = if self.callee.op(last) == Op::Return {
            self.copy_straight(editor, self.callee.entry(), Position::Before(call));
            let mut builder = editor.before(call);
            self.end_borrows(&mut builder);
            self.cloner.value(&mut builder, self.callee.operand(last, 0))
        } else {
            let block = editor.body.block_of(call);
            let rest = editor.body.split_block_before(call);
            let result = editor.before(call).owned_arg(rest, ty.ty);
            self.copy_region(editor, self.callee.entry(), block, &[(Op::Return, rest)]);
            result
        };
        editor.replace(call, result);
    }

    fn inline_try_apply(&mut self, editor: &mut Editor<'_>, call: InstId) {
        let block = editor.body.block_of(call);
        let targets: Vec<_> = editor.body.successors(block).collect();
        let exits = [(Op::Return, targets[0]), (Op::Throw, targets[1]), (Op::ThrowAddr, targets[1])];
        let callee = editor.body.defining_inst(editor.body.operand(call, 0));
        editor.body.remove(call);
        self.copy_region(editor, self.callee.entry(), block, &exits);
        callee.filter(|&it| editor.is_dead(it)).into_iter().for_each(|it| editor.erase(it));
    }

    /// Copies the code up to the `yield` to the call, and that after it to each `end_apply` and `abort_apply`.
    fn inline_coroutine(&mut self, editor: &mut Editor<'_>, call: InstId) {
        let Some(yield_) = self.callee.all_insts().find(|&inst| self.callee.op(inst) == Op::Yield) else { return };
        let block = editor.body.block_of(call);
        let rest = editor.body.split_block_before(call);
        self.copy_region(editor, self.callee.entry(), block, &[(Op::Yield, rest)]);
        let slots = std::mem::take(&mut self.slots);

        let argument_borrows = self.borrows.len();
        let results: Vec<_> = editor.body.results(call).collect();
        for (&result, &yielded) in results.iter().zip(self.callee.operands(yield_)) {
            let mut value = self.cloner.value(&mut editor.before(call), yielded);
            if !editor.is_owned(result) {
                value = self.lend(editor, call, value);
            }
            editor.body.replace_all_uses(result, value);
        }
        let yield_borrows = self.borrows.split_off(argument_borrows);

        let resumptions: Vec<_> = self.callee.successors(self.callee.block_of(yield_)).collect();
        for end in editor.users(results[results.len() - 1]) {
            yield_borrows.iter().for_each(|&borrow| editor.before(end).end_borrow(borrow));
            let block = editor.body.block_of(end);
            let after = editor.body.split_block_before(end);
            let start = resumptions[usize::from(editor.body.op(end) == Op::AbortApply)];
            self.copy_region(editor, start, block, &[(Op::Return, after), (Op::Unwind, after)]);
            if let Some(result) = editor.body.results(end).next() {
                let nothing = editor.before(end).tuple(&[]);
                editor.body.replace_all_uses(result, nothing);
            }
            editor.body.remove(end);
        }
        editor.erase(call);
        // A slot that lasts past the yield need not nest with the caller's.
        slots.into_iter().for_each(|slot| editor.hoist_stack_slot(slot));
    }

    /// Copies what `start` reaches to the end of `into`. An exit becomes a jump to the block listed for its kind.
    fn copy_region(&mut self, editor: &mut Editor<'_>, start: BlockId, into: BlockId, exits: &[(Op, BlockId)]) {
        let callee = self.callee;
        let mut is_reached = SecondaryMap::<BlockId, bool>::new();
        // Any walk along edges meets a block's dominators before the block.
        let (mut order, mut next) = (vec![start], 0);
        while let Some(&block) = order.get(next) {
            let successors = callee.successors(block).filter(|_| callee.op(callee.terminator(block)) != Op::Yield);
            order.extend(successors.filter(|&it| !std::mem::replace(&mut is_reached[it], true)));
            next += 1;
        }
        self.cloner.map_block(start, into);
        let mut previous = into;
        for block in callee.blocks().filter(|&block| is_reached[block]) {
            let copy = self.cloner.clone_block_header(editor.types, editor.body, block);
            editor.body.move_block_after(copy, Some(previous));
            previous = copy;
        }
        for block in order {
            let position = Position::End(self.cloner.block(block));
            self.copy_straight(editor, block, position);
            let terminator = callee.terminator(block);
            let span = self.span_of(editor, terminator);
            let mut builder = Builder::at(editor.types, editor.body, position, span);
            match (callee.op(terminator), exits.iter().find(|exit| exit.0 == callee.op(terminator))) {
                (Op::Yield, Some(&(_, target))) => _ = builder.br(target, &[]),
                (_, Some(&(_, target))) => {
                    self.end_borrows(&mut builder);
                    let mut passed = self.cloner.operands(&mut builder, terminator);
                    passed.truncate(builder.body.args(target).len());
                    builder.br(target, &passed);
                }
                (Op::Throw | Op::ThrowAddr | Op::Return | Op::Unwind, None) => _ = builder.unreachable(),
                _ => _ = self.cloner.clone_inst(&mut builder, terminator),
            }
        }
    }

    /// Copies a block but for its terminator.
    fn copy_straight(&mut self, editor: &mut Editor<'_>, block: BlockId, position: Position) {
        let callee = self.callee;
        for inst in callee.insts(block).filter(|&inst| !callee.op(inst).is_terminator()) {
            // The callee's variables are not the caller's.
            if callee.op(inst) != Op::DebugValue {
                let span = self.span_of(editor, inst);
                let copy = self.cloner.clone_inst(&mut Builder::at(editor.types, editor.body, position, span), inst);
                self.slots.extend(copy.filter(|_| callee.op(inst) == Op::AllocStack));
            }
        }
    }

    /// Library code takes the call's span, so that a trap in it points at the user's code.
    fn span_of(&self, editor: &Editor<'_>, inst: InstId) -> Span {
        let span = self.callee.span(inst);
        if editor.sources.is_user_code(span) { span } else { self.call_span.or(span) }
    }
}
