//! Puts a variable with several definitions into SSA form.
//!
//! Invariant: only the blocks where the variable is live are visited, and a block gets an argument only if different
//! values reach it. The control flow must be normalized.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::analysis::{Frontiers, Origins};
use crate::base::OrderedMap;
use crate::sil::{BlockId, Body, Ownership, Use, ValueId};
use crate::types::SilType;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Undefined,
    Value(ValueId),
    /// Whatever the variable holds on entry to a block.
    Entry(BlockId),
}

/// What a variable holds on entry to the blocks where it is live. Nothing is edited until `materialize`.
pub(in crate::passes) struct Reaching<'a> {
    /// The value that each defining block leaves; `None` if it leaves the variable undefined.
    at_end: &'a FxHashMap<BlockId, Option<ValueId>>,
    origins: Option<Origins<'a>>,
    /// A block that maps to itself needs an argument.
    on_entry: OrderedMap<BlockId, Source>,
}

/// With frontiers, the search skips the stretches in which the variable does not change.
pub(in crate::passes) fn reaching_values<'a>(
    body: &Body,
    frontiers: Option<&'a Frontiers>,
    at_end: &'a FxHashMap<BlockId, Option<ValueId>>,
    wanted: impl IntoIterator<Item = BlockId>,
) -> Reaching<'a> {
    let unknown = |block| (block, Source::Entry(block));
    let on_entry: OrderedMap<_, _> = wanted.into_iter().map(unknown).collect();
    let origins = frontiers.filter(|_| !on_entry.is_empty()).map(|it| it.origins(at_end.keys().copied()));
    let (mut reaching, mut next) = (Reaching { at_end, origins, on_entry }, 0);
    while let Some((&block, _)) = reaching.on_entry.get_index(next) {
        let inputs = reaching.inputs(body, block).into_iter();
        reaching.on_entry.extend(inputs.filter(|it| !at_end.contains_key(it)).map(unknown));
        next += 1;
    }
    let mut merges: Vec<_> = reaching.on_entry.keys().copied().rev().collect();
    loop {
        let count = merges.len();
        merges.retain(|&block| !reaching.bypass(body, block));
        if merges.len() == count {
            return reaching;
        }
    }
}

impl Reaching<'_> {
    /// The blocks that leave the values with which a block is entered.
    fn inputs(&self, body: &Body, block: BlockId) -> SmallVec<[BlockId; 4]> {
        let sole = self.origins.as_ref().and_then(|origins| origins.sole(block));
        sole.map_or_else(|| body.predecessors(block).collect(), |origin| smallvec![origin])
    }

    fn resolve(&mut self, mut source: Source) -> Source {
        while let Source::Entry(block) = source {
            let next = self.on_entry[&block];
            if next == source {
                break;
            }
            if let Source::Entry(above) = next {
                self.on_entry[&block] = self.on_entry[&above];
            }
            source = next;
        }
        source
    }

    fn leaving(&mut self, block: BlockId) -> Source {
        match self.at_end.get(&block) {
            Some(value) => value.map_or(Source::Undefined, Source::Value),
            None => self.resolve(Source::Entry(block)),
        }
    }

    /// Does without an argument for the block, if all its predecessors bring the same.
    fn bypass(&mut self, body: &Body, block: BlockId) -> bool {
        let mut only = None;
        for input in self.inputs(body, block) {
            let source = self.leaving(input);
            if source != Source::Entry(block) && *only.get_or_insert(source) != source {
                return false;
            }
        }
        self.on_entry[&block] = only.unwrap_or(Source::Undefined);
        true
    }

    /// Whether the variable is defined on every path to where it is wanted.
    pub(in crate::passes) fn is_always_defined(&self, body: &Body) -> bool {
        let leaves_value = |block| self.at_end.get(&block).is_none_or(Option::is_some);
        self.on_entry
            .keys()
            .all(|&block| block != body.entry() && self.inputs(body, block).into_iter().all(leaves_value))
    }

    /// The blocks that need an argument.
    pub(in crate::passes) fn merges(&self) -> impl Iterator<Item = BlockId> {
        self.on_entry.iter().filter(|&(&block, &source)| source == Source::Entry(block)).map(|(&block, _)| block)
    }

    /// Adds the block arguments, and gives the value on entry to each wanted block, among others.
    pub(in crate::passes) fn materialize(
        mut self,
        body: &mut Body,
        ty: SilType,
        ownership: Ownership,
    ) -> OrderedMap<BlockId, ValueId> {
        let blocks: Vec<_> = self.on_entry.keys().copied().collect();
        let phis: OrderedMap<_, _> = self.merges().map(|it| (it, body.add_arg(it, ty, ownership))).collect();
        let value = |body: &mut Body, source| match source {
            Source::Undefined => body.undef(ty),
            Source::Value(value) => value,
            Source::Entry(block) => phis[&block],
        };
        for &block in phis.keys() {
            for branch in body.incoming(block).to_vec() {
                let source = self.leaving(body.block_of(branch));
                let input = value(body, source);
                body.add_branch_operand(branch, block, input);
            }
        }
        blocks.into_iter().map(|block| (block, value(body, self.resolve(Source::Entry(block))))).collect()
    }
}

/// Makes each of `uses` take whichever of a value's versions reaches it. None may be in a block that defines one.
pub(in crate::passes) fn repair_uses(
    body: &mut Body,
    versions: &[(BlockId, ValueId)],
    uses: &[Use],
    ownership: Ownership,
) {
    let at_end = versions.iter().map(|&(block, value)| (block, Some(value))).collect();
    let reaching = reaching_values(body, None, &at_end, uses.iter().map(|it| body.block_of(it.inst)));
    let values = reaching.materialize(body, body.ty(versions[0].1), ownership);
    for &operand in uses {
        body.set_operand(operand, values[&body.block_of(operand.inst)]);
    }
}
