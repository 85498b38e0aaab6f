//! Tapes: arrays of records, which a primal half appends to and a linear half reads through a cursor.

use rustc_hash::FxHashMap;

use super::Emitter;
use crate::autodiff::halves::LinearArgs;
use crate::sil::ValueId;
use crate::sil::builtin::Builtin;
use crate::types::{DerivativeKind, TypeId};

impl Emitter<'_, '_> {
    /// Moves owned values to the end of the tape for their types.
    pub(crate) fn record(&mut self, tapes: &FxHashMap<TypeId, ValueId>, values: &[ValueId]) {
        let record = self.b.tuple_or_single(values);
        self.append(tapes[&self.b.type_of(record)], record);
    }

    /// Owned copies of the values in the next record, going backwards or forwards.
    pub(crate) fn replay(&mut self, args: &LinearArgs, types: &[TypeId], kind: DerivativeKind) -> Vec<ValueId> {
        let [tape, cursor] = args.tapes[&self.b.types.tuple_or_single(types)];
        let (old, step) = (self.b.load_take(cursor), self.int(if kind == DerivativeKind::Vjp { -1 } else { 1 }));
        let new = self.b.arithmetic(Builtin::Add, &[old, step]);
        self.b.store_init(new, cursor);
        let record = self.get(tape, if kind == DerivativeKind::Vjp { new } else { old });
        self.b.split_results(record, types.len())
    }

    /// Makes an empty tape as long as it grew in the last call, which a new global remembers. Gives its address.
    ///
    /// Derivatives are mostly called again and again on data of one size. The count is only a hint, so threads may
    /// race for it.
    pub(crate) fn reserve_as_before(&mut self, tape: ValueId) -> Option<ValueId> {
        if !self.context.environment.options.is_whole_program {
            return None;
        }
        let global = self.context.add_counter("adc_tape_count", self.b.span);
        let address = self.b.global_addr(self.context.module, global);
        let count = self.copy(address);
        self.reserve(tape, count);
        Some(address)
    }
}
