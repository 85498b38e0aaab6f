//! Prepares inner loops for Cranelift's register allocator.
//!
//! The allocator treats a value, and all that it flows into, as one range. If any part of that crosses a call, it may
//! spill the part inside a hot loop too. So values are copied on the way into and out of each inner loop, by
//! instructions that the allocator does not see through, and the loop's own ranges are short and heavily used.

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I128;
use cranelift_codegen::ir::{Block, Function, Inst, InstBuilder, InstructionData, Opcode, Value, ValueDef};
use cranelift_codegen::loop_analysis::Loop;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::instructions::{all_insts, is_constant, replace_operands};
use crate::base::OrderedMap;

#[derive(Clone, Default)]
struct Region {
    blocks: Vec<Block>,
    /// The one branch into the loop.
    entry: Option<Inst>,
    /// The warm blocks that only this loop leads to.
    exits: Vec<Block>,
}

pub(super) fn isolate_inner_loops(context: &mut Context) {
    context.compute_cfg();
    context.compute_domtree();
    context.compute_loop_analysis();
    let regions = inner_loops(context);
    if regions.is_empty() {
        return;
    }
    let mut region_of = SecondaryMap::<Block, Option<usize>>::new();
    for (index, region) in regions.iter().enumerate() {
        region.blocks.iter().for_each(|&block| region_of[block] = Some(index));
    }
    copy_outputs(context, &regions, &region_of);
    for (index, region) in regions.iter().enumerate() {
        copy_inputs(&mut context.func, region, |block| region_of[block] == Some(index));
        hoist_float_constants(&mut context.func, region);
    }
    delay_steps(context, &region_of);
}

fn inner_loops(context: &Context) -> Vec<Region> {
    let Context { func, cfg, loop_analysis: loops, .. } = context;
    let mut regions = SecondaryMap::<Loop, Region>::new();
    for block in func.layout.blocks() {
        loops.innermost_loop(block).into_iter().for_each(|id| regions[id].blocks.push(block));
    }
    loops.loops().filter_map(|id| loops.loop_parent(id)).for_each(|outer| regions[outer].blocks.clear());
    let complete = |id: Loop| {
        let (mut region, is_outside) = (std::mem::take(&mut regions[id]), |block| !loops.is_in_loop(block, id));
        let mut entries = cfg.pred_iter(loops.loop_header(id)).filter(|edge| is_outside(edge.block));
        region.entry = entries.next().filter(|_| entries.next().is_none()).map(|edge| edge.inst);
        let exits = region.blocks.iter().flat_map(|&block| cfg.succ_iter(block));
        region.exits =
            exits.filter(|&it| is_outside(it) && !func.layout.is_cold(it) && cfg.pred_iter(it).count() == 1).collect();
        region
    };
    loops.loops().map(complete).filter(|region| !region.blocks.is_empty()).collect()
}

/// The block that defines a value worth holding in a register.
fn home(func: &Function, value: Value) -> Option<Block> {
    match func.dfg.value_def(value) {
        _ if func.dfg.value_type(value) == I128 => None,
        ValueDef::Param(block, _) => Some(block),
        ValueDef::Result(inst, _) if is_constant(func.dfg.insts[inst].opcode()) => None,
        ValueDef::Result(inst, _) => func.layout.inst_block(inst),
        ValueDef::Union(..) => None,
    }
}

/// An addition of zero would be folded into the addresses that use it.
fn copy_before(func: &mut Function, inst: Inst, value: Value) -> Value {
    let (ty, location) = (func.dfg.value_type(value), func.srcloc(inst));
    let mut cursor = FuncCursor::new(func).at_inst(inst).with_srcloc(location);
    if ty.is_int() { cursor.ins().rotr_imm_u(value, 0) } else { cursor.ins().bor(value, value) }
}

