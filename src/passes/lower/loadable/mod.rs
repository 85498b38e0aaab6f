//! Loadable by address: passes and returns large values through memory.
//!
//! ```sil
//! sil @f : $(Big) -> Big       // becomes: sil @f : $(@in_guaranteed Big) -> @out Big
//! ```
//!
//! Invariant: every function type is rewritten by the same rule, wherever it stands, so function values stay callable.
//! Only the declared type of a stored property or a payload is not, and a cast stands between it and its uses.

mod calls;
mod signatures;

use signatures::Signatures;

use crate::sil::{Body, Builder, Imm, InstId, Module, Op, Stage, Use, ValueId};
use crate::types::{SignatureId, SilType, TypeId, Types};

/// Opaque values are not passed in memory, so a module that has them is left alone.
pub(crate) fn loadable_by_address(module: &mut Module, types: &Types) {
    if module.opaque_values {
        return;
    }
    let mut signatures = Signatures::new(types);
    for (_, function) in module.functions_mut() {
        let old = function.ty;
        function.ty = signatures.rewrite(old, SignatureId::EMPTY);
        let new = function.ty;
        if let Some(body) = function.body_mut() {
            let calls = retype_body(&mut signatures, body);
            let lent = calls::rewrite_entry_and_exits(types, body, old, new);
            calls.into_iter().for_each(|(call, old_callee)| calls::rewrite_call(types, body, call, old_callee, &lent));
        }
    }
    for global in module.globals().map(|(global, _)| global).collect::<Vec<_>>() {
        let global = &mut module[global];
        global.ty.ty = signatures.rewrite(global.ty.ty, SignatureId::EMPTY);
        global.initializer.iter_mut().for_each(|body| _ = retype_body(&mut signatures, body));
    }
    let is_raw = |body: &Body| body.all_insts().any(|inst| body.is_raw_only(inst));
    if module.stage != Stage::Raw || !module.functions().filter_map(|(_, function)| function.body()).any(is_raw) {
        module.stage = Stage::Lowered;
    }
}

/// Gives the calls whose callee's type changed, each with the type that it had.
fn retype_body(signatures: &mut Signatures<'_>, body: &mut Body) -> Vec<(InstId, TypeId)> {
    let (types, signature) = (signatures.types, body.signature);
    let mut rewrite = |ty: SilType| ty.with(signatures.rewrite(ty.ty, signature));
    let insts: Vec<_> = body.all_insts().collect();
    let undefs =
        insts.iter().flat_map(|&inst| body.operands(inst)).copied().filter(|&it| body.defining_block(it).is_none());
    let args = body.blocks().flat_map(|block| body.args(block)).copied();
    let values = args.chain(insts.iter().flat_map(|&inst| body.results(inst))).chain(undefs);
    let changed: crate::base::OrderedMap<_, _> = values
        .map(|value| (value, (body.ty(value), rewrite(body.ty(value)))))
        .filter(|(_, (old, new))| old != new)
        .collect();
    for &inst in &insts {
        body.map_imms(inst, |imm| Some(if let Imm::Type(ty) = imm { Imm::Type(rewrite(ty)) } else { imm }));
    }
    let mut calls = Vec::new();
    for (&value, &(old, new)) in &changed {
        let uses: Vec<_> = body.uses(value).collect();
        let retyped = if has_declared_type(types, body, value) {
            let position = match body.defining_inst(value) {
                Some(inst) => body.after(inst),
                None => body.start_of(body.defining_block(value).unwrap_or_else(|| body.entry())),
            };
            cast(&mut Builder::at(types, body, position, Default::default()), value, new)
        } else {
            body.set_type(value, new);
            value
        };
        for operand @ Use { inst, index } in uses {
            let is_stored =
                matches!(body.op(inst), Op::Struct | Op::Enum) && is_declared(types, body.ty(body.result(inst)));
            let passed = if is_stored { cast(&mut Builder::before(types, body, inst), retyped, old) } else { retyped };
            body.set_operand(operand, passed);
            if index == 0 && matches!(body.op(inst), Op::Apply | Op::TryApply | Op::PartialApply) {
                calls.push((inst, old.ty));
            }
        }
    }
    calls
}

/// Whether the types of the parts come from a declaration, and not from the type itself.
fn is_declared(types: &Types, aggregate: SilType) -> bool {
    types.optional_payload(aggregate.ty).is_none()
}

fn has_declared_type(types: &Types, body: &Body, value: ValueId) -> bool {
    let from_switch = || body.incoming(body.defining_block(value)?).first().copied();
    body.defining_inst(value).or_else(from_switch).is_some_and(|inst| {
        use Op::*;
        let is_projection = matches!(
            body.op(inst),
            StructExtract
                | StructElementAddr
                | DestructureStruct
                | RefElementAddr
                | UncheckedEnumData
                | InitEnumDataAddr
                | UncheckedTakeEnumDataAddr
                | SwitchEnum
        );
        is_projection && is_declared(types, body.ty(body.operand(inst, 0)))
    })
}

fn cast(builder: &mut Builder<'_>, value: ValueId, to: SilType) -> ValueId {
    let op = match () {
        () if to.is_address => Op::UncheckedAddrCast,
        () if builder.body.has_ownership => Op::UncheckedValueCast,
        () => Op::UncheckedBitwiseCast,
    };
    builder.convert(op, value, to)
}
