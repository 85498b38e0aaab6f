//! Dominance frontiers: where the definitions of a variable may meet, and which one reaches any other block.
//!
//! Invariant: a query costs time in proportion to the definitions and their meeting places, not to the code between.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Dominators;
use crate::sil::{BlockId, Body};

pub(crate) struct Frontiers {
    dominators: Rc<Dominators>,
    frontiers: SecondaryMap<BlockId, SmallVec<[BlockId; 2]>>,
}

impl Frontiers {
    pub(crate) fn new(body: &Body, dominators: Rc<Dominators>) -> Self {
        let mut frontiers = SecondaryMap::<BlockId, SmallVec<[BlockId; 2]>>::new();
        for &join in dominators.order() {
            for predecessor in body.predecessors(join).filter(|&it| dominators.is_reachable(it)) {
                let above = std::iter::successors(Some(predecessor), |&it| dominators.immediate_dominator(it));
                for block in above.take_while(|&it| Some(it) != dominators.immediate_dominator(join)) {
                    if frontiers[block].last() == Some(&join) {
                        break;
                    }
                    frontiers[block].push(join);
                }
            }
        }
        Self { dominators, frontiers }
    }

    /// For a variable that is set in each of these reachable blocks.
    pub(crate) fn origins(&self, definitions: impl IntoIterator<Item = BlockId>) -> Origins<'_> {
        let (mut blocks, mut joins, mut next) = (Vec::from_iter(definitions), FxHashSet::default(), 0);
        while let Some(&block) = blocks.get(next) {
            blocks.extend(self.frontiers[block].iter().filter(|&&join| joins.insert(join)));
            next += 1;
        }
        blocks.sort_unstable_by_key(|&block| self.dominators.subtree(block).start);
        blocks.dedup();

        let (mut changes, mut open) = (Vec::new(), Vec::<BlockId>::new());
        for block in blocks.into_iter().map(Some).chain([None]) {
            let is_over = |above: &mut BlockId| block.is_none_or(|it| !self.dominators.dominates(*above, it));
            while let Some(closed) = open.pop_if(is_over) {
                changes.push((self.dominators.subtree(closed).end, open.last().copied()));
            }
            changes.extend(block.map(|it| (self.dominators.subtree(it).start, block)));
            open.extend(block);
        }
        Origins { dominators: &self.dominators, joins, changes }
    }
}

/// Where the values of one variable come from.
pub(crate) struct Origins<'a> {
    dominators: &'a Dominators,
    /// The blocks that different values may enter.
    joins: FxHashSet<BlockId>,
    /// From each of these places in the preorder on, the nearest dominator that is a definition or a join.
    changes: Vec<(u32, Option<BlockId>)>,
}

impl Origins<'_> {
    /// The dominator that leaves the value with which a block is entered; `None` if several values may enter it.
    pub(crate) fn sole(&self, block: BlockId) -> Option<BlockId> {
        let parent = self.dominators.immediate_dominator(block).filter(|_| !self.joins.contains(&block))?;
        let place = self.dominators.subtree(parent).start;
        let nearest = self.changes[..self.changes.partition_point(|&(from, _)| from <= place)].last();
        Some(nearest.and_then(|&(_, block)| block).unwrap_or(self.dominators.preorder()[0]))
    }
}
