//! Rewrites what only swiftc emits in terms of instructions that every pass knows.

use crate::sil::{Body, Builder, Flag, Imm, InstId, Op, ValueId};
use crate::types::{SilType, TypeKind, Types};

pub(super) fn rewrite(types: &Types, body: &mut Body) {
    for inst in body.all_insts().collect::<Vec<_>>() {
        let builder = &mut Builder::before(types, body, inst);
        match builder.body.op(inst) {
            Op::Metatype => dynamic_self_metatype(builder, inst),
            Op::SwitchEnum => default_with_payload(builder, inst),
            Op::TupleAddrConstructor => tuple_addr_constructor(builder, inst),
            _ => {}
        }
    }
}

/// `metatype $@thick @dynamic_self C.Type` is the type of the function's last argument, or that argument itself.
fn dynamic_self_metatype(builder: &mut Builder<'_>, inst: InstId) {
    let (types, ty) = (builder.types, builder.body.ty(builder.body.result(inst)));
    let &TypeKind::Metatype { instance, .. } = types.kind(ty.ty) else { return };
    let is_dynamic = matches!(types.kind(instance), TypeKind::DynamicSelf(_));
    let Some(&receiver) = builder.body.args(builder.body.entry()).last().filter(|_| is_dynamic) else { return };
    let is_metatype = matches!(types.kind(builder.type_of(receiver)), TypeKind::Metatype { .. });
    // The body may consume its receiver, so the type is taken first.
    builder.position = builder.body.start_of(builder.body.entry());
    let metatype =
        builder.convert(if is_metatype { Op::UncheckedTrivialBitCast } else { Op::ValueMetatype }, receiver, ty);
    builder.body.replace(inst, metatype);
}

/// A default that only one case can reach is passed that case's payload, or nothing, in place of the enum.
fn default_with_payload(builder: &mut Builder<'_>, switch: InstId) {
    let (body, ty) = (&*builder.body, builder.type_of(builder.body.operand(switch, 0)));
    let Some((None, default)) = body.switch_cases(switch).last() else { return };
    let is_listed = |case| body.switch_cases(switch).any(|(listed, _)| listed == Some(case));
    let unlisted: Vec<_> = builder.types.fields(ty).iter().copied().filter(|&case| !is_listed(case)).collect();
    if let ([case], [payload]) = (&unlisted[..], body.args(default))
        && !builder.types.same(body.ty(*payload).ty, ty)
    {
        let mut imms = body.imms(switch).to_vec();
        let at = imms.iter().rposition(|&imm| imm == Imm::Block(default)).unwrap_or_default();
        imms.insert(at, Imm::Decl(*case));
        builder.body.set_imms(switch, &imms);
    }
}

/// Moves each operand into one leaf of the tuple.
fn tuple_addr_constructor(builder: &mut Builder<'_>, inst: InstId) {
    let (operands, is_init) = (builder.body.operands(inst).to_vec(), builder.body.has_flag(inst, Flag::Init));
    let mut leaves = vec![operands[0]];
    for &source in &operands[1..] {
        let Some(destination) = next_leaf(builder, &mut leaves, builder.body.ty(source)) else { return };
        match (builder.body.ty(source).is_address, is_init) {
            (true, true) => builder.copy_addr(source, destination, &[Flag::Take, Flag::Init]),
            (true, false) => builder.copy_addr(source, destination, &[Flag::Take]),
            (false, true) => builder.store_init(source, destination),
            (false, false) => builder.effect(Op::Assign, &[source, destination], &[]),
        };
    }
    builder.body.remove(inst);
}

/// The next address on the stack that takes a value of this type, after splitting any tuples that do not.
fn next_leaf(builder: &mut Builder<'_>, stack: &mut Vec<ValueId>, wanted: SilType) -> Option<ValueId> {
    loop {
        let address = stack.pop()?;
        let ty = builder.type_of(address);
        match builder.types.as_tuple(ty).filter(|_| !builder.types.same(ty, wanted.ty)) {
            Some(elements) => stack.extend((0..elements.len()).rev().map(|index| builder.element(address, index))),
            None => return Some(address),
        }
    }
}
