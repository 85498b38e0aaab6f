//! Turns a cycle with several ways in into a loop, by copying what leads from the other entries to one of them.
//!
//! The reverse of a loop with several ways out, such as `zip` or `break` makes, is such a cycle.

use cranelift_entity::SecondaryMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::copy::{self, Blocks, Copy};
use crate::passes::edit::Editor;
use crate::sil::{BlockId, Body};

const SIZE_LIMIT: usize = 1000;
const ENTRY_LIMIT: usize = 8;
/// A cycle within another is found once that is a loop.
const ROUNDS: usize = 3;

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    if editor.body.has_ownership {
        return false;
    }
    let mut changed = editor.normalize();
    for _ in 0..ROUNDS {
        if cycles(editor).iter().filter(|cycle| leave_one_entry(editor, cycle).is_some()).count() == 0 {
            break;
        }
        changed = true;
    }
    changed
}

/// The outermost cycles that are not loops, each with the loops within it.
fn cycles(editor: &mut Editor<'_>) -> Vec<Blocks> {
    let (dominators, loops) = (editor.dominators(), editor.loops());
    let mut places = SecondaryMap::<BlockId, usize>::new();
    dominators.order().iter().enumerate().for_each(|(place, &block)| places[block] = place);
    let edges = dominators.order().iter().flat_map(|&from| editor.body.successors(from).map(move |to| (from, to)));
    let edges: Vec<_> = edges.filter(|&(from, to)| !dominators.dominates(to, from)).collect();
    if edges.iter().all(|&(from, to)| places[from] < places[to]) {
        return Vec::new();
    }
    let with_loops = |core: Vec<BlockId>| {
        let inner = core.iter().filter_map(|&block| loops.innermost(block).filter(|_| loops.is_header(block)));
        let mut blocks: Blocks = inner.flat_map(|id| &loops[id].blocks).chain(&core).copied().collect();
        blocks.sort_by_key(|&block| places[block]);
        blocks
    };
    let cores = kosaraju_scc(&DiGraphMap::<_, ()>::from_edges(edges)).into_iter().filter(|core| core.len() > 1);
    let mut cycles: Vec<_> = cores.map(with_loops).collect();
    let mut is_taken = SecondaryMap::<BlockId, bool>::new();
    cycles.sort_by_key(|cycle| places[cycle[0]]);
    cycles.retain(|cycle| cycle.iter().all(|&block| !std::mem::replace(&mut is_taken[block], true)));
    cycles
}

fn leave_one_entry(editor: &mut Editor<'_>, cycle: &Blocks) -> Option<()> {
    let body = &*editor.body;
    let is_entry = |&block: &BlockId| body.predecessors(block).any(|it| !cycle.contains(&it));
    let entries: Vec<_> = cycle.iter().copied().filter(is_entry).collect();
    (2..=ENTRY_LIMIT).contains(&entries.len()).then_some(())?;
    let choices = entries.iter().map(|&header| approach(body, cycle, &entries, header));
    let sized = choices.filter(|blocks| copy::can_copy(editor, blocks)).map(|it| (copy::insts(body, &it).len(), it));
    let (_, blocks) = sized.min_by_key(|&(size, _)| size).filter(|&(size, _)| size <= SIZE_LIMIT)?;

    let edges = blocks.iter().flat_map(|&block| body.incoming(block).iter().map(move |&jump| (jump, block)));
    let ways_in: Vec<_> = edges.filter(|&(jump, _)| !cycle.contains(&body.block_of(jump))).collect();
    let (previous, live_out) = (body.block_of(ways_in.first()?.0), copy::live_out(body, &blocks));
    let first = Copy::new(editor, &blocks, previous);
    ways_in.into_iter().for_each(|(jump, entry)| editor.body.redirect(jump, entry, first.blocks[&entry]));
    copy::merge(editor, &blocks, &[first], live_out);
    Some(())
}

/// The blocks of the cycle that the other entries reach before `header`.
fn approach(body: &Body, cycle: &Blocks, entries: &[BlockId], header: BlockId) -> Blocks {
    let (mut blocks, mut next) = (entries.iter().copied().filter(|&it| it != header).collect::<Blocks>(), 0);
    while let Some(&block) = blocks.get_index(next) {
        blocks.extend(body.successors(block).filter(|it| *it != header && cycle.contains(it)));
        next += 1;
    }
    blocks.sort_by_key(|block| cycle.get_index_of(block));
    blocks
}
