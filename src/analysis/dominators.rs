//! Block order and the dominator tree, by the Semi-NCA algorithm.
//!
//! Invariant: only blocks that the entry reaches take part. Nothing here recurses.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use crate::sil::{BlockId, Body};

/// The reachable blocks, each before its successors but for back edges.
pub(crate) fn reverse_post_order(body: &Body) -> Vec<BlockId> {
    Search::new(body).reverse_post_order
}

/// A depth-first search from the entry.
struct Search {
    /// Each block with the place of its parent, in the order of discovery.
    discovered: Vec<(BlockId, usize)>,
    place: SecondaryMap<BlockId, Option<u32>>,
    reverse_post_order: Vec<BlockId>,
}

impl Search {
    fn new(body: &Body) -> Self {
        let mut search = Self { discovered: Vec::new(), place: SecondaryMap::new(), reverse_post_order: Vec::new() };
        // A block without a parent is one to leave.
        let mut pending = vec![(body.entry(), Some(0))];
        while let Some((block, parent)) = pending.pop() {
            match parent {
                None => search.reverse_post_order.push(block),
                Some(_) if search.place[block].is_some() => {}
                Some(parent) => {
                    let place = search.discovered.len();
                    search.place[block] = Some(place as u32);
                    search.discovered.push((block, parent));
                    pending.push((block, None));
                    pending.extend(body.successors(block).map(|successor| (successor, Some(place))));
                }
            }
        }
        search.reverse_post_order.reverse();
        search
    }

    /// The place of each block's immediate dominator.
    fn immediate_dominators(&self, body: &Body) -> Vec<usize> {
        let mut dominator: Vec<usize> = self.discovered.iter().map(|&(_, parent)| parent).collect();
        let mut ancestor = dominator.clone();
        let mut semi: Vec<usize> = (0..dominator.len()).collect();
        let mut least = semi.clone();
        let mut path = Vec::new();
        for place in (1..dominator.len()).rev() {
            for from in body.predecessors(self.discovered[place].0).filter_map(|it| self.place[it]) {
                let mut top = from as usize;
                while ancestor[top] > place {
                    path.push(top);
                    top = ancestor[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[top]);
                    ancestor[below] = ancestor[top];
                    top = below;
                }
                semi[place] = semi[place].min(least[top]);
            }
            least[place] = semi[place];
        }
        for place in 1..dominator.len() {
            while dominator[place] > semi[place] {
                dominator[place] = dominator[dominator[place]];
            }
        }
        dominator
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Option<BlockId>,
    /// The block's place in the preorder.
    start: u32,
    /// The number of blocks that it dominates; 0 if it is unreachable.
    size: u32,
}

pub(crate) struct Dominators {
    order: Vec<BlockId>,
    preorder: Vec<BlockId>,
    nodes: SecondaryMap<BlockId, Node>,
}

impl Dominators {
    pub(crate) fn new(body: &Body) -> Self {
        let mut nodes = SecondaryMap::<BlockId, Node>::new();
        if body.successors(body.entry()).next().is_none() {
            nodes[body.entry()].size = 1;
            return Self { order: vec![body.entry()], preorder: vec![body.entry()], nodes };
        }
        let search = Search::new(body);
        for (place, dominator) in search.immediate_dominators(body).into_iter().enumerate().rev() {
            let (block, parent) = (search.discovered[place].0, search.discovered[dominator].0);
            nodes[block].size += 1;
            if place > 0 {
                nodes[block].parent = Some(parent);
                nodes[parent].size += nodes[block].size;
            }
        }
        let order = search.reverse_post_order;
        let mut preorder = order.clone();
        let mut taken = SecondaryMap::<BlockId, u32>::new();
        for &block in &order {
            if let Some(parent) = nodes[block].parent {
                nodes[block].start = nodes[parent].start + 1 + taken[parent];
                taken[parent] += nodes[block].size;
            }
            preorder[nodes[block].start as usize] = block;
        }
        Self { order, preorder, nodes }
    }

    /// The reachable blocks in reverse post-order.
    pub(crate) fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub(crate) fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    pub(crate) fn is_reachable(&self, block: BlockId) -> bool {
        self.nodes[block].size > 0
    }

    pub(crate) fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].parent
    }

    /// The places in the preorder of a block and of all that it dominates.
    pub(super) fn subtree(&self, block: BlockId) -> Range<u32> {
        let Node { start, size, .. } = self.nodes[block];
        start..start + size
    }

    /// In constant time. A block dominates itself; false if either is unreachable.
    pub(crate) fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.is_reachable(below) && self.subtree(above).contains(&self.nodes[below].start)
    }
}

#[cfg(test)]
mod tests {
    use petgraph::algo::dominators::simple_fast;
    use petgraph::graphmap::DiGraphMap;
    use proptest::prelude::*;

    use super::*;
    use crate::base::Span;
    use crate::sil::{Imm, Op, Position};
    use crate::types::SignatureId;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_petgraph(edges in prop::collection::vec(prop::collection::vec(0..12_usize, 0..4), 12)) {
            let mut body = Body::new(SignatureId::EMPTY, false);
            let blocks: Vec<_> = edges.iter().map(|_| body.add_block()).collect();
            let mut graph = DiGraphMap::<BlockId, ()>::new();
            graph.add_node(blocks[0]);
            for (&block, targets) in blocks.iter().zip(&edges) {
                let imms: Vec<_> = targets.iter().map(|&target| Imm::Block(blocks[target])).collect();
                body.insert(Position::End(block), Op::SwitchValue, &[], &imms, &[], Span::NONE);
                graph.extend(targets.iter().map(|&target| (block, blocks[target])));
            }
            let (ours, oracle) = (Dominators::new(&body), simple_fast(&graph, blocks[0]));
            for &below in &blocks {
                prop_assert_eq!(ours.immediate_dominator(below), oracle.immediate_dominator(below));
                for &above in &blocks {
                    let expected = oracle.dominators(below).is_some_and(|mut all| all.any(|it| it == above));
                    prop_assert_eq!(ours.dominates(above, below), expected);
                }
            }
        }
    }
}
