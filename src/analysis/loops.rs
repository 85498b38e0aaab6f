//! The forest of natural loops.
//!
//! Invariant: a loop's header dominates all its blocks. A cycle with several entries is not a loop.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::Dominators;
use crate::base::define_id;
use crate::sil::{BlockId, Body};

define_id!(LoopId, "loop");

pub(crate) struct Loop {
    pub(crate) header: BlockId,
    pub(crate) parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub(crate) depth: usize,
    pub(crate) is_innermost: bool,
    /// The blocks that branch back to the header.
    pub(crate) latches: Vec<BlockId>,
    /// In reverse post-order, so the header first, with those of inner loops.
    pub(crate) blocks: Vec<BlockId>,
}

pub(crate) struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<BlockId, Option<LoopId>>,
}

impl Loops {
    pub(crate) fn new(body: &Body, dominators: &Dominators) -> Self {
        let mut forest = Self { loops: PrimaryMap::new(), innermost: SecondaryMap::new() };
        for &header in dominators.order().iter().rev() {
            let latches: Vec<_> = body.predecessors(header).filter(|&it| dominators.dominates(header, it)).collect();
            if !latches.is_empty() {
                forest.add_loop(body, dominators, header, latches);
            }
        }
        for id in forest.loops.keys().rev() {
            forest.loops[id].depth = forest[id].parent.map_or(1, |parent| forest[parent].depth + 1);
        }
        for &block in dominators.order() {
            let mut around = forest.innermost[block];
            while let Some(id) = around {
                forest.loops[id].blocks.push(block);
                around = forest[id].parent;
            }
        }
        forest
    }

    /// Walks back from the latches to the header, adopting the loops on the way.
    fn add_loop(&mut self, body: &Body, dominators: &Dominators, header: BlockId, latches: Vec<BlockId>) {
        let mut pending = latches.clone();
        let id =
            self.loops.push(Loop { header, parent: None, depth: 0, is_innermost: true, latches, blocks: Vec::new() });
        self.innermost[header] = Some(id);
        while let Some(block) = pending.pop() {
            let entered = match self.around(block).last() {
                Some(outermost) if outermost == id => continue,
                Some(inner) => {
                    self.loops[inner].parent = Some(id);
                    self.loops[id].is_innermost = false;
                    self[inner].header
                }
                None => {
                    self.innermost[block] = Some(id);
                    block
                }
            };
            pending.extend(body.predecessors(entered).filter(|&it| dominators.is_reachable(it)));
        }
    }

    /// Inner loops before those around them.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (LoopId, &Loop)> {
        self.loops.iter()
    }

    pub(crate) fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loops that hold a block, innermost first.
    pub(crate) fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block], |&id| self[id].parent)
    }

    /// 0 outside any loop.
    pub(crate) fn depth(&self, block: BlockId) -> usize {
        self.innermost[block].map_or(0, |id| self[id].depth)
    }

    pub(crate) fn is_header(&self, block: BlockId) -> bool {
        self.innermost[block].is_some_and(|id| self[id].header == block)
    }

    pub(crate) fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).any(|other| other == id)
    }

    /// The edges that leave a loop, each from a block inside to one outside.
    pub(crate) fn exits(&self, body: &Body, id: LoopId) -> Vec<(BlockId, BlockId)> {
        let edges = self[id].blocks.iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(id, to)).collect()
    }
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
