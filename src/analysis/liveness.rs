//! Where a value is needed, and which paths never return.
//!
//! Invariant: a query costs time in proportion to the stretch of code that it is about, not to the function.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::base::{OrderedMap, OrderedSet};
use crate::sil::{BlockId, Body, InstId, Op, ValueId};

/// The stretch from a value's definition to a set of instructions that need it.
pub(crate) struct Liveness {
    /// Those after which it is not needed again.
    pub(crate) last_users: OrderedSet<InstId>,
    /// The blocks where it is not needed, although a sibling successor needs it.
    pub(crate) dead_successors: Vec<BlockId>,
}

impl Liveness {
    /// The definition must dominate the users.
    pub(crate) fn new(body: &Body, value: ValueId, users: &FxHashSet<InstId>) -> Self {
        let home = body.defining_block(value);
        let mut counts = OrderedMap::<BlockId, usize>::default();
        let mut sorted: Vec<_> = users.iter().copied().collect();
        sorted.sort_unstable();
        sorted.into_iter().for_each(|user| *counts.entry(body.block_of(user)).or_default() += 1);

        let mut live_in: OrderedSet<_> = counts.keys().copied().filter(|&block| Some(block) != home).collect();
        let mut live_out = OrderedSet::default();
        let mut next = 0;
        while let Some(&block) = live_in.get_index(next) {
            live_out.extend(body.predecessors(block));
            live_in.extend(body.predecessors(block).filter(|&it| Some(it) != home));
            next += 1;
        }

        let last_user = |(&block, &count): (&BlockId, &usize)| {
            let first = body.defining_inst(value).filter(|_| Some(block) == home).or_else(|| body.first_inst(block));
            std::iter::successors(first, |&it| body.next_inst(it)).filter(|it| users.contains(it)).nth(count - 1)
        };
        let last_users = counts.iter().filter(|(block, _)| !live_out.contains(*block)).filter_map(last_user).collect();
        let successors = live_out.iter().flat_map(|&block| body.successors(block));
        Self { last_users, dead_successors: successors.filter(|it| !live_in.contains(it)).collect() }
    }
}

/// Whether `test` holds for an instruction on a path from `start` to one of `ends`, which it dominates. Neither end of
/// a path is tested. Also true when more than `budget` instructions would have to be.
pub(crate) fn any_between(
    body: &Body,
    start: InstId,
    ends: &[InstId],
    mut budget: usize,
    mut test: impl FnMut(InstId) -> bool,
) -> bool {
    let mut pending: smallvec::SmallVec<[_; 8]> =
        ends.iter().map(|&end| (body.block_of(end), body.previous_inst(end))).collect();
    let mut seen = FxHashSet::default();
    'paths: while let Some((block, last)) = pending.pop() {
        for inst in std::iter::successors(last, |&it| body.previous_inst(it)) {
            if inst == start {
                continue 'paths;
            }
            if budget == 0 || test(inst) {
                return true;
            }
            budget -= 1;
        }
        pending.extend(body.predecessors(block).filter(|&it| seen.insert(it)).map(|it| (it, body.last_inst(it))));
    }
    false
}

/// The blocks from which a function never returns. OSSA lets values leak there.
pub(crate) struct DeadEnds {
    returns: SecondaryMap<BlockId, bool>,
    /// Some dead end is an endless loop, where a leak would add up.
    pub(crate) has_endless_loop: bool,
}

impl DeadEnds {
    pub(crate) fn new(body: &Body) -> Self {
        let mut returns = SecondaryMap::<BlockId, bool>::new();
        let mut pending: Vec<_> = body.exits().map(|exit| body.block_of(exit)).collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut returns[block], true) {
                pending.extend(body.predecessors(block));
            }
        }
        // Peel off the dead ends whose successors are all peeled off. What is left reaches a cycle.
        let mut waiting: OrderedMap<_, _> =
            body.blocks().filter(|&it| !returns[it]).map(|it| (it, body.successors(it).count())).collect();
        pending.extend(waiting.iter().filter(|&(_, &count)| count == 0).map(|(&block, _)| block));
        while let Some(block) = pending.pop() {
            for predecessor in body.predecessors(block).filter(|&it| !returns[it]) {
                waiting[&predecessor] -= 1;
                pending.extend((waiting[&predecessor] == 0).then_some(predecessor));
            }
        }
        Self { returns, has_endless_loop: waiting.values().any(|&count| count > 0) }
    }

    pub(crate) fn contains(&self, block: BlockId) -> bool {
        !self.returns[block]
    }
}

impl Body {
    /// The terminators that give control back to the caller for good.
    pub(crate) fn exits(&self) -> impl Iterator<Item = InstId> {
        let terminators = self.blocks().filter_map(|block| self.last_inst(block));
        terminators.filter(|&it| matches!(self.op(it), Op::Return | Op::Throw | Op::ThrowAddr | Op::Unwind))
    }
}
