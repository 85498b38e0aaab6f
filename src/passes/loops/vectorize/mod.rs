//! Runs most iterations of an element-wise loop several at a time, in 128-bit vectors.
//!
//! The original loop finishes the rest, and does all the work if two arrays turn out to be one. Each lane computes
//! just what its iteration did. Only in derivative code is a sum split among the lanes.

mod dependence;
mod emit;
mod plan;

use super::counter::{Counter, Evolution};
use super::region::{Region, regions};
use super::version::{branch_on_checks, fail_if};
use crate::passes::edit::{Editor, repair_uses};
use crate::sil::builtin::Builtin;
use crate::sil::{Builder, Ownership};
use emit::{Emitter, Ending};
use plan::Plan;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    let (regions, mut changed) = regions(editor);
    for region in &regions {
        changed |= vectorize(editor, region).is_some();
    }
    changed
}

fn vectorize(editor: &mut Editor<'_>, region: &Region) -> Option<()> {
    let is_one_block = region.blocks.len() == 2 && editor.body.insts(region.latch).count() == 1;
    let evolution = is_one_block.then(|| Evolution::new(editor, region))?;
    let counter = Counter::find(editor, &evolution)?;
    let plan = Plan::new(editor, region, &evolution)?;
    let group = plan.lanes * plan.unrolling;

    // The test goes in a block of its own, as the preheader may hold checks that trap.
    let entry = region.entry(editor.body);
    let test = editor.body.split_block_before(entry);
    Builder::at_end(editor.types, editor.body, region.preheader).br(test, &[]);
    let region = &Region {
        preheader: test,
        blocks: region.blocks.clone(),
        unconditional: region.unconditional.clone(),
        ..*region
    };
    let evolution = Evolution::new(editor, region);
    let (repeats, mut doubts) = counter.repeats(editor, &evolution)?;
    let mut builder = editor.before(entry);
    let least = builder.integer(builder.type_of(repeats), group as i64 - 1);
    doubts.push(builder.compare(Builtin::CmpSlt, repeats, least));
    doubts.extend(plan.independence.distinct.iter().map(|&(one, other)| builder.same_object(one, other)));
    doubts.into_iter().for_each(|doubt| fail_if(&mut builder, doubt));

    let scalar = editor.body.split_block_before(entry);
    let initial = editor.body.operands(entry).to_vec();
    let mut before = test;
    for pass in &plan.independence.early_passes {
        before = Emitter::new(editor, region, &plan, Some(pass), before).vector_loop(&initial, repeats)?.block;
    }
    let ending = Emitter::new(editor, region, &plan, None, before).vector_loop(&initial, repeats)?;
    finish(editor, region, &counter, &plan, &ending);
    branch_on_checks(editor, test, scalar, false);
    editor.forget_control_flow();
    Some(())
}

/// Leads from the vector loop to the scalar one, or past it if no iteration is left.
fn finish(editor: &mut Editor<'_>, region: &Region, counter: &Counter, plan: &Plan, ending: &Ending) {
    let (done, more) = (editor.body.add_block_after(ending.block), editor.body.add_block_after(ending.block));
    let mut builder = Builder::at_end(editor.types, editor.body, ending.block);
    builder.cond_br(ending.is_complete, done, more);
    builder.move_to_end(more);
    builder.br(region.header, &ending.variables);
    builder.move_to_end(done);
    builder.br(counter.exit, &[]);
    editor.split_edges(counter.branch);
    for &(value, variable, ref uses) in &plan.results {
        repair_uses(editor.body, &[(region.header, value), (done, ending.variables[variable])], uses, Ownership::None);
    }
}
