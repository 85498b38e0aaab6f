//! Compiles the functions of an image on all cores.
//!
//! Invariant: functions are defined in the order of their IDs, so the output does not depend on scheduling.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::print_errors::pretty_error;
use cranelift_codegen::{CompiledCode, Context, ir};
use cranelift_entity::SecondaryMap;
use cranelift_module::{FuncId, Module, ModuleReloc};
use rayon::prelude::*;

use super::loops::isolate_inner_loops;
use super::spills::spill_far_values;
use super::{Image, Target};

/// Functions start on a cache line, so that the speed of a loop does not depend on the code before it.
const FUNCTION_ALIGNMENT: u64 = 64;

pub(super) struct Compiled {
    pub(super) id: FuncId,
    pub(super) code: CompiledCode,
    relocations: Vec<ModuleReloc>,
}

/// Moves all of `image` into `module`. The image keeps its names and spans.
pub(super) fn compile_into(
    image: &mut Image,
    target: &Target,
    module: &mut dyn Module,
) -> Result<Vec<Compiled>, String> {
    image.load_symbols(module).map_err(|error| error.to_string())?;
    let mut bodies: Vec<_> = image.code.iter_mut().filter_map(|(id, code)| Some((id, code.body.take()?))).collect();
    // The largest go first, so that no core is left to finish one alone.
    bodies.sort_by_key(|(_, body)| std::cmp::Reverse(body.dfg.num_insts()));
    let mut results: Vec<_> = bodies
        .into_iter()
        .par_bridge()
        .map_init(Context::new, |context, (id, body)| (id, compile(context, target, id, body)))
        .collect();
    results.sort_by_key(|(id, _)| *id);
    let define = |(id, result): (FuncId, Result<Compiled, String>)| {
        let compiled = result.map_err(|error| format!("cannot compile '{}': {error}", image.code[id].name))?;
        module
            .define_function_bytes(id, FUNCTION_ALIGNMENT, compiled.code.code_buffer(), &compiled.relocations)
            .map_err(|error| error.to_string())?;
        Ok(compiled)
    };
    results.into_iter().map(define).collect()
}

fn compile(context: &mut Context, target: &Target, id: FuncId, body: ir::Function) -> Result<Compiled, String> {
    context.clear();
    context.func = body;
    remove_dead_loads(&mut context.func);
    if target.isolates_loops {
        isolate_inner_loops(context);
    }
    spill_far_values(&mut context.func, target.isa.pointer_type());
    context
        .compile(&*target.isa, &mut ControlPlane::default())
        .map_err(|error| pretty_error(error.func, error.inner))?;
    let code = context.take_compiled_code().ok_or("Cranelift gave no code")?;
    let relocations = code.buffer.relocs().iter().map(|it| ModuleReloc::from_mach_reloc(it, &context.func, id));
    Ok(Compiled { id, relocations: relocations.collect(), code })
}

/// A value is loaded whole even if only a part is used. Cranelift skips dead arithmetic, but not a dead load.
fn remove_dead_loads(body: &mut ir::Function) {
    let insts: Vec<_> = body.layout.blocks().flat_map(|block| body.layout.block_insts(block)).collect();
    let mut uses = SecondaryMap::<ir::Value, u32>::new();
    insts.iter().flat_map(|&inst| body.dfg.inst_values(inst)).for_each(|value| uses[value] += 1);
    for inst in insts.into_iter().rev() {
        let (opcode, results) = (body.dfg.insts[inst].opcode(), body.dfg.inst_results(inst));
        let has_effect = opcode.is_call() || opcode.can_store() || opcode.can_trap() || opcode.other_side_effects();
        if !has_effect && !results.is_empty() && results.iter().all(|&result| uses[result] == 0) {
            body.dfg.inst_values(inst).for_each(|value| uses[value] -= 1);
            body.layout.remove_inst(inst);
        }
    }
}
