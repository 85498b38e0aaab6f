//! Follows the uses of a `@differentiable` value, a *bundle*, within the function that makes it.

use crate::sil::{Body, Flag, InstId, Op, ValueId};
use crate::types::{DerivativeKind, Types};

/// Whether an instruction makes a bundle and still lacks its derivatives.
pub(super) fn is_unresolved(body: &Body, inst: InstId) -> bool {
    matches!(body.op(inst), Op::DifferentiableFunction | Op::LinearFunction) && body.operands(inst).len() == 1
}

#[derive(Default)]
pub(super) struct Uses {
    /// The derivatives that are extracted. A transpose counts as a VJP.
    pub(super) kinds: Vec<DerivativeKind>,
    /// It goes somewhere that may extract anything.
    pub(super) escapes: bool,
    /// The bundle with its copies and conversions.
    values: Vec<ValueId>,
    originals: Vec<InstId>,
}

pub(super) fn uses_of(body: &Body, bundle: InstId) -> Uses {
    let mut uses = Uses { values: vec![body.result(bundle)], ..Uses::default() };
    let mut next = 0;
    while let Some(&value) = uses.values.get(next) {
        next += 1;
        for operand in body.uses(value) {
            let user = operand.inst;
            match body.op(user) {
                Op::CopyValue | Op::BeginBorrow | Op::MoveValue | Op::ConvertFunction | Op::ConvertEscapeToNoescape => {
                    uses.values.push(body.result(user));
                }
                Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract => match () {
                    () if body.has_flag(user, Flag::Original) => uses.originals.push(user),
                    () if body.has_flag(user, Flag::Jvp) => uses.kinds.push(DerivativeKind::Jvp),
                    () => uses.kinds.push(DerivativeKind::Vjp),
                },
                Op::Apply | Op::TryApply if operand.index == 0 => {}
                Op::DestroyValue | Op::EndBorrow | Op::DebugValue => {}
                _ => uses.escapes = true,
            }
        }
    }
    uses
}

/// Replaces each bundle that is only ever called by its plain function. That can then be inlined, and so be
/// differentiated with respect to its captures too. Returns whether there was one.
pub(super) fn dissolve(types: &Types, body: &mut Body) -> bool {
    let mut changed = false;
    for bundle in body.all_insts().filter(|&inst| is_unresolved(body, inst)).collect::<Vec<_>>() {
        let uses = uses_of(body, bundle);
        if uses.escapes || !uses.kinds.is_empty() {
            continue;
        }
        for value in uses.values {
            let plain = types.edit_sil_function(body.ty(value).ty, |ty| *ty = ty.clone().without_differentiability());
            body.set_type(value, body.ty(value).with(plain));
        }
        uses.originals.into_iter().chain([bundle]).for_each(|inst| body.replace(inst, body.operand(inst, 0)));
        changed = true;
    }
    changed
}
