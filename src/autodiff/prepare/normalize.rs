//! Puts a body's control flow in the form that derivatives are emitted from.
//!
//! Afterwards only `br` passes arguments or leads to a block with several predecessors, and each loop header has
//! two: a preheader and a latch.

use cranelift_entity::SecondaryMap;

use crate::analysis::{Dominators, Loops};
use crate::sil::{BlockId, Body, Builder, Imm, InstId, Op, Position};
use crate::types::Types;

pub(crate) fn normalize(types: &Types, body: &mut Body) {
    let dominators = Dominators::new(body);
    for block in body.blocks().filter(|&block| !dominators.is_reachable(block)).collect::<Vec<_>>() {
        body.remove_block(block);
    }
    for &block in dominators.order() {
        split_edges(types, body, body.terminator(block));
    }
    let loops = Loops::new(body, &Dominators::new(body));
    for (_, natural) in loops.iter() {
        let is_latch = |&branch: &InstId| natural.latches.contains(&body.block_of(branch));
        let (back, entering): (Vec<_>, Vec<_>) = body.incoming(natural.header).iter().copied().partition(is_latch);
        for branches in [back, entering].into_iter().filter(|branches| branches.len() > 1) {
            let merge = forwarding_block(types, body, natural.header, branches[0]);
            branches.into_iter().for_each(|branch| body.redirect(branch, natural.header, merge));
        }
    }
}

/// A block with the arguments of `target`, which it branches to.
fn forwarding_block(types: &Types, body: &mut Body, target: BlockId, from: InstId) -> BlockId {
    let block = body.add_block_after(body.block_of(from));
    let args = body.args(target).to_vec();
    let args: Vec<_> = args.into_iter().map(|arg| body.add_arg(block, body.ty(arg), body.arg_ownership(arg))).collect();
    let span = body.span(from);
    Builder::at(types, body, Position::End(block), span).br(target, &args);
    block
}

/// Gives a block of its own to each edge of a conditional terminator that needs one.
pub(crate) fn split_edges(types: &Types, body: &mut Body, terminator: InstId) {
    if body.op(terminator) == Op::Br {
        return;
    }
    let (mut imms, span) = (body.imms(terminator).to_vec(), body.span(terminator));
    let is_cond_br = body.op(terminator) == Op::CondBr;
    let targets = imms.iter_mut().filter_map(|imm| if let Imm::Block(target) = imm { Some(target) } else { None });
    for (nth, target) in targets.enumerate() {
        let passed = body.operands(terminator)[body.branch_operand_range(terminator, nth)].to_vec();
        if body.incoming(*target).len() == 1 && passed.is_empty() {
            continue;
        }
        *target = if is_cond_br {
            let block = body.add_block_after(body.block_of(terminator));
            Builder::at(types, body, Position::End(block), span).br(*target, &passed);
            block
        } else {
            forwarding_block(types, body, *target, terminator)
        };
    }
    body.set_imms(terminator, &imms);
    if is_cond_br {
        body.set_operands(terminator, &[body.operand(terminator, 0)]);
        body.map_imms(terminator, |imm| Some(if let Imm::Int(_) = imm { Imm::Int(0) } else { imm }));
    }
}

pub(crate) fn is_exit(body: &Body, block: BlockId) -> bool {
    body.last_inst(block)
        .is_some_and(|last| matches!(body.op(last), Op::Return | Op::Throw | Op::ThrowAddr | Op::Unwind))
}

/// The blocks from which the function can return or throw. The others end in traps, and have no derivative.
pub(crate) fn blocks_that_exit(body: &Body) -> SecondaryMap<BlockId, bool> {
    let mut exiting = SecondaryMap::new();
    let mut pending: Vec<_> = body.blocks().filter(|&block| is_exit(body, block)).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut exiting[block], true) {
            pending.extend(body.predecessors(block));
        }
    }
    exiting
}
