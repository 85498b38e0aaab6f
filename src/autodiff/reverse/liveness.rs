//! On which paths the reverse half reads each kept value. On the others it need not be saved.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Saving;
use super::storage::Keep;
use crate::autodiff::halves::variant::{Variant, original_value};
use crate::sil::{BlockId, ValueId};
use crate::types::Types;

/// A value whose uses lead to more blocks than this is saved on every path. That keeps the cost linear.
const BLOCK_BUDGET: usize = 200;

/// The blocks that a use of a value can lead to without its being defined again.
#[derive(Clone)]
pub(super) enum Reach {
    WholeScope,
    Blocks(Rc<FxHashSet<BlockId>>),
}

impl Reach {
    fn new(variant: &Variant, home: BlockId, uses: &[BlockId]) -> Self {
        let (mut pending, mut reached) = (uses.to_vec(), FxHashSet::default());
        while let Some(block) = pending.pop() {
            if block == home || reached.len() > BLOCK_BUDGET {
                return Self::WholeScope;
            }
            if reached.insert(block) {
                pending.extend(
                    variant.body.successors(block).filter(|&it| it != home && variant.dominators.dominates(home, it)),
                );
            }
        }
        Self::Blocks(Rc::new(reached))
    }

    /// For a block in the value's scope.
    pub(super) fn contains(&self, block: BlockId) -> bool {
        match self {
            Self::WholeScope => true,
            Self::Blocks(blocks) => blocks.contains(&block),
        }
    }
}

impl Saving {
    pub(super) fn liveness(
        &self,
        types: &Types,
        variant: &Variant,
        needs: Vec<(ValueId, BlockId)>,
    ) -> FxHashMap<ValueId, Reach> {
        let body = &variant.body;
        let mut uses = FxHashMap::<ValueId, Vec<BlockId>>::default();
        needs.into_iter().for_each(|(value, block)| uses.entry(original_value(body, value)).or_default().push(block));
        let (mut live, mut shared) = (FxHashMap::default(), FxHashMap::default());
        for &home in variant.dominators.order().iter().rev() {
            for &value in self.by_block[&home].iter().rev() {
                let mut blocks = uses.remove(&value).unwrap_or_default();
                // An owned value must be there on every path, and an induction in every turn.
                if !body.is_trivial(types, body.ty(value)) || self.schedule.inductions.contains_key(&value) {
                    blocks = vec![home];
                }
                blocks.sort_unstable();
                blocks.dedup();
                let reach = shared.entry((home, blocks.clone())).or_insert_with(|| Reach::new(variant, home, &blocks));
                if let Keep::Recomputed(operands) = &self.kept[&value] {
                    let blocks = if matches!(reach, Reach::WholeScope) { &[home][..] } else { &blocks };
                    operands.iter().for_each(|&operand| uses.entry(operand).or_default().extend(blocks));
                }
                live.insert(value, reach.clone());
            }
        }
        live
    }
}
