//! Coroutines that were not inlined.
//!
//! One becomes two functions that share a frame on the heap. The first runs up to a `yield`, and returns the frame as
//! the token of `begin_apply`. The second, which the frame points to, runs the rest and frees it.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_entity::SecondaryMap;

use super::control::reverse_post_order;
use super::{Translator, nothing};
use crate::base::OrderedMap;
use crate::codegen::Lowered;
use crate::codegen::emitter::{Emitter, MAX_SCALAR_BYTES, Scalars};
use crate::codegen::routine::Routine;
use crate::codegen::runtime::signature;
use crate::sil::{self, BlockId, InstId, Op, ValueId};

const RESUME: u32 = 0;
/// Which `yield` suspended the coroutine.
const YIELD_INDEX: u32 = 8;
const FIRST_SAVED: u32 = 16;

pub(super) struct Suspension {
    frame: Value,
    is_resumed: bool,
    /// Where the frame keeps each value that is used after a `yield`.
    saved: OrderedMap<ValueId, u32>,
}

pub(crate) fn resumption(
    out: &mut Emitter<'_, '_>,
    function: sil::FuncId,
    frame: Value,
    is_abort: Value,
) -> Lowered<()> {
    let mut translator = Translator::new(out, function)?;
    let (saved, _) = translator.saved_values()?;
    for (&value, &offset) in &saved {
        let layout = translator.layout_of(value)?;
        let places = layout.scalar_types().zip((offset..).step_by(MAX_SCALAR_BYTES as usize));
        translator.values[value] = Some(places.map(|(ty, offset)| translator.out.load(ty, frame, offset)).collect());
    }
    translator.coroutine = Some(Suspension { frame, is_resumed: true, saved });

    let continuations = translator.continuations();
    let entries: Vec<_> = continuations.chunks(2).map(|_| translator.out.block()).collect();
    let index = translator.out.load_word(frame, YIELD_INDEX);
    translator.out.branch_on_case(index, &entries);
    for (entry, pair) in entries.into_iter().zip(continuations.chunks(2)) {
        translator.out.switch_to(entry);
        let (resume, unwind) = (translator.block(pair[0])?, translator.block(pair[1])?);
        translator.out.branch(is_abort, unwind, resume);
    }
    translator.translate_from(&continuations)
}

impl Translator<'_, '_, '_> {
    fn yields(&self) -> impl Iterator<Item = BlockId> {
        self.body.blocks().filter(|&block| self.body.op(self.body.terminator(block)) == Op::Yield)
    }

    /// For each `yield`, where it resumes and where it unwinds.
    fn continuations(&self) -> Vec<BlockId> {
        self.yields().flat_map(|block| self.body.successors(block)).collect()
    }

    /// The places of the values that live across a `yield`, and where they end.
    fn saved_values(&mut self) -> Lowered<(OrderedMap<ValueId, u32>, u32)> {
        let (body, mut is_resumed) = (self.body, SecondaryMap::<BlockId, bool>::new());
        let resumed = reverse_post_order(body, &self.continuations());
        resumed.iter().for_each(|&block| is_resumed[block] = true);
        let (mut saved, mut end) = (OrderedMap::default(), FIRST_SAVED);
        for &value in resumed.iter().flat_map(|&block| body.insts(block)).flat_map(|inst| body.operands(inst)) {
            let is_constant = body.defining_inst(value).is_some_and(|inst| super::is_constant(body.op(inst)));
            let is_earlier = body.defining_block(value).is_some_and(|block| !is_resumed[block]);
            if is_earlier && !is_constant && !saved.contains_key(&value) {
                saved.insert(value, end);
                end += self.layout_of(value)?.scalars.len() as u32 * MAX_SCALAR_BYTES;
            }
        }
        Ok((saved, end))
    }

    pub(super) fn begin_coroutine(&mut self) -> Lowered<()> {
        let (saved, end) = self.saved_values()?;
        let frame = self.frame.move_to_heap(self.out, end);
        let resume = self.out.unit.routine(Routine::Resume(self.function))?;
        let resume = self.out.code_address(resume);
        self.out.store(resume, frame, RESUME);
        self.coroutine = Some(Suspension { frame, is_resumed: false, saved });
        Ok(())
    }

    pub(super) fn save_for_resumption(&mut self, value: ValueId) {
        if let Some(Suspension { frame, is_resumed: false, saved }) = &self.coroutine
            && let Some(&offset) = saved.get(&value)
        {
            for (&scalar, offset) in
                self.values[value].iter().flatten().zip((offset..).step_by(MAX_SCALAR_BYTES as usize))
            {
                self.out.store(scalar, *frame, offset);
            }
        }
    }

    pub(super) fn suspend(&mut self, inst: InstId) -> Lowered<()> {
        let Some(Suspension { frame, is_resumed: false, .. }) = self.coroutine else {
            return super::malformed(Op::Yield);
        };
        let index = self.yields().take_while(|&block| block != self.body.block_of(inst)).count();
        self.out.store_integer(I64, index as i64, frame, YIELD_INDEX);
        let mut results = self.concatenate(self.body.operands(inst))?;
        results.push(frame);
        self.return_results(&results)
    }

    /// For `return` and `unwind`. False if the function is no coroutine.
    pub(super) fn end_coroutine(&mut self) -> bool {
        match self.coroutine {
            Some(Suspension { frame, is_resumed: true, .. }) => {
                self.out.free(frame);
                self.out.return_(&[]);
            }
            Some(_) => self.out.unreachable(),
            None => return false,
        }
        true
    }

    pub(super) fn end_apply(&mut self, inst: InstId) -> Lowered<Scalars> {
        let frame = self.scalar(inst, 0)?;
        let resume = self.out.load_word(frame, RESUME);
        let is_abort = self.out.integer(I8, (self.body.op(inst) == Op::AbortApply).into());
        self.out.call_indirect(resume, &signature(&[I64, I8], &[]), &[frame, is_abort]);
        nothing()
    }
}
