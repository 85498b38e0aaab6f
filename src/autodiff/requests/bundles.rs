//! Follows the uses of a `@differentiable` value, a *bundle*, within the function that makes it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pushes::is_push;
use crate::sil::{Body, Builder, Flag, InstId, Module, Op, Ownership, Use, ValueId};
use crate::types::{DerivativeKind, Differentiability, SignatureId, TypeId, Types};

/// Whether an instruction makes a bundle and still lacks its derivatives.
pub(crate) fn is_unresolved(body: &Body, inst: InstId) -> bool {
    matches!(body.op(inst), Op::DifferentiableFunction | Op::LinearFunction) && body.operands(inst).len() == 1
}

pub(crate) fn makes_bundles(body: &Body) -> bool {
    body.all_insts().any(|inst| is_unresolved(body, inst))
}

/// A derivative, or with `None` the original. A transpose counts as a VJP.
pub(crate) type Part = Option<DerivativeKind>;

#[derive(Default)]
pub(crate) struct Uses {
    /// The instructions that extract a part, or that call the bundle.
    parts: Vec<(InstId, Part)>,
    /// Its other uses.
    escapes: Vec<Use>,
    /// Its copies and conversions, and the ends of their lives, each after its operand's definition.
    chain: Vec<InstId>,
}

impl Uses {
    pub(crate) fn of(body: &Body, bundle: InstId) -> Self {
        Self::of_value(body, body.result(bundle))
    }

    fn of_value(body: &Body, bundle: ValueId) -> Self {
        let (mut uses, mut pending) = (Self::default(), vec![bundle]);
        while let Some(value) = pending.pop() {
            for Use { inst, index } in body.uses(value) {
                match body.op(inst) {
                    Op::CopyValue
                    | Op::BeginBorrow
                    | Op::MoveValue
                    | Op::ConvertFunction
                    | Op::ConvertEscapeToNoescape => {
                        uses.chain.push(inst);
                        pending.push(body.result(inst));
                    }
                    Op::DestroyValue | Op::EndBorrow | Op::DebugValue => uses.chain.push(inst),
                    Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract => {
                        let kind =
                            if body.has_flag(inst, Flag::Jvp) { DerivativeKind::Jvp } else { DerivativeKind::Vjp };
                        uses.parts.push((inst, (!body.has_flag(inst, Flag::Original)).then_some(kind)));
                    }
                    Op::Apply | Op::TryApply if index == 0 => uses.parts.push((inst, None)),
                    _ => uses.escapes.push(Use { inst, index }),
                }
            }
        }
        uses
    }

    pub(crate) fn has(&self, part: Part) -> bool {
        self.parts.iter().any(|it| it.1 == part)
    }

    pub(crate) fn pushes(&self, module: &Module, body: &Body) -> Vec<InstId> {
        self.escapes.iter().map(|it| it.inst).filter(|&inst| is_push(module, body, inst)).collect()
    }
}

/// What becomes of a bundle, here and in the functions that it is passed to.
#[derive(Default)]
pub(crate) struct Fate {
    pub(crate) extracted: Vec<DerivativeKind>,
    /// It goes somewhere that may extract anything.
    pub(crate) escapes: bool,
}

pub(crate) fn fate(module: &Module, body: &Body, bundle: InstId) -> Fate {
    let (mut fate, mut pending, mut seen) = (Fate::default(), vec![(body, body.result(bundle))], FxHashSet::default());
    while let Some((body, value)) = pending.pop() {
        let (uses, is_passed) = (Uses::of_value(body, value), body.defining_inst(value).is_none());
        fate.extracted.extend(uses.parts.iter().filter_map(|it| it.1));
        // A callee that puts the original in another bundle will need this one's derivatives for that.
        let is_kept = |&(inst, part): &(InstId, Part)| {
            let is_only_called = || body.uses(body.result(inst)).all(|it| body.op(it.inst).is_call() && it.index == 0);
            part.is_none() && !body.op(inst).is_call() && !is_only_called()
        };
        fate.escapes |= is_passed && uses.parts.iter().any(is_kept);
        for Use { inst, index } in uses.escapes {
            let callee = body.direct_callee(inst).filter(|&it| body.op(inst).is_call() && !module[it].is_barrier());
            match callee.and_then(|id| Some((id, module[id].body()?))) {
                _ if is_push(module, body, inst) => fate.extracted.extend(is_passed.then_some(DerivativeKind::Jvp)),
                Some((id, callee)) => {
                    pending.extend(seen.insert((id, index)).then(|| (callee, callee.args(callee.entry())[index - 1])))
                }
                None => fate.escapes = true,
            }
        }
    }
    fate
}

