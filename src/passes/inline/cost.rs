//! Weighs what inlining a call gains against the code that it adds.

use crate::analysis::{Dominators, Loops};
use crate::passes::closure;
use crate::passes::edit::Editor;
use crate::sil::{Body, Effects, FuncId, InstId, Op, ValueId};

/// The cost that any call is worth.
const BASE: usize = 40;
/// Added for each loop around the call, up to `DEEPEST`.
const PER_LOOP: usize = 120;
const DEEPEST: usize = 3;
/// Added for each argument that is a closure made here, which inlining turns into direct calls.
const PER_CLOSURE: usize = 300;
const PER_CONSTANT: usize = 10;
/// The cost that the only call of a function is worth in a loop, as no code is added.
const SOLE_CALL: usize = 1000;
/// Added for the user's code, which is what a program spends its time in.
const USER_CODE: usize = 80;

/// No larger than the call itself.
pub(super) fn is_tiny(editor: &Editor<'_>, call: InstId, callee: &Body) -> bool {
    fits(callee, 6 + 2 * editor.body.call_args(call).len())
}

pub(super) fn is_worthwhile(editor: &Editor<'_>, call: InstId, depth: usize, id: FuncId, callee: &Body) -> bool {
    let (body, function) = (&*editor.body, &editor.module[id]);
    let leads_to_trap = depth == 0 && body.op(body.terminator(body.block_of(call))) == Op::Unreachable;
    // Inlined, a derivative would lose its licence to reassociate.
    let loses_fast_math = function.has_semantics("autodiff.fast_math") && !editor.is_fast_math();
    if leads_to_trap || body.is_unlikely(body.block_of(call)) {
        return is_tiny(editor, call, callee);
    }
    if loses_fast_math {
        return fits(callee, BASE / 2);
    }
    let mut worth = if function.semantics_after("array.").is_some() { 2 * BASE } else { BASE };
    for &arg in body.call_args(call) {
        worth += if closure::origin(body, arg).is_some() { PER_CLOSURE } else { 0 };
        worth += if is_constant(body, arg) { PER_CONSTANT } else { 0 };
    }
    let mut frequency = PER_LOOP * depth.min(DEEPEST);
    if editor.sources.is_user_code(function.span) {
        let is_sole_call = editor.facts.calls.as_ref().is_some_and(|calls| calls.reference_count(id) == 1);
        frequency += if is_sole_call && depth > 0 { SOLE_CALL } else { USER_CODE };
    }
    // A loop outweighs the call around it, and gets better registers in a function of its own.
    let sheds_closure = body.call_args(call).iter().any(|&arg| closure::origin(body, arg).is_some());
    fits(callee, if sheds_closure { worth } else { worth / 2 })
        || (fits(callee, worth + frequency) && !has_loop(callee))
}

fn has_loop(body: &Body) -> bool {
    Loops::new(body, &Dominators::new(body)).iter().next().is_some()
}

fn is_constant(body: &Body, value: ValueId) -> bool {
    let inner = body.defined_by(value, Op::Struct).and_then(|it| body.operands(it).first().copied()).unwrap_or(value);
    body.defining_inst(inner).is_some_and(|it| matches!(body.op(it), Op::IntegerLiteral | Op::FloatLiteral))
}

/// Whether the body costs no more than `limit`, counting roughly its machine instructions.
fn fits(body: &Body, limit: usize) -> bool {
    let cost = |inst| match body.op(inst) {
        Op::Builtin | Op::CondBr | Op::SwitchEnum | Op::SwitchValue => 1,
        op if op.is_call() => 2 + body.call_args(inst).len(),
        Op::PartialApply | Op::AllocRef | Op::AllocBox => 6,
        Op::DestroyValue | Op::ReleaseValue | Op::StrongRelease | Op::DestroyAddr => 3,
        Op::AllocStack | Op::DeallocStack => 0,
        op => usize::from(op.effects() != Effects::PURE && op.effects() != Effects::MARKER),
    };
    body.all_insts().try_fold(0, |sum, inst| Some(sum + cost(inst)).filter(|&sum| sum <= limit)).is_some()
}
