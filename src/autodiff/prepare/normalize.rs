//! Puts a body's control flow in the form that derivatives are emitted from.
//!
//! Afterwards only `br` passes arguments or leads to a block with several predecessors, and each loop header has
//! two: a preheader and a latch.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use crate::analysis::{Dominators, Loops};
use crate::sil::{BlockId, Body, Builder, Imm, InstId, Op, Position};
use crate::types::Types;

/// How many branches from nested scopes may lead straight to one block.
const NESTED_BRANCHES: usize = 12;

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
            merge(types, body, &branches, natural.header);
        }
    }
    if body.blocks().any(|block| body.incoming(block).len() > NESTED_BRANCHES) {
        nest_joins(types, body);
    }
}

/// Joins the exits of a long chain of `guard`s in stages, innermost first. The reverse of an edge enters each scope that
/// the edge leaves, which would otherwise take code in proportion to the square of the chain's length.
fn nest_joins(types: &Types, body: &mut Body) {
    let dominators = Dominators::new(body);
    let (order, mut positions) = (dominators.order(), SecondaryMap::new());
    order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
    for &join in order {
        let top = dominators.immediate_dominator(join).filter(|_| body.incoming(join).len() > NESTED_BRANCHES);
        let Some(top) = top else { continue };
        // The branches climb the dominator tree, and are merged where enough of them meet.
        let mut climbing: BTreeMap<_, _> =
            body.incoming(join).iter().map(|&it| (positions[body.block_of(it)], vec![it])).collect();
        while let Some((position, mut branches)) = climbing.pop_last().filter(|it| order[it.0] != top) {
            if branches.len() >= NESTED_BRANCHES {
                branches = vec![merge(types, body, &branches, join)];
            }
            let above = dominators.immediate_dominator(order[position]).unwrap_or(top);
            climbing.entry(positions[above]).or_default().append(&mut branches);
        }
    }
}

/// Leads the branches to `target` through one new block, and gives that block's branch.
fn merge(types: &Types, body: &mut Body, branches: &[InstId], target: BlockId) -> InstId {
    let block = forwarding_block(types, body, target, branches[0]);
    branches.iter().for_each(|&branch| body.redirect(branch, target, block));
    body.terminator(block)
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