/// Drops the derivatives of each bundle that only wraps those of another, as swiftc's reabstraction makes it. Its
/// original can be seen through, which they cannot.
pub(crate) fn forget_wrapped_derivatives(types: &Types, body: &mut Body) {
    let is_wrapped = |mut value: ValueId| loop {
        let Some(inst) = body.defining_inst(value) else { return false };
        match body.op(inst) {
            Op::DifferentiableFunctionExtract => return body.has_flag(inst, Flag::Vjp),
            Op::PartialApply | Op::ConvertFunction | Op::ConvertEscapeToNoescape | Op::CopyValue | Op::BeginBorrow => {
                let is_thunk = body.op(inst) != Op::PartialApply || body.operands(inst).len() == 2;
                let Some(&inner) = body.operands(inst).last().filter(|_| is_thunk) else { return false };
                value = inner;
            }
            _ => return false,
        }
    };
    let is_wrapper = |&inst: &InstId| {
        body.op(inst) == Op::DifferentiableFunction && body.operands(inst).get(2).is_some_and(|&it| is_wrapped(it))
    };
    for bundle in body.all_insts().filter(is_wrapper).collect::<Vec<_>>() {
        let operands = body.operands(bundle).to_vec();
        body.set_operands(bundle, &operands[..1]);
        operands[1..].iter().for_each(|&derivative| Builder::before(types, body, bundle).destroy_value(derivative));
    }
}

/// The type of one part of a bundle of type `ty`.
pub(crate) fn part_type(types: &Types, ty: TypeId, part: Part, signature: SignatureId) -> Option<TypeId> {
    let bundle = types.as_sil_function(ty)?;
    match part {
        None => Some(types.sil_function(bundle.clone().without_differentiability())),
        Some(_) if bundle.differentiability == Differentiability::Linear => {
            types.transpose_type(ty, &bundle.derivative_config(), signature)
        }
        Some(kind) => types.derivative_type(ty, &bundle.derivative_config(), kind, signature),
    }
}

/// Makes the users of one part of a bundle use `function` instead, which is owned and then lives as the bundle does.
/// A plain closure can be inlined, and so be differentiated with respect to its captures too.
pub(crate) fn bypass(types: &Types, body: &mut Body, bundle: InstId, part: Part, function: ValueId) {
    let uses = Uses::of(body, bundle);
    let mut twins = FxHashMap::from_iter([(body.result(bundle), function)]);
    let mut handed_over = Vec::new();
    for &inst in uses.chain.iter().filter(|&&inst| body.op(inst) != Op::DebugValue).collect::<Vec<_>>() {
        let (op, imms, operand) = (body.op(inst), body.imms(inst).to_vec(), twins[&body.operand(inst, 0)]);
        let retyped =
            |it| body.ty(it).with(part_type(types, body.ty(it).ty, part, body.signature).unwrap_or(TypeId::UNKNOWN));
        let results: Vec<_> = body.results(inst).map(retyped).collect();
        let twin = Builder::before(types, body, inst).emit(op, &[operand], &imms, &results);
        twins.extend(body.results(inst).zip(body.results(twin)));
    }
    for (&value, &twin) in &twins {
        let consumers = body.uses(value).filter(|&it| !uses.chain.contains(&it.inst) && body.consumes(types, it));
        handed_over.extend(consumers.map(|it| (it.inst, twin)));
    }
    handed_over.sort_unstable();
    handed_over.into_iter().for_each(|(consumer, twin)| Builder::before(types, body, consumer).destroy_value(twin));
    for (user, _) in uses.parts.into_iter().filter(|it| it.1 == part) {
        let twin = twins[&body.operand(user, 0)];
        if body.op(user).is_call() {
            body.set_operand(Use { inst: user, index: 0 }, twin)
        } else {
            body.replace(user, twin)
        }
    }
    remove_if_unused(types, body, bundle);
}

pub(crate) fn remove_if_unused(types: &Types, body: &mut Body, bundle: InstId) {
    let rest = Uses::of(body, bundle);
    if rest.parts.is_empty() && rest.escapes.is_empty() {
        rest.chain.into_iter().for_each(|inst| body.remove(inst));
        let original = body.operand(bundle, 0);
        Builder::before(types, body, bundle).destroy_value(original);
        body.remove(bundle);
    }
}

/// Bypasses each bundle that lacks its derivatives, for those who only call it. Returns whether there was one.
pub(crate) fn expose_originals(types: &Types, body: &mut Body) -> bool {
    let is_called = |&inst: &InstId| body.has_ownership && is_unresolved(body, inst) && Uses::of(body, inst).has(None);
    let bundles: Vec<_> = body.all_insts().filter(is_called).collect();
    for &bundle in &bundles {
        let mut original = body.operand(bundle, 0);
        // Nothing ends the life of a bundle without ownership, so nothing would end that of a copy.
        if body.ownership(types, body.result(bundle)) != Ownership::None {
            original = Builder::before(types, body, bundle).copy_value(original);
        }
        bypass(types, body, bundle, None, original);
    }
    !bundles.is_empty()
}