fn copy_inputs(func: &mut Function, region: &Region, is_inside: impl Fn(Block) -> bool) {
    let Some(entry) = region.entry.filter(|&entry| func.dfg.insts[entry].opcode() == Opcode::Jump) else { return };
    let is_input = |func: &Function, value| home(func, value).is_some_and(|block| !is_inside(block));
    replace_operands(
        func,
        entry,
        |func, value| if is_input(func, value) { copy_before(func, entry, value) } else { value },
    );
    let mut copies = FxHashMap::default();
    for inst in warm_insts(func, region) {
        replace_operands(func, inst, |func, value| {
            if is_input(func, value) {
                *copies.entry(value).or_insert_with(|| copy_before(func, entry, value))
            } else {
                value
            }
        });
    }
}

fn copy_outputs(context: &mut Context, regions: &[Region], region_of: &SecondaryMap<Block, Option<usize>>) {
    let Context { func, domtree, .. } = context;
    let mut copies = FxHashMap::default();
    for (block, inst) in all_insts(func) {
        replace_operands(func, inst, |func, value| {
            let left = home(func, value).and_then(|home| region_of[home]).filter(|&it| region_of[block] != Some(it));
            let exit =
                left.and_then(|left| regions[left].exits.iter().find(|&&exit| domtree.block_dominates(exit, block)));
            match exit.and_then(|&exit| Some((exit, func.layout.first_inst(exit)?))) {
                Some((exit, first)) => *copies.entry((value, exit)).or_insert_with(|| copy_before(func, first, value)),
                None => value,
            }
        });
    }
}

/// Where Cranelift cannot read a constant from memory, it would take two instructions to make it on each turn.
fn hoist_float_constants(func: &mut Function, region: &Region) {
    let Some(entry) = region.entry else { return };
    let mut hoisted = FxHashMap::default();
    for inst in warm_insts(func, region) {
        replace_operands(func, inst, |func, value| {
            let definition =
                func.dfg.value_def(value).inst().map(|definition| (definition, func.dfg.insts[definition]));
            let Some((definition, data)) =
                definition.filter(|(_, it)| matches!(it.opcode(), Opcode::F32const | Opcode::F64const))
            else {
                return value;
            };
            *hoisted.entry(data).or_insert_with(|| {
                let copy = func.dfg.clone_inst(definition);
                func.layout.insert_inst(copy, entry);
                func.dfg.first_result(copy)
            })
        });
    }
}

/// Moves each `x + constant` down to its first use. Then `x` is dead by that time, and they can share a register.
fn delay_steps(context: &mut Context, region_of: &SecondaryMap<Block, Option<usize>>) {
    let Context { func, domtree, .. } = context;
    let mut steps = OrderedMap::<(Inst, Block), Vec<(Inst, Block)>>::default();
    for (block, inst) in all_insts(func) {
        for definition in func.dfg.inst_values(inst).filter_map(|value| func.dfg.value_def(value).inst()) {
            if let InstructionData::Binary { opcode: Opcode::Iadd | Opcode::Isub, args: [base, step] } =
                func.dfg.insts[definition]
                && matches!(func.dfg.value_def(base), ValueDef::Param(..))
                && home(func, step).is_none()
                && let Some(home) = func.layout.inst_block(definition).filter(|&home| region_of[home].is_some())
            {
                steps.entry((definition, home)).or_default().push((inst, block));
            }
        }
    }
    for ((step, home), users) in steps {
        let mut dominators =
            std::iter::successors(Some(users[0].1), |&block| domtree.idom(block).filter(|_| block != home));
        let common = dominators.find(|&block| {
            region_of[block] == region_of[home] && users.iter().all(|user| domtree.block_dominates(block, user.1))
        });
        let first_user = |block| users.iter().find(|user| user.1 == block).map(|user| user.0);
        if let Some(place) = common.and_then(|block| first_user(block).or(func.layout.last_inst(block))) {
            func.layout.remove_inst(step);
            func.layout.insert_inst(step, place);
        }
    }
}

fn warm_insts(func: &Function, region: &Region) -> Vec<Inst> {
    let warm = region.blocks.iter().filter(|&&block| !func.layout.is_cold(block));
    warm.flat_map(|&block| func.layout.block_insts(block)).collect()
}
