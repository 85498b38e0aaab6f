//! What the primal half saves and the reverse half recomputes, as facts about the source.

use super::Saving;
use crate::autodiff::explain::Fact;
use crate::autodiff::halves::variant::Variant;
use crate::base::{OrderedSet, Span};
use crate::sil::{BlockId, ValueId};
use crate::types::{TypeId, Types};

impl Saving {
    pub(crate) fn explain(&self, types: &Types, variant: &Variant) -> Vec<(Span, Fact)> {
        let (body, loops) = (&variant.body, &variant.loops);
        let start_of = |block: BlockId| {
            body.insts(block).map(|inst| body.span(inst)).find(|span| !span.is_none()).unwrap_or_default()
        };
        let span_of = |value: ValueId| match body.defining_inst(value) {
            Some(inst) => body.span(inst),
            None => body.defining_block(value).map(start_of).unwrap_or_default(),
        };
        let saved = self
            .ends
            .iter()
            .flat_map(|(&block, end)| end.saved.iter().map(move |&value| (value, loops.depth(block) > 0)));
        let saved: OrderedSet<_> = saved.filter(|&(value, _)| body.ty(value).ty != TypeId::VOID).collect();
        let saved = saved
            .into_iter()
            .map(|(value, is_in_loop)| (span_of(value), Fact::Saved { ty: body.ty(value).ty, is_in_loop }));
        let recomputed: OrderedSet<_> = self.ends.values().flat_map(|end| &end.recomputed).copied().collect();
        let turns = loops.iter().map(|(id, this)| {
            let ends = this
                .blocks
                .iter()
                .filter(|&&block| loops.innermost(block) == Some(id))
                .filter_map(|block| self.ends.get(block));
            let records =
                ends.filter(|end| end.is_taped).map(|end| types.tuple(end.saved.iter().map(|&it| body.ty(it).ty)));
            (start_of(this.header), Fact::Turn(records.collect()))
        });
        saved.chain(recomputed.into_iter().map(|value| (span_of(value), Fact::Recomputed))).chain(turns).collect()
    }
}
