//! Turns swiftc's casts of references to existentials into casts in memory, which are the only ones that we expand.

use crate::passes::specialize::dispatch::coerce;
use crate::sil::{Body, Builder, Flag, Imm, InstId, Op};
use crate::types::{TypeKind, Types};

pub(super) fn move_casts_to_memory(types: &Types, body: &mut Body) {
    for inst in body.all_insts().filter(|&inst| is_existential_value_cast(types, body, inst)).collect::<Vec<_>>() {
        cast_in_memory(&mut Builder::before(types, body, inst), inst);
    }
}

/// Code generation does any other cast of a value itself.
fn is_existential_value_cast(types: &Types, body: &Body, inst: InstId) -> bool {
    let target = body.imms(inst).iter().rev().find_map(|imm| if let Imm::Formal(ty) = *imm { Some(ty) } else { None });
    matches!(body.op(inst), Op::CheckedCastBr | Op::UnconditionalCheckedCast)
        && target
            .is_some_and(|ty| matches!(types.kind(ty), TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. }))
}

/// Casts a copy in memory instead. That only decides: the result is the same pointer as the operand.
fn cast_in_memory(builder: &mut Builder<'_>, inst: InstId) {
    let (value, successors) =
        (builder.body.operand(inst, 0), builder.body.successors(builder.block()).collect::<Vec<_>>());
    let is_forced = builder.body.op(inst) == Op::UnconditionalCheckedCast;
    let outcomes: Vec<_> = match is_forced {
        true => vec![Some(builder.body.result(inst))],
        false => successors.iter().map(|&block| builder.body.args(block).first().copied()).collect(),
    };
    let Some(&Some(result)) = outcomes.first() else { return };
    let [source, destination] = [value, result].map(|it| builder.alloc_stack(builder.type_of(it)));
    let copy = builder.copy_value(value);
    builder.store_init(copy, source);
    let formals = builder.body.imms(inst).iter().copied().filter(|imm| matches!(imm, Imm::Formal(_)));
    let mut imms: Vec<_> = formals.collect();
    if imms.len() < 2 {
        imms.insert(0, Imm::Formal(builder.type_of(value)));
    }
    if !is_forced {
        imms.insert(0, Imm::Flag(Flag::TakeAlways));
        imms.extend(successors.iter().copied().map(Imm::Block));
    }
    builder.effect(
        if is_forced { Op::UnconditionalCheckedCastAddr } else { Op::CheckedCastAddrBr },
        &[source, destination],
        &imms,
    );
    for (index, outcome) in outcomes.into_iter().enumerate() {
        if !is_forced {
            builder.position = builder.body.start_of(successors[index]);
        }
        if index == 0 {
            builder.destroy_addr(destination);
        }
        [destination, source].into_iter().for_each(|slot| builder.dealloc_stack(slot));
        if let Some(outcome) = outcome {
            let same = coerce(builder, value, builder.body.ty(outcome));
            builder.body.replace_all_uses(outcome, same);
            builder.body.remove_arg(outcome);
        }
    }
    builder.body.remove(inst);
}
