//! Reads and edits the instructions of a Cranelift function.

use cranelift_codegen::ir::{Block, Function, Inst, Opcode, Value};

pub(super) fn all_insts(func: &Function) -> Vec<(Block, Inst)> {
    func.layout.blocks().flat_map(|block| func.layout.block_insts(block).map(move |inst| (block, inst))).collect()
}

pub(super) fn is_constant(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Iconst | Opcode::F32const | Opcode::F64const | Opcode::StackAddr)
}

pub(super) fn replace_operands(
    func: &mut Function,
    inst: Inst,
    mut replace: impl FnMut(&mut Function, Value) -> Value,
) {
    let mut operands: Vec<_> = func.dfg.inst_values(inst).collect();
    operands.iter_mut().for_each(|operand| *operand = replace(func, *operand));
    func.dfg.overwrite_inst_values(inst, operands.into_iter());
}
