//! Emits the reverse half: for each block that is retraced, its actions transposed and in reverse order.
//!
//! A root's cells are zero on entering its scope, collect what its uses add, and are emptied by its definition.

use rustc_hash::FxHashMap;

use super::Saving;
use super::schedule::{Back, ending_scopes};
use super::storage::Keep;
use crate::autodiff::emit::{Emitter, Operand};
use crate::autodiff::flow::{Action, Place};
use crate::autodiff::halves::linear::Linear;
use crate::autodiff::halves::{Interface, Plan};
use crate::autodiff::shape::Leaf;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, InstId, Op, ValueId};
use crate::types::{DerivativeKind, SubsId};

struct Reverser<'r> {
    plan: &'r Plan,
    saving: &'r Saving,
    interface: &'r Interface,
    linear: Linear<'r, 'r>,
    /// Where the reverse of each block starts.
    starts: FxHashMap<BlockId, BlockId>,
    /// The cells that this function owns, by the block that defines their root.
    owned_cells: FxHashMap<BlockId, Vec<(ValueId, ValueId, Leaf)>>,
}

pub(crate) fn emit(
    emitter: &mut Emitter<'_, '_>,
    linear: Linear<'_, '_>,
    plan: &Plan,
    saving: &Saving,
    interface: &Interface,
) {
    let mut reverser =
        Reverser { plan, saving, interface, linear, starts: FxHashMap::default(), owned_cells: FxHashMap::default() };
    for (root, slot, leaf) in reverser.linear.allocate_cells(emitter) {
        let home = plan.variant.body.defining_block(root).unwrap_or(plan.variant.body.entry());
        reverser.owned_cells.entry(home).or_default().push((root, slot, leaf));
    }
    reverser.receive_primals(emitter);
    let order: Vec<_> =
        plan.variant.dominators.order().iter().rev().filter(|it| saving.schedule.back.contains_key(it)).collect();
    reverser.starts = order.iter().map(|&&block| (block, emitter.b.body.add_block())).collect();
    let is_throw = |block| plan.variant.body.op(plan.variant.body.terminator(block)) != Op::Return;
    match (&saving.schedule.exits[..], reverser.linear.args.threw) {
        (&[first, second], Some(threw)) => {
            let [thrown, returned] = if is_throw(first) { [first, second] } else { [second, first] };
            emitter.b.cond_br(threw, reverser.starts[&thrown], reverser.starts[&returned]);
        }
        (&[exit, ..], _) => _ = emitter.b.br(reverser.starts[&exit], &[]),
        ([], _) => _ = emitter.b.unreachable(),
    }
    order.into_iter().for_each(|&block| reverser.reverse_block(emitter, block));
}

