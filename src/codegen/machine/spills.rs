//! Keeps the far-reaching values of a huge function in memory.
//!
//! Cranelift's register allocator records each value in each block that it lives through. That is quadratic where
//! thousands of values each live through thousands of blocks, and nearly all of them would be spilled anyway.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{
    Block, Function, InstBuilder, StackSlot, StackSlotData, StackSlotKind, Type, Value, ValueDef,
};
use cranelift_entity::SecondaryMap;

use super::instructions::{all_insts, is_constant, replace_operands};
use crate::base::OrderedMap;

/// How many blocks away from its definition, in the layout, a use is far.
const FAR: usize = 64;

/// How many blocks all far-reaching values together may span, and still be left to the allocator.
const SPAN_BUDGET: usize = 100_000;

pub(super) fn spill_far_values(func: &mut Function, pointer: Type) {
    if func.dfg.num_blocks() <= FAR {
        return;
    }
    let mut places = SecondaryMap::<Block, usize>::new();
    func.layout.blocks().enumerate().for_each(|(place, block)| places[block] = place);
    let far_distance = |func: &Function, value: Value, user: Block| {
        Some(places[home(func, value)?].abs_diff(places[user])).filter(|&distance| distance > FAR)
    };
    let (insts, mut spans) = (all_insts(func), OrderedMap::<Value, usize>::default());
    for &(block, inst) in &insts {
        for value in func.dfg.inst_values(inst).map(|value| func.dfg.resolve_aliases(value)) {
            if let Some(distance) = far_distance(func, value, block) {
                spans.entry(value).and_modify(|span| *span = distance.max(*span)).or_insert(distance);
            }
        }
    }
    if spans.values().sum::<usize>() <= SPAN_BUDGET {
        return;
    }
    let slots: OrderedMap<_, _> = spans.keys().map(|&value| (value, store(func, value, pointer))).collect();
    for (block, inst) in insts {
        replace_operands(func, inst, |func, value| {
            let value = func.dfg.resolve_aliases(value);
            far_distance(func, value, block).map_or(value, |_| {
                let (ty, location) = (func.dfg.value_type(value), func.srcloc(inst));
                let mut cursor = FuncCursor::new(func).at_inst(inst).with_srcloc(location);
                match slots[&value] {
                    Some(slot) => cursor.ins().stack_load(pointer, ty, slot, 0),
                    None => {
                        let constant = cursor.func.dfg.value_def(value).unwrap_inst();
                        let copy = cursor.func.dfg.clone_inst(constant);
                        cursor.insert_inst(copy);
                        cursor.func.dfg.first_result(copy)
                    }
                }
            })
        });
    }
}

fn home(func: &Function, value: Value) -> Option<Block> {
    match func.dfg.value_def(value) {
        ValueDef::Param(block, _) => Some(block),
        ValueDef::Result(inst, _) => func.layout.inst_block(inst),
        ValueDef::Union(..) => None,
    }
}

/// Stores a value where it is defined. A constant needs no slot, as it can be made again.
fn store(func: &mut Function, value: Value, pointer: Type) -> Option<StackSlot> {
    let (definition, block) = (func.dfg.value_def(value).inst(), home(func, value)?);
    if definition.is_some_and(|inst| is_constant(func.dfg.insts[inst].opcode())) {
        return None;
    }
    let size = func.dfg.value_type(value).bytes();
    let slot = func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, size.ilog2() as u8));
    let cursor = FuncCursor::new(func);
    let mut cursor = match definition {
        Some(inst) => cursor.after_inst(inst),
        None => cursor.at_first_insertion_point(block),
    };
    cursor.ins().stack_store(pointer, value, slot, 0);
    Some(slot)
}
