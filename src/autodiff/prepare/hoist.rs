//! Loads each array that a loop only reads once, before the loop.
//!
//! The reverse half can then keep one reference to the array and read its elements again, instead of having each
//! element saved.

use rustc_hash::FxHashMap;

use crate::analysis::{Dominators, LoopId, Loops};
use crate::autodiff::flow::{is_address_projection, is_write, writes_through};
use crate::autodiff::partials;
use crate::autodiff::primitives::Primitive;
use crate::sil::{Body, Builder, Flag, GlobalId, Imm, InstId, Module, Op, Use, ValueId};
use crate::types::{SilType, Types};

/// A variable, and the fields or elements that lead to a part of it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    variable: Variable,
    steps: Vec<(Op, Imm, SilType)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(ValueId),
    Global(GlobalId),
}

/// The body must be normalized.
pub(crate) fn hoist_loads(types: &Types, module: &Module, body: &mut Body) {
    let dominators = Dominators::new(body);
    let loops = Loops::new(body, &dominators);
    for (id, natural) in loops.iter().rev().filter(|_| body.has_ownership).collect::<Vec<_>>() {
        let Some(preheader) = dominators.immediate_dominator(natural.header) else { continue };
        let mut hoisted = FxHashMap::default();
        for (load, path) in invariant_loads(types, module, body, &loops, id) {
            let value = *hoisted.entry(path).or_insert_with_key(|path| {
                let mut builder = Builder::before(types, body, body.terminator(preheader));
                let base = match path.variable {
                    Variable::Local(address) => address,
                    Variable::Global(global) => builder.global_addr(module, global),
                };
                let address =
                    path.steps.iter().fold(base, |base, &(op, imm, ty)| builder.value(op, &[base], &[imm], ty));
                let value = builder.load_copy(address);
                for (_, exit) in loops.exits(builder.body, id) {
                    builder.position = builder.body.start_of(exit);
                    builder.destroy_value(value);
                }
                value
            });
            body.set_op(load, if body.op(load) == Op::Load { Op::CopyValue } else { Op::BeginBorrow });
            body.set_imms(load, &[]);
            body.set_operands(load, &[value]);
        }
    }
}

fn invariant_loads(types: &Types, module: &Module, body: &Body, loops: &Loops, id: LoopId) -> Vec<(InstId, Path)> {
    let (mut loads, mut changed, mut has_unseen_writes) = (Vec::new(), Vec::new(), false);
    for inst in loops[id].blocks.iter().flat_map(|&block| body.insts(block)) {
        let op = body.op(inst);
        if op == Op::LoadBorrow || (op == Op::Load && body.has_flag(inst, Flag::Copy)) {
            loads.extend(path_of(body, body.operand(inst, 0)).filter(|it| it.1).map(|it| (inst, it.0)));
            continue;
        }
        let is_c = body
            .direct_callee(inst)
            .is_some_and(|callee| partials::of_c_function(module[callee].name.as_str()).is_some());
        has_unseen_writes |= op.is_call() && !is_c && Primitive::called_by(module, body, inst).is_none();
        for (index, &operand) in body.operands(inst).iter().enumerate().filter(|(_, it)| body.ty(**it).is_address) {
            let ends_value = matches!(op, Op::DestroyAddr | Op::InjectEnumAddr) || body.has_flag(inst, Flag::Take);
            if ends_value || is_write(types, body, Use { inst, index }) {
                changed.extend(path_of(body, operand).map(|it| it.0));
            }
        }
    }
    let is_invariant = |path: &Path| {
        let overlaps =
            |other: &Path| other.variable == path.variable && other.steps.iter().zip(&path.steps).all(|(a, b)| a == b);
        !changed.iter().any(overlaps)
            && match path.variable {
                Variable::Global(global) => module[global].is_let || !has_unseen_writes,
                Variable::Local(address) => {
                    body.defining_block(address).is_some_and(|block| !loops.contains(id, block))
                        && (!has_unseen_writes || is_private(types, module, body, address))
                }
            }
    };
    loads.retain(|(_, path)| is_invariant(path));
    loads
}

/// Whether only this function's own instructions can write to a local variable.
fn is_private(types: &Types, module: &Module, body: &Body, address: ValueId) -> bool {
    let is_escape = |&inst: &InstId| matches!(body.op(inst), Op::PartialApply | Op::AddressToPointer);
    // A captured variable can also be reached through any other closure.
    let calls_closures = || {
        let is_closure = |&operand: &ValueId| {
            types.as_sil_function(body.ty(operand).ty).is_some_and(|it| it.representation.has_context())
        };
        body.all_insts().any(|inst| {
            body.op(inst).is_call()
                && Primitive::called_by(module, body, inst).is_none()
                && body.operands(inst).iter().any(is_closure)
        })
    };
    let is_argument = body.defining_inst(address).is_none();
    !(writes_through(types, body, address).iter().any(is_escape) || (is_argument && calls_closures()))
}

/// The path to an address, as far as it is one of fields and elements, and whether that is all the way.
fn path_of(body: &Body, mut address: ValueId) -> Option<(Path, bool)> {
    let (mut steps, mut is_exact) = (Vec::new(), true);
    while let Some(inst) = body.defining_inst(address).filter(|&inst| is_address_projection(body.op(inst))) {
        match body.op(inst) {
            op @ (Op::StructElementAddr | Op::TupleElementAddr) => {
                steps.push((op, *body.imms(inst).first()?, body.ty(address)))
            }
            Op::BeginAccess => {}
            _ => (steps, is_exact) = (Vec::new(), false),
        }
        address = body.operand(inst, 0);
    }
    steps.reverse();
    let variable = match body.defining_inst(address) {
        Some(inst) if body.op(inst) == Op::GlobalAddr => Variable::Global(body.global_imm(inst)?),
        Some(inst) if body.op(inst) != Op::AllocStack => return None,
        _ => Variable::Local(address),
    };
    Some((Path { variable, steps }, is_exact))
}