impl Reverser<'_> {
    fn slot(&self, value: ValueId) -> ValueId {
        self.linear.cells.primals.values[&value]
    }

    fn receive_primals(&mut self, emitter: &mut Emitter<'_, '_>) {
        let body = &self.plan.variant.body;
        let values = &mut self.linear.cells.primals.values;
        for (&value, _) in self.saving.kept.iter().filter(|(_, keep)| !matches!(keep, Keep::Given)) {
            values.insert(value, emitter.temporary(body.ty(value).ty));
        }
        let given = self.interface.given.iter().map(|&index| body.args(body.entry())[index]);
        values.extend(given.zip(self.linear.args.saved[1..].iter().copied()));
        for (index, &value) in self.saving.residual.iter().enumerate() {
            let residual = self.linear.args.saved[0];
            let element = if self.saving.residual.len() == 1 { residual } else { emitter.b.element(residual, index) };
            let element = emitter.copy(element);
            emitter.put(element, self.slot(value));
        }
    }

    fn reverse_block(&mut self, emitter: &mut Emitter<'_, '_>, block: BlockId) {
        let (variant, body) = (&self.plan.variant, &self.plan.variant.body);
        emitter.b.move_to_end(self.starts[&block]);
        emitter.b.span = body.span(body.terminator(block));
        self.linear.cells.block = block;
        // The next block's arguments go out of scope before this block's values come in, for in a loop they are the same.
        let branch = variant
            .work(block)
            .find_map(|(_, action)| if let Action::Branch(copies) = action { Some(copies) } else { None });
        let passed: Vec<_> =
            branch.into_iter().flatten().map(|(from, to)| (from, self.linear.cells.move_out(emitter, to))).collect();
        self.enter_scopes(emitter, block);
        passed.into_iter().for_each(|(from, tangents)| self.linear.cells.add(emitter, from, tangents));
        if self.saving.schedule.exits.contains(&block) {
            self.linear.receive_tangents(emitter, self.interface, body.op(body.terminator(block)) == Op::Return);
        }
        for (inst, action) in variant.work(block).rev() {
            emitter.b.span = body.span(inst);
            self.transpose(emitter, block, inst, action);
        }
        self.go_back(emitter, block);
    }

    fn enter_scopes(&mut self, emitter: &mut Emitter<'_, '_>, block: BlockId) {
        let (body, Some(end)) = (&self.plan.variant.body, self.saving.ends.get(&block)) else { return };
        if end.is_taped {
            let types: Vec<_> = end.saved.iter().map(|&value| body.ty(value).ty).collect();
            for (&value, restored) in
                end.saved.iter().zip(emitter.replay(&self.linear.args, &types, DerivativeKind::Vjp))
            {
                emitter.put(restored, self.slot(value));
            }
        }
        for &(value, step) in &end.stepped {
            let (later, step) = (emitter.take(self.slot(value)), emitter.b.integer(body.ty(value).ty, step));
            let earlier = emitter.b.arithmetic(Builtin::Sub, &[later, step]);
            emitter.put(earlier, self.slot(value));
        }
        for &value in &end.recomputed {
            let recomputed = match body.defining_inst(value) {
                Some(inst) => self.recompute(emitter, inst, value),
                None => self.final_count(emitter, value),
            };
            emitter.put(recomputed, self.slot(value));
        }
        for scope in ending_scopes(&self.plan.variant, block) {
            for &(_, slot, leaf) in self.owned_cells.get(&scope).into_iter().flatten() {
                let zero = emitter.materialize(leaf, None);
                emitter.put(zero, slot);
            }
        }
    }

    fn final_count(&self, emitter: &mut Emitter<'_, '_>, counter: ValueId) -> ValueId {
        let [start, bound] =
            self.saving.schedule.bounds[&counter].map(|it| self.linear.cells.primals.owned(emitter, it));
        let (has_turns, ty) = (emitter.b.compare(Builtin::CmpSlt, start, bound), emitter.b.type_of(start));
        let select = Builtin::Select.name(emitter.b.types.as_builtin(ty).as_slice());
        emitter.b.builtin(select, SubsId::EMPTY, &[has_turns, bound, start], ty)
    }

    fn recompute(&self, emitter: &mut Emitter<'_, '_>, inst: InstId, value: ValueId) -> ValueId {
        let (body, primals) = (&self.plan.variant.body, &self.linear.cells.primals);
        let index = match body.op(inst) {
            Op::Apply => {
                let operands: Vec<_> =
                    body.operands(inst).iter().map(|&operand| primals.borrowed(emitter, operand)).collect();
                let args: Vec<_> = operands[1..].iter().copied().map(Operand::Borrowed).collect();
                return emitter.invoke(operands[0], body.subs(inst), &args)[0];
            }
            Op::Load => {
                let global = body.defining_inst(body.operand(inst, 0)).map_or(&[][..], |it| body.imms(it));
                let address = emitter.b.value(Op::GlobalAddr, &[], global, body.ty(body.operand(inst, 0)));
                return emitter.copy(address);
            }
            Op::StructExtract => body.decl_imm(inst).and_then(|field| emitter.b.types.field_index(field)).unwrap_or(0),
            Op::TupleExtract => body.int_imm(inst).unwrap_or(0) as usize,
            Op::DestructureStruct | Op::DestructureTuple => body.value_index(value),
            op => {
                let operands: Vec<_> =
                    body.operands(inst).iter().map(|&operand| primals.owned(emitter, operand)).collect();
                return emitter.b.value(op, &operands, body.imms(inst), body.ty(value));
            }
        };
        let whole = primals.borrowed(emitter, body.operand(inst, 0));
        let part = emitter.b.element(whole, index);
        emitter.copy(part)
    }

    fn transpose(&mut self, emitter: &mut Emitter<'_, '_>, block: BlockId, inst: InstId, action: &Action) {
        let (variant, cells) = (&self.plan.variant, &mut self.linear.cells);
        match action {
            Action::Copy { from, to } => self.linear.copy(emitter, from, to),
            Action::Branch(_) => {}
            Action::Scalar { result, terms } => {
                let Some(seed) = cells.take(emitter, result, |_| true)[0] else { return };
                for (operand, term) in terms.iter().filter(|(operand, _)| variant.active.any_active(operand)) {
                    let ty = emitter.leaf_type(emitter.leaves(operand.ty)[0]);
                    let scaled = emitter.scale(&cells.primals, inst, term, seed, ty);
                    cells.add(emitter, operand, vec![Some(scaled)]);
                }
            }
            Action::Append { array, element } => self.unappend(emitter, array, element),
            Action::RemoveLast { array, element } => {
                let leaves = cells.take(emitter, element, |_| true);
                let (removed, array) = (emitter.export_stored(element.ty, leaves), cells.array(emitter, array));
                let (before, one) = (cells.primals.scalar(emitter, variant.count_at(inst)), emitter.int(1));
                let after = emitter.b.arithmetic(Builtin::Sub, &[before, one]);
                emitter.ensure(element.ty, array, after);
                emitter.append(array, removed);
            }
            Action::Repeat { element, array } => self.unrepeat(emitter, element, array),
            Action::Call(index) => {
                let threw = variant.body.op(inst) == Op::TryApply
                    && variant.body.successors(variant.body.block_of(inst)).next() != Some(block);
                self.linear.call(emitter, *index, self.plan.calls.get(index), threw);
            }
            Action::Opaque { to, .. } => to.iter().for_each(|place| self.linear.clear(emitter, place)),
        }
    }

    fn unappend(&mut self, emitter: &mut Emitter<'_, '_>, array: &Place, element: &Place) {
        let array = self.linear.cells.array(emitter, array);
        let (last, count) = (emitter.temporary(emitter.element_type(emitter.b.type_of(array))), emitter.count(array));
        let is_zero = emitter.is_zero(count);
        let zero = |emitter: &mut Emitter<'_, '_>| {
            let zero = emitter.export_stored(element.ty, Vec::new());
            emitter.put(zero, last);
        };
        emitter.if_else(is_zero, zero, |emitter| {
            let removed = emitter.remove_last(array);
            emitter.put(removed, last);
        });
        self.add_stored(emitter, element, last);
    }

    fn unrepeat(&mut self, emitter: &mut Emitter<'_, '_>, element: &Place, array: &Place) {
        let Some(tangents) = self.linear.cells.take(emitter, array, |_| true)[0] else { return };
        if self.plan.variant.active.any_active(element) {
            let (zero, count) = (emitter.export_stored(element.ty, Vec::new()), emitter.count(tangents));
            let total = emitter.spill(zero);
            emitter.for_each_index(count, |emitter, index| {
                let addend = emitter.get(tangents, index);
                emitter.accumulate_stored(element.ty, total, addend);
            });
            self.add_stored(emitter, element, total);
        }
        emitter.discard(tangents);
    }

    /// Consumes the element of an array leaf that is at `address`.
    fn add_stored(&mut self, emitter: &mut Emitter<'_, '_>, place: &Place, address: ValueId) {
        let stored = emitter.take(address);
        let leaves = emitter.import_stored(place.ty, stored);
        self.linear.cells.add(emitter, place, leaves);
    }

    fn go_back(&mut self, emitter: &mut Emitter<'_, '_>, block: BlockId) {
        let (variant, back) = (&self.plan.variant, &self.saving.schedule.back[&block]);
        let inputs: Vec<_> =
            back.inputs().into_iter().map(|value| self.linear.cells.primals.owned(emitter, value)).collect();
        let results = matches!(back, Back::Finish).then(|| self.linear.give_tangents(emitter, self.interface, true));
        self.leave_scope(emitter, block);
        match back {
            Back::Finish => _ = emitter.b.return_(&results.unwrap_or_default()),
            Back::To(previous) => {
                let entered: Vec<_> =
                    variant.loops.around(*previous).take_while(|&id| !variant.loops.contains(id, block)).collect();
                entered.into_iter().rev().for_each(|id| self.linear.cells.presize(emitter, variant.loops[id].header));
                emitter.b.br(self.starts[previous], &[]);
            }
            Back::Choose { predecessors, .. } => {
                emitter.switch(inputs[0], &predecessors.iter().map(|it| self.starts[it]).collect::<Vec<_>>());
            }
            Back::Loop { comparison, preheader, latch, .. } => {
                let has_more = emitter.b.compare(*comparison, inputs[0], inputs[1]);
                emitter.switch(has_more, &[self.starts[latch], self.starts[preheader]]);
            }
        }
    }

    fn leave_scope(&mut self, emitter: &mut Emitter<'_, '_>, block: BlockId) {
        let body = &self.plan.variant.body;
        self.saving.by_block[&block].iter().for_each(|&value| emitter.discard(self.slot(value)));
        // A phi's cells are emptied by the branch that fed it.
        let owned = self.owned_cells.get(&block).into_iter().flatten();
        owned.filter(|cell| body.phi_inputs(cell.0).is_empty()).for_each(|cell| emitter.discard(cell.1));
    }
}
